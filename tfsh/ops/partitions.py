"""Ops that only imported graphs hold: TensorFlow looks up split embeddings and checks a loss's weights with them."""

from __future__ import annotations

import operator

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops import gathers
from tfsh.ops.shape_rules import with_rank_at_least


def _partition_shapes(op: Operation) -> list[Shape]:
    data, partitions = (each.shape for each in op.inputs)
    if data.dims is None or partitions.dims is None:
        return [UNKNOWN] * op.attrs["num_partitions"]
    if not partitions.fits(Shape(data.dims[: len(partitions)])):
        message = f"data of the shape {data.text} does not fit partitions of the shape {partitions.text}"
        raise TfshValueError("shape-mismatch", message, help="give one partition's number for each row")
    return [Shape((None, *data.dims[len(partitions) :]))] * op.attrs["num_partitions"]


def _partition(xp: Namespace, data: Array, partitions: Array, *, num_partitions: int) -> list[Array]:
    gathers.check_indices(np, partitions, num_partitions, "the number of a partition")
    return [np.asarray(data)[partitions == number] for number in range(num_partitions)]


DYNAMIC_PARTITION = OpDef(
    "DynamicPartition",
    "data: T, partitions: int32 -> outputs: num_partitions * T",
    {"num_partitions": Attr("int", minimum=1), "T": type_attr()},
    summary="Deals the rows of a tensor out into several, each to the one that its number names.",
    shape=_partition_shapes,
    kernel=_partition,
    host_only=True,
    sample=([[1.0, 2.0, 3.0], [0, 1, 0]], {"num_partitions": 2}),
)

_SET_OPERATIONS = {"a-b": operator.sub, "b-a": lambda a, b: b - a, "intersection": operator.and_, "union": operator.or_}


def _set_shapes(op: Operation) -> list[Shape]:
    first, second = (with_rank_at_least(op, each, 2) for each in op.inputs)
    rank = len(first or second or ()) or None
    return [Shape((None, rank)), Shape((None,)), Shape((rank,))]


def _combine_sets(xp: Namespace, first: Array, second: Array, *, set_operation: str) -> tuple[Array, Array, Array]:
    groups = first.shape[:-1]
    if groups != second.shape[:-1]:
        message = f"sets of the shapes {list(first.shape)} and {list(second.shape)} cannot be paired"
        raise InvalidArgumentError("shape-mismatch", message, help="only the last size may differ")
    combine = _SET_OPERATIONS[set_operation]
    rows = {at: sorted(combine(set(first[at].tolist()), set(second[at].tolist()))) for at in np.ndindex(groups)}
    places = [(*at, column) for at, row in rows.items() for column in range(len(row))]
    return (
        np.array(places, np.int64).reshape(-1, first.ndim),
        np.array([member for row in rows.values() for member in row], first.dtype),
        np.array([*groups, max(map(len, rows.values()), default=0)], np.int64),
    )


DENSE_TO_DENSE_SET_OPERATION = OpDef(
    "DenseToDenseSetOperation",
    "set1: T, set2: T -> result_indices: int64, result_values: T, result_shape: int64",
    {
        "set_operation": Attr("string", allowed=tuple(_SET_OPERATIONS)),
        "validate_indices": Attr("bool", True),
        "T": type_attr((*dtypes.INTEGERS, dtypes.string)),
    },
    summary="Treats each row of two tensors as a set and combines them. It lists the result's places and members.",
    shape=_set_shapes,
    kernel=_combine_sets,
    gradient=NO_GRADIENT,
    host_only=True,
    sample=([[[1, 2, 3]], [[2, 4]]], {"set_operation": "a-b"}),
)
