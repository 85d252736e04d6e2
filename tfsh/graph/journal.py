"""A record of how to take back each change to a graph, for failed statements and `undo`."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any

Changes = list[tuple[Any, ...]]


class _Recorder:
    __slots__ = ()

    def note(self, *change: Any) -> None:
        """Record a function, and the arguments with which it takes back a change. Note it first, in case of Ctrl-C."""
        raise NotImplementedError

    def set_attribute(self, owner: object, name: str, value: object) -> None:
        self.note(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    def set_item(self, table: MutableMapping[Any, Any], key: object, value: object) -> None:
        if key in table:
            self.note(table.__setitem__, key, table[key])
        else:
            self.note(table.pop, key, None)
        table[key] = value

    def append(self, items: list[Any], item: object) -> None:
        self.note(items.__delitem__, slice(len(items), None))
        items.append(item)


class GraphJournal(_Recorder):
    """One graph's changes. The shared journal only points at them, so that it keeps no graph alive.

    It points once at each batch, which lasts until something else is noted there, or its changes are taken.
    """

    __slots__ = ("__weakref__", "_pointer", "batches", "shared")

    def __init__(self, shared: Journal) -> None:
        self.start_in(shared)

    def start_in(self, shared: Journal) -> None:
        """What has been done so far stands."""
        self.shared = shared
        self.batches: list[Changes] = []
        self._pointer: tuple[Any, ...] = ()  # what the shared journal has for the last batch

    def note(self, *change: Any) -> None:
        noted = self.shared.changes
        if noted and noted[-1] is self._pointer:
            self.batches[-1].append(change)
        elif self.shared.is_kept:
            self._pointer = (_take_back, weakref.ref(self), len(self.batches))
            self.batches.append([change])
            noted.append(self._pointer)


def _take_back(pointer: weakref.ref[GraphJournal], index: int) -> None:
    if (journal := pointer()) and index < len(journal.batches):
        batch = journal.batches[index]
        del journal.batches[index:]
        journal._pointer = ()
        Journal.revert(batch)


class Journal(_Recorder):
    """The changes to a workspace and to all of its graphs, since the last `take`."""

    __slots__ = ("changes",)
    is_kept = True

    def __init__(self) -> None:
        self.changes: Changes = []

    def note(self, *change: Any) -> None:
        if not (subject := _attribute_in(change)) or subject not in map(_attribute_in, self.changes):
            self.changes.append(change)

    def take(self) -> Changes:
        """Hand over the changes so far, and start afresh."""
        changes, self.changes = self.changes, []
        return changes

    @contextlib.contextmanager
    def all_or_nothing(self, *, keep: bool = True) -> Iterator[None]:
        """A block whose changes are taken back if it fails. Without `keep`, they are in any case."""
        earlier = self.take()
        try:
            yield
            earlier += self.take() if keep else ()
        finally:
            self.revert(self.take())
            self.changes = earlier

    @staticmethod
    def revert(changes: Changes) -> None:
        """Take changes back, newest first. Any later changes must have been taken back already."""
        while changes:
            undo, *arguments = changes.pop()
            undo(*arguments)


class NoJournal(Journal):
    """A Python program's: nothing is taken back there, so nothing is recorded."""

    __slots__ = ()
    is_kept = False

    def note(self, *change: Any) -> None:
        pass


def joined(parts: Iterable[Changes]) -> Changes:
    """The changes of several statements, oldest first, as those of one."""
    journal = Journal()
    for part in parts:
        for change in part:
            journal.note(*change)
    return journal.changes


def _attribute_in(change: tuple[Any, ...]) -> tuple[int, str] | None:
    """Only an attribute's oldest value is worth keeping. The later ones may be whole graphs, in a loop of resets."""
    return (id(change[1]), change[2]) if change[0] is setattr else None
