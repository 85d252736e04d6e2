"""What a program does while it builds, as either front end tells it. `tfsh.advice` has the hearer that warns.

Runs have a feed of their own, which is `tfsh.runtime.observer.Listener`.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

from tfsh.errors import Span

if TYPE_CHECKING:
    from tfsh.graph.nodes import Operation, Tensor, Variable

Block = Literal["device", "control_dependencies"]


class Events:
    """Hears each event, and does nothing. Override what you need."""

    nodes_made = 0  # so far, if the hearer counts them

    # The core sends these.

    def node_made(self, op: Operation) -> None:
        """A node has joined a graph. It has no alias yet, and control flow may still rewire it."""

    def call_returned(self, result: object, is_named: bool) -> None:
        """One of the program's calls or operators has ended. `is_named` says whether it was given `name=`."""

    def block_begins(self, kind: Block) -> None:
        """The program has entered a `with` block that applies only to the nodes made inside it."""

    def block_ends(self, head: Span | None, has_failed: bool) -> None:
        """It has left that block, which was opened by the call at `head`."""

    def unnamed_layer_made(self, inputs: Tensor, kernel: Variable) -> None:
        """A layer with no name has made variables of its own, inside a variable scope that reuses."""

    def writer_opened(self) -> None:
        """The program has made a summary writer."""

    def variables_saved(self, variables: Collection[Variable]) -> None:
        """Their values have gone into a file, by no run."""

    def variables_restored(self, variables: Collection[Variable], session: object) -> None:
        """Their values have come from a file, by no run."""

    # A front end sends these, since only it knows the program's statements.

    def discarded(self, value: object, nodes_before: int, span: Span) -> None:
        """Nothing keeps the value of an expression, at whose start `nodes_made` was `nodes_before`."""

    def augmented(self, variable: Variable, result: Tensor, left: Span, symbol: str, right: Span) -> None:
        """The left side of `+=` or the like held a variable, and is about to hold `result`."""
