"""The op types of a tensor array.

Besides its handle, an array has a `flow`: a number that means nothing. Passing it from one op to the next puts
them in order, and because it is a float, a gradient finds its way back along it. The gradient of a read is a
write to a second array, and that of a write is a read from it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfsh import limits
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, type_attr
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.ops.control.places import Places, misuse
from tfsh.ops.control.stacks import HANDLE, container_op
from tfsh.ops.core.boxes import boxed
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import scalar, with_rank

_START = "x = const [[1.0, 2.0], [3.0, 4.0]]\nrows = TensorArray(f32, 2).unstack(x)\n"
_EXAMPLE = _START + "both = TensorArray(f32, 2).write(0, rows.read(1)).write(1, rows.read(0))\nrun both.stack()"
_PIECES = "x = const [1.0, 2.0, 3.0]\nrun TensorArray(f32, 2, infer_shape=false).split(x, [1, 2]).concat()"


def _new(xp: Namespace, size: Array, *, op: Operation, dtype: DType, element_shape: Shape) -> tuple[Array, Array]:
    flags = (op.attrs[key] for key in ("dynamic_size", "clear_after_read", "identical_element_shapes"))
    return boxed(Places(int(size), dtype, element_shape, *flags)), np.float32(0)


def _write(xp: Namespace, handle: Array, index: Array, value: Array, flow: Array) -> Array:
    handle[()].write(int(index), value)
    return flow


def _scatter(xp: Namespace, handle: Array, indices: Array, rows: Array, flow: Array) -> Array:
    if indices.ndim != 1 or rows.shape[:1] != indices.shape:
        message = f"a tensor of the shape {list(rows.shape)} has no row for each of {indices.size} places"
        raise misuse(message, "list one place for each row")
    for row, index in enumerate(indices.tolist()):
        handle[()].write(index, rows[row, ...])
    return flow


def _alike(shapes: Sequence[tuple[int, ...]]) -> None:
    if len(different := list(dict.fromkeys(shapes))) > 1:
        message = f"a tensor array's elements cannot be joined: {list(different[0])} meets {list(different[1])}"
        raise misuse(message, "`stack` needs one shape, and `concat` lets only the first size differ")


def _gather(xp: Namespace, handle: Array, indices: Array, flow: Array, *, dtype: DType, element_shape: Shape) -> Array:
    places = handle[()]
    rows = [places.read(index) for index in indices.tolist()]
    if not rows:
        return np.empty((0, *(element_shape.sizes or places.element_shape.sizes or ())), dtype.numpy)
    _alike([row.shape for row in rows])
    limits.check_array((len(rows), *rows[0].shape), dtype.numpy.itemsize)
    return xp.stack(list(map(xp.asarray, rows)))


def _concat(xp: Namespace, handle: Array, flow: Array, *, dtype: DType, element_shape_except0: Shape) -> list[Array]:
    pieces = [handle[()].read(index) for index in range(handle[()].size)]
    _alike([piece.shape[1:] for piece in pieces])
    nothing = np.empty((0, *(element_shape_except0.sizes or ())), dtype.numpy)
    joined = xp.concatenate(list(map(xp.asarray, pieces))) if pieces else nothing
    return [joined, np.array([len(piece) for piece in pieces], np.int64)]


def _split(xp: Namespace, handle: Array, value: Array, lengths: Array, flow: Array) -> Array:
    if lengths.ndim != 1 or (lengths < 0).any() or value.shape[:1] != (lengths.sum(),):
        message = f"a tensor of the shape {list(value.shape)} cannot be cut into the lengths {lengths.tolist()}"
        raise misuse(message, "the lengths must add up to its first size")
    for index, end in enumerate(lengths.cumsum().tolist()):
        handle[()].write(index, value[end - lengths[index] : end])
    return flow


def _with_one_place(op: Operation, shape: Shape) -> Shape:
    with_rank(op, op.inputs[1], 0, "a place is one number; `gather` and `scatter` take several")
    return shape


def _new_shapes(op: Operation) -> list[Shape]:
    with_rank(op, op.inputs[0], 0, "the size is one number; the shape of each element goes in `element_shape`")
    return [HANDLE, SCALAR]


def _stacked(count: int | None, element: Shape) -> Shape:
    return UNKNOWN if element.dims is None else Shape((count, *element.dims))


def _gathered(op: Operation) -> Shape:
    with_rank(op, op.inputs[1], 1, "list the places in square brackets; `read` takes a single one")
    return _stacked(op.inputs[1].shape.num_elements(), op.attrs["element_shape"])


def _slopes(op: Operation, flow: Tensor) -> tuple[Tensor, Tensor]:
    """The handle and the flow of the array of gradients. It is named after this call of `gradients`."""
    source = default_graph().scopes.name.rpartition(f"/{op.name}_grad")[0]
    handle, flow = build(GRADIENT_ARRAY, op.inputs[0], flow, source=source)
    return handle, flow


def _write_gradient(op: Operation, flow: Tensor) -> Tensor:
    handle, flow = _slopes(op, flow)
    return build(READ, handle, op.inputs[1], flow, dtype=op.attrs["T"])


def _scatter_gradient(op: Operation, flow: Tensor) -> Tensor:
    handle, flow = _slopes(op, flow)
    return build(GATHER, handle, op.inputs[1], flow, dtype=op.attrs["T"], element_shape=op.inputs[2].shape[1:])


def _split_gradient(op: Operation, flow: Tensor) -> Tensor:
    return build(CONCAT, *_slopes(op, flow), dtype=op.attrs["T"])[0]


def _read_gradient(op: Operation, dy: Tensor) -> Tensor:
    handle, flow = _slopes(op, op.inputs[2])
    return build(WRITE if op.op_def is READ else SCATTER, handle, op.inputs[1], dy, flow)


def _concat_gradient(op: Operation, dy: Tensor, _: None) -> Tensor:
    handle, flow = _slopes(op, op.inputs[1])
    return build(SPLIT, handle, dy, op.outputs[1], flow)


def _same_flow(op: Operation, *dy: Tensor) -> Tensor:
    return dy[-1]


ARRAY = container_op(
    "TensorArrayV3",
    "size: int32 -> handle: resource, flow: float32",
    "Makes an array whose places each hold a tensor.",
    _new_shapes,
    _new,
    dtype=type_attr(),
    element_shape=Attr("shape", UNKNOWN),
    dynamic_size=Attr("bool", False),
    clear_after_read=Attr("bool", True),
    identical_element_shapes=Attr("bool", False),
    tensor_array_name=Attr("string", ""),
    gradient=NO_GRADIENT,
    example=_EXAMPLE,
)

GRADIENT_ARRAY = container_op(
    "TensorArrayGradV3",
    "handle: resource, flow_in: float32 -> grad_handle: resource, flow_out: float32",
    "Gives the array that collects the gradients of a tensor array.",
    lambda op: [HANDLE, SCALAR],
    lambda xp, handle, flow, *, source: (boxed(handle[()].gradient(source)), flow),
    source=Attr("string"),
    gradient=(None, _same_flow),
    example=_START + "run gradients(rows.read(1), x)",
)

SIZE = container_op(
    "TensorArraySizeV3",
    "handle: resource, flow_in: float32 -> size: int32",
    "Counts the places of a tensor array.",
    scalar,
    lambda xp, handle, flow: np.int32(handle[()].size),
    gradient=NO_GRADIENT,
    example=_EXAMPLE,
)

WRITE = container_op(
    "TensorArrayWriteV3",
    "handle: resource, index: int32, value: T, flow_in: float32 -> flow_out: float32",
    "Fills one place of a tensor array.",
    lambda op: _with_one_place(op, SCALAR),
    _write,
    T=type_attr(),
    gradient=(None, None, _write_gradient, _same_flow),
    example=_EXAMPLE,
)

READ = container_op(
    "TensorArrayReadV3",
    "handle: resource, index: int32, flow_in: float32 -> value: dtype",
    "Gives the tensor in one place of a tensor array.",
    lambda op: _with_one_place(op, UNKNOWN),
    lambda xp, handle, index, flow: handle[()].read(int(index)),
    dtype=type_attr(),
    gradient=(None, None, _read_gradient),
    example=_EXAMPLE,
)

SCATTER = container_op(
    "TensorArrayScatterV3",
    "handle: resource, indices: int32, value: T, flow_in: float32 -> flow_out: float32",
    "Fills several places of a tensor array with the rows of a tensor.",
    scalar,
    _scatter,
    T=type_attr(),
    gradient=(None, None, _scatter_gradient, _same_flow),
    example=_EXAMPLE,
)

GATHER = container_op(
    "TensorArrayGatherV3",
    "handle: resource, indices: int32, flow_in: float32 -> value: dtype",
    "Stacks the tensors in several places of a tensor array.",
    _gathered,
    _gather,
    dtype=type_attr(),
    element_shape=Attr("shape", UNKNOWN),
    gradient=(None, None, _read_gradient),
    example=_EXAMPLE,
)

SPLIT = container_op(
    "TensorArraySplitV3",
    "handle: resource, value: T, lengths: int64, flow_in: float32 -> flow_out: float32",
    "Fills a tensor array with the pieces of a tensor, cut along its first axis.",
    scalar,
    _split,
    T=type_attr(),
    gradient=(None, _split_gradient, None, _same_flow),
    example=_PIECES,
)

CONCAT = container_op(
    "TensorArrayConcatV3",
    "handle: resource, flow_in: float32 -> value: dtype, lengths: int64",
    "Joins the tensors of a tensor array along their first axis.",
    lambda op: [_stacked(None, op.attrs["element_shape_except0"]), Shape([None])],
    _concat,
    dtype=type_attr(),
    element_shape_except0=Attr("shape", UNKNOWN),
    gradient=(None, _concat_gradient),
    example=_PIECES,
)
