"""Read the inputs that say how large a result is, or which axis to work on, for the shape rules of array ops."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import type_attr
from tfsh.graph.shapes import UNKNOWN, Shape, Size
from tfsh.ops.core.folding import static_list
from tfsh.ops.core.shape_rules import with_rank

INDEX_TYPE = type_attr(dtypes.INDICES, dtypes.int32)


def static_number(op: Operation, tensor: Tensor, what: str) -> Any:
    """The value of an input that must be one number, or None if only a run can tell."""
    with_rank(op, tensor, 0, f"{what} is one number, with no square brackets")
    return static_list(tensor)


def static_count(op: Operation, tensor: Tensor, what: str) -> Size:
    """As `static_number`, for a number that becomes a size of the result."""
    count = static_number(op, tensor, what)
    if count is not None and count < 0:
        message = f"{what} of {op.type} becomes a size, so it cannot be {count}"
        raise TfshValueError("bad-shape", message, help="use 0 or more").about(tensor, f"is {count}")
    return count


def rank_with_one_each(op: Operation, x: Tensor, items: Tensor, length: Size, what: str) -> int | None:
    """The rank of `x`, given that `items` holds `length` entries and must have one for each of its axes."""
    rank = x.shape.ndims
    if rank is not None and length not in (None, rank):
        error = TfshValueError(
            "wrong-rank",
            f"{op.type} needs {what} for each axis of {x.label}, whose shape is {x.shape.text}, and got {length}",
            help=f"list exactly {rank}",
        )
        raise error.about(x, f"has rank {rank}").about(items, f"has {length}")
    return length if rank is None else rank


def row_shape(data: Tensor, ids: Tensor) -> Shape:
    """The shape of the part of `data` that each element of `ids` stands for."""
    if data.shape.dims is None or ids.shape.dims is None:
        return UNKNOWN
    rank = len(ids.shape)
    if not ids.shape.fits(Shape(data.shape.dims[:rank])):
        error = TfshValueError(
            "shape-mismatch",
            f"data of the shape {data.shape.text} cannot be grouped by ids of the shape {ids.shape.text}",
            help="give one id for each row: the data's shape must begin with that of the ids",
        )
        raise error.about(data, f"is {data.shape.text}").about(ids, f"is {ids.shape.text}")
    return Shape(data.shape.dims[rank:])


def replaced(dims: tuple[Size, ...], axis: int, *sizes: Size) -> tuple[Size, ...]:
    """The sizes with that of one axis replaced by any number of others."""
    return (*dims[:axis], *sizes, *dims[axis + 1 :])


def total(*sizes: Size) -> Size:
    return None if None in sizes else sum(size or 0 for size in sizes)
