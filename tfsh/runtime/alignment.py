"""Arrays that start on a cache line. XLA reads such a feed where it lies, and must first copy any other."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LINE_BYTES = 64
_WORTH_ALIGNING = 1 << 16  # bytes
_NUMBERS = "biuf"  # kinds of dtype


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _WORTH_ALIGNING or np.dtype(dtype).hasobject:
        return np.empty(shape, dtype)
    memory = np.empty(size + LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % LINE_BYTES)


def aligned_copy(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """As `array.astype(dtype)`, which keeps the order in memory. Only numbers in rows can be read where they lie."""
    is_small = array.size * dtype.itemsize < _WORTH_ALIGNING
    if is_small or not array.flags.c_contiguous or array.dtype.kind not in _NUMBERS or dtype.kind not in _NUMBERS:
        return array.astype(dtype)
    copy = aligned_empty(array.shape, dtype)
    copy[...] = array
    return copy
