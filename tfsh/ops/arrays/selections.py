"""Pick, order and spread out the elements of a tensor, with the ops that are there."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.ops.arrays import arranging, fills, gathers, joins, search, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_list
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.core.sources import constant
from tfsh.ops.math import logic, reductions


def known_rank(x: Tensor, called: str) -> int:
    if x.shape.ndims is None:
        message = f"{called} needs to know how many axes {x.label} has"
        advice = f"give its placeholder a shape, or state one: `{spelling(x)}.set_shape([none, none])`"
        raise TfshValueError("wrong-rank", message, help=advice).about(x, "has an unknown rank")
    return x.shape.ndims


@function("boolean_mask", example="x = const [3, -1, 4]\nrun boolean_mask(x, x > 0)")
def boolean_mask(tensor: Any, mask: Any, name: str | None = "boolean_mask", axis: int | None = None) -> Tensor:
    """The rows for which `mask` is true, like `x[mask]` in NumPy. It covers the first axes, or those from `axis`."""
    with name_scope(name, "boolean_mask"):
        x, mask = convert(tensor, "tensor"), convert(mask, "mask")
        start, dims = int(axis or 0), x.shape.dims
        end = start + known_rank(mask, "boolean_mask")
        if end == start or start < 0 or (dims is not None and not mask.shape.fits(Shape(dims[start:end]))):
            message = f"a mask of shape {mask.shape.text} does not cover {x.shape.text} from axis {start} on"
            error = TfshValueError("shape-mismatch", message, help="give one truth value for each row, or each element")
            raise error.about(x, f"is {x.shape.text}").about(mask, f"is {mask.shape.text}")
        count = reductions.reduce_prod(shapes.shape(x)[start:end], [0])
        rows = shapes.reshape(x, joins.concat([shapes.shape(x)[:start], [count], shapes.shape(x)[end:]], 0))
        if dims is not None:
            rows.set_shape([*dims[:start], Shape(dims[start:end]).num_elements(), *dims[end:]])
        return gathers.gather(rows, shapes.squeeze(logic.where(shapes.reshape(mask, [-1])), [1]), axis=start)


def _in_order(values: Any, axis: Any, direction: str, wants_places: bool) -> Tensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        message = f"{shown(direction)} is not a direction to sort in"
        raise TfshValueError("bad-argument", message, help='use "ASCENDING" or "DESCENDING"')
    along = static_list(convert(axis, "axis"))
    if not isinstance(along, int):
        raise TfshValueError("bad-axis", "sorting needs one axis that is known now", help="write `axis=-1`")
    x = convert(values, "values")
    rank = x.shape.ndims if along == -1 else known_rank(x, "sorting along an inner axis")
    is_last = rank is None or checked_axis(along, rank, x) == rank - 1
    x = -x if direction == "ASCENDING" else x
    length = shapes.shape(x)[along]
    shapes.rank(x)  # TensorFlow makes this node too, and the count of nodes sets later seeds.
    if not is_last:
        order = np.arange(rank or 0)
        order[[along, -1]] = order[[-1, along]]
        swap = constant(order, name="transposition")
        x = arranging.transpose(x, swap)
    found: Tensor = search.top_k(x, length)[wants_places]
    found = found if is_last else arranging.transpose(found, swap)
    return -found if direction == "ASCENDING" and not wants_places else found


@function("sort", "contrib.framework.sort", example="run sort([3.0, 1.0, 2.0])")
def sort(values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None) -> Tensor:
    """The elements in order along an axis, smallest first unless `direction` is "DESCENDING"."""
    with name_scope(name, "sort"):
        return _in_order(values, axis, direction, False)


@function("argsort", "contrib.framework.argsort", example="run argsort([3.0, 1.0, 2.0])")
def argsort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", stable: bool = False, name: str | None = None
) -> Tensor:
    """The positions of the elements, in the order in which `sort` gives them. Equal ones keep their order."""
    with name_scope(name, "argsort"):
        return _in_order(values, axis, direction, True)


@function("meshgrid", example="run meshgrid([1, 2, 3], [10, 20])")
def meshgrid(*args: Any, indexing: str = "xy", name: str | None = "meshgrid") -> list[Tensor]:
    """The coordinates of every point of a grid, from those along each side. With indexing="ij", x runs downward."""
    if indexing not in ("xy", "ij"):
        raise TfshValueError("bad-argument", f"{shown(indexing)} is no way of indexing", help='use "xy" or "ij"')
    with name_scope(name, "meshgrid"):
        along = [[-1 if axis == own else 1 for axis in range(len(args))] for own in range(len(args))]
        sides = [shapes.reshape(joins.stack(x), sizes) for x, sizes in zip(args, along, strict=True)]
        lengths = [shapes.size(x) for x in args]
        if indexing == "xy" and len(args) > 1:
            sides[:2] = shapes.reshape(sides[0], along[1]), shapes.reshape(sides[1], along[0])
            lengths[:2] = lengths[1], lengths[0]
        ones = fills.ones(lengths, sides[0].dtype) if sides else None
        return [side * ones for side in sides]


@function("broadcast_to", example="run broadcast_to([1, 2, 3], [2, 3])")
def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """The tensor repeated to fill a shape, as it would be in arithmetic with a tensor of that shape."""
    return build(arranging.BROADCAST_TO, input, shape, name=name)
