"""The two ways to watch runs: step by step, as `trace` does, or from outside, as the warnings do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import Array
from tfsh.runtime.steps import Loop, Plan, Step

if TYPE_CHECKING:
    from tfsh.runtime.session import Session


class _Unset:
    def __repr__(self) -> str:
        return "uninitialized"


# What an observer sees for a variable that has no value yet.
UNSET = _Unset()


class Observer:
    """Sees every step of one run, those inside loops too. Override what you need.

    Values are as their device holds them, or DEAD or UNSET, and stay as they are for as long as they are
    held. A variable arrives as its value at that moment: so for an update, `before` has the old value
    among the inputs and `after` has the new one. A Merge at the head of a loop has one input.
    """

    # Whether to see each compiled cluster as one step. Otherwise its steps run one by one, uncompiled.
    wants_clusters = False

    def start(self, plan: Plan, fed: Mapping[Tensor, Array]) -> None:
        pass

    def before(self, step: Step, inputs: Sequence[Array]) -> None:
        pass

    def after(self, step: Step, outputs: Sequence[Array], ran: bool) -> None:
        """`ran` is false for a step in a branch that was not taken."""

    def turn(self, loop: Loop, index: int) -> None:
        """The loop is about to test its condition, having finished `index` turns."""


class Listener:
    """Hears of every run of a workspace, at almost no cost. Override what you need."""

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> Observer | None:
        """`given` has the program's own value for each of `plan.feeds`. May ask to observe this run."""
        return None

    def float_fault(self, step: Step, inputs: Sequence[Array]) -> None:
        """NumPy met an overflow, a division by zero or an invalid value in this step, which is still running."""

    def after_run(self, session: Session, plan: Plan, values: Sequence[Any]) -> None:
        """`values` has the result for each of `plan.fetches`."""

    def summary_written(self, step: int, summary: bytes) -> None:
        """A FileWriter has added a point to its log."""

    def saved(self, session: Session) -> None:
        """The values of the session's variables have been written to a file."""

    def before_reset(self) -> None:
        """`reset` is about to retire the default graph."""
