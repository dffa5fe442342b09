"""Python objects as hypotheses and compressors."""

import math
import zlib
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import kolmos

BITS = (np.random.default_rng(1).random(3000) < 0.2).astype(np.uint8)


class Laplace:
    """Laplace's rule of succession."""

    def __init__(self, alphabet_size):
        self.counts = np.ones(alphabet_size)

    def predict(self):
        return self.counts / self.counts.sum()

    def update(self, symbol):
        self.counts[symbol] += 1


class BatchedLaplace(Laplace):
    def predict_all(self, symbols):
        one_hot = np.eye(len(self.counts))[symbols]
        counts = self.counts + one_hot.cumsum(axis=0) - one_hot
        self.counts = self.counts + one_hot.sum(axis=0)
        return counts / counts.sum(axis=1, keepdims=True)


class StatelessLaplace(Laplace):
    def predict_all(self, symbols):
        return BatchedLaplace(len(self.counts)).predict_all(symbols)


class SinglePrecisionLaplace(BatchedLaplace):
    def predict_all(self, symbols):
        return super().predict_all(symbols).astype(np.float32)


class LookAhead(Laplace):
    def predict_all(self, symbols):
        return 0.9 * np.eye(2)[symbols] + 0.05


def compute_laplace_bits(bits):
    """Laplace's rule gives k ones in n bits the probability 1 / ((n + 1) C(n, k))."""
    return math.log2((len(bits) + 1) * math.comb(len(bits), int(bits.sum())))


def create_constant(probabilities):
    class Constant(Laplace):
        def predict(self):
            return probabilities if self.counts.sum() == 2 + 7 else [0.5, 0.5]

    return kolmos.Hypothesis("mine", Constant)


CALLS = {
    "estimate": lambda model: kolmos.estimate(BITS, codes=model),
    "profile": lambda model: kolmos.estimate(BITS, codes=[model], profile=True),
    "predict": lambda model: kolmos.predict(BITS, hypothesis=model),
    "file": lambda model: kolmos.converge(BITS, hypothesis=[model]),
    "code": lambda model: kolmos.converge(BITS, codes=[model]),
    "source": lambda model: kolmos.converge(source="bernoulli(0.2)", trials=2, hypothesis=model),
}
PREDICTORS = [Laplace, BatchedLaplace, StatelessLaplace, SinglePrecisionLaplace]


@pytest.mark.parametrize("predictor", PREDICTORS)
def test_a_hypothesis_has_its_closed_form_loss_and_prediction(predictor):
    model = kolmos.Hypothesis("laplace", predictor, prior_bits=3)
    result = kolmos.predict(BITS, hypothesis=[model], defaults="none")
    assert result.bits == pytest.approx(compute_laplace_bits(BITS), abs=1e-3)
    assert result.next["1"] == pytest.approx((BITS.sum() + 1) / (len(BITS) + 2))
    assert (result.posterior[0].hypothesis, result.posterior[0].prior_bits) == ("laplace", 3)
    assert result.relative_to == ["laplace"]
    assert "relative to" in str(result).lower()


@pytest.mark.parametrize("predictor", PREDICTORS)
def test_a_hypothesis_as_a_code_is_verified_and_pays_for_a_header(predictor):
    result = kolmos.estimate(BITS, codes=[kolmos.Hypothesis("laplace", predictor)])
    assert 0 < result.bits - compute_laplace_bits(BITS) < 48
    assert (result.code, result.verified) == ("laplace", True)
    assert "laplace" in result.relative_to


def test_a_mixture_loses_at_most_the_prior_bits_of_a_hypothesis():
    curves = kolmos.converge(BITS, hypothesis=kolmos.Hypothesis("laplace", BatchedLaplace, 2))
    assert curves.points[-1].bits_per_symbol * len(BITS) <= compute_laplace_bits(BITS) + 2
    assert "laplace" in curves.svg()


