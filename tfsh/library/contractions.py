"""Norms, and products that sum over chosen axes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.ops.arrays import arranging, gathers, indexing, joins, ranges, sets, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.linalg import factorizations
from tfsh.ops.math import arithmetic, logic, matrices, unary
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
    axes = None if axis is None else list(axis) if is_matrix else [axis]
    with name_scope(name, "norm"):
        lengths = _lengths(convert(tensor), ord, axes)
        return lengths if keep else shapes.squeeze(lengths, axes)


def _lengths(x: Tensor, ord: Any, axes: list[int] | None) -> Tensor:
    """The norms, with a size of 1 left on each of the axes."""
    if ord == 2 and axes and len(axes) == 2:
        return _largest_singular_value(x, axes)
    if ord in ("euclidean", "fro", 2):
        return unary.sqrt(reduce_sum(x * x, axes, True))
    x = unary.abs_(x)
    if ord not in (1, math.inf):
        return arithmetic.pow_(reduce_sum(arithmetic.pow_(x, ord), axes, True), 1 / ord)
    if axes and len(axes) == 2:
        summed, other = axes if ord == 1 else axes[::-1]
        return reduce_max(reduce_sum(x, summed, True), other, True)
    return (reduce_sum if ord == 1 else reduce_max)(x, axes[0] if axes else None, True)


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


def _largest_singular_value(x: Tensor, axes: list[int]) -> Tensor:
    free, summed = _split_axes(x, axes)
    stretches = build(factorizations.SVD, arranging.transpose(x, joins.concat([free, summed], 0)), compute_uv=False)[0]
    return shapes.reshape(reduce_max(stretches, -1), shapes.shape(reduce_max(x, axes, keepdims=True)))


def _split_axes(x: Tensor, axes: list[int] | Tensor) -> tuple[Any, Any]:
    """The axes that stay and those to sum over: arrays, or nodes if only a run can tell."""
    rank = x.shape.ndims
    if rank is None or isinstance(axes, Tensor):
        count, summed = shapes.rank(x), convert(axes, "axes", dtypes.int32)
        summed = logic.where(summed >= 0, summed, summed + count)
        return build(sets.LIST_DIFF, ranges.range_(count), summed)[0], summed
    chosen = [checked_axis(axis, rank, x) for axis in axes]
    if len(set(chosen)) < len(chosen):
        raise TfshValueError("bad-axis", f"the axes {axes} name one axis twice", help="name each axis once")
    return np.array([axis for axis in range(rank) if axis not in chosen], np.int32), np.array(chosen, np.int32)


def _static_sizes(x: Tensor, axes: Any) -> Shape:
    dims = x.shape.dims
    return Shape(None if dims is None or isinstance(axes, Tensor) else [dims[axis] for axis in axes])


def _as_matrix(x: Tensor, axes: list[int] | Tensor, is_left: bool) -> tuple[Tensor, Any, Shape]:
    """A factor as matmul takes it, with the sizes of the axes that stay: in a run, and as far as known now."""
    turn = 1 if is_left else -1
    sizes = shapes.shape(x) if x.shape.ndims is None or isinstance(axes, Tensor) else None
    free, summed = _split_axes(x, axes)
    kept = _static_sizes(x, free)
    if sizes is None and x.shape.sizes is not None:
        matrix = [kept.num_elements(), _static_sizes(x, summed).num_elements()][::turn]
        return (
            shapes.reshape(arranging.transpose(x, np.concatenate([free, summed][::turn])), matrix),
            kept.as_list(),
            kept,
        )
    if sizes is None:
        summed, free, sizes = convert(summed, "axes"), convert(free, "free"), shapes.shape(x)
    parts = [gathers.gather(sizes, each) for each in (free, summed)]
    counts = [reduce_prod(each) for each in parts]
    order, stacked = joins.concat([free, summed][::turn], 0), joins.stack(counts[::turn])
    return shapes.reshape(arranging.transpose(x, order), stacked), parts[0], kept


@function("tensordot", "linalg.tensordot", example="run tensordot(ones([2, 3, 4]), ones([4, 5]), 1)[0]")
def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Multiply two tensors and sum over some of their axes: matmul for any rank.

    axes=n pairs the last n axes of `a` with the first n of `b`. axes=[[0, 2], [1, 0]] lists them for each.
    """
    with name_scope(name, "Tensordot") as scope:
        a, b = convert(a, "a"), convert(b, "b")
        of_a, of_b = _paired_axes(a, axes)
        _check_inner_sizes(a, of_a, b, of_b)
        (rows, front, known_front), (columns, back, known_back) = _as_matrix(a, of_a, True), _as_matrix(b, of_b, False)
        product = matrices.matmul(rows, columns)
        if isinstance(front, list) and isinstance(back, list):
            return shapes.reshape(product, np.array(front + back, np.int32), scope)
        sizes = joins.concat([convert(each, dtype=dtypes.int32) for each in (front, back)], 0)
        product = shapes.reshape(product, sizes, scope)
        if known_front.dims is not None and known_back.dims is not None:
            product.set_shape([*known_front.dims, *known_back.dims])
        return product


def _check_inner_sizes(a: Tensor, of_a: Any, b: Tensor, of_b: Any) -> None:
    if isinstance(of_a, Tensor) or a.shape.ndims is None or b.shape.ndims is None:
        return
    inner_a, inner_b = (_static_sizes(x, _split_axes(x, axes)[1]) for x, axes in ((a, of_a), (b, of_b)))
    if len({inner_a.num_elements(), inner_b.num_elements()} - {None}) > 1:
        message = f"tensordot cannot sum over the sizes {inner_a.text} of one factor and {inner_b.text} of the other"
        error = TfshValueError("matmul-sizes", message, help="choose axes whose sizes agree")
        raise error.about(a, f"is {a.shape.text}").about(b, f"is {b.shape.text}")


def _paired_axes(a: Tensor, axes: Any) -> list[Any]:
    if isinstance(axes, Tensor | Variable) and axes.shape.ndims == 2:
        return [indexing.subscript(convert(axes, "axes", dtypes.int32), side) for side in (0, 1)]
    if isinstance(axes, Tensor | Variable):
        axes = static_value(convert(axes))
    if isinstance(axes, np.ndarray | np.integer):
        axes = axes.tolist()
    if isinstance(axes, int) and 0 <= axes <= (axes if a.shape.ndims is None else a.shape.ndims):
        if a.shape.ndims is None:
            rank = shapes.rank(a)
            return [ranges.range_(rank - axes, rank), ranges.range_(axes)]
        return [list(range(-axes, 0)), list(range(axes))]
    if isinstance(axes, list | tuple) and len(axes) == 2:
        left, right = (np.atleast_1d(each).tolist() for each in axes)
        if len(left) == len(right) and all(isinstance(axis, int) for axis in left + right):
            return [left, right]
    raise TfshValueError(
        "bad-axis",
        f"tensordot cannot pair axes by {shown(axes)}, when its first factor is {a.shape.text}",
        help="give a count, such as 1, or two lists of equal length, such as [[1], [0]]",
    )
