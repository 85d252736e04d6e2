"""What a graph is made of: operations, the tensors that they give, and variables."""

from __future__ import annotations

from tfsh.graph.operation import Flow, Operation
from tfsh.graph.tensor import Tensor
from tfsh.graph.variable import Variable

__all__ = ["Flow", "Node", "Operation", "Tensor", "Variable", "operation_of"]

Node = Operation | Tensor | Variable


def operation_of(node: Node) -> Operation:
    return node if isinstance(node, Operation) else node.op
