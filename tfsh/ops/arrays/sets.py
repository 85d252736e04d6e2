"""Vectors and rows taken as sets, as in finding the axes that are left over, or in checking a loss's weights."""

from __future__ import annotations

import operator

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.core.shape_rules import vector_from_vectors, with_rank_at_least
from tfsh.ops.core.sizes import INDEX_TYPE

_OPERATIONS = {"a-b": operator.sub, "b-a": lambda a, b: b - a, "intersection": operator.and_, "union": operator.or_}


def _sparse_result_shapes(op: Operation) -> tuple[Shape, Shape, Shape]:
    for x in op.inputs:
        with_rank_at_least(op, x, 2)
    left, right = (Shape(None if x.shape.dims is None else x.shape.dims[:-1]) for x in op.inputs)
    rows = left.merge(right)
    if rows is None:
        message = f"{op.type} pairs rows one to one, and got {op.inputs[0].shape.text} and {op.inputs[1].shape.text}"
        raise TfshValueError("shape-mismatch", message, help="only the last sizes may differ")
    rank = None if rows.dims is None else len(rows.dims) + 1
    return Shape((None, rank)), Shape((None,)), Shape((rank,))


def _combine_rows(xp: Namespace, set1: Array, set2: Array, *, set_operation: str) -> tuple[Array, Array, Array]:
    if set_operation.lower() not in _OPERATIONS:
        message = f"{set_operation!r} is no operation on sets"
        raise InvalidArgumentError("bad-argument", message, help=f"use one of {', '.join(_OPERATIONS)}")
    combine, rows = _OPERATIONS[set_operation.lower()], set1.shape[:-1]
    found = {row: sorted(combine(set(set1[row].tolist()), set(set2[row].tolist()))) for row in np.ndindex(rows)}
    places = [(*row, place) for row, items in found.items() for place in range(len(items))]
    return (
        np.array(places, np.int64).reshape(-1, set1.ndim),
        np.array([item for items in found.values() for item in items], set1.dtype),
        np.array((*rows, max(map(len, found.values()), default=0)), np.int64),
    )


DENSE_SET_OPERATION = OpDef(
    "DenseToDenseSetOperation",
    "set1: T, set2: T -> result_indices: int64, result_values: T, result_shape: int64",
    {
        "set_operation": Attr("string"),
        "validate_indices": Attr("bool", True),
        "T": type_attr((*dtypes.INTEGERS, dtypes.string)),
    },
    summary="Gives the difference, intersection or union of each pair of rows, as places, values and a shape.",
    shape=_sparse_result_shapes,
    kernel=_combine_rows,
    gradient=NO_GRADIENT,
    sample=(([[1, 2], [3, 4]], [[2], [5]]), {"set_operation": "a-b"}),
    host_only=True,
)


def _difference_kernel(xp: Namespace, x: Array, y: Array, *, op: Operation) -> tuple[Array, Array]:
    places = np.flatnonzero(~np.isin(x, y))
    return x[places], places.astype(op.attrs["out_idx"].numpy)


LIST_DIFF = OpDef(
    "ListDiff",
    "x: T, y: T -> out: T, idx: out_idx",
    {"T": type_attr(), "out_idx": INDEX_TYPE},
    summary="Gives the elements of one vector that another lacks, and where they stand.",
    shape=lambda op: [vector_from_vectors(op)] * 2,
    kernel=_difference_kernel,
    gradient=NO_GRADIENT,
    host_only=True,
    sample=([[1, 2, 3, 4], [3, 1]], {}),
)
