"""The stacks in TensorFlow's gradient of a `while_loop`, which only imported graphs hold.

The forward loop pushes each turn's values, and the backward loop pops them, last turn first.
"""

from __future__ import annotations

from types import MappingProxyType

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph.dtypes import DType
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN
from tfsh.ops.shape_rules import scalar


def _new_stack(xp: Namespace, max_size: Array) -> Array:
    handle = np.empty((), object)
    handle[()] = []
    return handle


def _push(xp: Namespace, handle: Array, value: Array) -> Array:
    handle[()].append(value)
    return value


def _pop(xp: Namespace, handle: Array, *, elem_type: DType) -> Array:
    stack = handle[()]
    if not stack or stack[-1].dtype != elem_type.numpy:
        message = f"the stack has no {elem_type.name} value to pop"
        raise InvalidArgumentError("bad-file", message, help="run the gradient without feeding the loop's own nodes")
    return stack.pop()


_STACK = OpDef(
    "StackV2",
    "max_size: int32 -> handle: resource",
    {"elem_type": type_attr(), "stack_name": Attr("string", "")},
    summary="Makes an empty stack, which lasts for one run.",
    shape=scalar,
    kernel=_new_stack,
    host_only=True,
    stateful=True,
)
_PUSH = OpDef(
    "StackPushV2",
    "handle: resource, elem: T -> output: T",
    {"T": type_attr(), "swap_memory": Attr("bool", False)},
    summary="Puts a value on top of a stack.",
    shape=lambda op: op.inputs[1].shape,
    kernel=_push,
    host_only=True,
    stateful=True,
)
_POP = OpDef(
    "StackPopV2",
    "handle: resource -> elem: elem_type",
    {"elem_type": type_attr()},
    summary="Takes the top value off a stack.",
    shape=lambda op: UNKNOWN,
    kernel=_pop,
    host_only=True,
    stateful=True,
)

STACK_OPS = MappingProxyType({op_def.name: op_def for op_def in (_STACK, _PUSH, _POP)})
