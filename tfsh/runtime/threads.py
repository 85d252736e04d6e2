"""How many cores a matrix product uses: one, two, or all. `tfsh.ops.core.cores` says why OpenBLAS does not choose."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.interrupts import stoppable
from tfsh.ops.core.cores import WORTH_TWO_CORES, core_count, in_halves, manages_threads
from tfsh.ops.core.tiles import multiply_into
from tfsh.ops.math.matrices import MAT_MUL

# The two factors' element counts, multiplied. Two square matrices reach these with 128 rows, and with 724.
_MEDIUM = 1 << 28
_LARGE = 1 << 38
_WHILE_HELPER_WAKES = 3_000_000  # multiplications
LARGE_ARRAY = 1 << 17  # elements
_USUAL_BATCH = 64


def if_large(op: Operation, state: dict[str, Any], kernel: Callable[..., Array]) -> Callable[..., Array]:
    """A kernel for large arrays, where static shapes hint at them. To ask in every run would slow the small ones."""
    dims = op.inputs[0].shape.dims if op.inputs else None
    if dims is None or math.prod(size or _USUAL_BATCH for size in dims) < LARGE_ARRAY:
        return kernel
    from tfsh.runtime import large_arrays

    return large_arrays.quicker(op, state, kernel) if op.inputs[0].dtype.numpy.char in "fd" else kernel


def on_enough_cores(op: Operation, multiply: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    if not manages_threads():
        return stoppable(multiply)

    def product(a: Array, b: Array) -> Array:
        work = a.size * b.size
        if work >= _LARGE:
            with _openblas().limit(limits=core_count()):
                return stoppable(multiply)(a, b)
        if work >= _MEDIUM and op.kind is MAT_MUL:
            left, right = a.T if op.attrs["transpose_a"] else a, b.T if op.attrs["transpose_b"] else b
            if work >= WORTH_TWO_CORES * len(right):
                return _on_two_cores(left, right)
            return multiply_into(np.empty((len(left), right.shape[1]), a.dtype), left, right)
        return multiply(a, b)

    return product


def _on_two_cores(a: Array, b: Array) -> Array:
    """Cut the result along its longer side, so that each core reads only half of the larger factor."""
    result = np.empty((a.shape[0], b.shape[1]), a.dtype)
    if len(a) >= b.shape[1]:
        in_halves(lambda rows: multiply_into(result[rows], a[rows], b), len(a), _lead(b))
    else:
        in_halves(lambda columns: multiply_into(result[:, columns], a, b[:, columns]), b.shape[1], _lead(a))
    return result


def _lead(uncut: Array) -> int:
    """A register holds up to 16 numbers, so each half gains or loses a multiple of 16."""
    return int(_WHILE_HELPER_WAKES // uncut.size // 32 * 32)


@functools.cache
def _openblas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(internal_api="openblas")
