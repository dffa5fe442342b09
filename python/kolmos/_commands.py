"""One function for each command. Its keywords are the fields of the command's request."""

import builtins
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar, cast, overload

from ._inputs import Data, to_list
from ._objects import Compressor, Hypothesis
from ._requests import document_keywords, run_request
from ._results import (
    Classified,
    Convergence,
    Distances,
    Estimate,
    Outcome,
    Prediction,
    Result,
    Results,
    Row,
    Scored,
    Selection,
)

Code = str | Hypothesis | Compressor
Column = str | int
Effort = Literal["fast", "default", "max"]
Names = str | Iterable[str]
OutputPath = str | os.PathLike[str]
Range = str | tuple[float, float] | builtins.range

Keywords = ParamSpec("Keywords")
Kind = TypeVar("Kind", bound=Result, covariant=True)


class BatchFunction(Protocol[Keywords, Kind]):
    """A function whose result for a string is one report, and otherwise depends on the data."""

    @overload
    def __call__(self, data: str | bytes, *_: Keywords.args, **__: Keywords.kwargs) -> Kind: ...
    @overload
    def __call__(self, data: Data, *_: Keywords.args, **__: Keywords.kwargs) -> Any: ...


def declare_result(
    _kind: type[Kind],
) -> Callable[[Callable[Concatenate[Data, Keywords], Any]], BatchFunction[Keywords, Kind]]:
    """Gives type checkers the overloads of a function, whose keywords are then written once."""
    return lambda function: cast(Any, function)


def _check_data(data: Data) -> None:
    if data is None or isinstance(data, bool):
        raise ValueError(f"{data} is no input; pass bytes, a str, a Path, an array or a list")


@declare_result(Estimate)
@document_keywords
def estimate(
    data: Data,
    *,
    lines: bool = False,
    as_: str | None = None,
    range: Range | None = None,
    bins: int | None = None,
    quantiles: int | None = None,
    column: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    dtype: str | None = None,
    shape: str | tuple[int, ...] | None = None,
    records: bool = False,
    alphabet: str | None = None,
    given: Data | None = None,
    effort: Effort | None = None,
    codes: Code | Iterable[Code] | None = None,
    verify: bool = False,
    measures: Names | None = None,
    external: Mapping[str, tuple[str, str]] | None = None,
    time_limit: float | None = None,
    profile: bool = False,
    window: int | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    pending: int | None = None,
) -> Any:
    """Bounds the Kolmogorov complexity of `data` by the shortest program found for it.

    Returns an `Estimate`, or `Results` of them for a list, a directory or `lines=True`.
    """
    _check_data(data)
    results, is_batch = run_request("estimate", Estimate, locals(), "data")
    return results if is_batch or lines else results[0]


@document_keywords
def bench(
    corpora: Data,
    *,
    codes: Code | Iterable[Code] | None = None,
    effort: Effort | Iterable[Effort] | None = None,
    external: Mapping[str, tuple[str, str]] | None = None,
    time_limit: float | None = None,
    out: OutputPath | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    pending: int | None = None,
) -> Results[Row]:
    """Compares codes by size and CPU time, verifying every round trip.

    Each directory is a corpus, and here a `str` is a path. Bytes, or a dict of named data, make up
    one more. Returns a row for each code and input, and their `totals`.
    """
    _check_data(corpora)
    if isinstance(corpora, str):
        corpora = Path(corpora)
    elif isinstance(corpora, list | tuple):
        corpora = [Path(item) if isinstance(item, str) else item for item in corpora]
    return run_request("bench", Row, locals(), "corpora")[0]


@declare_result(Outcome)
@document_keywords
def test(
    data: Data,
    *,
    alpha: float | None = None,
    null: str | None = None,
    stop: bool = False,
    limit: int | str | None = None,
    as_: str | None = None,
    range: Range | None = None,
    bins: int | None = None,
    quantiles: int | None = None,
    column: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    dtype: str | None = None,
    shape: str | tuple[int, ...] | None = None,
    records: bool = False,
    alphabet: str | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
) -> Any:
    """Tests `data` for randomness, with one p-value that holds at any length and stopping time.

    Returns an `Outcome`, or `Results` of them for a list or a directory. A rejection is no error.
    """
    _check_data(data)
    results, is_batch = run_request("test", Outcome, locals(), "data")
    return results if is_batch else results[0]


# Otherwise pytest would run it wherever it is imported.
test.__test__ = False  # type: ignore[attr-defined]


