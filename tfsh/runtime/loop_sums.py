"""Add up a loop's gradient for a large tensor from many turns at once, and not turn by turn.

The gradient's loop does ``total += term`` for each tensor from outside, and the term is as large as that tensor even
if the turn used one row of it. So the inputs of the terms are only noted, and later go into the total together. That
gives the same sum but for the rounding. A watched run does each turn's own steps.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections import Counter
from collections.abc import Callable, Collection

import numpy as np

from tfsh.graph.opdef import Array, OpDef
from tfsh.ops.arrays.strided import STRIDED_SLICE_GRAD, index_reader
from tfsh.ops.core import cores
from tfsh.ops.math.arithmetic import ADD, ADD_N
from tfsh.ops.math.matrices import MAT_MUL
from tfsh.ops.math.segments import SEGMENT_SUM
from tfsh.runtime import actions
from tfsh.runtime.steps import Action, Loop, Slots, Step

_SMALLEST_TOTAL = 1 << 14  # elements
_MOST_WAITING = 1 << 20  # elements, or as many as the total has
_WORTH_HANDING_OVER = 1 << 18  # elements

Inputs = list[Array]  # of one term in one turn


def _add_products(total: Array, term: Step, turns: list[Inputs]) -> None:
    """For a recurrent cell's weights: the sum of each ``transpose(x) @ dy`` is that product of the stacked ones."""
    total += term.device.kernel(term.op, {})(*map(np.concatenate, zip(*turns, strict=True)))


def _add_rows(total: Array, term: Step, turns: list[Inputs]) -> None:
    """For a table in which each turn looks up some rows."""
    rows = np.concatenate([rows.reshape(ids.size, *total.shape[1:]) for rows, ids, _ in turns])
    total += term.device.kernel(term.op, {})(rows, np.concatenate([ids.ravel() for _, ids, _ in turns]), len(total))


def _add_slices(total: Array, term: Step, turns: list[Inputs]) -> None:
    """For a sequence of which each turn takes ``x[i]``."""
    index = index_reader(term.op)
    for _, *bounds, dy in turns:
        total[index(*bounds)] += dy


_TOGETHER: dict[OpDef, Callable[[Array, Step, list[Inputs]], None]] = {
    MAT_MUL: _add_products,
    SEGMENT_SUM: _add_rows,
    STRIDED_SLICE_GRAD: _add_slices,
}


class _Waiting:
    """The turns that are not in the total yet."""

    def __init__(self) -> None:
        self.noted: list[Inputs] = []  # an entry for each term of each turn
        self.handed_over = 0  # how many of them
        self.products: list[Callable[[], Array]] = []  # of those

    def hand_over(self) -> None:
        """The other core multiplies these turns' factors, while this one goes on with the loop."""
        with contextlib.suppress(MemoryError, ValueError):  # They wait with the rest.
            x, dy = map(np.concatenate, zip(*self.noted[self.handed_over :], strict=True))
            self.products.append(cores.begin(functools.partial(np.matmul, x.T, dy)))
            self.handed_over = len(self.noted)


