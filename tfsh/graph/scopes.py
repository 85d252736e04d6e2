"""What the enclosing `with` blocks add to each node made inside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from tfsh.graph.nodes import Flow, Operation, Tensor

T = TypeVar("T")


class Dependencies(NamedTuple):
    """One `control_dependencies` block, and the nodes made in it so far."""

    wanted: tuple[Operation, ...]
    made: set[Operation]


class Derivative(NamedTuple):
    """What a node that `gradients` builds is for: it helps to compute ``d ys / d tensor``, by the rule of `node`."""

    ys: tuple[Tensor, ...]
    tensor: Tensor | None = None  # None where the work is shared by several inputs of `node`
    node: Operation | None = None  # None for the ones that start the walk, and for the sum over a tensor's uses


class Scopes:
    """The current scopes of one graph."""

    __slots__ = ("colocation", "dependencies", "derivative", "device", "flow", "name")

    def __init__(self) -> None:
        self.name = ""  # the prefix of node names, with its final slash
        self.device = ""
        self.colocation: tuple[Operation, ...] = ()
        self.dependencies: tuple[Dependencies, ...] = ()
        self.flow: Flow | None = None
        self.derivative: Derivative | None = None  # while `gradients` is at work

    def control_inputs_for(self, inputs: Sequence[Tensor]) -> tuple[Operation, ...]:
        """The control edges that a new node needs. One that a data edge already implies is left out."""
        sources = {tensor.op for tensor in inputs}
        blocks = (block for block in self.dependencies if sources.isdisjoint(block.made))
        return tuple(op for block in blocks for op in block.wanted if op not in sources)


class Within(Generic[T]):
    """A `with` block in which some of the scopes have other values. It gives `result` to ``as``."""

    __slots__ = ("changes", "result", "saved", "scopes")

    def __init__(self, scopes: Scopes, result: T, **changes: object) -> None:
        self.scopes = scopes
        self.result = result
        self.changes = changes

    def __enter__(self) -> T:
        scopes = self.scopes
        self.saved = scopes.name, scopes.device, scopes.colocation, scopes.dependencies, scopes.flow, scopes.derivative
        for name, value in self.changes.items():
            setattr(scopes, name, value)
        return self.result

    def __exit__(self, *error: object) -> None:
        scopes = self.scopes
        scopes.name, scopes.device, scopes.colocation, scopes.dependencies, scopes.flow, scopes.derivative = self.saved

    def __repr__(self) -> str:
        return "<scope; it applies inside a `with` block>"