@document_keywords
def distance(
    data: Data | Mapping[str, Data],
    *,
    code: str | None = None,
    as_: str | None = None,
    range: Range | None = None,
    bins: int | None = None,
    quantiles: int | None = None,
    column: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    dtype: str | None = None,
    shape: str | tuple[int, ...] | None = None,
    records: bool = False,
    alphabet: str | None = None,
    tree: OutputPath | None = None,
    phylip: OutputPath | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    pending: int | None = None,
) -> Distances:
    """Measures how alike inputs are, from 0 (the same) to 1 (unrelated), and joins them in a tree.

    `data` is a directory, a list of inputs, or a dict from names to data.
    """
    return run_request("distance", Distances, locals(), "data")[0][0]


@declare_result(Prediction)
@document_keywords
def predict(
    data: Data,
    *,
    next: int | None = None,
    hypotheses: Data | None = None,
    hypothesis: str | Hypothesis | Iterable[str | Hypothesis] | None = None,
    definitions: Data | None = None,
    defaults: Literal["none", "light", "full"] | None = None,
    as_: str | None = None,
    range: Range | None = None,
    bins: int | None = None,
    quantiles: int | None = None,
    column: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    dtype: str | None = None,
    shape: str | tuple[int, ...] | None = None,
    records: bool = False,
    alphabet: str | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
) -> Any:
    """Predicts what comes next, by a mixture of hypotheses weighted by their simplicity.

    Returns a `Prediction`, or `Results` of them for a list or a directory.
    """
    _check_data(data)
    results, is_batch = run_request("predict", Prediction, locals(), "data")
    return results if is_batch else results[0]


@document_keywords
def converge(
    data: Data | None = None,
    *,
    source: str | None = None,
    kind: Literal["sequence", "set", "operator"] | None = None,
    then: str | None = None,
    length: int | None = None,
    trials: int | None = None,
    seed: int | None = None,
    hypotheses: Data | None = None,
    hypothesis: str | Hypothesis | Iterable[str | Hypothesis] | None = None,
    definitions: Data | None = None,
    defaults: Literal["none", "light", "full"] | None = None,
    codes: Code | Iterable[Code] | None = None,
    as_: str | None = None,
    range: Range | None = None,
    bins: int | None = None,
    quantiles: int | None = None,
    column: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    dtype: str | None = None,
    shape: str | tuple[int, ...] | None = None,
    records: bool = False,
    alphabet: str | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    pending: int | None = None,
) -> Convergence:
    """Shows how fast the mixture learns a known `source=`, under Solomonoff's bound, or `data`.

    An executor runs the trials of a source. Data takes one pass, which the caller makes.
    """
    return run_request("converge", Convergence, locals())[0][0]


@document_keywords
def select(
    family: str,
    data: Data | None = None,
    *,
    apply: Data | None = None,
    graphviz: OutputPath | None = None,
    criterion: Literal["mdl", "ml"] | None = None,
    max_size: int | None = None,
    target: Column | None = None,
    features: Column | Iterable[Column] | None = None,
    categories: Column | Iterable[Column] | None = None,
    codes: Names | None = None,
    mean: float | None = None,
    constraint: Names | None = None,
    as_: str | None = None,
    range: Range | None = None,
    bins: int | None = None,
    quantiles: int | None = None,
    column: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    dtype: str | None = None,
    shape: str | tuple[int, ...] | None = None,
    records: bool = False,
    alphabet: str | None = None,
    plot: OutputPath | None = None,
    threads: int | None = None,
) -> Any:
    """Chooses the model of `family` that gives `data` its shortest description.

    Returns a `Selection`, or `Results` of them for a list or a directory. With `apply=`, returns
    `Results` with a `prediction` for each row.
    """
    results, is_batch = run_request(
        "select", Selection if apply is None else Result, locals(), "data"
    )
    return results if is_batch or apply is not None else results[0]


@document_keywords
def score(
    candidates: Data | None = None,
    *,
    set: Data,
    complete: str | None = None,
    top: int | None = None,
    alphabet: str | None = None,
    blank_lines: Literal["layout", "empty"] | None = None,
    threads: int | None = None,
) -> Results[Scored]:
    """Gives each of `candidates` its code length as a new member of `set=`.

    Both are lists of strings, or files with one a line. With `complete=`, ranks completions.
    """
    candidates, set = to_list(candidates), to_list(set)
    # Unlike a blank line in a file, an empty string in a list is intended.
    if any(isinstance(strings, list) and "" in strings for strings in (candidates, set)):
        blank_lines = blank_lines or "empty"
    return run_request("score", Scored, locals())[0]


@document_keywords
def classify(
    questions: Data,
    *,
    train: Data,
    target: Column | None = None,
    features: Column | Iterable[Column] | None = None,
    categories: Column | Iterable[Column] | None = None,
    header: bool | Literal["yes", "no"] | None = None,
    skip_lines: int | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> Results[Classified]:
    """Gives each answer to `questions` a probability, after the answered ones in `train=`.

    Both are data frames or files. `Classifier` does the same for scikit-learn.
    """
    return run_request("classify", Classified, locals())[0]
