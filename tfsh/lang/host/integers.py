"""A program's whole numbers are int64 everywhere. NumPy's own are as wide as a pointer: in a browser, int32."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The names that NumPy takes for a dtype whose width depends on the machine.
FIXED_NAMES = {
    **dict.fromkeys(("int", "int_", "intp", "long", "l", "n", "p"), "int64"),
    **dict.fromkeys(("uint", "uintp", "ulong", "L", "N", "P"), "uint64"),
}


def as_counts(result: Any) -> Any:
    """Indices or counts that NumPy has worked out, or a tuple of them."""
    if isinstance(result, tuple):
        return tuple(map(as_counts, result))
    return result.astype(np.int64, copy=False) if getattr(result, "dtype", None) == np.intp else result


def dtype_of_total(array: NDArray[Any]) -> Any:
    """What a sum or a product of the elements is kept in. None leaves it to NumPy."""
    return {"b": np.int64, "i": np.int64, "u": np.uint64}.get(array.dtype.kind)


def array_of(value: Any) -> NDArray[Any]:
    """As `np.asarray`. One plain integer among the elements makes an array of whole numbers int64."""
    array = np.asarray(value)
    pending = [value] if array.dtype == np.int32 else []
    while pending:
        item = pending.pop()
        if isinstance(item, int | range) and not isinstance(item, bool):
            return array.astype(np.int64)
        if isinstance(item, list | tuple):
            pending += item
    return array


def check_positions(indices: NDArray[Any]) -> None:
    """NumPy cuts an index down to a pointer's width without a word, and would pick some other element."""
    if indices.dtype.kind in "iu" and indices.itemsize > np.dtype(np.intp).itemsize:
        beyond = indices[indices.astype(np.intp) != indices]
        if beyond.size:
            raise IndexError(f"index {beyond[0]} is out of range")
