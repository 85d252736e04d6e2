"""Join tensors into one: along a new axis, or along one that they have."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshIndexError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Dimension, Shape
from tfsh.ops.arrays import indexing, shapes, splits
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, first_tensor
from tfsh.ops.core.folding import static_list
from tfsh.ops.core.packing import PACK
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis, same_shape, with_rank
from tfsh.ops.core.sizes import INDEX_TYPE, replaced, static_number, total


@function("stack", example=PACK.example)
def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Tensors of one shape, stacked along a new axis: two vectors make a matrix. `concat` adds no axis."""
    if isinstance(axis, Tensor | Variable):
        message = f"the axis of stack is a whole number, not the node {axis.label}"
        raise TfshTypeError("bad-argument", message, help="the tensors go in one list: `stack([a, b])`")
    # TensorFlow makes no Const of a list of static sizes, such as [x.shape[0]], unless it is told the dtype.
    has_sizes = isinstance(values, list | tuple) and any(isinstance(value, Dimension) for value in values)
    if axis == 0 and (not has_sizes or first_tensor(values) is not None):
        with contextlib.suppress(TfshTypeError, TfshValueError):
            return convert(values, name)
    if isinstance(values, list | tuple):
        if not values:
            raise TfshIndexError("bad-argument", "there is nothing to stack", help="check how the list was made")
        first = convert(values[0], name)
        if first.shape.ndims is not None and isinstance(axis, int):
            checked_axis(axis, first.shape.ndims + 1, first)
    return build(PACK, values, axis=axis, name=name)


def _parts(op: Operation) -> tuple[Sequence[Tensor], Tensor]:
    """The tensors to join and the axis, which the older op takes first and the newer one last."""
    return (op.inputs[1:], op.inputs[0]) if op.kind is OLD_CONCAT else (op.inputs[:-1], op.inputs[-1])


def _concatenated(op: Operation) -> Shape:
    values, axis_input = _parts(op)
    axis = static_number(op, axis_input, "the axis")
    first = next((each for each in values if each.shape.dims is not None), None)
    if first is None:
        return UNKNOWN
    rank = len(first.shape)
    if rank == 0:
        message = f"concat joins along an axis, and {first.label} is a scalar, which has none"
        raise TfshValueError("wrong-rank", message, help="stack makes a vector of scalars").about(first, "is a scalar")
    advice = f"concat joins tensors of one rank, and {first.label} has rank {rank}; expand_dims adds an axis"
    each_dims = [with_rank(op, each, rank, advice) for each in values]
    if axis is None:
        return Shape.of_rank(rank)
    axis = checked_axis(axis, rank, first)
    shared = Shape.of_rank(rank)
    for value, dims in zip(values, each_dims, strict=True):
        merged = shared.merge(Shape(replaced(dims, axis, None)))
        if merged is None:
            raise _cannot_join(values, value, axis)
        shared = merged
    return Shape(replaced(tuple(shared.as_list()), axis, total(*(dims[axis] for dims in each_dims))))


def _cannot_join(values: Sequence[Tensor], odd: Tensor, axis: int) -> TfshError:
    def differences(other: Tensor) -> list[int]:
        pairs = enumerate(zip(other.shape.dims or (), odd.shape.as_list(), strict=False))
        return [index for index, (a, b) in pairs if a != b and a is not None and b is not None]

    other = next(each for each in values if set(differences(each)) - {axis})
    advice = "the sizes must agree on every other axis"
    if len(differences(other)) == 1:
        advice += f"; these two would join along axis {differences(other)[0]}"
    message = f"cannot join {other.shape.text} and {odd.shape.text} along axis {axis}"
    error = TfshValueError("shape-mismatch", message, help=advice)
    return error.about(other, f"is {other.shape.text}").about(odd, f"is {odd.shape.text}")


def _concat_gradient(op: Operation, dy: Tensor) -> list[Tensor | None]:
    """Cut the gradient where the inputs were joined."""
    values, axis_input = _parts(op)
    known = static_list(axis_input)
    axis = casts.cast(axis_input, dtypes.int32)
    sizes: list[Any] = [None if known is None or not each.shape.dims else each.shape.dims[known] for each in values]
    if sizes.count(None) == 1:
        sizes[sizes.index(None)] = -1
    for index, value in enumerate(values):
        if sizes[index] is None:
            sizes[index] = indexing.subscript(shapes.shape(value), axis if known is None else known)
    pieces = build(splits.SPLIT_V, dy, convert(sizes, "sizes"), axis, num_split=len(values))
    return [None, *pieces] if op.kind is OLD_CONCAT else [*pieces, None]


CONCAT = OpDef(
    "ConcatV2",
    "values: N * T, axis: Tidx -> output: T",
    {"N": Attr("int", minimum=2), "T": type_attr(), "Tidx": INDEX_TYPE},
    summary="Joins tensors end to end along one axis.",
    shape=_concatenated,
    kernel=lambda xp, *inputs: xp.concatenate(inputs[:-1], int(inputs[-1])),
    gradient=_concat_gradient,
    host_inputs=("axis",),
    example="a = const [[1.0, 2.0]]\nb = const [[3.0, 4.0], [5.0, 6.0]]\nrun concat([a, b], 0)",
)

OLD_CONCAT = OpDef(
    "Concat",
    "concat_dim: int32, values: N * T -> output: T",
    {"N": Attr("int", minimum=2), "T": type_attr()},
    summary="Joins tensors end to end. It is the older form of ConcatV2, with the axis first.",
    shape=_concatenated,
    kernel=lambda xp, axis, *values: xp.concatenate(values, int(axis)),
    gradient=_concat_gradient,
    host_inputs=("concat_dim",),
    sample=([0, [[1.0, 2.0], [3.0]]], {}),
)


@function("concat", example=CONCAT.example)
def concat(values: Any, axis: Any, name: str | None = "concat") -> Tensor:
    """Tensors joined end to end along `axis`. Their other sizes must agree."""
    if not isinstance(values, list | tuple):
        values = [values]
    if len(values) != 1:
        return build(CONCAT, values, axis, name=name)
    with name_scope(name) as scope:
        advice = "the tensors come first, in one list, and the axis second: `concat([a, b], 0)`"
        try:
            if convert(axis, "concat_dim", dtypes.int32).shape.ndims:
                raise TfshValueError("bad-axis", "the axis of concat is one number", help=advice)
        except TfshError as error:
            error.help = advice
            raise
        return identity(values[0], scope)


def _offsets_kernel(xp: Namespace, axis: Array, *each_shape: Array) -> list[Array]:
    offsets = np.zeros((len(each_shape), len(each_shape[0])), np.int32)
    offsets[1:, axis] = np.cumsum([sizes[axis] for sizes in each_shape[:-1]])
    return list(offsets)


def _offsets_shape(op: Operation) -> list[Shape]:
    axis, (rank,) = static_number(op, op.inputs[0], "the axis"), with_rank(op, op.inputs[1], 1)
    if axis is not None and rank is not None:
        checked_axis(axis, rank, op.inputs[1])
    return [same_shape(op, *op.inputs[1:])] * op.attrs["N"]


CONCAT_OFFSET = OpDef(
    "ConcatOffset",
    "concat_dim: int32, shape: N * int32 -> offset: N * int32",
    {"N": Attr("int", minimum=2)},
    summary="Tells where each of several tensors of these shapes begins in their concatenation.",
    shape=_offsets_shape,
    kernel=_offsets_kernel,
    gradient=NO_GRADIENT,
    host_inputs=("concat_dim",),
    host_only=True,
    sample=([1, [[2, 3], [2, 5]]], {}),
)
