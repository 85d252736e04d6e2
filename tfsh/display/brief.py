"""Values and nodes in a few words, for a cell of a table or a line of a box."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from tfsh.display.view import clip, escape
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.nodes import Node, Operation, Tensor, stored_by
from tfsh.graph.wording import counted
from tfsh.runtime.steps import Step


def brief_value(array: Any, width: int) -> str:
    """A NumPy value on one line: whole if it fits, else as many of its first elements as do."""
    array = np.asarray(array)
    if not array.ndim:
        text = _element(array[()])
        return clip(text + "0" if text.endswith(".") else text, width)
    words = [_bracketed(array, index) for index in range(min(array.size, width // 2))]
    if len(words) == array.size and len(whole := " ".join(words) or "[]") <= width:
        return whole
    while len(words) > 1 and len(_cut_short(array, words)) > width:
        words.pop()
    return clip(_cut_short(array, words), width)


def _cut_short(array: Any, words: list[str]) -> str:
    """The first elements, with every bracket closed that they leave open."""
    sizes = accumulate(reversed(array.shape[1:]), operator.mul)
    return " ".join([*words, "…]" + "]" * sum(len(words) % size > 0 for size in sizes)])


def _bracketed(array: Any, index: int) -> str:
    """An element, with the brackets that open just before it and close just after."""
    blocks = list(accumulate(reversed(array.shape), operator.mul))
    opening, closing = (sum(place % block == 0 for block in blocks) for place in (index, index + 1))
    return "[" * opening + _element(array.squeeze().flat[index]) + "]" * closing


def _element(value: Any) -> str:
    if isinstance(value, bytes):
        return repr(bytes(value[:80]))
    if not isinstance(value, float | np.floating):
        return escape(str(value))
    text = f"{float(value):.0f}" if 1e4 <= abs(float(value)) < 1e7 else f"{float(value):.4g}"
    return text + "." if text.lstrip("-").isdigit() else text


def shell_name(op: Operation) -> str:
    """The name that the program gave to a node or to its outputs, if any."""
    if (variable := stored_by(op)) and variable.alias:
        return alias_of(variable)
    return alias_of(op) or ", ".join([alias_of(tensor) for tensor in op.outputs if tensor.alias][:4])


def alias_of(node: Node) -> str:
    """Its shell name, marked as old once that name holds something else."""
    return escape(f"old {node.alias}" if node.superseded else node.alias)


def node_name(tensor: Tensor) -> str:
    """A tensor's name as a NodeDef lists it among inputs: the first output needs no number."""
    return escape(tensor.name if tensor.value_index else tensor.op.name)


def short_name(tensor: Tensor) -> str:
    """What a student calls a tensor: its shell name or its variable's, else its node's."""
    variable = tensor.variable
    return alias_of(tensor) or (alias_of(variable) or escape(variable.op.name) if variable else node_name(tensor))


def device_name(device: str) -> str:
    """``CPU:0``, from a device's full name."""
    spec = DeviceSpec.parse(device)
    return escape(f"{spec.device_type}:{spec.device_index or 0}" if spec.device_type else device)


def any_off_the_host(steps: Iterable[Step]) -> bool:
    """Whether a view of these steps has reason to name their devices."""
    return any(step.device.short_name != "CPU:0" for step in steps)


def some_of(names: Sequence[str], most: int) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {counted(len(names) - most, 'other')}"
