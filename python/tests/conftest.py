"""The command to compare with, and a Dask cluster on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def samples():
    return ROOT / "corpora" / "samples"


class Command:
    def run(self, *arguments):
        program = os.environ.get("KOLMOS", ROOT / "target" / "debug" / "kolmos")
        return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)

    def run_json(self, *arguments):
        run = self.run(*arguments, "--json")
        assert run.stdout, run.stderr
        return [json.loads(line) for line in run.stdout.splitlines()]


@pytest.fixture
def command():
    return Command()


@pytest.fixture
def cluster(tmp_path):
    """A client of a scheduler process, and its two worker processes by name."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    common_flags = ["--scheduler-file", file, "--host", "127.0.0.1"]
    common_flags += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start_process(*arguments):
            command_line = [sys.executable, "-m", "dask", *arguments, *common_flags]
            process = stack.enter_context(subprocess.Popen(command_line, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start_process("scheduler", "--port", "0")
        worker_flags = ["--no-nanny", "--nthreads", "1", "--local-directory", tmp_path]
        workers = {
            name: start_process("worker", "--name", name, *worker_flags)
            for name in ["left", "right"]
        }
        with Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
