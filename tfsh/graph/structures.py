"""Nested lists, tuples and dicts of tensors, as `group`, `cond` and `while_loop` take and give them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from tfsh import limits
from tfsh.errors import LimitError, TfshTypeError, TfshValueError


def is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple | dict)


def as_list(value: Any) -> list[Any]:
    """The items of a list or tuple, or else the one value."""
    return list(value) if isinstance(value, list | tuple) else [value]


def _items(value: Any) -> list[Any]:
    return [value[key] for key in sorted(value)] if isinstance(value, dict) else list(value)


def flatten(value: Any, like: Any = None, depth: int = 0) -> list[Any]:
    """The leaves, with a dict's in the order of its keys. With `like`, only as deep as that goes."""
    guide = value if like is None else like
    if not (is_nested(value) and is_nested(guide)):
        return [value]
    if not depth:
        limits.check_nesting(value)
    if depth > limits.NESTING_DEPTH:
        message = f"these values are nested more than {limits.NESTING_DEPTH} deep"
        raise LimitError("too-deep", message, help="check that no list holds itself")
    guides = _items(guide) + [None] * len(value)
    return [leaf for item, each in zip(_items(value), guides, strict=False) for leaf in flatten(item, each, depth + 1)]


def pack(like: Any, leaves: Iterable[Any]) -> Any:
    """A structure like the given one, with other leaves."""
    return _packed(like, iter(leaves))


def _packed(like: Any, leaves: Iterator[Any]) -> Any:
    if not is_nested(like):
        return next(leaves)
    items = [_packed(item, leaves) for item in _items(like)]
    if isinstance(like, dict):
        by_key = dict(zip(sorted(like), items, strict=True))
        return {key: by_key[key] for key in like}
    return type(like)(*items) if hasattr(like, "_fields") else type(like)(items)


def check_alike(first: Any, second: Any, message: str, help: str) -> None:
    """Raise unless two values are nested alike. The message has a ``{}`` for the outline of each."""
    limits.check_nesting([first, second])
    pending = [(first, second)]
    while pending:
        a, b = pending.pop()
        if not is_nested(a) and not is_nested(b):
            continue
        if type(a) is type(b) and len(a) == len(b) and (not isinstance(a, dict) or a.keys() == b.keys()):
            pending += zip(_items(a), _items(b), strict=True)
            continue
        kind = TfshTypeError if is_nested(a) and is_nested(b) and type(a) is not type(b) else TfshValueError
        raise kind("structure-mismatch", message.format(_outline(first), _outline(second)), help=help)


def _outline(value: Any) -> str:
    return repr(pack(value, ["value"] * len(flatten(value)))).replace("'value'", "value")
