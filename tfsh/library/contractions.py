"""Norms, and products that sum over chosen axes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import Shape, Size
from tfsh.graph.wording import shown
from tfsh.ops.arrays import arranging, gathers, joins, ranges, sets, shapes
from tfsh.ops.core import seeds
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.linalg import factorizations
from tfsh.ops.math import arithmetic, matrices, unary
from tfsh.ops.math.reductions import reduce_max, reduce_prod, reduce_sum


@function("norm", "linalg.norm", example="run norm([3.0, 4.0])\nrun norm([[3.0, 4.0], [1.0, -1.0]], 1, axis=1)")
def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """The length of a tensor taken as one vector, or of each vector along `axis`.

    ord=1 adds up the absolute values, and ord=np.inf takes the largest. A pair of axes gives a matrix norm.
    """
    keep = bool(either_name(keepdims=keepdims, keep_dims=keep_dims))
    is_matrix = isinstance(axis, list | tuple) and len(axis) == 2
    _check_norm(ord, axis, is_matrix)
    with name_scope(name, "norm") as scope:
        x = convert(tensor)
        seeds.spare(0 if keep else 1)
        if ord in ("euclidean", "fro") or (ord == 2 and not is_matrix):
            return unary.sqrt(reduce_sum(unary.square(x), axis, keep), scope)
        if is_matrix and ord == 2:
            return _largest_singular_value(x, axis, keep)
        x = unary.abs_(x)
        if is_matrix:
            x = reduce_sum(x, axis[0 if ord == 1 else 1], keepdims=True)
        if is_matrix or ord == math.inf:
            return reduce_max(x, axis, keep, scope)
        if ord == 1:
            return reduce_sum(x, axis, keep, scope)
        return arithmetic.pow_(reduce_sum(arithmetic.pow_(x, ord), axis, keep), 1 / ord, scope)


def _check_norm(ord: Any, axis: Any, is_matrix: bool) -> None:
    axes = axis if is_matrix else [0 if axis is None else axis]
    if not all(isinstance(each, int | np.integer) for each in axes) or len(set(axes)) < len(axes):
        message = f"`axis` of norm is one axis or a pair of different ones, not {shown(axis)}"
        raise TfshValueError("bad-axis", message, help="`axis=1` gives the length of each row")
    if is_matrix:
        known, choices = ord in ("euclidean", "fro", 1, 2, math.inf), '"fro", 1, 2 or np.inf'
    else:
        known = ord == "euclidean" or (isinstance(ord, int | float | np.number) and bool(ord > 0))
        choices = '"euclidean", a positive number or np.inf'
    if not known:
        message = f"a {'matrix' if is_matrix else 'vector'} has no norm with ord={shown(ord)}"
        raise TfshValueError("bad-argument", message, help=f"use {choices}")


def _largest_singular_value(x: Tensor, axes: Any, keep: bool) -> Tensor:
    side = _split_axes(x, list(axes))
    stretches = build(factorizations.SVD, _arranged(x, side.free, side.summed), compute_uv=False)[0]
    largest = reduce_max(stretches, -1)
    if not keep:
        return largest
    return shapes.reshape(largest, shapes.shape(reduce_max(x, list(axes), keepdims=True)))


class _Side(NamedTuple):
    """A factor's axes: those that stay and those summed over. They are nodes if its rank is unknown."""

    tensor: Tensor
    free: list[int] | Tensor
    summed: list[int] | Tensor

    def sizes(self, axes: list[int] | Tensor) -> tuple[Size, ...] | None:
        return None if isinstance(axes, Tensor) else tuple(self.tensor.shape.as_list()[axis] for axis in axes)

    def sizes_in_run(self, axes: list[int] | Tensor) -> Tensor:
        return gathers.gather(shapes.shape(self.tensor), _indices(axes))


def _indices(axes: list[int] | Tensor) -> Any:
    return axes if isinstance(axes, Tensor) else np.array(axes, np.int32)


def _split_axes(x: Tensor, axes: list[int]) -> _Side:
    rank = x.shape.ndims
    if rank is None:
        count = shapes.rank(x)
        summed = arithmetic.mod(_indices(axes), count)
        return _Side(x, build(sets.LIST_DIFF, ranges.range_(count), summed)[0], summed)
    chosen = [checked_axis(axis, rank, x) for axis in axes]
    if len(set(chosen)) < len(chosen):
        raise TfshValueError("bad-axis", f"the axes {axes} name one axis twice", help="name each axis once")
    return _Side(x, [axis for axis in range(rank) if axis not in chosen], chosen)


