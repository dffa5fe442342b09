"""CPU time of the Python package against the command's, both built in the same profile.

usage: python benches/python.py COMMAND FILE [ROUNDS]

FILE is text of at least 1 MB. The least time of the rounds counts.
"""

import hashlib
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import kolmos


def measure_cpu_seconds(function):
    def get_cpu_seconds():
        usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = get_cpu_seconds()
    function()
    return get_cpu_seconds() - before


def build_cases(text, directory):
    """Returns a (title, function, command arguments, target ratio or None) tuple per case."""

    def write_file(name, data):
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_bytes(data)
        return directory / name

    words = text.decode(errors="ignore").split()
    strings = [" ".join(words[start : start + 3]) for start in range(100_000)]
    lines = write_file("lines", "\n".join(strings).encode())
    names = write_file("names", "\n".join(words[:20_000]).encode())
    short, medium, large = text[:200], text[:100_000], text[:1_000_000]
    chunks = {f"{offset:07}": text[offset : offset + 5000] for offset in range(0, 300_000, 5000)}
    for name, chunk in chunks.items():
        write_file(f"pieces/{name}", chunk)
    rng = random.Random(1)
    noise = hashlib.shake_256(b"noise").digest(100_000_000)
    frame = pd.DataFrame([[rng.randrange(100) for _ in range(10)] for _ in range(20_000)])
    frame = frame.add_prefix("x").assign(label=lambda rows: rows.x0 + rows.x1 > 100)
    table = write_file("table.csv", frame.to_csv(index=False).encode())
    source = "markov(1, 0.1, 0.7)"

    def build_estimate_case(title, data, target=None):
        arguments = ["estimate", write_file(title, data)]
        return f"estimate, {title}", lambda: kolmos.estimate(data).bits, arguments, target

    return [
        build_estimate_case("200 bytes", short),
        build_estimate_case("1 MB", large, 1.05),
        (
            "estimate, 100,000 strings",
            lambda: [result.bits for result in kolmos.estimate(strings)],
            ["estimate", "--lines", lines],
            1.1,
        ),
        (
            "bench, 60 inputs",
            lambda: list(kolmos.bench(chunks)),
            ["bench", directory / "pieces"],
            None,
        ),
        ("test, 100 MB", lambda: kolmos.test(noise), ["test", write_file("noise", noise)], None),
        (
            "predict, 100 kB",
            lambda: kolmos.predict(medium),
            ["predict", write_file("part", medium)],
            None,
        ),
        (
            "converge, 1,000 trials",
            lambda: kolmos.converge(source=source, trials=1000),
            ["converge", "--source", source, "--trials", "1000"],
            None,
        ),
        (
            "select tree, a frame of 20,000 rows",
            lambda: kolmos.select("tree", frame),
            ["select", "tree", table],
            None,
        ),
        (
            "classify, the same",
            lambda: list(kolmos.classify(frame, train=frame)),
            ["classify", "--train", table, table],
            None,
        ),
        (
            "score, 20,000 strings",
            lambda: list(kolmos.score(words[:20_000], set=words[:20_000])),
            ["score", "--set", names, names],
            None,
        ),
        (
            "distance, 60 inputs",
            lambda: kolmos.distance(chunks),
            ["distance", directory / "pieces"],
            None,
        ),
    ]


def compare_cpu_time(title, function, command_line, target, rounds):
    def run_command():
        subprocess.run([*command_line, "--json"], capture_output=True, check=True)

    times = [
        (measure_cpu_seconds(run_command), measure_cpu_seconds(function)) for _ in range(rounds)
    ]
    command_seconds, function_seconds = map(min, zip(*times, strict=True))
    label = f"{title}: CPU, {function_seconds:.3f} s of the command's {command_seconds:.3f} s"
    ratio = function_seconds / command_seconds
    verdict = f"  ≤ {target:9.3f}  {'met' if ratio <= target else 'MISSED'}" if target else ""
    print(f"{label:<80} {ratio:10.3f}{verdict}")


def main(program, file, rounds="3"):
    print("\n# python")
    with tempfile.TemporaryDirectory() as directory:
        for title, function, arguments, target in build_cases(
            Path(file).read_bytes(), Path(directory)
        ):
            compare_cpu_time(title, function, [program, *arguments], target, int(rounds))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
