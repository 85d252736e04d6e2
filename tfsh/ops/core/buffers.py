"""Fresh arrays for kernels to fill or to give."""

from __future__ import annotations

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

LINE_BYTES = 64
WORTH_ALIGNING = 1 << 16  # bytes


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike, least: int = WORTH_ALIGNING) -> NDArray[Any]:
    """A large one starts on a cache line. A processor's widest loads are slower where they straddle two lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < least or np.dtype(dtype).hasobject:
        return np.empty(shape, dtype)
    memory = np.empty(size + LINE_BYTES, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))  # `memory.ctypes` takes thrice as long.
    return np.ndarray(shape, dtype, memory, -address % LINE_BYTES)


def boxed(value: object) -> NDArray[Any]:
    """A scalar that holds a string, or a Python object as a handle. ``box[()]`` gives it back."""
    box = np.empty((), object)
    box[()] = value
    return box