class LoopSum:
    """One total. `terms` are the steps that make its terms, and `additions` those that add them to it."""

    def __init__(self, terms: list[Step], additions: list[Step], waiting: int) -> None:
        self.terms, self.additions = terms, additions
        self.total, self.next_total = additions[-1].inputs[0].slot, additions[-1].outputs[0].slot
        self.waiting = waiting  # a slot for a `_Waiting`
        self.has_only_products = all(term.op.kind is MAT_MUL for term in terms)

    def stand_ins(self) -> dict[Action | None, Action | None]:
        """What a quick run does in place of the steps' actions. `catch_up` must follow the last turn."""
        found: dict[Action | None, Action | None] = {step.action: None for step in self.additions}
        found |= {term.action: functools.partial(self._note, term) for term in self.terms}
        return found | {self.additions[-1].action: self._end_turn}

    def _note(self, term: Step, slots: Slots) -> None:
        slots[self.waiting] = slots[self.waiting] or _Waiting()
        slots[self.waiting].noted.append([slots[place.slot] for place in term.inputs])

    def _end_turn(self, slots: Slots) -> None:
        waiting, whole = slots[self.waiting], slots[self.total].size
        noted = waiting.noted
        size = sum([value.size for value in noted[-1]])
        if whole < max(size, _SMALLEST_TOTAL) or size * len(noted) > max(whole, _MOST_WAITING):
            self.catch_up(slots)
        elif self.has_only_products and whole <= _WORTH_HANDING_OVER <= size * (len(noted) - waiting.handed_over):
            waiting.hand_over()
        slots[self.next_total] = slots[self.total]

    def catch_up(self, slots: Slots) -> None:
        waiting, slots[self.waiting] = slots[self.waiting] or _Waiting(), None
        total = self._at_once(waiting, slots[self.total]) if len(waiting.noted) > len(self.terms) else None
        slots[self.total] = self._turn_by_turn(waiting.noted, slots) if total is None else total

    def _at_once(self, waiting: _Waiting, earlier: Array) -> Array | None:
        """None if anything goes wrong. Only the steps themselves can say where an error, a nan or an inf began."""
        try:
            with np.errstate(all="ignore"):
                total, rest = np.array(earlier), waiting.noted[waiting.handed_over :]
                for number, term in enumerate(self.terms if rest else ()):
                    _TOGETHER[term.op.kind](total, term, rest[number :: len(self.terms)])
                for product in waiting.products:
                    total += product()
        except (MemoryError, ValueError):
            return None
        return total if np.isfinite(total).all() else None

    def _turn_by_turn(self, noted: list[Inputs], slots: Slots) -> Array:
        for term, inputs in zip(itertools.cycle(self.terms), noted):
            latest = [slots[place.slot] for place in term.inputs]
            _put(term, inputs, slots)
            steps = [term, *self.additions] if term is self.terms[-1] else [term]
            actions.do_each([step.action for step in steps if step.action], slots)
            _put(term, latest, slots)
            if term is self.terms[-1]:
                slots[self.total] = slots[self.next_total]
        return slots[self.total]


def _put(step: Step, inputs: Inputs, slots: Slots) -> None:
    for place, value in zip(step.inputs, inputs, strict=True):
        slots[place.slot] = value


def sums_in(loop: Loop, settled: Collection[int], new_slot: Callable[[], int]) -> list[LoopSum]:
    """The loop variables to which each turn only adds such terms, and which nothing else in the loop reads."""
    reads = Counter(place.slot for step in (*loop.condition, *loop.body) if step.action for place in step.inputs)
    reads.update(source for source, _ in loop.carries)
    # The steps that always run on the host and whose result has one reader, by its slot. Slots are in their order.
    plain = {
        step.outputs[0].slot: step
        for step in loop.body
        if step.kind == "op" and step.action and step.device.is_host and not step.guards
        if len(step.outputs) == 1 and reads[step.outputs[0].slot] == 1 and not any(at.is_cell for at in step.inputs)
    }
    found = []
    for result, step in plain.items():
        if step.op.kind is not ADD or (result, step.inputs[0].slot) not in loop.carries:
            continue
        total, term = step.inputs
        source = plain.get(term.slot)
        additions = [source, step] if source and source.op.kind is ADD_N else [step]
        parts = additions[0].inputs if len(additions) > 1 else [term]
        terms = [plain[slot] for slot in sorted(part.slot for part in parts) if _can_wait(plain.get(slot))]
        if len(terms) == len(parts) and reads[total.slot] == 1 and not any(part.slot in settled for part in parts):
            found.append(LoopSum(terms, additions, new_slot()))
    return found


def _can_wait(term: Step | None) -> bool:
    if term is None or term.op.kind not in _TOGETHER:
        return False
    op = term.op
    if op.kind is MAT_MUL and (op.attrs["transpose_a"], op.attrs["transpose_b"]) != (True, False):
        return False
    return (op.outputs[0].shape.num_elements() or _SMALLEST_TOTAL) >= _SMALLEST_TOTAL
