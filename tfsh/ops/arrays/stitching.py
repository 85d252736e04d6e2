"""Deal rows out and put them together again, as imported graphs do in their gradients and lookups."""

from __future__ import annotations

import numpy as np

from tfsh import limits
from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills, gathers, ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.sizes import row_shape


def _stitched(op: Operation) -> Shape:
    count, row = op.attrs["N"], UNKNOWN
    for indices, data in zip(op.inputs[:count], op.inputs[count:], strict=True):
        own = row_shape(data, indices)
        merged = row.merge(own)
        if merged is None:
            message = f"rows of the shapes {row.text} and {own.text} cannot make one tensor"
            raise TfshValueError("shape-mismatch", message, help="give all the rows one shape")
        row = merged
    known = [value for each in op.inputs[:count] if (value := static_value(each)) is not None]
    return UNKNOWN if row.dims is None else Shape((_rows(known) if len(known) == count else None, *row.dims))


def _rows(each_indices: list[Array]) -> int:
    return 1 + max(int(indices.max(initial=-1)) for indices in each_indices)


def _stitch_kernel(xp: Namespace, *inputs: Array, N: int) -> Array:
    each_indices, first = list(inputs[:N]), inputs[N]
    shape = (_rows(each_indices), *first.shape[each_indices[0].ndim :])
    limits.check_array(shape, first.dtype.itemsize)
    merged = np.full(shape, fills.nothing(first), first.dtype)
    for indices, data in zip(each_indices, inputs[N:], strict=True):
        gathers.check_indices(np, indices, shape[0], "rows are counted from 0")
        merged[indices.reshape(-1)] = data.reshape((indices.size, *shape[1:]))
    return merged


def _stitch_gradient(op: Operation, dy: Tensor) -> list[Tensor | None]:
    each_indices = op.inputs[: op.attrs["N"]]
    return [*[None] * len(each_indices), *(gathers.gather(dy, indices) for indices in each_indices)]


DYNAMIC_STITCH = OpDef(
    "DynamicStitch",
    "indices: N * int32, data: N * T -> merged: T",
    {"N": Attr("int", minimum=1), "T": type_attr()},
    summary="Puts the rows of several tensors into one, each at its index. Of two at one index, the later wins.",
    shape=_stitched,
    kernel=_stitch_kernel,
    gradient=_stitch_gradient,
    host_only=True,
    sample=([[[0, 2], [1]], [[1.0, 2.0], [3.0]]], {}),
)


PARALLEL_DYNAMIC_STITCH = OpDef(
    "ParallelDynamicStitch",
    DYNAMIC_STITCH.signature,
    DYNAMIC_STITCH.attrs,
    summary="As DynamicStitch, for indices that do not repeat.",
    shape=_stitched,
    kernel=_stitch_kernel,
    gradient=_stitch_gradient,
    host_only=True,
    sample=DYNAMIC_STITCH.sample,
)


def _partitioned(op: Operation) -> list[Shape]:
    row = row_shape(*op.inputs).dims
    return [UNKNOWN if row is None else Shape((None, *row))] * op.attrs["num_partitions"]


def _partition_kernel(xp: Namespace, data: Array, partitions: Array, *, num_partitions: int) -> list[Array]:
    gathers.check_indices(np, partitions, num_partitions, f"num_partitions is {num_partitions}")
    return [data[partitions == number] for number in range(num_partitions)]


def _partition_gradient(op: Operation, *dy: Tensor) -> Tensor:
    """Deal the rows' numbers out in the same way, and they tell where each gradient belongs."""
    partitions = op.inputs[1]
    numbers = shapes.reshape(ranges.range_(shapes.size(partitions)), shapes.shape(partitions))
    places = build(DYNAMIC_PARTITION, numbers, partitions, num_partitions=len(dy))
    return shapes.reshape_like_input(op, build(DYNAMIC_STITCH, places, list(dy)))


DYNAMIC_PARTITION = OpDef(
    "DynamicPartition",
    "data: T, partitions: int32 -> outputs: num_partitions * T",
    {"num_partitions": Attr("int", minimum=1), "T": type_attr()},
    summary="Deals the rows of a tensor out to several tensors, each row to the one that its number names.",
    shape=_partitioned,
    kernel=_partition_kernel,
    gradient=(_partition_gradient, None),
    host_only=True,
    sample=([[1.0, 2.0, 3.0], [1, 0, 1]], {"num_partitions": 2}),
)
