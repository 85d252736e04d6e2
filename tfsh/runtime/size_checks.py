"""Apply an op's shape rule to the real sizes of a run, where static shapes left something open.

So a size fault gets the same words in a run as while building, on every device, and kernels check no sizes.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, LimitError, OpError, Remark, ResourceExhaustedError, TfshError
from tfsh.graph.cell import Cell
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array
from tfsh.graph.shapes import Shape
from tfsh.ops.control.flow import as_written
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import NOT_CONSTANT

_MOST_REMEMBERED = 64
_FEW_ELEMENTS = 1 << 26


def host_input_numbers(op: Operation) -> list[int]:
    wanted = op.op_def.host_inputs
    if not wanted:
        return []
    return [n for n, argument in enumerate(op.op_def.input_arguments(op.attrs)) if argument.name in wanted]


def with_size_checks(op: Operation, kernel: Callable[..., Any], varying: Sequence[int]) -> Callable[..., Any]:
    """The kernel, checked once for each new combination of sizes and of the `varying` host inputs' values."""
    open_inputs = [n for n, tensor in enumerate(op.inputs) if tensor.shape.sizes is None]
    if op.op_def.takes_ref:  # Such an input arrives as its cell, which may be empty.
        arguments = op.op_def.input_arguments(op.attrs)
        open_inputs = [n for n in open_inputs if not arguments[n].is_ref]
    if not open_inputs and not varying:
        return kernel
    passed: set[Any] = set()

    def check(key: object, inputs: Sequence[Array]) -> None:
        check_sizes(op, inputs)
        if len(passed) > _MOST_REMEMBERED:
            passed.clear()
        passed.add(key)

    def checked(*inputs: Array) -> Any:
        key: tuple[Any, ...] = ()
        for n in open_inputs:
            key += (inputs[n].shape,)
        for n in varying:
            key += (inputs[n].tobytes(),)
        if key not in passed:
            check(key, inputs)
        return kernel(*inputs)

    a_varies, b_varies = 0 in varying, 1 in varying

    def checked_pair(a: Array, b: Array) -> Any:
        """The same for the usual two inputs, in a third of the time."""
        key = (a.shape, b.shape, a_varies and a.tobytes(), b_varies and b.tobytes())
        if key not in passed:
            check(key, (a, b))
        return kernel(a, b)

    return checked_pair if len(op.inputs) == 2 and not op.op_def.takes_ref else checked


def with_broadcast_check(op: Operation, kernel: Callable[..., Any]) -> Callable[..., Any]:
    """An elementwise kernel needs no check, unless a long column may meet a long row."""
    if len(op.inputs) != 2 or op.outputs[0].shape.sizes is not None:
        return kernel
    if any(tensor.shape.num_elements() == 1 for tensor in op.inputs):
        return kernel

    def checked(a: Array, b: Array) -> Any:
        if a.size * b.size > _FEW_ELEMENTS and a.shape != b.shape and a.shape[-1:] != b.shape:
            check_sizes(op, (a, b))
        return kernel(a, b)

    return checked


def check_sizes(op: Operation, inputs: Sequence[Array], with_names: bool = False) -> None:
    """Finding the inputs' names costs more than the rule, so they are found only once it has failed."""
    on_host = host_input_numbers(op)
    actual = copy.copy(op)
    pairs = enumerate(zip(op.inputs, inputs, strict=True))
    actual.inputs = tuple(_stand_in(tensor, value, n in on_host, with_names) for n, (tensor, value) in pairs)
    try:
        shapes = op.op_def.output_shapes(actual)
    except TfshError as fault:
        if not with_names:
            return check_sizes(op, inputs, with_names=True)
        if isinstance(fault, OpError):
            raise fault from None
        real: dict[object, Tensor] = dict(zip(actual.inputs, map(as_written, op.inputs), strict=True))
        error = InvalidArgumentError(fault.name, fault.message, help=fault.help)
        error.remarks = [Remark(real.get(subject, subject), text) for subject, text in fault.remarks]
        error.notes = fault.notes
        raise error from None
    for tensor, shape in zip(op.outputs, shapes, strict=False):
        check_memory(op, tensor.dtype, shape)


def _stand_in(tensor: Tensor, value: Array, is_known: bool, is_named: bool) -> Tensor:
    shape = tensor.shape if isinstance(value, Cell) else Shape(np.shape(value))
    stand_in = Tensor(tensor.op, tensor.value_index, tensor.dtype, shape)
    stand_in.alias = spelling(as_written(tensor)) if is_named else ""
    stand_in.folded = np.asarray(value) if is_known else NOT_CONSTANT
    return stand_in


def check_memory(op: Operation, dtype: DType, shape: Shape) -> None:
    try:
        limits.check_array(shape.sizes or (), dtype.numpy.itemsize)
    except LimitError as limit:
        error = ResourceExhaustedError("too-large", f"for {op.label}, {limit.message}", help=limit.help)
        error.catchable = False
        raise error.in_node(op) from None
