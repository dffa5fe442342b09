"""Every kind of input gives the right result, or says what to pass."""

import io
from array import array
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kolmos

ROLLS = np.random.default_rng(1).integers(1, 7, 600)


def measure_size(data, **options):
    result = kolmos.estimate(data, **options)
    return result.symbols, result.bits


@pytest.mark.parametrize(
    "convert",
    [
        lambda data: data,
        lambda data: data.astype(np.uint8),
        lambda data: data.astype(">i2"),
        lambda data: np.repeat(data, 2)[::2],
        lambda data: data[::-1].copy()[::-1],
        lambda data: np.column_stack([data, -data])[:, 0],
        lambda data: data.astype(object),
        lambda data: data.tolist(),
        lambda data: list(data),
        lambda data: (int(value) for value in data),
        lambda data: array("q", data),
        lambda data: memoryview(data),
        lambda data: pd.Series(data, index=data),
    ],
)
def test_integers_are_their_values_whatever_their_layout(convert):
    assert measure_size(convert(ROLLS)) == measure_size(" ".join(map(str, ROLLS)), as_="ints")


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_floats_are_the_decimals_that_they_print_as(kind):
    values, text = (ROLLS / 10).astype(kind), " ".join(f"0.{roll}" for roll in ROLLS)
    assert measure_size(values) == measure_size(list(values)) == measure_size(text, as_="numbers")
    assert measure_size(values, bins=2) == measure_size(text, bins=2)


def test_an_array_of_several_dimensions_pays_for_its_shape_whatever_its_layout():
    cube = ROLLS.reshape(10, 20, 3)
    symbol_count, bits = measure_size(cube, verify=True)
    assert symbol_count == len(ROLLS)
    assert 0 < bits - measure_size(ROLLS)[1] < 48
    assert measure_size(np.asfortranarray(cube)) == (symbol_count, bits)
    assert measure_size(ROLLS[:, None]) == measure_size(ROLLS)


def test_a_frame_of_numbers_is_its_values():
    frame = pd.DataFrame({"first": ROLLS[:300], "second": ROLLS[300:]})
    assert measure_size(frame, column="second") == measure_size(ROLLS[300:])
    assert measure_size(frame, verify=True)[0] == len(ROLLS)
    with pytest.raises(ValueError, match="column="):
        kolmos.estimate(frame.assign(name="a"))


def test_numbers_without_a_machine_type_stay_exact():
    assert measure_size([2**70, 2**70 + 5]) == measure_size(f"{2**70} {2**70 + 5}", as_="ints")
    assert measure_size([Decimal("0.1"), 2]) == measure_size("0.1 2", as_="numbers")


def test_booleans_are_bits_even_if_all_are_alike():
    assert (
        measure_size(np.zeros(50, bool))
        == measure_size([False] * 50)
        == measure_size("0 " * 50, as_="ints", range="0..1")
    )
    assert kolmos.test(np.zeros(500, bool)).verdict == "reject"


def test_bytes_of_any_kind_and_text_are_the_same_bytes():
    raw = "déjà vu ".encode() * 9
    doubled = memoryview(bytes(byte for byte in raw for _ in range(2)))
    assert {measure_size(data) for data in [raw.decode(), bytearray(raw), doubled[::2]]} == {
        measure_size(raw)
    }


def test_empty_inputs():
    assert [measure_size(data)[0] for data in ["", b"", np.array([]), np.array([], int)]] == [0] * 4
    assert kolmos.estimate([]) == []
    assert "[]" in kolmos.estimate([])._repr_html_()


def test_collections_of_strings_and_of_arrays_are_batches():
    words = ["one", "two", "three"]
    for batch in [tuple(words), np.array(words), pd.Series(words), iter(words)]:
        assert kolmos.estimate(batch) == kolmos.estimate(words)
    rows = ROLLS.reshape(3, -1)
    assert [data.bits for data in kolmos.estimate(list(rows))] == [
        measure_size(row)[1] for row in rows
    ]
    assert kolmos.distance({"a": "abc" * 50, "b": b"xyz" * 50}).names == ["a", "b"]


