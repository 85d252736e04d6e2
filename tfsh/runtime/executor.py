"""Execute a plan: at full speed, or with an observer looking at each step. Both get the same values."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextvars import ContextVar, copy_context
from typing import Any

import numpy as np

from tfsh.graph.cell import Cell
from tfsh.graph.opdef import Array
from tfsh.runtime import actions, failures
from tfsh.runtime.observer import UNSET, Listener, Observer
from tfsh.runtime.steps import DEAD, RUNNING, Action, Cluster, Loop, Place, Plan, Slots, Step

_UNDER_WAY: ContextVar[tuple[Plan, Slots, Listener]] = ContextVar("the run under way")


def execute(plan: Plan, slots: Slots, listener: Listener, observers: Sequence[Observer] = ()) -> None:
    """Fill the slots, whose feeds are in place already."""
    try:
        copy_context().run(_execute, plan, slots, listener, observers)  # What the run sets there ends with it.
    except Exception as fault:
        step = _running_step(plan, slots)
        if step is None:
            raise
        raise failures.of_step(step, [slots[place.slot] for place in step.inputs], fault) from fault


def _float_fault(fault: str, flags: int) -> None:
    plan, slots, listener = _UNDER_WAY.get()
    if (step := _running_step(plan, slots)) is not None:
        listener.float_fault(step, _values(step.inputs, slots))


@np.errstate(all="call", under="ignore", call=_float_fault)  # This takes half the time of a `with` block.
def _execute(plan: Plan, slots: Slots, listener: Listener, observers: Sequence[Observer]) -> None:
    _UNDER_WAY.set((plan, slots, listener))
    if observers:
        for observer in observers:
            observer.start(plan, {tensor: slots[place.slot] for tensor, place in plan.feeds.items()})
        _observe(plan.steps, slots, observers)
    else:
        actions.do_each(plan.actions, slots)


def _running_step(plan: Plan, slots: Slots) -> Step | None:
    return plan.step_of(slots[RUNNING]()) if slots[RUNNING] else None


def _observe(steps: Sequence[Step], slots: Slots, observers: Sequence[Observer]) -> None:
    action: Action | None = None
    outer, slots[RUNNING] = slots[RUNNING], lambda: action
    for step in steps:
        if isinstance(step, Cluster) and not any(observer.wants_clusters for observer in observers):
            _observe(step.steps, slots, observers)
            continue
        for observer in observers:
            observer.before(step, _values(step.inputs, slots))
        ran = not any(slots[guard] is DEAD for guard in step.guards)
        action = step.action
        if isinstance(step, Loop) and ran:
            _observe_loop(step, slots, observers)
        elif action is not None:
            action(slots)
        for observer in observers:
            observer.after(step, _outputs(step, slots), ran)
        for slot in step.releases:
            slots[slot] = None
    slots[RUNNING] = outer


def _observe_loop(loop: Loop, slots: Slots, observers: Sequence[Observer]) -> None:
    _observe(loop.entry, slots, observers)
    for index in range(sys.maxsize):
        for observer in observers:
            observer.turn(loop, index)
        _observe(loop.condition, slots, observers)
        if not actions.truth(slots, loop.predicate):
            break
        _observe(loop.body, slots, observers)
        for source, target in loop.carries:
            slots[target] = slots[source]
    _observe(loop.exit, slots, observers)


def _outputs(step: Step, slots: Slots) -> list[Array]:
    values = _values(step.outputs, slots)
    if step.kind == "op" and step.op.op_def.role == "switch" and step.action is None:
        # A loop's Switch shares one slot between its sides, since only one side's steps will run.
        values[not actions.truth(slots, step.inputs[1])] = DEAD
    return values


def _values(places: Sequence[Place], slots: Slots) -> list[Array]:
    return [_read(slots[place.slot]) for place in places]


def _read(value: Any) -> Array:
    if isinstance(value, Cell):
        return value.value if value.initialized else UNSET
    return value
