"""A record of how to take back each change to a graph, for failed statements and `undo`."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping
from typing import Any

from tfsh.graph.nodes import Operation

Changes = list[tuple[Any, ...]]


class Journal:
    """The changes since the last `take`. All the graphs of one workspace write in the same journal."""

    __slots__ = ("changes",)

    def __init__(self) -> None:
        self.changes: Changes = []

    def note(self, undo: Callable[..., object], *arguments: object) -> None:
        """Record that `undo(*arguments)` takes back a change. Note it first, in case Ctrl-C comes between."""
        self.changes.append((undo, *arguments))

    def set_attribute(self, owner: object, name: str, value: object) -> None:
        self.note(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    def set_item(self, table: MutableMapping[Any, Any], key: object, value: object) -> None:
        if key in table:
            self.changes.append((table.__setitem__, key, table[key]))
        else:
            self.changes.append((table.pop, key, None))
        table[key] = value

    def append(self, items: list[Any], item: object) -> None:
        self.note(items.__delitem__, slice(len(items), None))
        items.append(item)

    def operations(self, start: int = 0) -> list[Operation]:
        """The nodes that have been added to any graph, from the change with this number on."""
        return [change[1] for change in self.changes[start:] if len(change) == 2 and type(change[1]) is Operation]

    def take(self) -> Changes:
        """Hand over the changes so far, and start afresh."""
        changes, self.changes = self.changes, []
        return changes

    @staticmethod
    def revert(changes: Changes) -> None:
        """Take changes back, newest first. Any later changes must have been taken back already."""
        while changes:
            undo, *arguments = changes.pop()
            undo(*arguments)
