"""Runs a function's arguments as a request of the extension."""

import functools
import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, Future
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

from . import _native
from ._inputs import Converter
from ._objects import Compressor, Hypothesis
from ._results import Result, Results

Function = TypeVar("Function", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=Result)

SINGLE_INPUTS = {
    *("data", "candidates", "questions", "given"),
    *("hypotheses", "definitions", "apply", "set", "train"),
}
"""The parameters that take one input, unless they take the batch."""

EXECUTION_HELP = {
    "threads": "Threads to use, which never changes a result [default: one a core]",
    "executor": "A concurrent.futures executor, to give the work to in tiles",
    "pending": "Tiles to have under way at once [default: as many as fit in 1 GiB]",
}


def document_keywords(function: Function) -> Function:
    """Adds the request's help for each keyword to the docstring."""
    descriptions = dict(_native.list_parameters(function.__name__)) | EXECUTION_HELP
    lines = [
        f"    {name}: {descriptions[name]}"
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keywords:", *lines])
    return function


def run_request(
    command: str, kind: type[Kind], arguments: dict[str, Any], batch_name: str | None = None
) -> tuple[Results[Kind], bool]:
    """Returns the results of `command`, and whether the argument `batch_name` was a batch."""
    keywords = {
        name: value
        for name, value in arguments.items()
        if value is not None and (value is not False or name == "header")
    }
    converter, is_batch = Converter(), False
    if batch_name in keywords:
        keywords[batch_name], is_batch = converter.convert_batch(keywords[batch_name])
    single_names = (SINGLE_INPUTS & keywords.keys()) - {batch_name}
    for name in single_names:
        is_read_alike = name in ("data", "given")
        keywords[name] = (converter if is_read_alike else Converter()).convert_one(
            keywords[name], name
        )
    if converter.has_numbers and converter.has_bytes:
        raise ValueError(
            "numbers and other inputs cannot share a call; pass all as arrays, or none"
        )
    if converter.has_numerals:
        keywords.setdefault("as_", "numbers")
    if "external" in keywords:
        keywords["external"] = _flatten_externals(keywords["external"])
    has_callbacks = _has_callbacks(keywords)

    submit = None
    if (executor := keywords.pop("executor", None)) is not None:
        shared = {name: value for name, value in keywords.items() if name != batch_name}
        submit = _create_submitter(executor, command, shared, single_names)
    reports, failures, remarks = _native.run_request(command, keywords, submit, has_callbacks)
    for failure in failures:
        warnings.warn(failure, RuntimeWarning, stacklevel=3)
    if (column := keywords.get("column")) is not None:
        is_batch |= not isinstance(column, str | Integral) or column == "all"
    is_batch |= "records" in keywords
    return Results(kind, reports, remarks), is_batch


def _flatten_externals(externals: Any) -> list[str]:
    if not isinstance(externals, Mapping) or any(len(pair) != 2 for pair in externals.values()):
        raise ValueError("pass external={name: (compress, decompress)}")
    return [word for name, pair in externals.items() for word in (name, *pair)]


def _has_callbacks(keywords: dict[str, Any]) -> bool:
    """Returns whether a keyword holds a Python model. Iterators in those become lists."""
    has_callbacks = False
    for name in {"codes", "hypothesis"} & keywords.keys():
        if not isinstance(value := keywords[name], str):
            keywords[name] = list(value) if isinstance(value, Iterable) else [value]
            has_callbacks |= any(
                isinstance(item, Hypothesis | Compressor) for item in keywords[name]
            )
    return has_callbacks


def _create_submitter(
    executor: Executor, command: str, keywords: dict[str, Any], input_names: Iterable[str]
) -> Callable[[bytes], Future[bytes]]:
    if not isinstance(executor, Executor):
        raise ValueError(
            "executor= takes a concurrent.futures.Executor; for Dask, pass client.get_executor()"
        )

    @functools.cache
    def load_keywords() -> dict[str, Any]:
        """Workers share no files with the caller, so paths are replaced by their bytes."""
        paths = {name: keywords[name] for name in input_names if isinstance(keywords[name], str)}
        return keywords | {name: (path, Path(path).read_bytes()) for name, path in paths.items()}

    return lambda tile: executor.submit(
        process_tile, _native.VERSION, command, load_keywords(), tile
    )


def process_tile(version: str, command: str, keywords: dict[str, Any], tile: bytes) -> bytes:
    """What an executor's workers run."""
    if version != _native.VERSION:
        raise ValueError(
            f"a worker has kolmos {_native.VERSION} and the caller {version}; install one version"
        )
    return _native.process_tile(command, keywords, tile, _has_callbacks(keywords))
