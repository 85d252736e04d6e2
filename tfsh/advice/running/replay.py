"""Works out a run's shapes or values apart from the run, on the host. It runs no stateful node."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tfsh.errors import TfshError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape
from tfsh.ops.core.folding import NOT_CONSTANT, outputs_of, static_value


def shapes_when_fed(ops: Iterable[Operation], fed: Mapping[Tensor, Shape]) -> Callable[[Tensor], Shape]:
    """Applies each node's shape rule again, starting from the shapes that were really fed."""
    known = dict(fed)

    def shape_of(tensor: Tensor) -> Shape:
        return known.get(tensor, tensor.shape)

    for op in ops:
        is_open = any(tensor.shape.sizes is None for tensor in op.outputs)
        if is_open and op.flow is None and any(tensor in known for tensor in op.inputs):
            actual = copy.copy(op)
            actual.inputs = tuple(_with_shape(each, known[each]) if each in known else each for each in op.inputs)
            try:
                shapes = op.op_def.output_shapes(actual)
            except TfshError:
                continue  # The run itself reports it.
            for tensor, shape in zip(op.outputs, shapes, strict=False):
                known.setdefault(tensor, tensor.shape.merge(shape) or shape)
    return shape_of


def _with_shape(tensor: Tensor, shape: Shape) -> Tensor:
    stand_in = Tensor(tensor.op, tensor.value_index, tensor.dtype, shape)
    value = static_value(tensor) if tensor.dtype.is_integer else None
    stand_in.folded = NOT_CONSTANT if value is None else value
    return stand_in


def values_from(ops: Iterable[Operation], given: Mapping[Tensor, Any]) -> dict[Tensor, Any]:
    """The given values, and all that follow from them through pure nodes."""
    known = dict(given)
    for op in ops:
        if all(tensor in known for tensor in op.inputs):
            outputs = outputs_of(op, [known[tensor] for tensor in op.inputs])
            for tensor, value in zip(op.outputs, () if outputs is None else outputs, strict=False):
                known.setdefault(tensor, value)
    return known
