"""The gradients of the reductions. Each spreads the gradient that arrives back over the reduced axes."""

from __future__ import annotations

from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import arranging, fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.math import arithmetic, logic, reductions, scans


def of_sum(op: Operation, dy: Tensor) -> Tensor:
    """Every term of a sum gets the sum's whole gradient."""
    if reductions.static_axes(op) == []:
        return dy
    sizes = shapes.shape(op.inputs[0])
    if dy.shape.ndims == 0:
        return fills.fill(sizes, dy)
    return build(arranging.BROADCAST_TO, _lined_up(op, dy), sizes)


def of_mean(op: Operation, dy: Tensor) -> Tensor:
    return of_sum(op, dy / _count(op))


def of_extreme(op: Operation, dy: Tensor) -> Tensor:
    """The elements that equal the largest, or the smallest, share its gradient evenly."""
    x, axes = op.inputs
    chosen = casts.cast(logic.equal(x, _lined_up(op, op.outputs[0])), dy.dtype)
    share = chosen / reductions.reduce_sum(chosen, axes, keepdims=True)
    return share * _lined_up(op, dy)


def of_product(op: Operation, dy: Tensor) -> Tensor:
    """A factor's derivative is the product of the others. The result divided by the factor would fail at 0."""
    x, axes = op.inputs[0], reductions.static_axes(op)
    dx = _lined_up(op, dy)
    if axes is None:
        return dx * _others_by_counting_zeros(x, op.inputs[1])
    for axis in axes:
        before = build(scans.CUMPROD, x, axis, exclusive=True)
        after = build(scans.CUMPROD, x, axis, exclusive=True, reverse=True)
        dx = dx * (before * after)
        if axis != axes[-1]:
            x = reductions.reduce_prod(x, axis, keepdims=True)
    return dx


def _others_by_counting_zeros(x: Tensor, axes: Tensor) -> Tensor:
    """The product of the other factors, along axes that only the run knows."""
    is_zero = casts.cast(logic.equal(x, 0), x.dtype)
    nonzero = x + is_zero
    others = reductions.reduce_prod(nonzero, axes, keepdims=True) / nonzero
    no_other_zero = logic.equal(reductions.reduce_sum(is_zero, axes, keepdims=True), is_zero)
    return logic.where(no_other_zero, others, fills.zeros_like(others))


def _lined_up(op: Operation, reduced: Tensor) -> Tensor:
    """Give a tensor of the result's shape its lost axes back, as far as it needs them to broadcast to the input."""
    if op.attrs["keep_dims"] or reduced.shape.ndims == 0:
        return reduced
    axes = reductions.static_axes(op)
    if axes is None:
        kept = reductions.reduce_sum(*op.inputs, keepdims=True)
        return shapes.reshape(reduced, shapes.shape(kept))
    leading = sum(axis == index for index, axis in enumerate(axes))
    for axis in axes[leading:]:
        reduced = shapes.expand_dims(reduced, axis - leading)
    return reduced


def _count(op: Operation) -> Tensor | int:
    """How many elements make up each mean."""
    x, y, axes = op.inputs[0], op.outputs[0], reductions.static_axes(op)
    if axes is not None and (known := Shape(x.shape.as_list()[axis] for axis in axes).num_elements()) is not None:
        return known
    count = shapes.size(x)
    if y.shape.num_elements() != 1:
        count = arithmetic.floordiv(count, arithmetic.maximum(shapes.size(y), 1))
    return casts.cast(count, x.dtype)
