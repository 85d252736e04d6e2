"""Record a run step by step, for `trace` and `step` to show afterwards.

The record stays small however long the run: of a long loop it keeps the first and last turns, or
the chosen ones, and that of the first nan or inf. Once it holds many large values it keeps only the
start of each further one.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array
from tfsh.graph.wording import counted
from tfsh.runtime.devices import Device
from tfsh.runtime.observer import UNSET, Observer
from tfsh.runtime.session import Session
from tfsh.runtime.steps import DEAD, Loop, Plan, Step

_FIRST_TURNS = (1, 2)
_LAST_TURNS = 2  # the last whole turn, and the test that ends the loop
_LARGE_BYTES = 1 << 16
_KEPT_BYTES = 1 << 28
FLAWS = ("nan", "inf")


class Value(NamedTuple):
    """A value on the host. If it is not `whole`, `array` has only its first elements."""

    array: Any
    shape: tuple[int, ...]
    whole: bool = True
    flaws: tuple[str, ...] = ()  # which of FLAWS it holds


# A value, or DEAD or UNSET.
Seen = Any


class StepEvent(NamedTuple):
    """One step. `outputs` is None if it failed. `turn` counts from 1 in the innermost loop, and is 0 outside."""

    number: int
    step: Step
    inputs: Sequence[Seen]
    outputs: Sequence[Seen] | None
    ran: bool
    turn: int

    def gives(self, flaw: str) -> bool:
        return any(isinstance(value, Value) and flaw in value.flaws for value in self.outputs or ())


class LoopRemark(NamedTuple):
    """A word on a loop's progress, between steps."""

    text: str


Entry = StepEvent | LoopRemark


class Change(NamedTuple):
    variable: Operation
    before: Seen
    after: Seen


class _Turns:
    """The record of a loop that is under way. It keeps the chosen turns, and the newest, in which a run may fail."""

    def __init__(self, loop: Loop, chosen: Collection[int] | None) -> None:
        self.name = loop.name
        self.chosen = _FIRST_TURNS if chosen is None else chosen
        self.newest = _LAST_TURNS if chosen is None else 1
        self.current: list[Entry] = []
        self.kept = {0: self.current}  # by their numbers; before turn 1 come the Enter nodes
        self.count = 0
        self.flawed: set[int] = set()

    def begin(self) -> None:
        self.count += 1
        self.current = self.kept[self.count] = [LoopRemark(f"{self.name}: turn {self.count:,}")]
        if (old := self.count - self.newest) > 0 and old not in self.chosen and old not in self.flawed:
            del self.kept[old]

    def rename_turn(self, title: str) -> None:
        self.current[0] = LoopRemark(f"{self.name}: {title}")

    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        start = 0
        for number, turn in self.kept.items():
            if start < number:
                turns = f"turn {start:,} is" if start == number - 1 else f"turns {start:,} to {number - 1:,} are"
                found.append(LoopRemark(f"{self.name}: {turns} not shown"))
            found += turn
            start = number + 1
        return found


