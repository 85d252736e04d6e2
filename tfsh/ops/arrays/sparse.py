"""Tensors that are mostly zeros, kept as the other values and their places, and the ops that make them dense."""

from __future__ import annotations

from collections import namedtuple
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.later import later
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.wording import shown
from tfsh.ops.arrays import gathers, spreading
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import placeholder

_PARTS = ("indices", "values", "dense_shape")
_FED = "x = sparse_placeholder(f32)\nrun sparse.to_dense(x) feed x=SparseTensorValue([[0, 1]], [7.0], [2, 2])"
SMALL = "x = SparseTensor([[0, 1], [1, 0]], [7.0, 8.0], [2, 3])\n"


class SparseTensorValue(namedtuple("SparseTensorValue", "indices values dense_shape")):
    """What a run gives for a sparse tensor, and takes for a sparse placeholder."""

    MEMBERS = _PARTS


class SparseTensor(namedtuple("SparseTensor", "indices values dense_shape")):
    """Each of the `values` stands at one of the `indices`, in a tensor of zeros whose shape is `dense_shape`."""

    MEMBERS = (*_PARTS, "dtype", "shape", "get_shape", "eval")
    FETCHED_AS = SparseTensorValue

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    def get_shape(self) -> Shape:
        return static_sizes(self.dense_shape)

    shape = property(get_shape)
    graph = property(lambda self: self.values.graph)

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        return later.run(self, feed_dict, session)  # type: ignore[arg-type]


@function("SparseTensor", "sparse.SparseTensor", example=SMALL + "run x")
def sparse_tensor(indices: Any, values: Any, dense_shape: Any) -> SparseTensor:
    """A tensor of the shape `dense_shape` that is 0 except for the `values`. Each row of `indices` is the place of one.

    `sparse.to_dense` makes an ordinary tensor of it.
    """
    with name_scope("SparseTensor"):
        places, values = convert(indices, "indices", dtypes.int64), convert(values, "values")
        made = SparseTensor(places, values, convert(dense_shape, "dense_shape", dtypes.int64))
    check_parts(*made)
    return made


def check_parts(indices: Tensor, values: Tensor, sizes: Tensor) -> None:
    vector = Shape([None])
    if values.shape.fits(vector) and sizes.shape.fits(vector):
        wanted = Shape([values.shape.num_elements(), sizes.shape.num_elements()])
        if indices.shape.fits(wanted):
            return
    message = f"indices {indices.shape.text}, values {values.shape.text} and a shape {sizes.shape.text} do not agree"
    advice = "give a list of values, and for each a row of indices with a number for every axis"
    raise TfshValueError("shape-mismatch", message, help=advice)


@function("SparseTensorValue", example=_FED)
def sparse_tensor_value(indices: Any, values: Any, dense_shape: Any) -> SparseTensorValue:
    """The three arrays to feed to a `sparse_placeholder`."""
    return SparseTensorValue(indices, values, dense_shape)


@function("sparse_placeholder", "sparse.placeholder", example=_FED)
def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """A sparse tensor that each run is fed, as a `SparseTensorValue`."""
    known = as_shape(shape)
    names = {part: name and f"{name}/{part}" for part in ("shape", "values", "indices")}
    if known.sizes is None:
        sizes = placeholder(dtypes.int64, [known.ndims], names["shape"])
    else:
        sizes = convert(list(known.sizes), names["shape"], dtypes.int64)
    values = placeholder(dtype, [None], names["values"])
    return sparse_tensor(placeholder(dtypes.int64, [None, known.ndims], names["indices"]), values, sizes)


def as_sparse(value: Any, called: str) -> SparseTensor:
    if not isinstance(value, SparseTensor | SparseTensorValue):
        message = f"{called} takes a sparse tensor, not {shown(value)}"
        raise TfshTypeError("bad-argument", message, help="make one with `SparseTensor(indices, values, dense_shape)`")
    return value if isinstance(value, SparseTensor) else sparse_tensor(*value)


def checked_places(indices: Array, sizes: Any) -> tuple[Array, ...]:
    """The rows of indices as one array for each axis, which is how NumPy takes them."""
    if (outside := ((indices < 0) | (indices >= np.asarray(sizes))).any(axis=1)).any():
        message = f"the place {indices[outside][0].tolist()} is outside the shape {np.asarray(sizes).tolist()}"
        raise InvalidArgumentError("index-out-of-range", message, help="count from 0, or give a larger `dense_shape`")
    return tuple(indices.T)


@function("sparse_to_dense", example="run sparse_to_dense([[0, 1], [1, 2]], [2, 3], 1.0)")
def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """A tensor with `sparse_values` at `sparse_indices`, which must be in order, and `default_value` elsewhere."""
    inputs = (sparse_indices, output_shape, sparse_values, default_value)
    return build(spreading.SPARSE_TO_DENSE, *inputs, validate_indices=validate_indices, name=name)


@function("sparse.to_dense", "sparse_tensor_to_dense", example=SMALL + "run sparse.to_dense(x)")
def to_dense(sp_input: Any, default_value: Any = 0, validate_indices: bool = True, name: str | None = None) -> Tensor:
    """The ordinary tensor that a sparse one stands for. For strings, give `default_value=""`."""
    indices, values, sizes = as_sparse(sp_input, "sparse.to_dense")
    return sparse_to_dense(indices, sizes, values, default_value, validate_indices, name)


def _added_shape(op: Operation) -> Shape:
    check_parts(*op.inputs[:3])
    return op.inputs[3].shape


def _added(xp: Namespace, indices: Array, values: Array, sizes: Array, dense: Array) -> Array:
    if tuple(sizes) != dense.shape:
        message = f"a sparse tensor of the shape {sizes.tolist()} cannot be added to one of {list(dense.shape)}"
        raise InvalidArgumentError("shape-mismatch", message, help="it does not broadcast")
    total = np.array(dense)
    np.add.at(total, checked_places(indices, sizes), values)
    return total


ADD_TO_DENSE = OpDef(
    "SparseTensorDenseAdd",
    "a_indices: Tindices, a_values: T, a_shape: Tindices, b: T -> output: T",
    {"T": type_attr(dtypes.NUMBERS), "Tindices": type_attr(dtypes.INDICES)},
    summary="Adds a sparse tensor to an ordinary one.",
    shape=_added_shape,
    kernel=_added,
    gradient=(None, lambda op, dy: gathers.gather_nd(dy, op.inputs[0]), None, lambda op, dy: dy),
    host_only=True,
    example="run confusion_matrix([0, 1, 1], [0, 1, 0], dtype=f32)",
)
