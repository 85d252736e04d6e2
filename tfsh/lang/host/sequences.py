"""Going through a sequence, and making a list of one, without running out of memory or ignoring Ctrl-C."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from tfsh import limits
from tfsh.errors import LimitError, TfshTypeError
from tfsh.lang.host.kinds import SYMBOLIC, describe, needs_a_value

SEQUENCES = (str, bytes, list, tuple)
POINTER_BYTES = 8
# A pointer, and the small object that it points to.
_NEW_ITEM_BYTES = 40


def length_of(items: Any) -> int:
    """How many items there are, even past what Python's `len` can count; 0 if that is not known."""
    if isinstance(items, range):
        return max(0, -((items.start - items.stop) // items.step))
    return items.length if isinstance(items, Lazy) else operator.length_hint(items)


def check_length(items: object) -> None:
    """Refuse to make a list of these items if it could not be held."""
    length = length_of(items)
    each = POINTER_BYTES if isinstance(items, list | tuple) else _NEW_ITEM_BYTES
    limits.check_allocation(length * each, "a list this long")


def iterate(items: Any, user: str) -> Iterator[Any]:
    """The items one by one. The loop is Python's, so that Ctrl-C gets through where C code would not look."""
    if isinstance(items, SYMBOLIC):
        raise needs_a_value(items, user)
    try:
        each = iter(items)
    except TypeError:
        raise TfshTypeError(
            "bad-argument",
            f"{user} goes through several items, and this is {describe(items)}",
            help="give it a list, a tuple or an array; to count up to a number, write range(n)",
        ) from None
    return (item for item in each)


def collect(items: Any, user: str = "list") -> list[Any]:
    each = iterate(items, user)
    check_length(items)
    return list(each)


class Lazy:
    """What `zip` and `enumerate` give: items made on demand, once, whose number is known beforehand."""

    __slots__ = ("_items", "_maker", "depth", "length")

    def __init__(self, maker: str, items: Iterable[Any], length: int, sources: Iterable[Any] = ()) -> None:
        self.depth: int = 1 + max((each.depth for each in sources if isinstance(each, Lazy)), default=0)
        if self.depth > limits.NESTING_DEPTH:
            message = f"`{maker}` is nested more than {limits.NESTING_DEPTH} deep"
            raise LimitError("too-deep", message, help=f"keep its items in a list: `list({maker}(...))`")
        self._maker = maker
        self._items = iter(items)
        self.length = length

    def __iter__(self) -> Iterator[Any]:
        return self._items

    def __repr__(self) -> str:
        return f"<{self._maker} object>"
