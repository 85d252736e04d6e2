"""Ask for a tensor's shape, or give the same elements, in the same order, another shape."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_list, static_sizes, static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis, scalar, with_rank
from tfsh.ops.core.sizes import INDEX_TYPE
from tfsh.ops.core.sources import constant

SHAPE = OpDef(
    "Shape",
    "input: T -> output: out_type",
    {"T": type_attr(), "out_type": INDEX_TYPE},
    summary="Gives the sizes that its input has in this run.",
    shape=lambda op: Shape([op.inputs[0].shape.ndims]),
    kernel=lambda xp, x, *, out_type: xp.asarray(x.shape, out_type.numpy),
    gradient=NO_GRADIENT,
    example="x = placeholder f32[?, 2]\nrun shape(x) feed x=[[1, 2], [3, 4], [5, 6]]",
    measures=True,
)

SHAPE_N = OpDef(
    "ShapeN",
    "input: N * T -> output: N * out_type",
    {"N": Attr("int", minimum=1), "T": type_attr(), "out_type": INDEX_TYPE},
    summary="Gives the sizes of each of its inputs.",
    shape=lambda op: [Shape([x.shape.ndims]) for x in op.inputs],
    kernel=lambda xp, *inputs, out_type: [xp.asarray(x.shape, out_type.numpy) for x in inputs],
    gradient=NO_GRADIENT,
    sample=([[[1.0, 2.0], [[3.0], [4.0]]]], {}),
    measures=True,
)

SIZE = OpDef(
    "Size",
    "input: T -> output: out_type",
    {"T": type_attr(), "out_type": INDEX_TYPE},
    summary="Counts the elements of its input.",
    shape=scalar,
    kernel=lambda xp, x, *, out_type: xp.asarray(x.size, out_type.numpy),
    gradient=NO_GRADIENT,
    example="x = placeholder f32[?, 2]\nrun size(x) feed x=[[1, 2], [3, 4], [5, 6]]",
    measures=True,
)

RANK = OpDef(
    "Rank",
    "input: T -> output: int32",
    {"T": type_attr()},
    summary="Counts the axes of its input.",
    shape=scalar,
    kernel=lambda xp, x: xp.asarray(x.ndim, np.int32),
    gradient=NO_GRADIENT,
    example="x = placeholder f32\nrun rank(x) feed x=[[1, 2], [3, 4]]",
    measures=True,
)


@function("shape", example=SHAPE.example)
def shape(input: Any, name: str | None = None, out_type: Any = dtypes.int32) -> Tensor:
    """A node that gives the tensor's real sizes in each run. `x.shape` is what is known before any run."""
    with name_scope(name, "Shape") as scope:
        sizes = convert(input).shape.sizes
        if sizes is not None:
            return constant(sizes, out_type, name=scope)
        return build(SHAPE, input, out_type=out_type, name=scope)


@function("size", example=SIZE.example)
def size(input: Any, name: str | None = None, out_type: Any = dtypes.int32) -> Tensor:
    """The number of elements in a tensor: the product of its sizes."""
    with name_scope(name, "Size") as scope:
        count = convert(input).shape.num_elements()
        if count is not None:
            return constant(count, out_type, name=scope)
        return build(SIZE, input, out_type=out_type, name=scope)


@function("rank", example=RANK.example)
def rank(input: Any, name: str | None = None) -> Tensor:
    """The number of axes: 0 for a scalar, 1 for a vector, 2 for a matrix."""
    with name_scope(name, "Rank") as scope:
        count = convert(input).shape.ndims
        return build(RANK, input, name=scope) if count is None else constant(count, name=scope)


