"""Pack, which makes one tensor of a list of them wherever a program passes such a list, and Unpack, its inverse."""

from __future__ import annotations

import numpy as np

from tfsh import limits
from tfsh.errors import LimitError, TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import checked_axis, same_shape
from tfsh.ops.core.sizes import replaced


def _packed(op: Operation) -> Shape:
    dims = same_shape(op).dims
    if dims is None:
        return UNKNOWN
    place = checked_axis(op.attrs["axis"], len(dims) + 1, op.inputs[0])
    return Shape((*dims[:place], len(op.inputs), *dims[place:]))


def _pack_kernel(xp: Namespace, *values: Array, axis: int) -> Array:
    if xp is np and not values[0].ndim and values[0].dtype.kind != "O":
        return np.array(values)  # Shapes are packed in every run, and this is ten times quicker.
    return xp.stack(values, axis)


PACK = OpDef(
    "Pack",
    "values: N * T -> output: T",
    {"N": Attr("int", minimum=1), "T": type_attr(), "axis": Attr("int", 0)},
    summary="Stacks tensors of one shape along a new axis.",
    shape=_packed,
    kernel=_pack_kernel,
    gradient=lambda op, dy: build(UNPACK, dy, num=len(op.inputs), axis=op.attrs["axis"], name="unstack"),
    example="a = const [1.0, 2.0]\nb = const [3.0, 4.0]\nrun stack([a, b], axis=1)",
)


def pieces(shape: Shape, count: int) -> list[Shape]:
    """The shapes of a node's outputs, if they are all alike."""
    if count > limits.GRAPH_NODES:
        message = f"a node has at most {limits.GRAPH_NODES:,} outputs, and this asks for {count:,}"
        raise LimitError("too-large", message, help="reshape the tensor, or index the parts that you need")
    return [shape] * count


def _unpacked(op: Operation) -> list[Shape]:
    x, count = op.inputs[0], op.attrs["num"]
    dims = x.shape.dims
    if dims is None:
        return pieces(UNKNOWN, count)
    axis = checked_axis(op.attrs["axis"], len(dims), x)
    if dims[axis] not in (None, count):
        raise TfshValueError(
            "shape-mismatch",
            f"cannot unstack {x.shape.text} into {count} tensors: axis {axis} has the size {dims[axis]}",
            help="unstack gives one tensor for each entry of the axis, so `num` must be its size",
        ).about(x, f"is {x.shape.text}")
    return pieces(Shape(replaced(dims, axis)), count)


def _unpack_kernel(xp: Namespace, x: Array, *, axis: int, num: int) -> list[Array]:
    before = (slice(None),) * (axis % x.ndim)
    return [x[(*before, index, ...)] for index in range(num)]


def _unpack_gradient(op: Operation, *dy: Tensor) -> Tensor:
    return build(PACK, dy, axis=op.attrs["axis"], name="stack")


UNPACK = OpDef(
    "Unpack",
    "value: T -> output: num * T",
    {"num": Attr("int", minimum=0), "T": type_attr(), "axis": Attr("int", 0)},
    summary="Takes a tensor apart along one axis, which the pieces no longer have.",
    shape=_unpacked,
    kernel=_unpack_kernel,
    gradient=(_unpack_gradient,),
    example="first, second = unstack([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])\nrun first, second",
)
