"""Tensors with one value everywhere."""

from __future__ import annotations

import contextlib
import functools
import math
import operator
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.structures import as_list
from tfsh.ops.arrays import shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_list, static_sizes
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import unchanged, with_rank
from tfsh.ops.core.sizes import INDEX_TYPE
from tfsh.ops.core.sources import constant
from tfsh.ops.math import reductions

# From this many elements on, `zeros` and `ones` are a Fill in place of a Const.
_LARGE = 1000


def _filled(op: Operation) -> Shape:
    dims, value = op.inputs
    with_rank(op, dims, 1, "put the sizes in one pair of square brackets, as in [2, 3]")
    with_rank(op, value, 0, "fill repeats one value; tile repeats a whole tensor")
    if -1 in (static_list(dims) or ()):
        message = f"{static_list(dims)} is no shape, because a size cannot be negative"
        raise TfshValueError("bad-shape", message, help="only reshape takes -1; `shape(x)[0]` gives a size in each run")
    return static_sizes(dims)


def _fill_kernel(xp: Namespace, dims: Array, value: Array) -> Array:
    return xp.full(checked_sizes(dims, value), value, value.dtype)


def checked_sizes(shape: Array, like: Array) -> list[int]:
    """The sizes of an array that a kernel is about to make, with the dtype of `like`."""
    sizes = shape.tolist()
    if sizes and min(sizes) < 0:
        message = f"{sizes} is no shape, because a size cannot be negative"
        raise InvalidArgumentError("bad-shape", message, help="check how the sizes were worked out")
    limits.check_array(sizes, like.dtype.itemsize)
    return sizes


FILL = OpDef(
    "Fill",
    "dims: index_type, value: T -> output: T",
    {"T": type_attr(), "index_type": INDEX_TYPE},
    summary="Makes a tensor of a given shape with one value everywhere.",
    shape=_filled,
    kernel=_fill_kernel,
    gradient=(None, lambda op, dy: reductions.reduce_sum(dy)),
    host_inputs=("dims",),
    example="run fill([2, 3], 7.0)",
)


@function("fill", example=FILL.example)
def fill(dims: Any, value: Any, name: str | None = None) -> Tensor:
    """A tensor of the shape `dims` with `value` everywhere. Both may be tensors."""
    return build(FILL, dims, value, name=name)


@function("zeros", example="run zeros([2, 3])")
def zeros(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of this shape that is 0 everywhere."""
    dtype = _dtype_after(shape, dtype, "zeros")
    with name_scope(name, "zeros") as scope:
        return _everywhere(shape, "" if dtype is dtypes.string else False, dtype, scope)


@function("ones", example="run ones([2, 3], i32)")
def ones(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of this shape that is 1 everywhere."""
    dtype = _dtype_after(shape, dtype, "ones")
    with name_scope(name, "ones") as scope:
        return _everywhere(shape, True if dtype is dtypes.bool_ else 1, dtype, scope)


def _dtype_after(shape: Any, dtype: Any, called: str) -> DType:
    try:
        return as_dtype(dtype).base_dtype
    except TfshTypeError as error:
        if isinstance(shape, int) and isinstance(dtype, int):
            error.help = f"the shape is one argument, a list: `{called}([{shape}, {dtype}])`"
        raise


def _everywhere(shape: Any, value: Any, dtype: DType, scope: str) -> Tensor:
    if not isinstance(shape, Tensor):
        sizes = _written_sizes(shape)
        is_list = isinstance(shape, list | tuple | range | Shape) or np.ndim(shape) > 0
        if sizes is not None and is_list and math.prod(sizes) < _LARGE:
            return constant(value, dtype, sizes, name=scope)
        if sizes is None:
            _compare_count(shape)
        shape = convert(shape, dtype=dtypes.int32) if sizes is None else convert(Shape(sizes))
    if not shape.shape.dims:
        shape = shapes.reshape(shape, [-1])
    return fill(shape, constant(value, dtype), scope)


def _written_sizes(shape: Any) -> tuple[int, ...] | None:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if isinstance(shape, list | tuple):
            shape = [int(size) if isinstance(size, float) else size for size in shape]
        return as_shape(shape).sizes
    return None


def _compare_count(shape: Any) -> None:
    """TensorFlow asks whether the shape is small even when its sizes are tensors, which leaves these nodes behind."""
    sizes = as_list(shape)
    if not any(isinstance(size, Tensor | Variable) for size in sizes):
        return
    with contextlib.suppress(TypeError, ValueError):
        _ = functools.reduce(operator.mul, sizes) < _LARGE


def nothing(x: Array) -> Any:
    """What 0 is for the dtype of this array."""
    return b"" if x.dtype.kind == "O" else 0


ZEROS_LIKE = OpDef(
    "ZerosLike",
    "x: T -> y: T",
    {"T": type_attr()},
    summary="Makes zeros in the shape of its input.",
    shape=unchanged,
    kernel=lambda xp, x: xp.full(x.shape, nothing(x), x.dtype),
    gradient=NO_GRADIENT,
    example="x = placeholder f32[?]\nrun zeros_like(x) feed x=[1, 2, 3]",
)

ONES_LIKE = OpDef(
    "OnesLike",
    "x: T -> y: T",
    {"T": type_attr((*dtypes.NUMBERS, dtypes.bool_))},
    summary="Makes ones in the shape of its input.",
    shape=unchanged,
    kernel=lambda xp, x: xp.ones(x.shape, x.dtype),
    gradient=NO_GRADIENT,
    sample=([[1.0, 2.0]], {}),
)


@function("zeros_like", example=ZEROS_LIKE.example)
def zeros_like(tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True) -> Tensor:
    """Zeros in the shape of another tensor, and in its dtype unless one is given."""
    with name_scope(name, "zeros_like") as scope:
        tensor = convert(tensor, "tensor")
        if optimize and tensor.shape.sizes is not None:
            return zeros(tensor.shape, dtype or tensor.dtype, scope)
        if dtype is None or as_dtype(dtype) is tensor.dtype:
            return build(ZEROS_LIKE, tensor, name=scope)
        return zeros(build(shapes.SHAPE, tensor), dtype, scope)


@function("ones_like", example="x = placeholder f32[?]\nrun ones_like(x) feed x=[1, 2, 3]")
def ones_like(tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True) -> Tensor:
    """Ones in the shape of another tensor, and in its dtype unless one is given."""
    with name_scope(name, "ones_like") as scope:
        tensor = convert(tensor, "tensor")
        sizes = shapes.shape(tensor) if optimize else build(shapes.SHAPE, tensor)
        result = ones(sizes, dtype or tensor.dtype, scope)
        result.set_shape(tensor.shape)
        return result
