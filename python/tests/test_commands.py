"""Each function gives what its command gives."""

import inspect
import json
import pickle
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

import kolmos
from kolmos import _native

CALLS = {
    "estimate": (
        lambda samples: kolmos.estimate(samples / "prose.txt", codes=["cm", "lzma"], verify=True),
        "estimate {}/prose.txt --codes cm,lzma --verify",
    ),
    "given": (
        lambda samples: kolmos.estimate(samples / "pi.txt", given=samples / "pi.txt", as_="digits"),
        "estimate {0}/pi.txt --given {0}/pi.txt --as digits",
    ),
    "test": (
        lambda samples: kolmos.test(samples / "random.bin", alpha=1e-6, null="bernoulli(0.4)"),
        "test {}/random.bin --alpha 1e-6 --null bernoulli(0.4)",
    ),
    "distance": (
        lambda samples: kolmos.distance(samples, code="zstd"),
        "distance {} --code zstd",
    ),
    "predict": (
        lambda _: kolmos.predict("0110" * 8, next=4, hypothesis=["periodic(0110,0.1)"]),
        f"predict --text {'0110' * 8} --next 4 --hypothesis periodic(0110,0.1)",
    ),
    "converge": (
        lambda _: kolmos.converge(source="bernoulli(1/3)", length=50, trials=5),
        "converge --source bernoulli(1/3) --length 50 --trials 5",
    ),
    "sets": (
        lambda _: kolmos.converge(source="bernoulli(1/3)", kind="set", length=50, trials=5),
        "converge --source bernoulli(1/3) --kind set --length 50 --trials 5",
    ),
    "select": (
        lambda samples: kolmos.select("markov", samples / "dna.txt", max_size=3),
        "select markov {}/dna.txt --max-size 3",
    ),
    "maxent": (
        lambda _: kolmos.select("maxent", range=range(1, 7), mean=4.5),
        "select maxent --range 1..6 --mean 4.5",
    ),
}


@pytest.mark.parametrize(("function", "command_line"), CALLS.values(), ids=CALLS)
def test_fields_text_and_plot_are_the_commands(function, command_line, command, samples, tmp_path):
    result, arguments = function(samples), [word.format(samples) for word in command_line.split()]
    assert [result.to_dict()] == command.run_json(*arguments)
    assert all(getattr(result, name) == value for name, value in result.items())
    assert f"{result!r}\n" == command.run(*arguments, "--plot", tmp_path / "plot.svg").stdout
    assert result._repr_svg_() == (tmp_path / "plot.svg").read_text()

    copy = pickle.loads(pickle.dumps(result))
    assert (type(copy), copy, copy._repr_html_()) == (type(result), result, result._repr_html_())


@pytest.mark.parametrize(
    "name",
    ["estimate", "bench", "test", "distance", "predict", "converge", "select", "score", "classify"],
)
def test_signatures_and_docstrings_name_the_requests_parameters(name):
    function, expected = (
        getattr(kolmos, name),
        dict(_native.list_parameters(name)).keys() - {"text"},
    )
    parameters = inspect.signature(function).parameters
    assert parameters.keys() - {"threads", "executor", "pending"} == expected
    for keyword, parameter in parameters.items():
        assert parameter.annotation is not parameter.empty
        assert parameter.kind is not parameter.KEYWORD_ONLY or f"{keyword}: " in function.__doc__


def test_advice_names_keywords(samples):
    advice = kolmos.test(samples / "minstd.bin").advice
    assert "dtype=" in advice
    assert "--" not in advice


def test_a_list_of_strings_is_the_lines_of_a_file(command, tmp_path):
    strings, file = ["abab" * 9, "", "naïve", "--help"], tmp_path / "lines.txt"
    file.write_text("\n".join(strings), encoding="utf-8")
    results = kolmos.estimate(strings)
    numbered = [fields | {"line": line} for line, fields in enumerate(results.to_dicts(), 1)]
    assert numbered == command.run_json("estimate", "--lines", file)
    assert numbered == kolmos.estimate(file, lines=True).to_dicts()
    assert results == pickle.loads(pickle.dumps(results))
    assert list(pd.DataFrame(results).bits) == [result.bits for result in results]
    assert (results[-1].input, len(results[1:3])) == ("--help", 2)