@pytest.mark.parametrize(
    ("data", "options", "advice"),
    [
        (np.array(3), {}, r"a\.ravel\(\)"),
        (memoryview(ROLLS.reshape(2, -1)), {}, "pass a flat one"),
        (np.array([1.0, np.nan]), {}, "index 1"),
        (np.array([1.0, np.inf]), {}, "index 1"),
        ([1.0, float("nan")], {}, "index 1"),
        (np.array([1j]), {}, "pass integers or floats"),
        (np.array(["2020"], "datetime64[Y]"), {}, "pass integers or floats"),
        (np.ma.masked_equal(ROLLS, 6), {}, r"compressed\(\)"),
        (ROLLS, {"as_": "bytes"}, "pass the array's bytes"),
        (ROLLS, {"lines": True}, "reads no array of numbers; pass bytes"),
        (ROLLS, {"given": b"123"}, "pass all as arrays"),
        ([ROLLS, b"123"], {}, "pass all as arrays"),
        (ROLLS / 10, {"as_": "ints"}, "not an integer"),
        ([1, "two"], {}, "only numbers"),
        (None, {}, "pass bytes"),
        (7, {}, "pass bytes"),
        (io.BytesIO(b"a\nb"), {}, "pass bytes"),
        ("a", {"threads": 0}, "threads="),
        ("a", {"executor": object()}, r"get_executor\(\)"),
    ],
)
def test_bad_input_says_what_to_pass(data, options, advice):
    with pytest.raises(ValueError, match=advice):
        kolmos.estimate(data, **options)


def test_numbers_are_refused_where_only_text_or_bytes_are_read():
    for function in [
        lambda: kolmos.bench(ROLLS),
        lambda: kolmos.score(ROLLS, set=["1"]),
        lambda: kolmos.predict("1", definitions=ROLLS),
    ]:
        with pytest.raises(ValueError, match="reads no array of numbers; pass"):
            function()


def test_a_test_never_takes_its_range_from_an_array():
    with pytest.raises(ValueError, match="range="):
        kolmos.test(ROLLS)
    assert kolmos.test(ROLLS, range=(1, 6)).verdict == "pass"
    assert kolmos.test(ROLLS, range=(1, 7)).verdict == "reject"


EDGE_CASES = ["", b"\0", [], [[]], np.array([]), np.array([5]), [2**70], pd.DataFrame(), ["a", ""]]


@pytest.mark.parametrize("data", EDGE_CASES, ids=range(len(EDGE_CASES)))
def test_edge_cases_raise_no_internal_error_in_any_function(data):
    for function in [
        kolmos.estimate,
        kolmos.test,
        kolmos.predict,
        kolmos.converge,
        kolmos.distance,
        lambda data: kolmos.distance([data, data]),
        lambda data: kolmos.bench({"data": data}, codes="zstd"),
        lambda data: kolmos.score(data, set=data),
        lambda data: kolmos.classify(data, train=data),
        *(lambda data, name=name: kolmos.select(name, data) for name in ["markov", "tree", "urn"]),
    ]:
        try:
            output = function(data)._repr_html_()
        except ValueError as error:
            output = str(error)
        assert output


def test_a_file_name_as_text_is_refused_with_advice_that_works(samples):
    name = str(samples / "prose.txt")
    for data in [name, [name, name]]:
        with pytest.raises(ValueError, match=r"pathlib\.Path.*bytes"):
            kolmos.estimate(data)
    assert kolmos.estimate(name.encode()).symbols == len(name.encode())
    assert kolmos.estimate(Path(name)).symbols == Path(name).stat().st_size
    assert len(kolmos.estimate([name, "any other text"])) == 2


def test_each_column_is_an_input():
    frame = pd.DataFrame({"a, b": ROLLS[:300], "c": ROLLS[300:]})
    expected = [measure_size(ROLLS[:300])[1], measure_size(ROLLS[300:])[1]]
    for columns in ["all", ["a, b", "c"], [1, 2]]:
        assert [result.bits for result in kolmos.estimate(frame, column=columns)] == expected
    assert kolmos.estimate(frame, column="a, b").bits == expected[0]


def test_raw_samples_are_the_array_that_they_were_written_from():
    matrix = (1000 * ROLLS).astype(">u2").reshape(20, 30)
    assert measure_size(matrix.tobytes(), dtype="u16be", shape=(20, 30)) == measure_size(matrix)


def test_a_frames_names_are_taken_as_they_are():
    frame = pd.DataFrame({"a, b": ROLLS, "noise": ROLLS[::-1], "label": ROLLS > 3})
    assert kolmos.select("tree", frame, features=["a, b"]).best.size == 2
    assert kolmos.select("tree", pd.DataFrame(np.eye(3, dtype=int))).read_as == "table"


def test_a_frames_quoted_cells_and_empty_rows_keep_their_positions():
    kinds = ['a;"b"', "c,\nd"] * 10
    frame = pd.DataFrame({"kind": kinds, "label": ["x", "y"] * 10})
    questions = pd.DataFrame({"kind": [kinds[1], None, kinds[0]]})
    first, _, last = kolmos.select("tree", frame, apply=questions)
    assert (first.prediction, last.prediction) == ("y", "x")


def test_an_empty_string_in_a_list_is_scored():
    scores = kolmos.score(iter(["alpha", "", "omega"]), set=["alpha", "gamma"])
    assert [data.string for data in scores] == ["alpha", "", "omega"]