class Recording(Observer):
    """Pass it to `Session.execute`, then call `finish`, whether or not the run failed."""

    def __init__(self, session: Session, turns: Collection[int] | None = None) -> None:
        self.session = session
        self.turns = turns
        self.plan: Plan | None = None
        self.fed: dict[Tensor, Seen] = {}
        self.entries: list[Entry] = []
        self.changes: list[Change] = []
        self.first: dict[str, StepEvent] = {}  # the first step to give each of FLAWS
        self.ran: set[Operation] = set()
        self.dead: set[Operation] = set()  # skipped at least once
        self._count = 0
        self._loops: list[_Turns] = []
        self._under_way: tuple[Step, Sequence[Array]] | None = None
        self._variables: dict[Operation, tuple[Array, Device]] = {}
        self._room = _KEPT_BYTES
        self._large: dict[int, tuple[Array, Value]] = {}

    @property
    def events(self) -> list[StepEvent]:
        return [entry for entry in self.entries if isinstance(entry, StepEvent)]

    def start(self, plan: Plan, fed: Mapping[Tensor, Array]) -> None:
        self.plan = plan
        self.fed = {tensor: self._seen(value, plan.feeds[tensor].device) for tensor, value in fed.items()}

    def before(self, step: Step, inputs: Sequence[Array]) -> None:
        if isinstance(step, Loop):
            self._loops.append(_Turns(step, self.turns))
        else:
            self._under_way = step, inputs

    def turn(self, loop: Loop, index: int) -> None:
        self._loops[-1].begin()

    def after(self, step: Step, outputs: Sequence[Array], ran: bool) -> None:
        if isinstance(step, Loop):
            turns = self._loops[-1].count - 1
            ending = f"ended after {counted(turns, 'turn')}" if ran else "dead, so it made no turn"
            if ran:
                self._loops[-1].rename_turn("the last test")
            self._close_loop()
            self._add(LoopRemark(f"{step.name}: {ending}"))
            if not ran:
                self.dead.update(each.op for each in (*step.entry, *step.condition, *step.body, *step.exit))
            return
        ran = ran and not (outputs and all(value is DEAD for value in outputs))
        if step.kind == "op":
            (self.ran if ran else self.dead).add(step.op)
            if step.op.op_def.role == "variable" and ran:
                self._variables.setdefault(step.op, (outputs[0], step.device))
        self._note([self._seen(value, step.device, checked=True) for value in outputs], ran)

    def finish(self) -> None:
        if self._under_way:
            self._note(None, ran=False)
        while self._loops:
            self._close_loop()
        for op, (before, device) in self._variables.items():
            cell = self.session.cell(op)
            if cell.initialized and cell.value is not before:
                self.changes.append(Change(op, self._seen(before, device), self._seen(cell.value, device)))

    def _note(self, outputs: Sequence[Seen] | None, ran: bool) -> None:
        assert self._under_way
        step, inputs = self._under_way
        self._under_way = None
        self._count += 1
        seen = [self._seen(value, place.device) for value, place in zip(inputs, step.inputs, strict=True)]
        event = StepEvent(self._count, step, seen, outputs, ran, self._loops[-1].count if self._loops else 0)
        self._add(event)
        for flaw in FLAWS:
            if flaw not in self.first and event.gives(flaw):
                self.first[flaw] = event
                for loop in self._loops:
                    loop.flawed.add(loop.count)

    def _add(self, entry: Entry) -> None:
        (self._loops[-1].current if self._loops else self.entries).append(entry)

    def _close_loop(self) -> None:
        for entry in self._loops.pop().entries():
            self._add(entry)

    def _seen(self, value: Array, device: Device, checked: bool = False) -> Seen:
        if value is DEAD or value is UNSET:
            return value
        seen = self._kept(value, device)
        if not checked or seen.array.dtype.kind != "f":
            return seen
        array = seen.array if seen.whole else device.fetch(value)
        if np.isfinite(array).all():
            return seen
        return seen._replace(flaws=("nan",) * bool(np.isnan(array).any()) + ("inf",) * bool(np.isinf(array).any()))

    def _kept(self, value: Array, device: Device) -> Value:
        if value.nbytes < _LARGE_BYTES:
            return Value(device.fetch(value), value.shape)
        if id(value) not in self._large:
            if value.nbytes > self._room:
                return Value(device.fetch_first(value, 16), value.shape, whole=False)
            self._room -= value.nbytes
            self._large[id(value)] = value, Value(device.fetch(value), value.shape)
        return self._large[id(value)][1]


def input_tensors(event: StepEvent) -> Sequence[Tensor]:
    """The tensor behind each of a step's inputs. A loop's Merge takes one: from Enter, then from NextIteration."""
    step = event.step
    if step.tensor is not None:
        return [step.tensor]
    if len(event.inputs) == len(step.op.inputs):
        return step.op.inputs
    return [tensor for tensor in step.op.inputs if (tensor.op.op_def.role == "next") == (event.turn > 1)][:1]


def output_tensors(event: StepEvent) -> Sequence[Tensor]:
    return [event.step.tensor] if event.step.tensor is not None else event.step.op.outputs
