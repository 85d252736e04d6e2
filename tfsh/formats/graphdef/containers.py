"""The stacks and tensor arrays of TensorFlow's loops. Only imported graphs hold them, and each lasts for one run.

For a loop's gradient, the forward loop pushes each turn's values and the backward loop pops them.
A loop over rows reads and writes a tensor array. Its `flow` is a number that means nothing: passing
it from one op to the next puts them in order.
"""

from __future__ import annotations

from collections.abc import Callable
from types import MappingProxyType
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshError
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, ShapeRule, type_attr
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.ops.core.shape_rules import scalar


def _handle(container: object) -> Array:
    handle = np.empty((), object)
    handle[()] = container
    return handle


def _misuse(message: str) -> TfshError:
    return InvalidArgumentError("index-out-of-range", message, help="check the sizes that the loop was fed")


def _pop(xp: Namespace, handle: Array, *, elem_type: DType) -> Array:
    stack = handle[()]
    if not stack or stack[-1].dtype != elem_type.numpy:
        raise _misuse(f"the stack has no {elem_type.name} value to pop")
    return stack.pop()


def _push(xp: Namespace, handle: Array, value: Array) -> Array:
    handle[()].append(value)
    return value


class _TensorArray:
    """The array of a gradient adds up what is written to one place, and has zeros where nothing was."""

    def __init__(self, size: int, grows: bool, element_shape: Shape, is_gradient: bool = False) -> None:
        self.size = size
        self.grows = grows
        self.element_shape = element_shape
        self.is_gradient = is_gradient
        self.items: dict[int, Array] = {}
        self.gradients: dict[str, _TensorArray] = {}

    def write(self, index: int, value: Array) -> None:
        self.size = max(self.size, index + 1) if self.grows else self.size
        self._check(index)
        if index in self.items and not self.is_gradient:
            raise _misuse(f"place {index} of a tensor array is written twice")
        self.items[index] = self.items[index] + value if index in self.items else value
        self.element_shape = Shape(np.shape(value))

    def read(self, index: int, dtype: DType) -> Array:
        self._check(index)
        if index in self.items:
            return self.items[index]
        if self.element_shape.sizes is None:
            raise _misuse(f"place {index} of a tensor array is read before it is written")
        limits.check_array(self.element_shape.sizes, dtype.numpy.itemsize)
        return np.zeros(self.element_shape.sizes, dtype.numpy)

    def _check(self, index: int) -> None:
        if not 0 <= index < self.size:
            raise _misuse(f"a tensor array of size {self.size} has no place {index}")


def _new_array(xp: Namespace, size: Array, *, dynamic_size: bool, element_shape: Shape) -> tuple[Array, Array]:
    return _handle(_TensorArray(int(size), dynamic_size, element_shape)), np.float32(0)


def _gradient_array(xp: Namespace, handle: Array, flow: Array, *, source: str) -> tuple[Array, Array]:
    array = handle[()]
    fresh = _TensorArray(array.size, False, array.element_shape, is_gradient=True)
    return _handle(array.gradients.setdefault(source, fresh)), flow


def _write(xp: Namespace, handle: Array, index: Array, value: Array, flow: Array) -> Array:
    handle[()].write(int(index), value)
    return flow


def _scatter(xp: Namespace, handle: Array, indices: Array, rows: Array, flow: Array) -> Array:
    if np.shape(rows)[:1] != indices.shape:
        raise _misuse(f"a tensor of the shape {list(np.shape(rows))} has no row for each of {indices.size} places")
    for row, index in enumerate(indices.tolist()):
        handle[()].write(index, rows[row, ...])
    return flow


def _gather(xp: Namespace, handle: Array, indices: Array, flow: Array, *, dtype: DType, element_shape: Shape) -> Array:
    rows = [handle[()].read(index, dtype) for index in indices.tolist()]
    sizes = element_shape.sizes or handle[()].element_shape.sizes or ()
    return np.stack(rows) if rows else np.empty((0, *sizes), dtype.numpy)


def _unknown(op: Operation) -> Shape:
    return UNKNOWN


def _two_scalars(op: Operation) -> list[Shape]:
    return [SCALAR, SCALAR]


def _op(name: str, signature: str, summary: str, shape: ShapeRule, kernel: Callable[..., Any], **attrs: Attr) -> OpDef:
    return OpDef(name, signature, attrs, summary=summary, shape=shape, kernel=kernel, host_only=True, stateful=True)


_OPS = (
    _op(
        "StackV2",
        "max_size: int32 -> handle: resource",
        "Makes an empty stack.",
        scalar,
        lambda xp, max_size: _handle([]),
        elem_type=type_attr(),
        stack_name=Attr("string", ""),
    ),
    _op(
        "StackPushV2",
        "handle: resource, elem: T -> output: T",
        "Puts a value on top of a stack.",
        lambda op: op.inputs[1].shape,
        _push,
        T=type_attr(),
        swap_memory=Attr("bool", False),
    ),
    _op(
        "StackPopV2",
        "handle: resource -> elem: elem_type",
        "Takes the top value off a stack.",
        _unknown,
        _pop,
        elem_type=type_attr(),
    ),
    _op(
        "TensorArrayV3",
        "size: int32 -> handle: resource, flow: float32",
        "Makes an array whose places each hold a tensor.",
        _two_scalars,
        _new_array,
        dtype=type_attr(),
        element_shape=Attr("shape", UNKNOWN),
        dynamic_size=Attr("bool", False),
        clear_after_read=Attr("bool", True),
        identical_element_shapes=Attr("bool", False),
        tensor_array_name=Attr("string", ""),
    ),
    _op(
        "TensorArrayGradV3",
        "handle: resource, flow_in: float32 -> grad_handle: resource, flow_out: float32",
        "Gives the array that collects the gradients of a tensor array.",
        _two_scalars,
        _gradient_array,
        source=Attr("string"),
    ),
    _op(
        "TensorArraySizeV3",
        "handle: resource, flow_in: float32 -> size: int32",
        "Counts the places of a tensor array.",
        scalar,
        lambda xp, handle, flow: np.int32(handle[()].size),
    ),
    _op(
        "TensorArrayWriteV3",
        "handle: resource, index: int32, value: T, flow_in: float32 -> flow_out: float32",
        "Fills one place of a tensor array.",
        scalar,
        _write,
        T=type_attr(),
    ),
    _op(
        "TensorArrayReadV3",
        "handle: resource, index: int32, flow_in: float32 -> value: dtype",
        "Gives the tensor in one place of a tensor array.",
        _unknown,
        lambda xp, handle, index, flow, *, dtype: handle[()].read(int(index), dtype),
        dtype=type_attr(),
    ),
    _op(
        "TensorArrayScatterV3",
        "handle: resource, indices: int32, value: T, flow_in: float32 -> flow_out: float32",
        "Fills several places of a tensor array with the rows of a tensor.",
        scalar,
        _scatter,
        T=type_attr(),
    ),
    _op(
        "TensorArrayGatherV3",
        "handle: resource, indices: int32, flow_in: float32 -> value: dtype",
        "Stacks the tensors in several places of a tensor array.",
        _unknown,
        _gather,
        dtype=type_attr(),
        element_shape=Attr("shape", UNKNOWN),
    ),
)

CONTAINER_OPS = MappingProxyType({op_def.name: op_def for op_def in _OPS})
