"""Which variable scopes have been opened, so that a scope with only a default name gets a free one."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from tfsh.graph.journal import GraphJournal


class OpenedScopes:
    """Opening or leaving a scope costs the same however many others there are."""

    def __init__(self) -> None:
        self._taken: dict[str, bool] = {}
        self._inside: dict[str, set[str]] = {}  # for each scope, at least the taken names under it
        self._first_free: dict[str, int] = {}  # for each default name, a number below which all are taken
        self._to_restore: list[dict[str, bool]] = []

    def unused(self, journal: GraphJournal, name: str) -> str:
        count = self._first_free.get(name, 0)
        while self._taken.get(candidate := f"{name}_{count}" if count else name):
            count += 1
        journal.set_item(self._first_free, name, count)
        return candidate

    @contextlib.contextmanager
    def opening(self, journal: GraphJournal, name: str, *, is_again: bool) -> Iterator[None]:
        """Default names inside start afresh afterwards, so that reopening the scope meets the same layers again.

        A scope that is entered again through its object puts every name back as it was.
        """
        self._mark(journal, name, True)
        if is_again:
            self._to_restore.append({})
        try:
            yield
        finally:
            if is_again:
                marks = self._to_restore.pop()
            else:
                marks = dict.fromkeys(self._inside.get(name, ()), False)
                journal.set_item(self._inside, name, set())
            for each, is_taken in marks.items():
                self._mark(journal, each, is_taken)

    def _mark(self, journal: GraphJournal, name: str, is_taken: bool) -> None:
        for marks in self._to_restore:
            marks.setdefault(name, self._taken.get(name, False))
        journal.set_item(self._taken, name, is_taken)
        if is_taken:
            outer = name
            while "/" in outer:
                outer = outer.rpartition("/")[0]
                self._inside.setdefault(outer, set()).add(name)
        else:
            stem, _, number = name.rpartition("_")
            for default in self._first_free.keys() & {name, stem if number.isdecimal() else name}:
                journal.set_item(self._first_free, default, 0)
