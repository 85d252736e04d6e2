"""How to take statements back: the one that has just failed, or with `undo` the last that worked."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sized
from typing import Any, NamedTuple

from tfsh import limits, memory
from tfsh.errors import Span
from tfsh.graph.journal import Changes, joined
from tfsh.graph.nodes import operation_of
from tfsh.lang.machine import NODES, UNBOUND, Machine


class _Step(NamedTuple):
    """How to take back one statement."""

    number: int
    span: Span
    changes: Changes
    earlier: dict[str, Any]


class UndoLog:
    """For each recent statement, its changes to graphs and what the names that it bound held before."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.journal = machine.context.journal
        self.steps: deque[_Step] = deque(maxlen=limits.UNDO_STATEMENTS)
        self.count = 0  # of all the steps ever kept

    def keep(self, span: Span) -> None:
        """Make one step of all that has changed since the last."""
        machine, journal = self.machine, self.journal
        if journal.changes or machine.earlier:
            self.count += 1
            earlier, machine.earlier = machine.earlier, {}
            self.steps.append(_Step(self.count, span, journal.take(), earlier))
            if any(isinstance(value, Sized) for value in earlier.values()) and _is_short_of_memory():
                self.steps.clear()  # They would keep the old values alive, and `name = none` must free them.

    def merge_after(self, number: int, span: Span) -> None:
        """The statements of a sourced file are undone together."""
        parts: list[_Step] = []
        while self.steps and self.steps[-1].number > number:
            parts.append(self.steps.pop())
        if parts:
            changes = joined(part.changes for part in reversed(parts))
            earlier = {name: value for part in parts for name, value in part.earlier.items()}
            self.steps.append(_Step(self.count, span, changes, earlier))

    def take_back_last(self) -> Span:
        step = self.steps.pop()
        self.journal.revert(step.changes)
        self._restore(step.earlier)
        return step.span

    def take_back_failed(self) -> None:
        """Remove a failed statement's nodes. The host values that it bound stand, as its runs do."""
        machine = self.machine
        earlier, machine.earlier = machine.earlier, {}
        if changes := self.journal.take():
            self.journal.revert(changes)
            self._restore({name: value for name, value in earlier.items() if _holds_removed(machine.names.get(name))})

    def _restore(self, earlier: Mapping[str, Any]) -> None:
        for name, value in earlier.items():
            if value is UNBOUND:
                self.machine.names.pop(name, None)
            else:
                self.machine.names[name] = value


def _is_short_of_memory() -> bool:
    used = memory.in_use()
    return used > limits.RESERVED_BYTES and used > memory.at_hand()


def _holds_removed(value: object) -> bool:
    waiting, seen = [value], set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, NODES) and operation_of(item).removed:
            return True
        if isinstance(item, list | tuple | dict) and id(item) not in seen:
            seen.add(id(item))
            waiting += [*item, *item.values()] if isinstance(item, dict) else item
    return False
