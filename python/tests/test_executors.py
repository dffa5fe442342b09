"""Tiles done elsewhere give a local run's results, bit for bit."""

import multiprocessing
import random
import signal
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import kolmos
from kolmos import _requests


def generate_mutants(count, length=400):
    rng = random.Random(1)
    genes = [rng.choices("acgt", k=length)]
    while len(genes) < count:
        parent = rng.choice(genes)
        genes.append([rng.choice("acgt") if rng.random() < 0.1 else base for base in parent])
    return ["".join(gene) for gene in genes]


class Inline(Executor):
    """Works at once on the caller's thread, and counts its tiles."""

    tile_count = 0

    def submit(self, function, *arguments):
        self.tile_count += 1
        future = Future()
        future.set_result(function(*arguments))
        return future


@pytest.fixture(scope="module", params=["inline", "threads", "fork", "spawn"])
def executor(request):
    if request.param in ("fork", "spawn"):
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(request.param))
    else:
        pool = Inline() if request.param == "inline" else ThreadPoolExecutor(2)
    with pool:
        yield pool


EXPERIMENT = {"source": "markov(1, 0.1, 0.7)", "length": 40, "trials": 13}
CALLS = {
    "distance": (kolmos.distance, [generate_mutants(7)], {}),
    "classical": (kolmos.distance, [generate_mutants(7)], {"code": "zstd"}),
    "estimates": (
        kolmos.estimate,
        [generate_mutants(9)],
        {"as_": "symbols", "codes": ["cm", "zstd"]},
    ),
    "profiles": (kolmos.estimate, [generate_mutants(3)], {"profile": True, "measures": "lz76"}),
    "blocks": (
        kolmos.estimate,
        [["0110" * 9, "1" * 40, "01" * 30]],
        {"as_": "bits", "measures": "bdm"},
    ),
    "sequence": (kolmos.converge, [], {**EXPERIMENT, "hypotheses": ["periodic(01)"]}),
    "set": (kolmos.converge, [], {**EXPERIMENT, "kind": "set"}),
    "operator": (kolmos.converge, [], {**EXPERIMENT, "kind": "operator"}),
}


@pytest.mark.parametrize(("function", "data", "options"), CALLS.values(), ids=CALLS)
def test_results_equal_a_local_runs(function, data, options, executor):
    local, remote = function(*data, **options), function(*data, **options, executor=executor)
    assert (remote, str(remote), remote.svg()) == (local, str(local), local.svg())


@pytest.mark.parametrize(("function", "data", "options"), CALLS.values(), ids=CALLS)
def test_the_work_is_split_into_tiles(function, data, options):
    function(*data, **options, executor=(executor := Inline()))
    assert executor.tile_count > 1


def test_a_matrix_of_several_rows_of_tiles_is_assembled_in_order():
    words = [f"{number:b}" for number in range(1030)]
    with ThreadPoolExecutor(2) as pool:
        remote = kolmos.distance(words, code="literal", executor=pool)
    assert remote == kolmos.distance(words, code="literal")


def test_a_benchmark_differs_only_in_its_times(executor, samples, tmp_path):
    def drop_times(rows):
        return [
            {name: value for name, value in row.items() if "seconds" not in name} for row in rows
        ]

    remote = kolmos.bench(samples, codes=["zstd", "ppmd"], executor=executor, out=tmp_path)
    assert drop_times(remote) == drop_times(kolmos.bench(samples, codes=["zstd", "ppmd"]))
    assert len((tmp_path / "rows.jsonl").read_text().splitlines()) == len(remote)


def test_workers_read_no_files(samples, tmp_path):
    file = tmp_path / "given"
    file.write_bytes((samples / "prose.txt").read_bytes())

    class Deleting(Inline):
        def submit(self, *arguments):
            file.unlink()
            return super().submit(*arguments)

    local = kolmos.estimate(file, given=file)
    assert kolmos.estimate(file, given=file, executor=Deleting()) == local


def test_a_workers_error_reaches_the_caller(executor):
    with pytest.raises(ValueError, match="1 x"):
        kolmos.estimate(["1 2", "1 x"], as_="ints", executor=executor)


def test_a_failed_tile_cancels_the_others():
    futures = []

    class Failing(Executor):
        def submit(self, *_):
            futures.append(Future())
            if len(futures) == 1:
                futures[0].set_exception(ConnectionError("lost"))
            return futures[-1]

    with pytest.raises(ConnectionError, match="lost"):
        kolmos.distance(generate_mutants(9), executor=Failing())
    assert [future.cancelled() for future in futures] == [False, True, True]


def test_no_more_tiles_are_pending_than_pending_allows():
    events = []

    class Recording(Inline):
        def submit(self, *arguments):
            events.append("+")
            future = super().submit(*arguments)
            result = future.result()
            future.result = lambda: events.append("-") or result
            return future

    genes = generate_mutants(16)
    assert kolmos.distance(genes, executor=Recording(), pending=2) == kolmos.distance(genes)
    assert "".join(events) == "++-+-+--"


def test_a_worker_of_another_version_refuses():
    with pytest.raises(ValueError, match="install one version"):
        _requests.process_tile("0.0.0", "estimate", {}, b"")


def test_a_dask_cluster_gives_the_same_matrix_though_a_worker_dies(cluster):
    client, workers = cluster
    worker_infos = client.scheduler_info()["workers"]
    address = next(address for address, worker in worker_infos.items() if worker["name"] == "left")
    # Frozen, the worker is sure to die with a tile in hand.
    workers["left"].send_signal(signal.SIGSTOP)
    genes, deadline = generate_mutants(25), time.monotonic() + 120
    with ThreadPoolExecutor(1) as caller:
        matrix = caller.submit(kolmos.distance, genes, executor=client.get_executor())
        while not (tasks := client.processing()[address]) and time.monotonic() < deadline:
            time.sleep(0.05)
        was_running = not matrix.done()
        workers["left"].kill()
        assert matrix.result(timeout=120) == kolmos.distance(genes)
    assert tasks
    assert was_running
    assert address not in client.nthreads()
