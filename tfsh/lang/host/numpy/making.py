"""The `np.` functions that make and reshape arrays, and NumPy's constants and dtypes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import Constant, host_function
from tfsh.errors import TfshZeroDivisionError
from tfsh.graph.alignment import aligned_empty
from tfsh.lang.host.arrays import (
    Array,
    NumpyType,
    as_array,
    as_axes,
    as_integer,
    as_numpy_dtype,
    as_sizes,
    broadcast_shape,
    cast,
    quietly,
)
from tfsh.lang.host.integers import as_counts

PI = Constant("np.pi", np.pi)
E = Constant("np.e", np.e)
INF = Constant("np.inf", np.inf)
NAN = Constant("np.nan", np.nan)
NEWAXIS = Constant("np.newaxis", None)

FLOAT16 = Constant("np.float16", NumpyType("float16"))
FLOAT32 = Constant("np.float32", NumpyType("float32"))
FLOAT64 = Constant("np.float64", NumpyType("float64"))
INT8 = Constant("np.int8", NumpyType("int8"))
INT16 = Constant("np.int16", NumpyType("int16"))
INT32 = Constant("np.int32", NumpyType("int32"))
INT64 = Constant("np.int64", NumpyType("int64"))
UINT8 = Constant("np.uint8", NumpyType("uint8"))
BOOL = Constant("np.bool", NumpyType("bool"))
# Textbooks of TensorFlow 1's time use these.
BOOL_ = Constant("np.bool_", BOOL.value)
FLOAT = Constant("np.float", FLOAT64.value)
INT = Constant("np.int", INT64.value)


@host_function("np.array", example="np.array([[1, 2], [3, 4]], dtype=f32)")
def array(object: Any, dtype: Any = None, *, ndmin: int = 0) -> Array:
    """A new array with the values of a list, or of another array."""
    return np.array(cast(as_array(object, "np.array", "tf.stack(...)"), dtype), copy=None, ndmin=ndmin)


@host_function("np.asarray", example="np.asarray([1, 2, 3])")
def asarray(a: Any, dtype: Any = None) -> Array:
    """As `np.array`, but an array that already fits is not copied."""
    found = as_array(a, "np.asarray")
    return found if dtype is None or as_numpy_dtype(dtype) == found.dtype else cast(found, dtype)


@host_function("np.arange", example="np.arange(0, 10, 2)")
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Array:
    """Numbers from start up to, but not including, stop. With one argument, from 0 up to it."""
    start, stop = (0, start) if stop is None else (start, stop)
    start, stop, step = (as_array(value, "np.arange", "tf.range(...)").item() for value in (start, stop, step))
    if step == 0:
        raise TfshZeroDivisionError("division-by-zero", "np.arange cannot go in steps of 0", help="give another step")
    limits.check_array([max(0, math.ceil((stop - start) / step))], 8)
    return asarray(as_counts(np.arange(start, stop, step)), dtype)


@host_function("np.linspace", example="np.linspace(0, 1, 5)")
def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, dtype: Any = None) -> Array:
    """`num` evenly spaced numbers from start to stop."""
    start, stop = (cast(as_array(end, "np.linspace", "tf.linspace(...)"), "float64") for end in (start, stop))
    num = as_integer(num, "np.linspace")
    limits.check_array([num, *broadcast_shape(start.shape, stop.shape)], 8)
    return asarray(quietly(np.linspace, start, stop, num, endpoint), dtype)


@host_function("np.logspace", example="np.logspace(-3, -1, 3)")
def logspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: float = 10.0) -> Array:
    """`num` numbers from `base ** start` to `base ** stop`, each the same multiple of the one before."""
    return quietly(np.power, float(base), linspace(start, stop, num, endpoint))


@host_function("np.full", example="np.full([2, 3], 7)")
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Array:
    """An array with the same value everywhere."""
    return _filled("np.full", shape, cast(as_array(fill_value, "np.full", "fill(...)"), dtype))


@host_function("np.zeros", "np.empty", example="np.zeros([2, 3])")
def zeros(shape: Any, dtype: Any = None) -> Array:
    """An array of zeros, float64 unless `dtype` says otherwise."""
    return _filled("np.zeros", shape, cast(np.zeros(()), dtype))


@host_function("np.ones", example="np.ones([2, 3], dtype=i32)")
def ones(shape: Any, dtype: Any = None) -> Array:
    """An array of ones, float64 unless `dtype` says otherwise."""
    return _filled("np.ones", shape, cast(np.ones(()), dtype))


@host_function("np.full_like", example="np.full_like([1.0, 2.0], np.nan)")
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Array:
    """An array with the shape and dtype of another, and the same value everywhere."""
    a = as_array(a, "np.full_like", "zeros_like(...)")
    return full(a.shape, fill_value, a.dtype if dtype is None else dtype)


@host_function("np.zeros_like", "np.empty_like", example="np.zeros_like([1, 2])")
def zeros_like(a: Any, dtype: Any = None) -> Array:
    """An array of zeros with the shape and dtype of another."""
    return full_like(as_array(a, "np.zeros_like", "zeros_like(...)"), 0, dtype)


@host_function("np.ones_like", example="np.ones_like([1, 2])")
def ones_like(a: Any, dtype: Any = None) -> Array:
    """An array of ones with the shape and dtype of another."""
    return full_like(as_array(a, "np.ones_like", "ones_like(...)"), 1, dtype)


def _filled(user: str, shape: Any, value: Array) -> Array:
    sizes = as_sizes(shape, user)
    limits.check_array(sizes, value.itemsize)
    filled = aligned_empty(sizes, value.dtype)
    np.copyto(filled, value)
    return filled


@host_function("np.eye", example="np.eye(3)[[2, 0]]")
def eye(N: int, M: int | None = None, k: int = 0, dtype: Any = None) -> Array:
    """A matrix with ones on its diagonal. Indexed by labels, it gives their one-hot rows."""
    rows, columns = as_sizes([N, N if M is None else M], "np.eye")
    limits.check_array([rows, columns], 8)
    return asarray(np.eye(rows, columns, k), dtype)


@host_function("np.identity", example="np.identity(2)")
def identity(n: int, dtype: Any = None) -> Array:
    """A square matrix with ones on its diagonal."""
    return eye(n, dtype=dtype)


@host_function("np.copy", example="np.copy([1, 2])")
def copy(a: Any) -> Array:
    """A new array with the same values, which can be changed without changing the old."""
    return array(a)


@host_function("np.shape", example="np.shape([[1, 2, 3]])")
def shape(a: Any) -> tuple[int, ...]:
    """The size of each axis of an array, or of nested lists."""
    return as_array(a, "np.shape", "tf.shape(t)").shape


@host_function("np.ravel", example="np.ravel([[1], [2]])")
def ravel(a: Any) -> Array:
    """All the elements as one vector."""
    return as_array(a, "np.ravel", "reshape(t, [-1])").ravel()


@host_function("np.swapaxes", example="np.swapaxes([[1, 2]], 0, 1)")
def swapaxes(a: Any, axis1: int, axis2: int) -> Array:
    """The array with two of its axes exchanged."""
    return as_array(a, "np.swapaxes", "tf.transpose(...)").swapaxes(axis1, axis2)


@host_function("np.reshape", example="np.reshape(np.arange(6), [2, -1])")
def reshape(a: Any, newshape: Any, order: Any = "C") -> Array:
    """The same elements in another shape. One size may be -1, to be worked out."""
    return as_array(a, "np.reshape", "tf.reshape(...)").reshape(as_sizes(newshape, "np.reshape"), order=order)


@host_function("np.transpose", example="np.transpose([[1, 2, 3]])")
def transpose(a: Any, axes: Any = None) -> Array:
    """The array with its axes reversed, or in the given order."""
    return as_array(a, "np.transpose", "tf.transpose(...)").transpose(axes)


@host_function("np.expand_dims", example="np.expand_dims([1, 2], 1)")
def expand_dims(a: Any, axis: Any) -> Array:
    """The array with a new axis of size 1."""
    return np.expand_dims(as_array(a, "np.expand_dims", "tf.expand_dims(...)"), axis)


@host_function("np.squeeze", example="np.squeeze([[1], [2]])")
def squeeze(a: Any, axis: Any = None) -> Array:
    """The array without its axes of size 1."""
    return as_array(a, "np.squeeze", "tf.squeeze(...)").squeeze(as_axes(axis))


@host_function("np.meshgrid", example="xs, ys = np.meshgrid([1, 2, 3], [10, 20]); xs + ys")
def meshgrid(*xi: Any, indexing: Any = "xy") -> list[Array]:
    """The coordinates of every point of a grid, as one array for each axis."""
    axes = [as_array(axis, "np.meshgrid") for axis in xi]
    limits.check_array([axis.size for axis in axes], sum(axis.itemsize for axis in axes))
    return list(np.meshgrid(*axes, indexing=indexing))
