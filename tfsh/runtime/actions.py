"""The small closures that do a run's work, each over its own slot numbers.

The common cases are written out, because a general loop over inputs costs more than a small kernel.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, OpError
from tfsh.runtime.steps import DEAD, RUNNING, Action, Loop, Place, Slots, Step


def compute(kernel: Callable[..., Any], inputs: Sequence[Place], output: int) -> Action:
    """Call a kernel that gives one value. An input that is a cell is read first."""
    match [(place.slot, place.is_cell) for place in inputs]:
        case [(a, False)]:

            def action(slots: Slots) -> None:
                slots[output] = kernel(slots[a])

        case [(a, False), (b, False)]:

            def action(slots: Slots) -> None:
                slots[output] = kernel(slots[a], slots[b])

        case [(a, True), (b, False)]:

            def action(slots: Slots) -> None:
                slots[output] = kernel(slots[a].value, slots[b])

        case [(a, False), (b, True)]:

            def action(slots: Slots) -> None:
                slots[output] = kernel(slots[a], slots[b].value)

        case [(a, False), (b, False), (c, False)]:

            def action(slots: Slots) -> None:
                slots[output] = kernel(slots[a], slots[b], slots[c])

        case [(a, False), (b, False), (c, False), (d, False)]:

            def action(slots: Slots) -> None:
                slots[output] = kernel(slots[a], slots[b], slots[c], slots[d])

        case sources:

            def action(slots: Slots) -> None:
                slots[output] = kernel(*[slots[a].value if is_cell else slots[a] for a, is_cell in sources])

    return action


def compute_several(kernel: Callable[..., Any], inputs: Sequence[Place], outputs: Sequence[int]) -> Action:
    """Call a kernel that gives a sequence of values, or none."""
    sources = [(place.slot, place.is_cell) for place in inputs]

    def action(slots: Slots) -> None:
        values = kernel(*[slots[a].value if is_cell else slots[a] for a, is_cell in sources])
        for index, output in enumerate(outputs):
            slots[output] = values[index]

    return action


def move(source: Place, target: Place) -> Action:
    """Put a value in another slot. A cell is read, unless the target holds cells too."""
    a, output = source.slot, target.slot
    if source.is_cell and not target.is_cell:
        return compute(lambda value: value, [source], output)

    def action(slots: Slots) -> None:
        slots[output] = slots[a]

    return action


def both(first: Action, second: Action) -> Action:
    def action(slots: Slots) -> None:
        first(slots)
        second(slots)

    return action


def switch(data: Place, predicate: Place, if_false: int, if_true: int) -> Action:
    def action(slots: Slots) -> None:
        value = slots[data.slot]
        slots[if_false], slots[if_true] = (DEAD, value) if truth(slots, predicate) else (value, DEAD)

    return action


def merge(inputs: Sequence[Place], output: Place, which: int) -> Action:
    """Pass on the first input that is live, and its number."""
    choices = [(place.slot, move(place, output), output.device.put(np.int32(n))) for n, place in enumerate(inputs)]

    def action(slots: Slots) -> None:
        for slot, take, number in choices:
            if slots[slot] is not DEAD:
                take(slots)
                slots[which] = number
                return
        slots[output.slot] = slots[which] = DEAD

    return action


def truth(slots: Slots, predicate: Place) -> bool:
    value = slots[predicate.slot].value if predicate.is_cell else slots[predicate.slot]
    if value.ndim:
        raise _not_one_truth(value)
    return bool(value)


def _not_one_truth(value: Any) -> OpError:
    return InvalidArgumentError(
        "wrong-rank",
        f"a branch or a loop needs one true or false, and its condition has the shape {list(value.shape)}",
        help="reduce it with reduce_all or reduce_any, or choose element by element with where",
    )


def guarded(work: Action | None, guards: Sequence[int], outputs: Sequence[int], pulse: int) -> Action:
    """Do the work, unless one of the guards is dead. Then the outputs are dead too. `pulse` shows which."""
    dying = [*outputs, pulse]

    def action(slots: Slots) -> None:
        for guard in guards:
            if slots[guard] is DEAD:
                for slot in dying:
                    slots[slot] = DEAD
                return
        slots[pulse] = None
        if work is not None:
            work(slots)

    return action


def release(finished: Sequence[int]) -> Action:
    only = finished[0]

    def one(slots: Slots) -> None:
        slots[only] = None

    def several(slots: Slots) -> None:
        for slot in finished:
            slots[slot] = None

    return one if len(finished) == 1 else several


def repeat(loop: Loop, condition: list[Action], body: list[Action], leaving: list[Action]) -> Action:
    entry, predicate, carries = actions_of(loop.entry), loop.predicate, loop.carries

    def turn_after_turn(slots: Slots) -> None:
        action: Action | None = None
        outer, slots[RUNNING] = slots[RUNNING], lambda: action
        decision, yes = predicate.slot, np.True_
        for action in entry:
            action(slots)
        while True:
            for action in condition:
                action(slots)
            if slots[decision] is not yes and not truth(slots, predicate):
                break
            for action in body:
                action(slots)
            for source, target in carries:
                slots[target] = slots[source]
        for action in leaving:
            action(slots)
        slots[RUNNING] = outer

    return turn_after_turn


def do_each(actions: Sequence[Action], slots: Slots) -> None:
    action: Action | None = None
    outer, slots[RUNNING] = slots[RUNNING], lambda: action
    for action in actions:
        action(slots)
    slots[RUNNING] = outer


def actions_of(steps: Sequence[Step]) -> list[Action]:
    actions = []
    for step in steps:
        if step.action is not None:
            actions.append(step.action)
        if step.releases:
            actions.append(release(step.releases))
    return actions