def test_a_compressor_has_its_own_size_and_a_header():
    data, mine = b"kolmos " * 500, kolmos.Compressor("mine", zlib.compress, zlib.decompress)
    result = kolmos.estimate(data, codes=[mine, "literal"])
    assert 0 < result.bits - 8 * len(zlib.compress(data)) < 48
    assert (result.code, result.verified) == ("mine", True)
    assert "mine" in result.relative_to

    rows = kolmos.bench({"text": data}, codes=["zstd", mine, kolmos.Hypothesis("laplace", Laplace)])
    assert [(row.code, row.verified, "relative_to" in row) for row in rows] == [
        ("zstd", True, False),
        ("mine", True, True),
        ("laplace", True, True),
    ]
    assert rows[1].bits <= result.bits
    curves = kolmos.converge(data, codes=[mine])
    assert ([code.code for code in curves.codes], curves.relative_to) == (["mine"], ["mine"])


def test_a_lossy_compressor_gives_no_bound():
    lossy = kolmos.Compressor("lossy", lambda data: data[:1], lambda data: data)
    with pytest.warns(RuntimeWarning, match="lossy"):
        assert kolmos.estimate(b"abc", codes=[lossy, "literal"]).code == "literal"


class UserError(Exception):
    pass


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("method", ["__init__", "predict", "update"])
def test_an_exception_in_a_predictor_reaches_the_caller_as_itself(call, method):
    error = UserError()

    def raise_error(*_):
        raise error

    with pytest.raises(UserError) as caught:
        call(kolmos.Hypothesis("mine", type("Failing", (Laplace,), {method: raise_error})))
    assert caught.value is error


def test_an_exception_in_a_compressor_reaches_the_caller_as_itself():
    def raise_error(_):
        raise UserError

    for functions in [(raise_error, zlib.decompress), (zlib.compress, raise_error)]:
        for function in [kolmos.estimate, kolmos.bench]:
            with pytest.raises(UserError):
                function(b"abc", codes=kolmos.Compressor("mine", *functions))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    "row", [[-0.1, 1.1], [math.nan, 1], [1.0], [0.5, 0.4], [0.5, 0.5, 0], "ab"]
)
def test_bad_probabilities_name_the_model_and_the_index(call, row):
    with pytest.raises(ValueError, match=r"mine.*index 7"):
        call(create_constant(row))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_model_that_looks_ahead_is_caught(call):
    with pytest.raises(ValueError, match=r"cheat.*predict_all"):
        call(kolmos.Hypothesis("cheat", LookAhead))


def test_predict_all_replaces_most_calls_of_update():
    update_counts = []

    class Counting(BatchedLaplace):
        def update(self, symbol):
            update_counts.append(1)
            super().update(symbol)

    kolmos.predict(np.tile(BITS, 40), hypothesis=kolmos.Hypothesis("mine", Counting))
    assert len(update_counts) < 1200


def test_objects_travel_to_an_executors_workers():
    model = kolmos.Hypothesis("laplace", BatchedLaplace)
    codes = [model, kolmos.Compressor("mine", zlib.compress, zlib.decompress)]
    experiment = {"source": "bernoulli(0.2)", "length": 50, "trials": 9, "hypothesis": model}
    with ProcessPoolExecutor(2) as pool:
        assert kolmos.converge(**experiment, executor=pool) == kolmos.converge(**experiment)
        inputs = list(BITS.reshape(6, -1))
        remote = kolmos.estimate(inputs, codes=codes, executor=pool)
    assert remote == kolmos.estimate(inputs, codes=codes)


def test_an_object_in_the_wrong_parameter_is_refused():
    compressor = kolmos.Compressor("mine", zlib.compress, zlib.decompress)
    with pytest.raises(ValueError, match="hypothesis="):
        kolmos.predict("0101", hypothesis=compressor)
    with pytest.raises(ValueError, match="codes="):
        kolmos.estimate("0101", codes=[Laplace])
    with pytest.raises(ValueError, match=r"mine.*bytes"):
        kolmos.estimate("0101", codes=kolmos.Compressor("mine", len, len))
