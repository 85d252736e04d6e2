"""The `np.` functions that join and cut arrays, and that add, drop or move their elements."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import Constant, host_function
from tfsh.lang.host.arrays import (
    Array,
    as_array,
    as_axes,
    as_integer,
    as_sizes,
    check_joined,
    quietly,
)
from tfsh.lang.host.integers import check_positions
from tfsh.lang.host.numpy.elements import offer
from tfsh.lang.host.numpy.making import arange
from tfsh.lang.host.sequences import collect

_VIEW_BYTES = 200


def _parts(values: Any, user: str) -> list[Array]:
    parts = [as_array(value, user, "tf.concat(...)") for value in collect(values, user)]
    check_joined(parts)
    return parts


def _joining_along(name: str, help: str) -> Callable[..., Any]:
    def call(arrays: Any, axis: int = 0) -> Array:
        return getattr(np, name)(_parts(arrays, f"np.{name}"), axis)

    return offer(call, name, help, "[[1, 2], [3, 4]]")


def _joining(name: str, help: str) -> Callable[..., Any]:
    def call(tup: Any) -> Array:
        return getattr(np, name)(_parts(tup, f"np.{name}"))

    return offer(call, name, help, "[[1, 2], [3, 4]]")


concatenate = _joining_along("concatenate", "Arrays joined along an axis that they have.")
stack = _joining_along("stack", "Arrays of one shape, joined along a new axis.")
hstack = _joining("hstack", "Arrays joined side by side.")
vstack = _joining("vstack", "Arrays joined one under another.")
column_stack = _joining("column_stack", "Vectors and matrices side by side, as the columns of one matrix.")
dstack = _joining("dstack", "Arrays joined along their third axis, as the channels of a picture.")


class Columns:
    """`np.c_[a, b]` puts vectors and matrices side by side, as columns."""

    def __getitem__(self, key: Any) -> Array:
        keys = key if isinstance(key, tuple) else (key,)
        values = [arange(v.start or 0, v.stop, v.step or 1) if isinstance(v, slice) else v for v in keys]
        parts = _parts(values, "np.c_")
        return np.concatenate([part.reshape(-1, 1) if part.ndim < 2 else part for part in parts], axis=-1)

    def __repr__(self) -> str:
        return "np.c_"


C_ = Constant("np.c_", Columns())


@host_function("np.repeat", example="np.repeat([0, 1], 3)")
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Array:
    """Each element, or each slice along an axis, several times in a row."""
    a, repeats = as_array(a, "np.repeat"), as_array(repeats, "np.repeat")
    limits.check_array([math.ceil(a.size * repeats.mean()) if repeats.size else 0], a.itemsize)
    return np.repeat(a, repeats, axis)


@host_function("np.tile", example="np.tile([0, 1], 3)")
def tile(A: Any, reps: Any) -> Array:
    """The whole array several times over, along each axis."""
    A, reps = as_array(A, "np.tile", "tf.tile(...)"), as_sizes(reps, "np.tile")
    limits.check_array([*reps, *A.shape], A.itemsize)
    return np.tile(A, reps)


@host_function("np.append", example="np.append([1, 2], 3)")
def append(arr: Any, values: Any, axis: int | None = None) -> Array:
    """A copy with more values at its end. With no axis, both are flattened first."""
    arr, values = _parts([arr, values], "np.append")
    return np.append(arr, values, axis)


@host_function("np.insert", example="np.insert([[5, 6], [7, 8]], 0, 1, axis=1)")
def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Array:
    """A copy with values put in before the index, or the indices, `obj`."""
    arr, places, values = as_array(arr, "np.insert"), _indices(obj, "np.insert"), as_array(values, "np.insert")
    limits.check_array([max([places.size, *values.shape]), *_across(arr, axis)], arr.itemsize)
    return quietly(np.insert, arr, places, values, axis)


@host_function("np.delete", example="np.delete([[1, 2, 3]], 1, axis=1)")
def delete(arr: Any, obj: Any, axis: int | None = None) -> Array:
    """A copy without the rows, columns or elements at the indices `obj`, or where `obj` is true."""
    return np.delete(as_array(arr, "np.delete"), _indices(obj, "np.delete"), axis)


@host_function("np.take", example="np.take([10, 20, 30], [2, 0])")
def take(a: Any, indices: Any, axis: int | None = None) -> Any:
    """The elements at these indices, of the flattened array or along an axis."""
    a, indices = as_array(a, "np.take", "gather(...)"), _indices(indices, "np.take")
    limits.check_array([indices.size, *_across(a, axis)], a.itemsize)
    return np.take(a, indices, axis)


def _indices(value: Any, user: str) -> Array:
    indices = as_array(value, user)
    check_positions(indices)
    return indices if indices.size else indices.astype(np.int64)


def _across(array: Array, axis: int | None) -> list[int]:
    """The shape of one slice along the axis."""
    if axis is None:
        return []
    return [size for at, size in enumerate(array.shape) if axis not in (at, at - array.ndim)]


def _splitting(name: str, help: str) -> Callable[..., Any]:
    def call(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
        array, cuts = as_array(ary, f"np.{name}", "tf.split(...)"), as_array(indices_or_sections, f"np.{name}")
        count = cuts.size if cuts.ndim else as_integer(cuts, f"np.{name}")
        limits.check_allocation(count * _VIEW_BYTES, "a list of so many arrays")
        return getattr(np, name)(array, cuts if cuts.ndim else count, axis)

    return offer(call, name, help, "np.arange(6), [4]")


split = _splitting("split", "An array cut into so many equal parts, or before each of some indices.")
array_split = _splitting("array_split", "As `np.split`, but the parts may differ in size by one.")


@host_function("np.roll", example="np.roll([1, 2, 3], 1)")
def roll(a: Any, shift: int, axis: int | None = None) -> Array:
    """The elements moved on by `shift` places. Those that drop off the end come in at the start."""
    return np.roll(as_array(a, "np.roll"), as_sizes(shift, "np.roll"), as_axes(axis))


@host_function("np.flip", example="np.flip([1, 2, 3])")
def flip(m: Any, axis: Any = None) -> Array:
    """The array back to front, along every axis or the given ones."""
    return np.flip(as_array(m, "np.flip", "tf.reverse(...)"), as_axes(axis))


@host_function("np.pad", example="np.pad([1, 2], [1, 2])")
def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    """The array with more elements before and after, on each axis. `mode` may also be "edge", "reflect" or "wrap"."""
    array, widths = as_array(array, "np.pad", "tf.pad(...)"), as_array(pad_width, "np.pad")
    added = np.broadcast_to(widths, (array.ndim, 2)).tolist()
    limits.check_array([size + sum(more) for size, more in zip(array.shape, added, strict=True)], array.itemsize)
    options = {"constant_values": as_array(constant_values, "np.pad")} if mode == "constant" else {}
    return quietly(np.pad, array, widths, str(mode), **options)
