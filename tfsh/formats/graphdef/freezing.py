"""Freeze a graph: keep what some nodes need, with each variable replaced by a constant of its value."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import NDArray

from tfsh.errors import TfshValueError
from tfsh.formats.attr_values import Message, write_attr
from tfsh.formats.protos import graph_def_of
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Operation
from tfsh.graph.walks import ancestors

# These only pass a variable along, and their plain twins do the same for a constant.
_PASSING = ("RefSwitch", "RefEnter", "RefIdentity", "RefMerge", "RefNextIteration", "RefExit")


def frozen_graph_def(roots: Iterable[Operation], value_of: Callable[[Operation], NDArray[Any]]) -> Message:
    operations = ancestors(roots)
    for op in operations:
        _check_only_reads(op)
    message = graph_def_of(operations)
    for op, node in zip(operations, message.node, strict=True):
        # What a node had to stay beside may be gone, and a constant can be copied anywhere.
        node.attr.pop("_class", None)
        if op.type in _PASSING:
            node.op = op.type.removeprefix("Ref")
        elif op.op_def.role == "variable":
            value, dtype = value_of(op), op.attrs["dtype"]
            node.op = "Const"
            node.attr.clear()
            write_attr(node.attr["dtype"], dtype)
            write_attr(node.attr["value"], Literal(dtype, value.shape, value))
    return message


def _check_only_reads(op: Operation) -> None:
    if op.type not in _PASSING and op.op_def.takes_ref:
        raise TfshValueError(
            "not-a-variable",
            f"freezing makes a constant of {op.inputs[0].label}, and the {op.type} node {op.label} needs a variable",
            help="freeze what the model predicts, not its training step; or export without `freeze=`",
        ).about(op, "works on a variable")
