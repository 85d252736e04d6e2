"""The gradient of broadcasting: an element that was repeated gets the sum of its copies' gradients.

The two ops at the end work broadcasting out during a run, from two shapes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef
from tfsh.graph.shapes import Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import BROADCAST_HELP, vector_from_vectors
from tfsh.ops.core.sizes import INDEX_TYPE

Rule = Callable[[Operation, Tensor], Tensor]


def summed_back(for_x: Rule, for_y: Rule) -> tuple[Rule, Rule]:
    """The gradient of a broadcasting op, from two rules that are written as if nothing were broadcast."""
    return (
        lambda op, dy: _to_input(for_x(op, dy), op.inputs, 0),
        lambda op, dy: _to_input(for_y(op, dy), op.inputs, 1),
    )


def unbroadcast(dy: Tensor, x: Tensor) -> Tensor:
    """Sum `dy`, the gradient of `x` as an op broadcast it, back to the shape of `x`."""
    with name_scope("unbroadcast"):  # Nothing here is shared with the op's other input.
        return _to_input(dy, (x, dy), 0)


def _to_input(dy: Tensor, pair: Sequence[Tensor], index: int) -> Tensor:
    from tfsh.ops.arrays import shapes  # Their own gradients are made of ops that need this module.
    from tfsh.ops.math import reductions

    x, other = pair[index], pair[1 - index]
    if x is other or other.shape.ndims == 0:
        return dy
    if x.shape.ndims == 0:
        return reductions.reduce_sum(dy)
    repeated = _repeated_axes(x.shape, other.shape)
    if repeated is None:
        axes = _axes_found_in_the_run(pair)
        return shapes.reshape(reductions.reduce_sum(dy, axes.outputs[index]), axes.inputs[index])
    added, stretched = repeated
    if added:
        dy = reductions.reduce_sum(dy, added)
    return reductions.reduce_sum(dy, stretched, keepdims=True) if stretched else dy


def _repeated_axes(own: Shape, other: Shape) -> tuple[list[int], list[int]] | None:
    """The axes added in front of `own`, and its own that are stretched. None if only a run can tell."""
    if own.dims is None or other.dims is None:
        return None
    facing = ((1,) * len(own.dims) + other.dims)[len(other.dims) :]
    meeting = [(axis, size) for axis, size in enumerate(own.dims) if facing[axis] != 1]
    if any(size is None for _, size in meeting):
        return None  # That `?` may turn out to be 1.
    return list(range(len(other.dims) - len(own.dims))), [axis for axis, size in meeting if size == 1]


def _axes_found_in_the_run(pair: Sequence[Tensor]) -> Operation:
    graph = default_graph()
    from tfsh.ops.arrays import shapes

    # Each op's gradient is built in a scope of its own, so a node found there was made for its other input.
    shared = graph.by_name.get(graph.scopes.name + BROADCAST_GRADIENT_ARGS.name)
    return shared or build(BROADCAST_GRADIENT_ARGS, *[shapes.shape(x) for x in pair])[0].op


def _axes_to_sum(xp: Namespace, s0: Array, s1: Array) -> tuple[Array, Array]:
    left, right = s0.tolist(), s1.tolist()
    if left == right:
        return s0[:0], s1[:0]
    pairs = list(zip_longest(reversed(left), reversed(right), fillvalue=1))[::-1]
    if any(a != b and 1 not in (a, b) for a, b in pairs):
        raise InvalidArgumentError(
            "broadcast-mismatch", f"cannot pair the shapes {left} and {right}", help=BROADCAST_HELP
        )
    r0, r1 = (np.array([axis for axis, pair in enumerate(pairs) if pair[side] == 1], s0.dtype) for side in (0, 1))
    return r0, r1


BROADCAST_GRADIENT_ARGS = OpDef(
    "BroadcastGradientArgs",
    "s0: T, s1: T -> r0: T, r1: T",
    {"T": INDEX_TYPE},
    summary="For each of two shapes, the axes along which broadcasting repeats it.",
    shape=lambda op: [vector_from_vectors(op)] * 2,
    kernel=_axes_to_sum,
    gradient=NO_GRADIENT,
    host_only=True,
    example="x = placeholder f32[?]\nrun gradients(x * [1, 2, 3], x) feed x=[5]",
)


def _broadcast_sizes(xp: Namespace, first: Array, second: Array) -> Array:
    try:
        return np.array(np.broadcast_shapes(first.tolist(), second.tolist()), first.dtype)
    except ValueError:
        message = f"the shapes {first.tolist()} and {second.tolist()} cannot be paired"
        raise InvalidArgumentError("broadcast-mismatch", message, help=BROADCAST_HELP) from None


BROADCAST_ARGS = OpDef(
    "BroadcastArgs",
    "s0: T, s1: T -> r0: T",
    {"T": INDEX_TYPE},
    summary="Gives the shape that two shapes broadcast to.",
    shape=vector_from_vectors,
    kernel=_broadcast_sizes,
    gradient=NO_GRADIENT,
    host_only=True,
    sample=([[3, 1], [4]], {}),
)
