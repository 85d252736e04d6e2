"""What a graph is made of: operations, the tensors that they give, and variables."""

from __future__ import annotations

from collections.abc import Iterable

from tfsh.graph.operation import Flow, Operation
from tfsh.graph.tensor import Tensor
from tfsh.graph.variable import Variable

__all__ = ["Flow", "Node", "Operation", "Tensor", "Variable", "operation_of", "stored_by", "variables_among"]

Node = Operation | Tensor | Variable


def operation_of(node: Node) -> Operation:
    return node if isinstance(node, Operation) else node.op


def stored_by(op: Operation) -> Variable | None:
    """The variable whose value this node holds."""
    return op.outputs[0].variable if op.op_def.role == "variable" else None


def variables_among(ops: Iterable[Operation]) -> list[Variable]:
    return [variable for variable in map(stored_by, ops) if variable]
