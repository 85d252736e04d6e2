"""Going through a sequence, listing it and ordering it, without running out of memory or ignoring Ctrl-C."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tfsh import limits
from tfsh.errors import LimitError, TfshError, TfshTypeError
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
    except TfshError:
        raise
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


def in_order(choose: Callable[..., Any], items: Iterable[Any], key: Any, instead: str, **options: Any) -> Any:
    """Call `min`, `max` or `sorted`. Comparing two tensors would add a node, so one that is compared is refused."""
    user = choose.__name__

    def comparable(item: Any) -> Any:
        limits.check_nesting(value := item if key is None else key(item))
        if isinstance(value, SYMBOLIC):
            raise needs_a_value(value, user, instead)
        return _guarded(value, user)

    return choose(items, key=comparable, **options)


def _guarded(value: Any, user: str) -> Any:
    """In `(loss, tensor)` the tensor is looked at only if two losses are equal, so it may fail only then."""
    if type(value) in (list, tuple):
        return type(value)(_guarded(part, user) for part in value)
    return _Uncompared(value, user) if isinstance(value, SYMBOLIC) else value


class _Uncompared:
    def __init__(self, tensor: Any, user: str) -> None:
        self._tensor = tensor
        self._user = user

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Uncompared) and self._tensor is other._tensor

    def __hash__(self) -> int:
        return hash(self._tensor)

    def __lt__(self, other: object) -> bool:
        raise needs_a_value(self._tensor, self._user)

    __gt__ = __lt__
