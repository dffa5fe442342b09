"""Arrays, lists of numbers and data frames in the form in which the extension takes them."""

import numbers
import sys
from array import array
from typing import Any

Array = tuple[str, tuple[int, ...], Any]
"""NumPy's type string, the shape, and a buffer of the elements' bytes in C order."""

Column = Array | list[str | None]
"""Numbers, or text in which None is missing."""

Columns = list[tuple[str, Column]]

_NUMERIC_KINDS = "biuf"
_PRINTED_MISSING = {"nan", "None", "<NA>", "NaT"}
_BYTE_ORDER = "<" if sys.byteorder == "little" else ">"


class Categories(list[str | None]):
    """Cells that are categories, even if they are numbers."""


def is_frame(data: object) -> bool:
    """Returns whether `data` is a data frame, of pandas or of a library with its interface."""
    return hasattr(data, "columns") and hasattr(data, "shape")


def is_array(data: object) -> bool:
    return hasattr(data, "__array__") and not is_frame(data)


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Number) or (is_array(value) and not getattr(value, "ndim", 1))


def convert_array(data: Any, name: str) -> Array:
    """Returns the values of `data`, which is copied only if it is not contiguous."""
    import numpy as np

    if np.ma.is_masked(data):
        raise ValueError(f"{name}: some values are masked; pass a.compressed() or a.filled()")
    values = np.asarray(data)
    if values.ndim == 0:
        raise ValueError(f"{name}: the array has no dimension; pass a.ravel()")
    if values.dtype.kind not in _NUMERIC_KINDS:
        raise ValueError(f"{name}: an array of {values.dtype} is not read; pass integers or floats")
    return values.dtype.str, values.shape, values.ravel().view(np.uint8)


def pack_numbers(values: list[Any], name: str) -> Array | None:
    """Returns `values` as an array, unless no machine type holds them all exactly."""
    types = set(map(type, values))
    if types == {bool}:
        return "|b1", (len(values),), bytes(values)
    if len(types) == 1 and is_array(values[0]):
        return convert_array(values, name)
    if not types <= {bool, int, float}:
        return None
    for code, dtype in [("d", "f8")] if float in types else [("q", "i8"), ("Q", "u8")]:
        try:
            packed = array(code, values)
        except OverflowError:
            continue
        if len(types) == 1 or packed.tolist() == values:
            return _BYTE_ORDER + dtype, (len(values),), packed.tobytes()
    return None


def format_numbers(values: list[Any]) -> bytes:
    """Returns `values` as text, for numbers such as decimals and integers of over 64 bits."""

    def format_number(value: Any) -> str:
        value = value.item() if is_array(value) and value.dtype.kind != "f" else value
        return str(int(value) if isinstance(value, int) else value)

    return "\n".join(map(format_number, values)).encode()


def convert_column(column: Any, name: str) -> Column:
    import numpy as np

    def format_cell(value: object) -> str | None:
        if isinstance(value, str | bytes):
            return value.decode() if isinstance(value, bytes) else str(value)
        return None if (text := str(value)) in _PRINTED_MISSING else text

    values = np.asarray(column)
    if values.ndim != 1:
        raise ValueError(f"column {name!r} has several values a row; give each column its own name")
    if str(getattr(column, "dtype", "")).lower().startswith("categor"):
        return Categories(map(format_cell, values))
    if values.dtype.kind in _NUMERIC_KINDS:
        return convert_array(values, name)
    if values.dtype.kind == "m":
        return convert_array(values / np.timedelta64(1, "s"), name)
    return [format_cell(value) for value in values]


def convert_frame(frame: Any) -> Columns:
    """Returns the columns of `frame`, without its index."""
    return [(str(name), convert_column(frame[name], str(name))) for name in frame.columns]
