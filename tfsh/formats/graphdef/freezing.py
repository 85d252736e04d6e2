"""Freeze a graph: keep what some nodes need, with each variable replaced by a constant of its value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import TfshValueError
from tfsh.formats.attr_values import Message, write_attr
from tfsh.formats.protos import graph_def_of
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Operation
from tfsh.graph.walks import ancestors
from tfsh.ops.control.branches import REF_MERGE, REF_SWITCH
from tfsh.ops.control.flow import REF_IDENTITY
from tfsh.ops.control.frames import REF_ENTER, REF_EXIT, REF_NEXT_ITERATION

# These only pass a variable along, and their plain twins do the same for a constant.
_PASSING = (REF_SWITCH, REF_ENTER, REF_IDENTITY, REF_MERGE, REF_NEXT_ITERATION, REF_EXIT)


def frozen_graph_def(roots: Iterable[Operation], value_of: Callable[[Operation], NDArray[Any]]) -> Message:
    operations = ancestors(roots)
    message = graph_def_of(operations)
    _check_only_reads(operations)  # before a variable with no value is complained of
    freeze(message, operations, {op: value_of(op) for op in operations if op.op_def.role == "variable"})
    return message


def freeze(message: Message, operations: Sequence[Operation], values: Mapping[Operation, Any]) -> None:
    """Turn these variables into constants. `operations` has the twin of each of the message's nodes."""
    _check_only_reads(operations)
    for op, node in zip(operations, message.node, strict=True):
        # What a node had to stay beside may be gone, and a constant can be copied anywhere.
        node.attr.pop("_class", None)
        if op.kind in _PASSING:
            node.op = op.type.removeprefix("Ref")
        elif op in values:
            dtype = op.attrs["dtype"]
            value = np.asarray(values[op], dtype.numpy)
            node.op = "Const"
            node.attr.clear()
            write_attr(node.attr["dtype"], dtype)
            write_attr(node.attr["value"], Literal(dtype, value.shape, value))


def pruned(message: Message, names: Iterable[str]) -> Message:
    """A copy with only the nodes of these names, and what they need or must stay beside."""
    nodes = {node.name: node for node in message.node}
    kept, pending = set(), [name.partition(":")[0] for name in names]
    while pending:
        if (name := pending.pop()) in nodes and name not in kept:
            kept.add(name)
            node = nodes[name]
            pending += [text.lstrip("^").partition(":")[0] for text in node.input]
            if "_class" in node.attr:
                pending += [text.decode(errors="replace").removeprefix("loc:@") for text in node.attr["_class"].list.s]
    found = type(message)(node=[node for node in message.node if node.name in kept], versions=message.versions)
    if message.HasField("library"):
        found.library.CopyFrom(message.library)
    return found


def _check_only_reads(operations: Iterable[Operation]) -> None:
    if op := next((op for op in operations if op.kind not in _PASSING and op.op_def.takes_ref), None):
        raise TfshValueError(
            "not-a-variable",
            f"freezing makes a constant of {op.inputs[0].label}, and the {op.type} node {op.label} needs a variable",
            help="freeze what the model predicts, not its training step; or export without `freeze=`",
        ).about(op, "works on a variable")
