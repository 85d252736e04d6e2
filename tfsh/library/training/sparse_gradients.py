"""The gradient of a lookup, as the rows that were looked up.

`gradients` builds a dense tensor, whose last node adds those rows into a table of zeros. The rows are that node's
inputs. Whoever takes them from there leaves it out of the run, and so never pays for the whole table.
"""

from __future__ import annotations

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Tensor
from tfsh.graph.slices import IndexedSlices
from tfsh.ops.arrays import gathers, joins, ranges, search, shapes
from tfsh.ops.arrays.gathers import GATHER, OLD_GATHER
from tfsh.ops.core import casts
from tfsh.ops.math import segments
from tfsh.ops.math.arithmetic import ADD_N


def terms_of(gradient: Tensor) -> list[Tensor]:
    """What each use of a tensor has passed back to it."""
    terms, pending = [], [gradient]
    while pending:
        op = (term := pending.pop()).op
        if op.kind is ADD_N and op.derivative and op.derivative.node is None:
            pending += reversed(op.inputs)
        else:
            terms.append(term)
    return terms


def is_from_lookup(term: Tensor) -> bool:
    node = term.op.derivative.node if term.op.derivative else None
    return term.op.op_def is segments.SEGMENT_SUM and node is not None and node.kind in (OLD_GATHER, GATHER)


def as_slices(gradient: Tensor) -> IndexedSlices:
    """The rows of all its terms, one after the other. A term that comes from no lookup lists every row."""
    terms = terms_of(gradient)
    values, indices = zip(*map(_rows_of, terms), strict=True)
    table = next(term.op.derivative.node.inputs[0] for term in terms if is_from_lookup(term))  # type: ignore[union-attr]
    if len(terms) == 1:
        slices = IndexedSlices(values[0], indices[0], shapes.shape(table))
    else:
        widest = max((each.dtype.base_dtype for each in indices), key=lambda dtype: dtype.numpy.itemsize)
        joined = joins.concat([casts.cast(each, widest) for each in indices], 0)
        slices = IndexedSlices(joins.concat(list(values), 0), joined, shapes.shape(table))
    slices.dense = gradient
    return slices


def _rows_of(term: Tensor) -> tuple[Tensor, Tensor]:
    if not is_from_lookup(term):
        return term, ranges.range_(gathers.size_of_axis(term, 0))
    rows, indices, _ = term.op.inputs
    if indices.shape.ndims == 1:
        return rows, indices
    dims = term.shape.dims
    if dims is not None and all(dims[1:]):
        return shapes.reshape(rows, [-1, *dims[1:]]), shapes.reshape(indices, [-1])
    sizes = joins.concat([[shapes.size(indices)], shapes.shape(rows)[shapes.rank(indices) :]], 0)
    return shapes.reshape(rows, sizes), shapes.reshape(indices, [-1])


def without_repeats(slices: IndexedSlices) -> IndexedSlices:
    """Each row once, with the sum of its values."""
    indices, places = search.unique(slices.indices)
    return IndexedSlices(
        segments.unsorted_segment_sum(slices.values, places, shapes.size(indices)), indices, slices.dense_shape
    )


def densified(slices: IndexedSlices, name: str | None) -> Tensor:
    if slices.dense_shape is None:
        message = "this IndexedSlices does not say how many rows the whole tensor has"
        raise TfshValueError("missing-argument", message, help="make it with `dense_shape=shape(table)`")
    return segments.unsorted_segment_sum(slices.values, slices.indices, slices.dense_shape[0], name)