def _reshaped(op: Operation) -> Shape:
    x, sizes = op.inputs
    with_rank(op, sizes, 1, "put the sizes in one pair of square brackets, as in [2, 3] or [-1]")
    wanted, given = static_sizes(sizes), x.shape.dims
    if wanted.dims is None or given is None or wanted.dims.count(None) > 1:
        return wanted
    count, stated = _known_product(x.shape), _known_product(wanted)
    if None in given and count:
        if given.count(None) == 1 and None not in wanted.dims and stated % count:
            raise _cannot_reshape(x, sizes, wanted)
    elif None not in wanted.dims:
        if stated != count:
            raise _cannot_reshape(x, sizes, wanted)
    elif stated:
        if count % stated:
            raise _cannot_reshape(x, sizes, wanted)
        return Shape(count // stated if each is None else each for each in wanted.dims)
    return wanted


def _known_product(shape: Shape) -> int:
    return math.prod(each for each in shape.as_list() if each is not None)


def _cannot_reshape(x: Tensor, sizes: Tensor, wanted: Shape) -> TfshError:
    count, stated = _known_product(x.shape), _known_product(wanted)
    has = f"{count} elements" if x.shape.sizes is not None else f"a multiple of {count} elements"
    holds = f"and that shape holds {stated}" if wanted.sizes is not None else f"which is no multiple of {stated}"
    written = static_list(sizes)
    message = f"cannot reshape {x.shape.text} into {wanted.text if written is None else written}: it has {has}, {holds}"
    advice = "reshape keeps every element, so the sizes must multiply to the same number; -1 works one of them out"
    example = Shape(x.shape.as_list()[1:])
    if len(example) > 1 and len(wanted) == 2 and (row := example.num_elements()):
        product = " x ".join(map(str, example))
        advice = f"each example holds {product} = {row} values, so write `reshape({spelling(x)}, [-1, {row}])`"
    return TfshValueError("reshape-size", message, help=advice).about(x, f"is {x.shape.text}")


def _reshape_kernel(xp: Namespace, x: Array, sizes: Array) -> Array:
    wanted = sizes.tolist()
    if -1 in wanted and (wanted.count(-1) > 1 or 0 in wanted):
        message = f"the -1 in the shape {wanted} could stand for more than one size"
        raise InvalidArgumentError("reshape-size", message, help="write -1 once at most, and not beside a size of 0")
    return x if tuple(wanted) == x.shape else x.reshape(wanted)


def reshape_like_input(op: Operation, dy: Tensor) -> Tensor:
    """The gradient of any op that keeps the order of its input's elements."""
    return reshape(dy, shape(op.inputs[0]))


RESHAPE = OpDef(
    "Reshape",
    "tensor: T, shape: Tshape -> output: T",
    {"T": type_attr(), "Tshape": INDEX_TYPE},
    summary="Gives the same elements, in the same order, another shape.",
    shape=_reshaped,
    kernel=_reshape_kernel,
    may_pass_on=True,
    gradient=(reshape_like_input, None),
    host_inputs=("shape",),
    example="run reshape([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [-1, 3])",
)


@function("reshape", "manip.reshape", example=RESHAPE.example)
def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """The same elements, row by row, in another shape. One size may be -1, and is worked out from the rest."""
    return build(RESHAPE, tensor, shape, name=name)


def _squeezed(op: Operation) -> Shape:
    x = op.inputs[0]
    dims = x.shape.dims
    if dims is None:
        return UNKNOWN
    axes = {checked_axis(axis, len(dims), x) for axis in op.attrs["squeeze_dims"]}
    if not axes:
        return UNKNOWN if None in dims else Shape(each for each in dims if each != 1)
    for axis in sorted(axes):
        if dims[axis] not in (None, 1):
            raise TfshValueError(
                "bad-axis",
                f"squeeze removes axes of size 1, and axis {axis} of {x.shape.text} has the size {dims[axis]}",
                help="name an axis of size 1; to keep one entry of a longer axis, index it, as in `x[:, 0]`",
            ).about(x, f"is {x.shape.text}")
    return Shape(each for axis, each in enumerate(dims) if axis not in axes)


def _squeeze_kernel(xp: Namespace, x: Array, *, squeeze_dims: tuple[int, ...]) -> Array:
    axes = {axis % x.ndim for axis in squeeze_dims} or range(x.ndim)
    return x.reshape([each for axis, each in enumerate(x.shape) if each != 1 or axis not in axes])


SQUEEZE = OpDef(
    "Squeeze",
    "input: T -> output: T",
    {"T": type_attr(), "squeeze_dims": Attr("list(int)", (), minimum=0)},
    summary="Removes axes of size 1.",
    shape=_squeezed,
    kernel=_squeeze_kernel,
    gradient=(reshape_like_input,),
    example="run squeeze([[1.0], [2.0], [3.0]])",
)


@function("squeeze", example=SQUEEZE.example)
def squeeze(input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None) -> Tensor:
    """The tensor without its axes of size 1: all of them, or those that `axis` lists."""
    axis = either_name(axis=axis, squeeze_dims=squeeze_dims)
    return build(SQUEEZE, input, squeeze_dims=[axis] if np.isscalar(axis) else axis, name=name)


def _expanded(op: Operation) -> Shape:
    x, axis = op.inputs
    value, dims = static_value(axis), x.shape.dims
    if value is not None and value.size != 1:
        message = f"expand_dims adds one axis, and {axis.label} lists {value.size}"
        raise TfshValueError("bad-axis", message, help="call it once for each new axis").about(axis, "is the axis")
    if value is None or dims is None:
        return UNKNOWN
    place = checked_axis(value.item(), len(dims) + 1, x)
    return Shape((*dims[:place], 1, *dims[place:]))


def _expand_kernel(xp: Namespace, x: Array, axis: Array) -> Array:
    place = axis.item() % (x.ndim + 1)
    return x.reshape((*x.shape[:place], 1, *x.shape[place:]))


EXPAND_DIMS = OpDef(
    "ExpandDims",
    "input: T, dim: Tdim -> output: T",
    {"T": type_attr(), "Tdim": INDEX_TYPE},
    summary="Adds an axis of size 1.",
    shape=_expanded,
    kernel=_expand_kernel,
    gradient=(reshape_like_input, None),
    host_inputs=("dim",),
    example="run expand_dims([1.0, 2.0, 3.0], 1)",
)


@function("expand_dims", example=EXPAND_DIMS.example)
def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """The tensor with a new axis of size 1 at `axis`. Axis 0 makes a batch of one, and -1 makes a column."""
    axis = either_name(axis=axis, dim=dim)
    if axis is None:
        message = "expand_dims needs the place of the new axis"
        raise TfshValueError("missing-argument", message, help="write `expand_dims(x, 0)` to put it first, -1 for last")
    return build(EXPAND_DIMS, input, axis, name=name)
