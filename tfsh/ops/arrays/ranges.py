"""Tensors made by counting: evenly spaced numbers and one-hot rows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshAssertionError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.core.sizes import INDEX_TYPE, static_count, static_number

# Each can hold the values of those before it, more or less.
_RANGE_DTYPES = (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64)


def _range_shape(op: Operation) -> Shape:
    start, limit, delta = bounds = [static_number(op, each, "each argument of range") for each in op.inputs]
    if None in bounds:
        return Shape([None])
    if delta == 0 or not all(map(math.isfinite, bounds)):
        message = f"counting from {start} to {limit} in steps of {delta} never ends"
        raise TfshValueError("bad-argument", message, help="use finite numbers, and a step other than 0")
    if (limit - start) * delta < 0:
        message = f"counting from {start} in steps of {delta} leads away from {limit}"
        raise TfshValueError("bad-argument", message, help=f"swap the two ends, or use the step {-delta}")
    return Shape([_range_length(*np.array(bounds, op.attrs["Tidx"].numpy))])


def _range_length(start: Array, limit: Array, delta: Array) -> int:
    if start.dtype.kind == "i":
        return -((int(start) - int(limit)) // int(delta))
    with np.errstate(over="ignore"):
        return math.ceil(min(float(abs((limit - start) / delta)), 2.0**62))


def _range_kernel(xp: Namespace, start: Array, limit: Array, delta: Array) -> Array:
    length, dtype = _range_length(start, limit, delta), start.dtype
    limits.check_array([length], dtype.itemsize)
    if dtype.kind == "i":
        return xp.arange(int(start), int(limit), int(delta), dtype=dtype)
    # TensorFlow adds the step again and again, and its rounding errors show in what it prints.
    steps = np.full(length, delta)
    steps[:1] = start
    return xp.asarray(np.cumsum(steps, dtype=dtype))


RANGE = OpDef(
    "Range",
    "start: Tidx, limit: Tidx, delta: Tidx -> output: Tidx",
    {"Tidx": type_attr(_RANGE_DTYPES, dtypes.int32)},
    summary="Counts from a start up to a limit, which is left out.",
    shape=_range_shape,
    kernel=_range_kernel,
    gradient=NO_GRADIENT,
    host_inputs=("start", "limit", "delta"),
    example="run tf.range(3, 18, 3)",
)


@function("range", example=RANGE.example)
def range_(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = "range") -> Tensor:
    """The numbers from `start` up to but not including `limit`, `delta` apart. tf.range(n) counts from 0."""
    if limit is None:
        start, limit = 0, start
    with name_scope(name, "Range") as scope:
        wanted = None if dtype is None else as_dtype(dtype)
        named = {"start": start, "limit": limit, "delta": delta}
        bounds = [convert(value, key, wanted) for key, value in named.items()]
        if wanted is None:
            widest = _widest(bounds)
            bounds = [casts.cast(each, widest) for each in bounds]
        return build(RANGE, *bounds, name=scope)


def _widest(bounds: list[Tensor]) -> DType:
    for each in bounds:
        if each.dtype.base_dtype not in _RANGE_DTYPES:
            raise TfshAssertionError(
                "dtype-not-allowed",
                f"range counts in i32, i64, f32 or f64, and {each.label} is {each.dtype.base_dtype.name}",
                help=f"write `cast({spelling(each)}, i32)`",
            ).about(each, f"is {each.type_text}")
    return max((each.dtype.base_dtype for each in bounds), key=_RANGE_DTYPES.index)


def _linspace_shape(op: Operation) -> Shape:
    for end in op.inputs[:2]:
        with_rank(op, end, 0, "each end of linspace is one number")
    count = static_number(op, op.inputs[2], "`num`")
    if count is not None and count < 1:
        message = f"linspace cannot make {count} numbers"
        raise TfshValueError("bad-argument", message, help="the third argument is how many to make: 1 or more")
    return Shape([count])


def _linspace_kernel(xp: Namespace, start: Array, stop: Array, num: Array) -> Array:
    count = int(num)
    limits.check_array([count], start.dtype.itemsize)
    if count == 1:
        return start.reshape(1)
    return start + (stop - start) / (count - 1) * xp.arange(count, dtype=start.dtype)


LINSPACE = OpDef(
    "LinSpace",
    "start: T, stop: T, num: Tidx -> output: T",
    {"T": type_attr((dtypes.float32, dtypes.float64)), "Tidx": INDEX_TYPE},
    summary="Gives evenly spaced numbers from a start to a stop, both included.",
    shape=_linspace_shape,
    kernel=_linspace_kernel,
    gradient=NO_GRADIENT,
    host_inputs=("num",),
    example="run linspace(0.0, 1.0, 5)",
)


@function("linspace", "lin_space", example=LINSPACE.example)
def linspace(start: Any, stop: Any, num: Any, name: str | None = None) -> Tensor:
    """`num` evenly spaced numbers from `start` to `stop`, both included. The two ends must be floats."""
    return build(LINSPACE, start, stop, num, name=name)


def _one_hot_shape(op: Operation) -> Shape:
    indices, axis = op.inputs[0], op.attrs["axis"]
    if axis < -1:
        message = f"one_hot cannot put its new axis at {axis}"
        raise TfshValueError("bad-axis", message, help="count from 0, or write -1 for the last")
    depth, dims = static_count(op, op.inputs[1], "`depth`"), indices.shape.dims
    if dims is None:
        return UNKNOWN
    place = axis % (len(dims) + 1)
    return Shape((*dims[:place], depth, *dims[place:]))


def _one_hot_kernel(xp: Namespace, indices: Array, depth: Array, on: Array, off: Array, *, axis: int) -> Array:
    if axis > indices.ndim:
        message = f"one_hot cannot put its new axis at {axis}, for indices of rank {indices.ndim}"
        raise InvalidArgumentError("bad-axis", message, help=f"use an axis from 0 to {indices.ndim}, or -1")
    if on.ndim or off.ndim:
        message = "on_value and off_value of one_hot are single values"
        raise InvalidArgumentError("wrong-rank", message, help="leave out the square brackets")
    limits.check_array([indices.size, int(depth)], on.dtype.itemsize)
    rows = xp.where(indices[..., None] == xp.arange(int(depth)), on, off)
    return rows if axis == -1 else xp.moveaxis(rows, -1, axis)


ONE_HOT = OpDef(
    "OneHot",
    "indices: TI, depth: int32, on_value: T, off_value: T -> output: T",
    {"axis": Attr("int", -1), "T": type_attr(), "TI": type_attr((dtypes.uint8, *dtypes.INDICES), dtypes.int64)},
    summary="Turns each index into a row that is on at that index and off elsewhere.",
    shape=_one_hot_shape,
    kernel=_one_hot_kernel,
    gradient=NO_GRADIENT,
    host_inputs=("depth",),
    example="run one_hot([0, 2, 1], 3)",
)


@function("one_hot", example=ONE_HOT.example)
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """For each index, a row of `depth` zeros with a one at that index. An index out of range gives only zeros."""
    with name_scope(name, "one_hot") as scope:
        given = [convert(value) for value in (on_value, off_value) if value is not None]
        dtype = as_dtype(dtype or (given[0].dtype.base_dtype if given else dtypes.float32))
        for value in given:
            if value.dtype.base_dtype is not dtype:
                raise TfshTypeError(
                    "dtype-mismatch",
                    f"this one_hot makes {dtype.name}, and {value.label} is {value.dtype.base_dtype.name}",
                    help="on_value, off_value and dtype must agree; a float needs its decimal point, as in 1.0",
                ).about(value, f"is {value.type_text}")
        on = convert(1, "on_value", dtype) if on_value is None else on_value
        off = convert(0, "off_value", dtype) if off_value is None else off_value
        return build(ONE_HOT, indices, depth, on, off, axis=axis, name=scope)
