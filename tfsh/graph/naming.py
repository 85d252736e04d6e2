"""How nodes and name scopes get names that no other has."""

from __future__ import annotations

import re

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.journal import GraphJournal
from tfsh.graph.wording import shown

_FIRST = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.")
_LATER = _FIRST | frozenset("_-/")
ADDED_NUMBER = r"_\d+(?=/|$)"  # as `NodeNames.take` puts after a name that is in use


class NodeNames:
    """The names in use in one graph. As in TensorFlow, names that differ only in case count as one."""

    __slots__ = ("journal", "uses")

    def __init__(self, journal: GraphJournal) -> None:
        self.journal = journal
        self.uses: dict[str, int] = {}

    def take(self, name: str) -> str:
        """`name`, or the first free one of ``name_1``, ``name_2`` and so on."""
        uses, key = self.uses, name.lower()
        before = count = uses.get(key, 0)
        free = key
        while count and (free := f"{key}_{count}") in uses:
            count += 1
        self.journal.note(_give_back, uses, key, before, free)
        uses[free] = 1
        uses[key] = count + 1
        return f"{name}_{count}" if count else name

    def reserve(self, name: str) -> None:
        """Keep later nodes from a name that was given exactly, as on import."""
        if name.lower() not in self.uses:
            self.journal.set_item(self.uses, name.lower(), 1)


def _give_back(uses: dict[str, int], key: str, count: int, taken: str) -> None:
    uses.pop(taken, None)
    if count:
        uses[key] = count


def without_numbers(name: str) -> str:
    """What a node would be called if it, and each scope around it, were the first of its name."""
    return re.sub(ADDED_NUMBER, "", name)


def check_is_text(name: object) -> None:
    if not isinstance(name, str):
        raise TfshTypeError(
            "bad-node-name",
            f"a node's name is a string, not {shown(name)}",
            help='write `name="total"`; if this was meant as another argument, give that one by its keyword',
        ).about(name, "is where the name belongs")


def check_name(name: str, inside_scope: bool) -> None:
    if not (isinstance(name, str) and _LATER.issuperset(name) and (inside_scope or name[:1] in _FIRST)):
        check_is_text(name)
        fixed = "".join(each if each in _LATER else "_" for each in name).lstrip("_-/") or "node"
        raise TfshValueError(
            "bad-node-name",
            f"{name!r} cannot name a node or a scope",
            help=f'use the letters A to Z, digits and _ . - /, and start with a letter or digit: "{fixed}"',
        )
