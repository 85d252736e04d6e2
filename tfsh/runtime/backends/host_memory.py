"""Which of a GPU's values stay in the host's memory: single numbers, and small tensors of whole numbers or truths.

Those are a loop's counter, a branch's condition, a learning rate, labels and indices. The host decides by them and
checks them, and would have to wait for the card each time. TensorFlow keeps a GPU's int32 tensors there too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.ops.state.updates import is_optimizer
from tfsh.runtime.size_checks import host_input_numbers

_MOST_ELEMENTS = 1 << 16
_NOT_RATES = ("grad", "delta", "indices", "updates")
_NUMPY = (np.ndarray, np.generic)


def is_on_host(value: Array) -> bool:
    return isinstance(value, _NUMPY)


def may_stay(value: Array) -> bool:
    return not value.ndim or (value.dtype.kind != "f" and value.size <= _MOST_ELEMENTS)


def suits_host(op: Operation) -> Callable[[Sequence[Any]], bool] | None:
    """A test of a node's inputs: whether they are all on the host, and its results may stay there. None says never."""
    if any((tensor.shape.num_elements() or 0) > _MOST_ELEMENTS for tensor in op.outputs):
        return None
    float_ranks = {tensor.shape.ndims for tensor in op.outputs if tensor.dtype.is_floating}
    if float_ranks <= {0}:
        return lambda inputs: all(map(_is_small_on_host, inputs))
    if float_ranks == {None} and op.op_def.elementwise:
        return lambda inputs: all(is_on_host(value) and not value.ndim for value in inputs)
    return None


def _is_small_on_host(value: Any) -> bool:
    if isinstance(value, Cell):
        return not value.initialized or _is_small_on_host(value.value)
    return is_on_host(value) and may_stay(value)


def needed_on_card(op: Operation) -> set[int]:
    """The numbers of the inputs that a kernel takes as the card's arrays. An optimizer takes its rates as they are."""
    arguments = op.op_def.input_arguments(op.attrs)
    needed = set(range(len(op.inputs))).difference(host_input_numbers(op))
    if is_optimizer(op):
        return {n for n in needed if arguments[n].is_ref or arguments[n].name in _NOT_RATES}
    return needed
