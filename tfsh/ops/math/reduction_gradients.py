"""The gradients of the reductions. Each spreads the gradient that arrives back over the reduced axes."""

from __future__ import annotations

from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import arranging, fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.math import arithmetic, logic, reductions, scans


def of_sum(g: Graph, op: Operation, dy: Tensor) -> Tensor:
    """Every term of a sum gets the sum's whole gradient."""
    if reductions.static_axes(op) == []:
        return dy
    sizes = shapes.shape(g, op.inputs[0])
    if dy.shape.ndims == 0:
        return fills.fill(g, sizes, dy)
    return build(g, arranging.BROADCAST_TO, _lined_up(g, op, dy), sizes)


def of_mean(g: Graph, op: Operation, dy: Tensor) -> Tensor:
    return of_sum(g, op, arithmetic.realdiv(g, dy, _count(g, op)))


def of_extreme(g: Graph, op: Operation, dy: Tensor) -> Tensor:
    """The elements that equal the largest, or the smallest, share its gradient evenly."""
    x, axes = op.inputs
    chosen = casts.cast(g, logic.equal(g, x, _lined_up(g, op, op.outputs[0])), dy.dtype)
    share = arithmetic.realdiv(g, chosen, reductions.reduce_sum(g, chosen, axes, keepdims=True))
    return arithmetic.multiply(g, share, _lined_up(g, op, dy))


def of_product(g: Graph, op: Operation, dy: Tensor) -> Tensor:
    """A factor's derivative is the product of the others. The result divided by the factor would fail at 0."""
    x, axes = op.inputs[0], reductions.static_axes(op)
    dx = _lined_up(g, op, dy)
    if axes is None:
        return arithmetic.multiply(g, dx, _others_by_counting_zeros(g, x, op.inputs[1]))
    for axis in axes:
        before = build(g, scans.CUMPROD, x, axis, exclusive=True)
        after = build(g, scans.CUMPROD, x, axis, exclusive=True, reverse=True)
        dx = arithmetic.multiply(g, dx, arithmetic.multiply(g, before, after))
        if axis != axes[-1]:
            x = reductions.reduce_prod(g, x, axis, keepdims=True)
    return dx


def _others_by_counting_zeros(g: Graph, x: Tensor, axes: Tensor) -> Tensor:
    """The product of the other factors, along axes that only the run knows."""
    is_zero = casts.cast(g, logic.equal(g, x, 0), x.dtype)
    nonzero = arithmetic.add(g, x, is_zero)
    others = arithmetic.realdiv(g, reductions.reduce_prod(g, nonzero, axes, keepdims=True), nonzero)
    no_other_zero = logic.equal(g, reductions.reduce_sum(g, is_zero, axes, keepdims=True), is_zero)
    return logic.where(g, no_other_zero, others, fills.zeros_like(g, others))


def _lined_up(g: Graph, op: Operation, reduced: Tensor) -> Tensor:
    """Give a tensor of the result's shape its lost axes back, as far as it needs them to broadcast to the input."""
    if op.attrs["keep_dims"] or reduced.shape.ndims == 0:
        return reduced
    axes = reductions.static_axes(op)
    if axes is None:
        kept = reductions.reduce_sum(g, *op.inputs, keepdims=True)
        return shapes.reshape(g, reduced, shapes.shape(g, kept))
    leading = sum(axis == index for index, axis in enumerate(axes))
    for axis in axes[leading:]:
        reduced = shapes.expand_dims(g, reduced, axis - leading)
    return reduced


def _count(g: Graph, op: Operation) -> Tensor | int:
    """How many elements make up each mean."""
    x, y, axes = op.inputs[0], op.outputs[0], reductions.static_axes(op)
    if axes is not None and (known := Shape(x.shape.as_list()[axis] for axis in axes).num_elements()) is not None:
        return known
    count = shapes.size(g, x)
    if y.shape.num_elements() != 1:
        count = arithmetic.floordiv(g, count, arithmetic.maximum(g, shapes.size(g, y), 1))
    return casts.cast(g, count, x.dtype)
