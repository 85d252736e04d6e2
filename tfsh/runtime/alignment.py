"""Arrays that start on a cache line. XLA reads such a feed where it lies, and must first copy any other."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.ops.core.buffers import WORTH_ALIGNING, aligned_empty

_NUMBERS = "biuf"  # kinds of dtype


def aligned_copy(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """As `array.astype(dtype)`, which keeps the order in memory. Only numbers in rows can be read where they lie."""
    is_small = array.size * dtype.itemsize < WORTH_ALIGNING
    if is_small or not array.flags.c_contiguous or array.dtype.kind not in _NUMBERS or dtype.kind not in _NUMBERS:
        return array.astype(dtype)
    copy = aligned_empty(array.shape, dtype)
    copy[...] = array
    return copy
