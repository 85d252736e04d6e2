"""The stacks on which a loop saves each turn's values for its gradient. Each lasts for one run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import InvalidArgumentError
from tfsh.graph.dtypes import DType
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, ShapeRule, type_attr
from tfsh.graph.shapes import UNKNOWN
from tfsh.ops.core.boxes import boxed

HANDLE = UNKNOWN  # TensorFlow's handles have other shapes than ours, and an export must not contradict them.
CONTAINER_OPS: set[OpDef] = set()  # the op types of stacks and of tensor arrays
_EXAMPLE = (
    "x = const 2.0\n_, power = while_loop(lambda i, p: i < 3, lambda i, p: (i + 1, p * x), [0, 1.0])\n"
    "run gradients(power, x)"
)


def container_op(
    name: str, signature: str, summary: str, shape: ShapeRule, kernel: Callable[..., Any], **more: Any
) -> OpDef:
    """An op type that makes or uses a container. Of `more`, each `Attr` is an attr, and the rest is for `OpDef`."""
    attrs = {key: more.pop(key) for key in list(more) if isinstance(more[key], Attr)}
    op_def = OpDef(
        name, signature, attrs, summary=summary, shape=shape, kernel=kernel, host_only=True, stateful=True, **more
    )
    CONTAINER_OPS.add(op_def)
    return op_def


class _Stack(list[Array]):
    def __repr__(self) -> str:
        return "<stack>"  # A trace shows it after the run, when what it held at that step is gone.


def _push(xp: Namespace, handle: Array, value: Array) -> Array:
    handle[()].append(value)
    return value


def _pop(xp: Namespace, handle: Array, *, elem_type: DType) -> Array:
    stack = handle[()]
    if not stack or stack[-1].dtype != elem_type.numpy:
        message = f"the stack has no {elem_type.name} value to pop"
        raise InvalidArgumentError("index-out-of-range", message, help="feed nothing that is inside a loop")
    return stack.pop()


STACK = container_op(
    "StackV2",
    "max_size: int32 -> handle: resource",
    "Makes an empty stack.",
    lambda op: HANDLE,
    lambda xp, max_size: boxed(_Stack()),
    elem_type=type_attr(),
    stack_name=Attr("string", ""),
    example=_EXAMPLE,
)

PUSH = container_op(
    "StackPushV2",
    "handle: resource, elem: T -> output: T",
    "Puts a value on top of a stack.",
    lambda op: op.inputs[1].shape,
    _push,
    T=type_attr(),
    swap_memory=Attr("bool", False),
    example=_EXAMPLE,
)

POP = container_op(
    "StackPopV2",
    "handle: resource -> elem: elem_type",
    "Takes the top value off a stack.",
    lambda op: UNKNOWN,
    _pop,
    elem_type=type_attr(),
    example=_EXAMPLE,
)
