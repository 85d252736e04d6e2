"""IndexedSlices: a tensor of which only some rows are given, as in the gradient of an embedding table."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfsh.errors import TfshTypeError
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.wording import shown


class IndexedSlicesValue(NamedTuple):
    """What a run gives for an IndexedSlices."""

    values: Any
    indices: Any
    dense_shape: Any


class IndexedSlices:
    """Some rows of a tensor of the shape `dense_shape`: row `indices[i]` is `values[i]`, and the others are zeros.

    Rows with the same index add up. An optimizer that gets one as a gradient changes only those rows, and
    a function that needs a tensor gets the whole one.
    """

    MEMBERS = ("values", "indices", "dense_shape", "dtype", "name")

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        for part in (values, indices, values if dense_shape is None else dense_shape):
            if not isinstance(part, Tensor | Variable):
                message = f"an IndexedSlices is made of tensors, not {shown(part)}"
                raise TfshTypeError("bad-argument", message, help="make one with `constant(...)`")
        self.values: Tensor = values
        self.indices: Tensor = indices
        self.dense_shape: Tensor | None = dense_shape
        self.dense: Tensor | None = None  # the whole tensor, if the graph has it already

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def op(self) -> Operation:
        return self.values.op

    @property
    def device(self) -> str:
        return self.values.device

    @property
    def graph(self) -> Graph:
        return self.values.graph

    def parts(self) -> tuple[Tensor, ...]:
        return (self.values, self.indices) + (() if self.dense_shape is None else (self.dense_shape,))

    def with_values(self, values: Tensor) -> IndexedSlices:
        return IndexedSlices(values, self.indices, self.dense_shape)

    def __neg__(self) -> IndexedSlices:
        return self.with_values(-self.values)

    def __repr__(self) -> str:
        shape = "" if self.dense_shape is None else f", dense_shape={self.dense_shape}"
        return f"IndexedSlices(indices={self.indices}, values={self.values}{shape})"