def _arranged(x: Tensor, first: list[int] | Tensor, last: list[int] | Tensor) -> Tensor:
    if isinstance(first, Tensor) or isinstance(last, Tensor):
        return arranging.transpose(x, joins.concat([first, last], 0))
    return x if first + last == sorted(first + last) else arranging.transpose(x, first + last)


def _reshaped(x: Tensor, sizes: tuple[Size, ...] | None, in_run: Callable[[], Any]) -> Tensor:
    """Reshape by constants where -1 can stand for all that is unknown."""
    if sizes is not None and (None not in sizes or (sizes.count(None) == 1 and 0 not in sizes)):
        return shapes.reshape(x, _indices([-1 if size is None else size for size in sizes]))
    result = shapes.reshape(x, in_run())
    result.set_shape(Shape(sizes))
    return result


def _as_matrix(side: _Side, rows: list[int] | Tensor, columns: list[int] | Tensor) -> Tensor:
    x, groups = _arranged(side.tensor, rows, columns), (rows, columns)
    if all(isinstance(axes, list) and len(axes) == 1 for axes in groups):
        return x
    sizes = tuple(Shape(side.sizes(axes)).num_elements() for axes in groups)
    return _reshaped(x, sizes, lambda: [reduce_prod(side.sizes_in_run(axes)) for axes in groups])


@function("tensordot", "linalg.tensordot", example="run tensordot(ones([2, 3, 4]), ones([4, 5]), 1)[0]")
def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Multiply two tensors and sum over some of their axes: matmul for any rank.

    axes=n pairs the last n axes of `a` with the first n of `b`. axes=[[0, 2], [1, 0]] lists them for each.
    """
    with name_scope(name, "Tensordot"):
        a, b = convert(a, "a"), convert(b, "b")
        left, right = (_split_axes(x, each) for x, each in zip((a, b), _paired_axes(a, axes), strict=True))
        inner_a, inner_b = Shape(left.sizes(left.summed)), Shape(right.sizes(right.summed))
        if len({inner_a.num_elements(), inner_b.num_elements()} - {None}) > 1:
            message = (
                f"tensordot cannot sum over the sizes {inner_a.text} of one factor and {inner_b.text} of the other"
            )
            error = TfshValueError("matmul-sizes", message, help="choose axes whose sizes agree")
            raise error.about(a, f"is {a.shape.text}").about(b, f"is {b.shape.text}")
        open_shapes = sum(x.shape.sizes is None for x in (a, b))
        with seeds.counted_as(None if None in (a.shape.ndims, b.shape.ndims) else (11, 25, 36)[open_shapes]):
            return _product(left, right)


def _product(left: _Side, right: _Side) -> Tensor:
    rows, columns = _as_matrix(left, left.free, left.summed), _as_matrix(right, right.summed, right.free)
    product = matrices.matmul(rows, columns)
    front, back = left.sizes(left.free), right.sizes(right.free)
    if front is not None and back is not None and len(front) == len(back) == 1:
        return product
    sizes = None if front is None or back is None else front + back
    return _reshaped(product, sizes, lambda: joins.concat([x.sizes_in_run(x.free) for x in (left, right)], 0))


def _paired_axes(a: Tensor, axes: Any) -> list[list[int]]:
    if isinstance(axes, Tensor | Variable):
        axes = static_value(convert(axes))
    if isinstance(axes, np.ndarray | np.integer):
        axes = axes.tolist()
    if isinstance(axes, int) and 0 <= axes <= (axes if a.shape.ndims is None else a.shape.ndims):
        return [list(range(-axes, 0)), list(range(axes))]
    if isinstance(axes, list | tuple) and len(axes) == 2:
        left, right = (np.atleast_1d(each).tolist() for each in axes)
        if len(left) == len(right) and all(isinstance(axis, int) for axis in left + right):
            return [left, right]
    raise TfshValueError(
        "bad-axis",
        f"tensordot cannot pair axes by {shown(axes)}, when its first factor is {a.shape.text}",
        help="give a count, such as 1, or two lists of equal length, such as [[1], [0]]; neither may depend on a run",
    )
