"""Calls release the interpreter, run side by side, and stop on Ctrl-C."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import kolmos


def test_two_threads_are_inside_two_estimates_at_once(tmp_path):
    """A pipe opens for writing only once it is being read, and both open before either ends."""
    pipes = [tmp_path / "first", tmp_path / "second"]
    for pipe in pipes:
        os.mkfifo(pipe)
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(kolmos.estimate, pipe, threads=1) for pipe in pipes]
        with pipes[0].open("w") as first, pipes[1].open("w") as second:
            first.write("abc")
            second.write("abcde")
        assert [future.result().symbols for future in futures] == [3, 5]


ENDLESS = """
import os, threading, time, kolmos

def count_threads():
    return len(os.listdir("/proc/self/task")) if os.path.isdir("/proc/self/task") else 1

threading.Timer(0.5, print, ["working"], {"flush": True}).start()
try:
    kolmos.converge(source="bernoulli(1/3)", length=10**9, trials=1000, codes="none")
except KeyboardInterrupt:
    while count_threads() > 1:
        time.sleep(0.05)
    print("stopped", kolmos.estimate("abc").symbols)
"""


def test_ctrl_c_ends_the_work_and_its_threads_and_the_next_call_works():
    def restore_sigint_handler():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    arguments = [sys.executable, "-c", ENDLESS]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, text=True, preexec_fn=restore_sigint_handler
    ) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "stopped 3\n"
        finally:
            child.kill()
