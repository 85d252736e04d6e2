"""Quicker forms of the simplest kernels, for arrays as large as a batch of feature maps or a wide layer's weights.

They share their work between two cores. NumPy is quick along long rows and slow along short ones, such as the 16
channels that share a bias, so they also see their inputs as matrices with long rows.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.graph.alignment import aligned_empty
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace, OpDef
from tfsh.interrupts import done_whole
from tfsh.ops.core import cores
from tfsh.ops.math.arithmetic import ADD, MUL, REAL_DIV, SUB
from tfsh.ops.math.reductions import SUM
from tfsh.ops.nn.activations import RELU, RELU_GRAD
from tfsh.ops.nn.biases import BIAS_ADD
from tfsh.ops.state.updates import APPLY_ADAM, begin_adam
from tfsh.runtime.threads import LARGE_ARRAY

_LONG_ROW = 1 << 12  # elements
_WEIGHTS_AT_ONCE = 100_000  # Each comes with its gradient, its slots and a temporary or two.
# How many weights can be updated, and elements added, while the helper wakes
_LEAD_IN_WEIGHTS, _LEAD_IN_ELEMENTS = 28_000, 100_000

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


def quicker(op: Operation, state: dict[str, Any], kernel: Kernel) -> Kernel:
    """The node's `kernel` still does what these forms cannot."""
    if op.type.startswith("Apply"):
        return functools.partial(_update, kernel, op, state)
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
    rows: list[Array] = [_as_rows(other, x.shape, row) for other in (x, *others)] if row else [None]
    if any(each is None for each in rows):
        return kernel(x, *others)
    result, width = aligned_empty(x.shape, x.dtype), math.prod(row)
    matrices = [*rows, result.reshape(-1, width)]

    def fill(half: slice) -> None:
        into(*[each[half] if each.ndim == 2 else each for each in matrices])

    cores.in_halves(fill, x.size // width, _LEAD_IN_ELEMENTS // width)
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
    if math.prod(x.shape[axes.size :]) == 1:  # NumPy adds up a single total in pairs, which rounds far less.
        return kernel(x, axes)
    rows = x.reshape(-1, math.prod(row))
    halves = cores.in_halves(lambda half: np.add.reduce(rows[half]), len(rows), _LEAD_IN_ELEMENTS // rows.shape[1])
    return kernel(np.add.reduce(halves).reshape((1,) * outer + row), axes)


class _Part(Cell):
    """A part of a variable that nothing else holds."""

    __slots__ = ()

    def writable(self, xp: Namespace) -> Array:
        return self.value


@done_whole  # Ctrl-C must not leave some of the weights a step ahead of the others.
def _update(kernel: Kernel, op: Operation, state: dict[str, Any], *inputs: Any) -> Any:
    """An optimizer treats each weight by itself, so its kernel can take the variable a part at a time."""
    values = [each.writable(np) if isinstance(each, Cell) else each for each in inputs]
    weights = values[0]
    is_plain = all(each.shape == weights.shape and each.flags.c_contiguous for each in values if each.ndim)
    if weights.size < LARGE_ARRAY or not is_plain:
        del values, weights  # The kernel would take them for other users of the variables.
        return kernel(*inputs)
    if op.kind is APPLY_ADAM and not op.attrs["use_nesterov"]:
        del values, weights
        return _adam(state, *inputs)
    values = [each.ravel() if each.ndim else each for each in values]

    def update(part: slice) -> None:
        views = [each[part] if each.ndim else each for each in values]
        given = [_Part(op, view) if isinstance(each, Cell) else view for each, view in zip(inputs, views, strict=True)]
        op.op_def.computation(np, op, state.setdefault(f"part {part.start}", {}))(*given)
        for each, view in zip(given, views, strict=True):
            if isinstance(each, Cell) and each.value is not view:
                view[...] = each.value

    cores.for_each(update, cores.cut(weights.size, _WEIGHTS_AT_ONCE, _LEAD_IN_WEIGHTS))
    return inputs[0]


def _adam(state: dict[str, Any], var: Cell, m: Cell, v: Cell, *values: Array) -> Cell:
    """Adam's own arithmetic with no Python between its steps. There the two threads would wait for each other."""
    *settings, beta1, beta2, epsilon, grad = values
    rate, pull, square_pull = begin_adam(np, state, m, v, *settings), 1 - beta1, 1 - beta2
    arrays = [each.ravel() for each in (var.value, m.value, v.value, grad)]

    def update(part: slice) -> None:
        weights, mean, square, slope = [each[part] for each in arrays]
        step = slope - mean
        step *= pull
        mean += step
        np.multiply(slope, slope, step)
        step -= square
        step *= square_pull
        square += step
        np.sqrt(square, step)
        step += epsilon
        np.divide(mean, step, step)
        step *= rate
        weights -= step

    cores.for_each(update, cores.cut(grad.size, _WEIGHTS_AT_ONCE, _LEAD_IN_WEIGHTS))
    return var
