"""StridedSliceAssign, the op behind ``v[0].assign(7)``."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import UnimplementedError
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import strided
from tfsh.ops.core.building import build
from tfsh.ops.core.scatter import written_into


def _shape(op: Operation) -> Shape:
    variable = op.inputs[0]
    strided.sliced_shape(op, variable, variable.shape)
    return variable.shape


def _bind(xp: Namespace, op: Operation) -> Callable[..., Cell]:
    read = strided.index_reader(op)

    def assign(ref: Cell, begin: Array, end: Array, strides: Array, value: Array) -> Cell:
        index = read(begin, end, strides)
        if (wanted := ref.value[index].shape) != value.shape:
            raise UnimplementedError(
                "shape-mismatch",
                f"this part of {op.inputs[0].label} has the shape {list(wanted)}, and the value {list(value.shape)}",
                help=f"an update does not broadcast; for one number everywhere, give `fill({list(wanted)}, number)`",
            )
        ref.value = written_into(xp.asarray(ref.writable(xp)), index, value)
        return ref

    return assign


STRIDED_SLICE_ASSIGN = OpDef(
    "StridedSliceAssign",
    "ref: ref T, begin: Index, end: Index, strides: Index, value: T -> output_ref: ref T",
    strided.SLICE_ATTRS,
    summary="Stores a value in a part of a variable.",
    shape=_shape,
    bind=_bind,
    gradient=NO_GRADIENT,
    host_inputs=("begin", "end", "strides"),
    stateful=True,
    example="w = var [1.0, 2.0, 3.0]\ninit\nrun w[0].assign(7.0)",
)


def is_part_of_variable(value: Any) -> bool:
    """Whether it is ``v[...]``, for a variable `v`."""
    return isinstance(value, Tensor) and value.op.op_def is strided.STRIDED_SLICE and bool(value.op.inputs[0].variable)


def assign_part(part: Tensor, value: Any, name: str | None) -> Tensor:
    whole, *bounds = part.op.inputs
    name = f"{part.op.name}/_assign/" if name is None and f"{part.op.name}/_assign" not in part.graph.by_name else name
    return build(STRIDED_SLICE_ASSIGN, whole.variable, *bounds, value, name=name, **strided.masks_of(part.op))
