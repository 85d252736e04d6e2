"""Quicker forms of the simplest kernels, for arrays as large as a batch of feature maps.

NumPy is quick along long rows and slow along short ones, such as the 16 channels that share a bias. So these kernels
see their inputs as matrices with long rows, and work through parts that fit in the cache, on two cores.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, OpDef
from tfsh.ops.core import cores
from tfsh.ops.core.buffers import aligned_empty
from tfsh.ops.math.arithmetic import ADD, MUL, REAL_DIV, SUB
from tfsh.ops.math.reductions import SUM
from tfsh.ops.nn.activations import RELU, RELU_GRAD
from tfsh.ops.nn.biases import BIAS_ADD
from tfsh.runtime.threads import LARGE_ARRAY

_LONG_ROW = 1 << 12  # elements
_ELEMENTS_AT_ONCE = 1 << 17

Kernel = Callable[..., Array]


def _relu(x: Array, out: Array) -> None:
    np.maximum(x, np.zeros(x.shape[1], x.dtype), out=out)  # With a lone 0, it takes one element at a time.


_INTO: dict[OpDef, Callable[..., object]] = {
    ADD: np.add,
    BIAS_ADD: np.add,
    SUB: np.subtract,
    MUL: np.multiply,
    REAL_DIV: np.divide,
    RELU: _relu,
    RELU_GRAD: lambda dy, y, out: np.multiply(dy, y > 0, out=out),
}


def quicker(op: Operation, kernel: Kernel) -> Kernel:
    """The node's `kernel` still does what these forms cannot."""
    if op.kind is SUM:
        return functools.partial(_sum, kernel)
    if op.kind in _INTO and op.attrs.get("data_format") != "NCHW":
        return functools.partial(_each, kernel, _INTO[op.kind])
    return kernel


def _long_row(x: Array) -> tuple[int, ...]:
    """The last few sizes, which make a long row. None at all if the array is too small to gain."""
    if x.size < LARGE_ARRAY or not x.flags.c_contiguous:
        return ()
    return next((x.shape[n:] for n in range(x.ndim - 1, 0, -1) if math.prod(x.shape[n:]) >= _LONG_ROW), x.shape[1:])


def _each(kernel: Kernel, into: Callable[..., object], x: Array, *others: Array) -> Array:
    row = _long_row(x)
    rows = [_as_rows(other, x.shape, row) for other in (x, *others)] if row else [None]
    if any(each is None for each in rows):
        return kernel(x, *others)
    result, width = aligned_empty(x.shape, x.dtype), math.prod(row)
    matrices = [*rows, result.reshape(-1, width)]
    parts = cores.cut(x.size // width, _ELEMENTS_AT_ONCE // width)
    cores.for_each(lambda part: into(*[each[part] if each.ndim == 2 else each for each in matrices]), parts)
    return result


def _as_rows(value: Array, shape: tuple[int, ...], row: tuple[int, ...]) -> Array:
    """The value as a matrix, or as the one row or number that it repeats. None if it broadcasts in another way."""
    if value.shape == shape:
        return value.reshape(-1, math.prod(row)) if value.flags.c_contiguous else None
    if value.shape != row[len(row) - value.ndim :] or value.ndim > len(row):
        return None
    return value.reshape(1, -1).repeat(math.prod(row) // value.size, axis=0).ravel() if value.ndim else value


def _sum(kernel: Kernel, x: Array, axes: Array) -> Array:
    """A sum over the first axes, such as the gradient of a bias, starts by adding the long rows."""
    row = _long_row(x)
    outer = x.ndim - len(row)
    if not row or not outer < axes.size < x.ndim or axes.tolist() != list(range(axes.size)):
        return kernel(x, axes)
    rows = x.reshape(-1, math.prod(row))
    first, second = cores.in_halves(lambda half: np.add.reduce(rows[half]), len(rows))
    return kernel((first + second).reshape((1,) * outer + row), axes)
