"""Python's values as the sources of a request."""

import io
import os
from array import array
from collections.abc import Iterable, Mapping
from typing import Any

from . import _values
from ._values import is_array, is_frame, is_number

Source = str | tuple[str, bytes | _values.Array | _values.Columns]
"""A path, or a name with bytes, an array or a table."""

Data = str | bytes | os.PathLike[str] | Iterable[Any]
"""Text, bytes, a path, an array of numbers or a data frame; or a list or dict of those."""

MAX_NAME_LENGTH = 200
"""A string of up to this many characters is its own name."""


class Converter:
    """Converts inputs that are read alike, and records which kinds of them it has met."""

    has_bytes = has_numbers = has_numerals = False

    def convert_batch(self, data: Any) -> tuple[list[Source], bool]:
        """Returns the sources in `data`, and whether it is a batch."""
        if isinstance(data, str | bytes):
            _check_not_path(data)
            return [self._convert(data, type(data).__name__)], False
        if isinstance(data, Mapping):
            return [self._convert_named(item, str(name)) for name, item in data.items()], True
        data = to_list(data)
        if isinstance(data, list) and not (data and is_number(data[0])):
            if data and all(map(_is_path, data)):
                _check_not_path(data[0])
            return [self._convert(item, str(index)) for index, item in enumerate(data)], True
        is_directory = isinstance(data, os.PathLike) and os.path.isdir(data)
        return [self._convert(data, type(data).__name__)], is_directory

    def convert_one(self, data: Any, name: str) -> Source:
        """Returns `data` as one source. A list of strings is a file with one a line."""
        _check_not_path(data)
        data = to_list(data)
        if isinstance(data, list) and all(isinstance(line, str) for line in data):
            if any("\n" in line or "\r" in line for line in data):
                raise ValueError(f"{name}: a string holds a line end; pass one line a string")
            data = "".join(f"{line}\n" for line in data).encode()
        return self._convert(data, name)

    def _convert_named(self, data: Any, name: str) -> Source:
        if isinstance(data, os.PathLike):
            raise ValueError(f"{name}: a path is its own name; pass a list, or path.read_bytes()")
        return self._convert(data.encode() if isinstance(data, str) else data, name)

    def _convert(self, data: Any, name: str) -> Source:
        if isinstance(data, str):
            self.has_bytes = True
            return data if len(data) <= MAX_NAME_LENGTH else name, data.encode()
        if isinstance(data, bytes | bytearray):
            self.has_bytes = True
            return name, bytes(data)
        if isinstance(data, os.PathLike):
            self.has_bytes = True
            path = os.fsdecode(data)
            return "./-" if path == "-" else path
        if is_frame(data):
            return name, _values.convert_frame(data)
        data = to_list(data)
        if isinstance(data, bytes):
            return self._convert(data, name)
        self.has_numbers = True
        if is_array(data):
            return name, _values.convert_array(data, name)
        if isinstance(data, list) and (packed := _values.pack_numbers(data, name)):
            return name, packed
        if isinstance(data, list) and all(map(is_number, data)):
            self.has_numerals = True
            return name, _values.format_numbers(data)
        raise ValueError(
            f"{name}: this {type(data).__name__} is no input; pass bytes, a str, a Path, a data "
            "frame, or a list or array that holds only numbers"
        )


def to_list(data: Any) -> Any:
    """Returns any ordered collection as a list, unless it is a table or an array of numbers."""
    if isinstance(data, memoryview):
        if data.ndim != 1:
            raise ValueError(f"the view has the shape {data.shape}; pass a flat one, or an array")
        return data.tobytes() if data.format in "Bc" else data.tolist()
    if isinstance(data, array):
        return data.tolist()
    if is_array(data):
        import numpy as np

        values = np.asarray(data)
        return values.tolist() if values.dtype.kind in "OSTU" and values.ndim == 1 else data
    is_atomic = isinstance(data, str | bytes | bytearray | Mapping | io.IOBase)
    if is_atomic or is_frame(data) or not isinstance(data, Iterable):
        return data
    return sorted(data, key=str) if isinstance(data, set | frozenset) else list(data)


def _is_path(data: object) -> bool:
    """Returns whether `data` is a string that looks like the name of a file, and one has it."""
    if not (isinstance(data, str) and len(data) <= MAX_NAME_LENGTH and data.strip("./")):
        return False
    return ("." in data or "/" in data) and os.path.exists(data)


def _check_not_path(data: object) -> None:
    if _is_path(data):
        raise ValueError(
            f"{data!r} names a file; pass pathlib.Path({data!r}) to read it, "
            f"or the bytes {data!r}.encode() to measure the name"
        )