def test_a_long_batch_shows_its_start_and_prints_whole():
    results = kolmos.estimate([f"string {number}" for number in range(100)], codes="literal")
    assert "string 99" not in repr(results)
    assert "string 99" in str(results)


def test_a_benchmark_has_the_commands_sizes_and_their_totals(command, samples, tmp_path):
    rows = kolmos.bench(str(samples), codes=["zstd", "deflate"], out=tmp_path)
    expected = command.run_json("bench", samples, "--codes", "zstd,deflate")
    assert [(row.input, row.bits) for row in rows] == [
        (row["input"], row["bits"]) for row in expected
    ]
    assert rows.totals == json.loads((tmp_path / "results.json").read_text())["totals"]
    assert rows.svg() == (tmp_path / "frontier.svg").read_text()


def test_a_failing_external_code_warns_and_loses_no_other_row():
    externals = {"copier": ("cat", "cat"), "broken": ("false", "cat")}
    with pytest.warns(RuntimeWarning, match="`false` failed"):
        rows = kolmos.bench({"laugh": b"ha" * 99}, codes="zstd", external=externals)
    assert {row.code: row.verified for row in rows} == {
        "zstd": True,
        "copier": True,
        "broken": False,
    }


def test_scores_of_lists_are_those_of_files(command, tmp_path):
    members, candidates = ["ab" * (1 + index % 4) for index in range(30)], ["abab", "", "bba"]
    for name, lines in [("set", members), ("new", candidates)]:
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    scores = kolmos.score(candidates, set=members)
    files = ["--set", tmp_path / "set", tmp_path / "new"]
    assert scores.to_dicts() == command.run_json("score", *files, "--blank-lines", "empty")
    assert kolmos.score(set=members, complete="aba", top=1)[0].string == "abab"


def test_a_data_frame_is_its_file(command, samples):
    file = samples / "weather.csv"
    frame = pd.read_csv(file)
    tree = kolmos.select("tree", frame, target="sky")
    assert tree.candidates == command.run_json("select", "tree", file)[0]["candidates"]
    applied = kolmos.select("tree", frame, apply=frame)
    assert applied.to_dicts() == command.run_json("select", "tree", file, "--apply", file)
    answers = kolmos.classify(frame, train=frame)
    assert answers.to_dicts() == command.run_json("classify", "--train", file, file)


def test_errors_are_the_commands(command, samples, tmp_path):
    missing, prose = tmp_path / "missing", samples / "prose.txt"
    for kind, function, arguments in [
        (FileNotFoundError, lambda: kolmos.estimate([prose, missing]), ["estimate", missing]),
        (FileNotFoundError, lambda: kolmos.bench([missing]), ["bench", missing]),
        (FileNotFoundError, lambda: kolmos.distance([prose, missing]), ["estimate", missing]),
        (ValueError, lambda: kolmos.estimate("", codes="zip"), ["estimate", prose, "--codes=zip"]),
    ]:
        with pytest.raises(kind) as caught:
            function()
        assert str(caught.value).splitlines()[0] in command.run(*arguments).stderr


def test_errors_name_keywords_where_the_command_names_flags(command, samples):
    prose = samples / "prose.txt"
    with pytest.raises(ValueError, match='as_="bytes"') as caught:
        kolmos.test(prose)
    flags = re.sub(r'(\w+?)_?="?([\w.]+)"?', r"--\1 \2", str(caught.value))
    assert flags in command.run("test", prose).stderr
    with pytest.raises(ValueError, match="effort=: expected one of 'fast', 'default', 'max'"):
        kolmos.estimate("", effort="most")
    with pytest.raises(ValueError, match="window= needs profile="):
        kolmos.estimate("", window=5)
    with pytest.raises(TypeError, match="efort"):
        kolmos.estimate("", efort="max")


def test_a_plot_is_never_written_over_an_input(tmp_path):
    file = tmp_path / "drawing.svg"
    file.write_text("<svg/>")
    for data, given in [(file, None), ("text", file)]:
        with pytest.raises(ValueError, match="this is an input"):
            kolmos.estimate(data, given=given, plot=file)
    assert file.read_text() == "<svg/>"


def test_users_text_stays_text_in_a_notebook():
    result = kolmos.estimate("<script>&</script>")
    assert "<script>" not in result._repr_html_()
    assert "<script>" in "".join(ElementTree.fromstring(result.svg()).itertext())
