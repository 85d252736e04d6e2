"""Arrays that start on a cache line.

A processor's widest loads are slower where they straddle two lines. XLA reads such a feed where it lies, and must
first copy any other.
"""

from __future__ import annotations

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LINE_BYTES = 64
_WORTH_ALIGNING = 1 << 16  # bytes
_NUMBERS = "biuf"  # kinds of dtype


class Memory(np.ndarray[Any, Any]):
    """The `base` of one aligned array. Being of another class, it is never the `base` of that array's views."""


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike, least: int = _WORTH_ALIGNING) -> NDArray[Any]:
    """As `np.empty`, which it is for fewer than `least` bytes."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < least or np.dtype(dtype).hasobject:
        return np.empty(shape, dtype)
    memory = Memory(size + LINE_BYTES, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))  # `memory.ctypes` takes thrice as long.
    return np.ndarray(shape, dtype, memory, -address % LINE_BYTES)


def aligned_copy(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """As `array.astype(dtype)`, which keeps the order in memory. Only numbers in rows can be read where they lie."""
    is_small = array.size * dtype.itemsize < _WORTH_ALIGNING
    if is_small or not array.flags.c_contiguous or array.dtype.kind not in _NUMBERS or dtype.kind not in _NUMBERS:
        return array.astype(dtype)
    copy = aligned_empty(array.shape, dtype)
    copy[...] = array
    return copy
