"""SparseToDense: a whole tensor from the few values that differ from the rest."""

from __future__ import annotations

import math

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import fills, gathers, shapes
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.math import reductions


def _shape(op: Operation) -> Shape:
    with_rank(op, op.inputs[1], 1, "the shape is a list of sizes")
    with_rank(op, op.inputs[3], 0, "the default is one value")
    return static_sizes(op.inputs[1])


def _spread(
    xp: Namespace, indices: Array, shape: Array, values: Array, default: Array, *, validate_indices: bool
) -> Array:
    sizes, addresses = fills.checked_sizes(shape, values), indices if indices.ndim > 1 else indices.reshape(-1, 1)
    if addresses.shape[1:] != (len(sizes),) or np.shape(values) not in ((), addresses.shape[:1]):
        message = f"indices of the shape {list(indices.shape)} cannot place {np.size(values)} values in {list(sizes)}"
        raise InvalidArgumentError("shape-mismatch", message, help="give each value a row, with an index for each axis")
    places = gathers.flat_addresses(np, addresses, sizes)
    if validate_indices and (np.diff(places) <= 0).any():
        message = "these indices are out of order, or one is repeated"
        raise InvalidArgumentError("bad-argument", message, help="sort them, or pass `validate_indices=false`")
    dense = np.full(math.prod(sizes), default, np.asarray(values).dtype)
    dense[places] = values
    return dense.reshape(sizes)


def _of_values(op: Operation, dy: Tensor) -> Tensor:
    indices, sizes, values, _ = op.inputs
    picked = gathers.gather_nd(dy, shapes.reshape(indices, [-1, shapes.size(sizes)]))
    return reductions.reduce_sum(picked) if values.shape.ndims == 0 else picked


def _of_default(op: Operation, dy: Tensor) -> Tensor:
    return reductions.reduce_sum(dy) - reductions.reduce_sum(_of_values(op, dy))


SPARSE_TO_DENSE = OpDef(
    "SparseToDense",
    "sparse_indices: Tindices, output_shape: Tindices, sparse_values: T, default_value: T -> dense: T",
    {"validate_indices": Attr("bool", True), "T": type_attr(), "Tindices": type_attr(dtypes.INDICES)},
    summary="Puts values at their addresses in a tensor that holds a default everywhere else.",
    shape=_shape,
    kernel=_spread,
    gradient=(None, None, _of_values, _of_default),
    host_only=True,
    sample=(([[0, 1], [1, 0]], [2, 3], [5.0, 7.0], 0.5), {}),
)
