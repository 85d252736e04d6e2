"""Where the values of variables came from: training steps, an initializer, or the student's own hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tfsh.advice.clues import is_optimizer, is_update, updated_variable
from tfsh.graph.nodes import Operation, Variable
from tfsh.graph.opdef import Array
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan

_MOST_ROWS = 500_000


class Trail:
    """What has become of one variable in one session. Values are as its device holds them."""

    def __init__(self) -> None:
        self.last: Array = None  # after the latest run that wrote it; a closed session keeps nothing else
        self.start: Array = None  # before the latest unbroken series of steps
        self.learned: Array = None  # after that series
        self.by_hand = False  # the latest write was neither a step nor its initializer
        self.rows: set[int] = set()  # the rows that this series was fed


class Writes:
    """The variables that some nodes change, each by its kind of change.

    A step works from the variable's own value or from a gradient, as a rule derived on paper does too.
    Anything else would give the same value whatever had been learned before.
    """

    def __init__(self, nodes: Iterable[Operation]) -> None:
        self.steps: set[Variable] = set()
        self.by_hand: set[Variable] = set()
        self.all: dict[Variable, None] = {}  # in order
        sources: dict[Operation, int] = defaultdict(int)  # a bit for each variable upstream; a gradient has them all
        bits = 0
        for op in nodes:
            if op.op_def.role == "variable":
                sources[op], bits = 1 << bits, bits + 1
            elif op.is_gradient:
                sources[op] = -1
            for tensor in op.inputs:
                sources[op] |= sources[tensor.op]
            if is_update(op) and (variable := updated_variable(op)):
                self.all[variable] = None
                if op is not variable.initializer:
                    is_step = is_optimizer(op) or any(sources[each.op] & sources[variable.op] for each in op.inputs[1:])
                    (self.steps if is_step else self.by_hand).add(variable)


class TrainingTrails:
    """Follows every run that changes a variable."""

    def __init__(self) -> None:
        self.session: Session | None = None  # where that last happened
        self.stepped: dict[Variable, None] = {}  # those that a step has changed, in any session
        self._trails: WeakKeyDictionary[Session, dict[Variable, Trail]] = WeakKeyDictionary()
        self._writes: WeakKeyDictionary[Plan, Writes] = WeakKeyDictionary()
        self._under_way: Writes | None = None
        self._tables: list[Any] = []  # the feeds whose rows are noted already

    def trails(self, session: Session) -> dict[Variable, Trail]:
        self.settle()
        return self._trails.setdefault(session, {})

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> None:
        self.settle()
        if plan not in self._writes:
            self._writes[plan] = Writes(plan.operations)
        if not (writes := self._writes[plan]).all:
            return
        trails, fresh = self.trails(session), set[int]()
        for variable in writes.all:
            trail = trails.get(variable) or trails.setdefault(variable, Trail())
            trail.last = None
            if variable in writes.steps:
                if not is_same(session, variable, trail.learned, now := held(session, variable)):
                    trail.start, trail.rows, self._tables = now, fresh, []
                trail.learned = None  # An update works in place only while nothing else holds the value.
        self.session, self._under_way = session, writes
        if writes.steps and (rows := self._new_rows(given)):
            for seen in {id(trails[each].rows): trails[each].rows for each in writes.steps}.values():
                seen.update(rows if len(seen) < _MOST_ROWS else ())

    def settle(self) -> None:
        """Note what the latest run left. One that failed never says that it has ended, so others call this too."""
        writes, self._under_way = self._under_way, None
        if writes is None or self.session is None:
            return
        trails = self._trails[self.session]
        for variable in writes.all:
            trail = trails[variable]
            trail.last, trail.by_hand = held(self.session, variable), variable in writes.by_hand
            if variable in writes.steps:
                trail.learned, self.stepped[variable] = trail.last, None

    def _new_rows(self, given: Sequence[Any]) -> list[int]:
        earlier, self._tables = self._tables, list(given)
        return [row for table in given if not any(table is each for each in earlier) for row in row_marks(table)]


def row_marks(table: Any) -> list[int]:
    """A number for each row of a table or picture of a batch, the same whatever its shape or dtype."""
    array = np.asarray(table)
    if array.ndim < 2 or array.dtype.kind not in "biuf" or not array.size:
        return []
    with np.errstate(all="ignore"):
        return [hash(row.tobytes()) for row in array.astype(np.float32, copy=False)]


def held(session: Session, variable: Variable) -> Array:
    cell = session.cells.get(variable.op)
    return cell.value if cell and cell.initialized else None


def is_same(session: Session, variable: Variable, one: Array, other: Array) -> bool:
    """Whether these are one value of the variable. `restore` brings back an equal array, and not the same one."""
    if one is None or other is None:
        return False
    if one is other:
        return True
    fetch = session.device_of(variable.op).fetch
    return bool(np.array_equal(fetch(one), fetch(other)))
