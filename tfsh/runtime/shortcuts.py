"""What a run leaves out when nobody watches its steps: work whose answer is the same as last time.

With a `?` in a shape, about half of a gradient's nodes only work out sizes, and batch after batch or turn after turn
they give the same answers. A value is *settled* if it follows from constants and sizes alone. Nothing changes a
value in place, so a settled one can be given again for as long as those sizes repeat.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.runtime import actions
from tfsh.runtime.steps import Action, Place, Slots, Step

_ALWAYS_KEPT = 4096  # elements
_ROOM_FOR_LARGER = 1 << 19  # elements, which a plan's settled steps share evenly


def settles(op: Operation, inputs: Sequence[Place], settled: Collection[int]) -> bool:
    """Whether the node's results are settled, given the slots that are."""
    for place in inputs:
        if place.is_cell or not (place.slot in settled or op.kind.measures):
            return False
    return not op.op_def.stateful and all(tensor.dtype.numpy.kind != "O" for tensor in op.outputs)


def passing_on(work: Action, data: int, setting: int, output: int) -> Action:
    """For a Sum over no axes, or a Reshape to the same shape, with which a gradient undoes no broadcast at all.

    Once the work has given its input back, it is skipped for that shape and that very setting.
    """
    idle: tuple[Array, object] = (None, None)

    def action(slots: Slots) -> None:
        nonlocal idle
        value, (known, shape) = slots[data], idle
        if slots[setting] is known and value.shape == shape:
            slots[output] = value
            return
        work(slots)
        if slots[output] is value:
            idle = slots[setting], value.shape

    return action


def quick_actions(steps: Sequence[Step], settled: Collection[int], start: Slots) -> list[Action]:
    """The steps' actions, with one in place of each stretch that gives settled values. `start` has the constants."""

    def is_settled(step: Step) -> bool:
        return step.kind in ("op", "transfer") and bool(step.outputs) and step.outputs[0].slot in settled

    busy = [each for each in steps if each.action or each.releases]
    largest = max(_ALWAYS_KEPT, _ROOM_FOR_LARGER // max(1, sum(map(is_settled, busy))))
    found: list[Action] = []
    for are_settled, group in itertools.groupby(busy, is_settled):
        stretch = list(group)
        found += [_Stretch(stretch, start, largest).run] if are_settled else actions.actions_of(stretch)
    return found


class _Memo(NamedTuple):
    shapes: list[tuple[int, tuple[int, ...]]]  # If these slots hold values of these shapes,
    inputs: list[tuple[int, Array]]  # and these hold these very values,
    results: list[tuple[int, Array]]  # then these get these values,
    rest: list[Action]  # and only this is left to do.


class _Stretch:
    def __init__(self, steps: list[Step], start: Slots, largest: int) -> None:
        self.steps = steps
        self.start = start
        self.largest = largest  # of the values to keep, in elements
        self.actions = actions.actions_of(steps)
        self.memo: _Memo | None = None
        self.misses = 0  # in a row

    def run(self, slots: Slots) -> None:
        if self.memo is None:
            return self._work_out(slots)
        shapes, inputs, results, rest = self.memo
        for slot, shape in shapes:
            if slots[slot].shape != shape:
                return self._work_out(slots)
        for slot, value in inputs:
            if slots[slot] is not value:
                return self._work_out(slots)
        for slot, value in results:
            slots[slot] = value
        self.misses = 0
        return actions.do_each(rest, slots) if rest else None

    def _work_out(self, slots: Slots) -> None:
        """Making a memo takes time, so while the sizes keep changing only the 2nd, 4th, 8th... miss makes one."""
        self.misses += 1
        if self.misses == 1 or self.misses.bit_count() > 1:
            actions.do_each(self.actions, slots)
        else:
            self.memo = self._do_and_remember(slots)

    def _do_and_remember(self, slots: Slots) -> _Memo:
        memo = _Memo([], [], [], [])
        kept: set[int] = set()
        redone: set[int] = set()
        for step in self.steps:
            if step.action:
                actions.do_each([step.action], slots)
                read = [at.slot for at in step.inputs if at.slot not in kept and self.start[at.slot] is None]
                made = [at.slot for at in step.outputs]
                measures = step.kind == "op" and step.op.kind.measures
                held = made if measures else made + read
                if redone.isdisjoint(read) and all(_is_worth_keeping(slots[slot], self.largest) for slot in held):
                    kept.update(made)
                    memo.results.extend((slot, slots[slot]) for slot in made)
                    memo.shapes.extend((slot, slots[slot].shape) for slot in read if measures)
                    memo.inputs.extend((slot, slots[slot]) for slot in read if not measures)
                else:
                    redone.update(made)
                    memo.rest.append(step.action)
            if freed := [slot for slot in step.releases if slot not in kept]:
                release = actions.release(freed)
                release(slots)
                if memo.rest:  # which may still read them
                    memo.rest.append(release)
                else:
                    memo.results.extend((slot, None) for slot in freed)
        return memo


def _is_worth_keeping(value: Array, largest: int) -> bool:
    """A nan or an inf on the host is made anew, so that in each run the warnings hear where it began."""
    if value.size > largest:
        return False
    return value.dtype.kind != "f" or not isinstance(value, np.ndarray | np.generic) or bool(np.isfinite(value).all())
