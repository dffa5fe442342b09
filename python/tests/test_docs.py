"""The examples in the manual run as they are written."""

import doctest
import re
from pathlib import Path

import pytest

import kolmos

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    f"{page.name}-{number}": example
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, example in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_example(example, request, tmp_path, monkeypatch):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    monkeypatch.chdir(tmp_path)
    if "scheduler_file" in example:
        request.getfixturevalue("cluster")
    exec(example, {"__name__": "__main__"})


def test_the_packages_docstring():
    assert doctest.testmod(kolmos) == (0, 2)
