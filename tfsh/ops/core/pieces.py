"""A long matrix product as many short ones, between which Python looks for signals.

That is how Ctrl-C gets through where there are no threads, as in a browser.
"""

from __future__ import annotations

import itertools
import math
import operator
import sys
from collections.abc import Callable

import numpy as np

from tfsh.graph.opdef import Array

_MULTIPLICATIONS = 1 << 28  # in one piece
_SLOW_MULTIPLICATIONS = 1 << 22  # Only float32 and float64 have fast routines.


def in_pieces(a: Array, b: Array) -> Array:
    most = _MULTIPLICATIONS if a.dtype.char in "fd" or b.dtype.char in "fd" else _SLOW_MULTIPLICATIONS
    if a.size * b.size <= most or a.ndim < 2 or b.ndim < 2:
        return a @ b
    stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    (rows, inner), columns = a.shape[-2:], b.shape[-1]
    cells = max(1, most // (inner * math.prod(stack)))  # of each matrix of the result, in one piece
    if rows * columns <= cells:
        return a @ b
    across = min(columns, max(math.isqrt(cells), cells // rows))
    down = cells // across
    result = np.empty((*stack, rows, columns), np.result_type(a, b))
    for top, left in itertools.product(range(0, rows, down), range(0, columns, across)):
        band, strip = slice(top, top + down), slice(left, left + across)
        np.matmul(a[..., band, :], b[..., strip], out=result[..., band, strip])
    return result


# `a @ b`, for NumPy's arrays.
product: Callable[[Array, Array], Array] = in_pieces if sys.thread_info.name == "pthread-stubs" else operator.matmul
