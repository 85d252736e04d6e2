"""A run inside a run: of a dataset's function, or of the enqueues that fill a queue. No listener hears of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.runtime import failures
from tfsh.runtime.executor import execute
from tfsh.runtime.observer import Listener
from tfsh.runtime.planner import make_plan
from tfsh.runtime.steps import DEAD, Place, Slots

if TYPE_CHECKING:
    from tfsh.runtime.session import Session

_NOBODY = Listener()


def inner_run(
    session: Session, graph: Graph, feeds: Sequence[Tensor], fetches: Sequence[Tensor | Operation]
) -> Callable[..., list[Any]]:
    """A function from the values of the feeds to those of the fetches, which it neither converts nor copies."""
    if graph is not session.graph:
        session = session.context.quiet_session(graph, session.config)
        session.placer.default = session.host  # A function works on one element at a time.
    plan = make_plan(session, fetches, feeds, ())
    fed = [plan.feeds[tensor].slot for tensor in feeds]

    def run(*values: Any) -> list[Any]:
        slots = plan.slots.copy()
        for slot, value in zip(fed, values, strict=True):
            slots[slot] = value
        execute(plan, slots, _NOBODY)
        return [_value(element, place, slots) for element, place in plan.fetches if place]

    return run


def _value(tensor: Any, place: Place, slots: Slots) -> Any:
    value = slots[place.slot]
    if value is DEAD:
        raise failures.dead_fetch(tensor)
    return place.device.fetch(value.value if place.is_cell else value)
