"""Reading and binding names, and the other targets of an assignment."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from tfsh.errors import Span, TfshError, TfshValueError
from tfsh.graph.wording import counted
from tfsh.lang.blame import blame
from tfsh.lang.host.kinds import SYMBOLIC, needs_a_value
from tfsh.lang.host.sequences import collect, iterate
from tfsh.lang.library import MISSING
from tfsh.lang.machine import NODES, UNBOUND
from tfsh.lang.operators import set_item
from tfsh.lang.scope import OUTER, Code, Frame, Scope
from tfsh.lang.syntax.tree import Node, ungrouped
from tfsh.ops.core.conversion import spelling

Store = Callable[[Frame, Any], None]


def bound_value(scope: Scope, word: str) -> Code:
    """Code that gives what the program has bound to a name, or UNBOUND."""
    depth = scope.depth_of(word)
    if depth is None:
        get = scope.machine.names.get
        return lambda frame: get(word, UNBOUND)

    def local(frame: Frame) -> Any:
        for _ in range(depth):
            frame = frame[OUTER]
        return frame.get(word, UNBOUND)

    return local if depth else lambda frame: frame.get(word, UNBOUND)


def name(scope: Scope, node: Node) -> Code:
    word, names = node.text, scope.machine.names
    bound = bound_value(scope, word)

    def read_local(frame: Frame) -> Any:
        value = bound(frame)
        return _from_library(scope, node) if value is UNBOUND else value

    def read_global(frame: Frame) -> Any:
        return names[word] if word in names else _from_library(scope, node)

    return read_global if scope.depth_of(word) is None else read_local


def called_name(scope: Scope, node: Node) -> Code:
    """A called name that holds no function means the library's, so `relu = relu(x)` hides nothing."""
    read, library = name(scope, node), scope.machine.library

    def code(frame: Frame) -> Any:
        value = read(frame)
        return value if callable(value) or not callable(offered := library.get(node.text)) else offered

    return code


def _from_library(scope: Scope, node: Node) -> Any:
    value = scope.machine.library.get(node.text)
    if value is MISSING:
        from tfsh.lang.hints.names import unknown_name

        raise unknown_name(scope, node)
    return value


def target(scope: Scope, node: Node, *, names_nodes: bool = False) -> Store:
    """Code that stores a value. With `names_nodes`, a node takes the name as its alias."""
    node = ungrouped(node)
    if node.type == "NAME":
        return _store_name(scope, node, names_nodes)
    if node.type in ("tuple", "list"):
        return _store_each(scope, node, names_nodes)
    if node.type != "subscript":
        from tfsh.lang.hints.names import bad_target

        raise bad_target(scope, node)
    container, key = map(scope.compile, node.children)
    span = scope.span(node)
    return lambda frame, value: set_item(span, container(frame), key(frame), value)


def _store_name(scope: Scope, node: Node, names_nodes: bool) -> Store:
    word, span, machine = node.text, scope.span(node), scope.machine
    is_global = not scope.locals

    def store(frame: Frame, value: Any) -> None:
        if is_global:
            machine.bind(word, value, span)
        else:
            frame[word] = value
        if names_nodes and isinstance(value, NODES):
            machine.give_alias(value, word, is_global=is_global)

    return store


def _store_each(scope: Scope, node: Node, names_nodes: bool) -> Store:
    parts, span = node.children, scope.span(node)
    starred = [index for index, part in enumerate(parts) if part.type == "star"]
    if len(starred) > 1:
        raise scope.error(parts[starred[1]], "only one name can take the rest", "keep one `*`: first, *rest = items")
    stores = [target(scope, p.children[0] if p.type == "star" else p, names_nodes=names_nodes) for p in parts]
    count = len(stores)

    def store(frame: Frame, value: Any) -> None:
        if starred or type(value) not in (tuple, list) or len(value) != count:
            try:
                value = _unpacked(value, count, starred[0] if starred else None, span)
            except TfshError as error:
                raise blame(error, span) from None
        for each, item in zip(stores, tuple(value), strict=True):
            each(frame, item)

    return store


def each_of(value: Any, user: str) -> Iterator[Any]:
    """As in TensorFlow's graph mode, a tensor has no items to go through."""
    if isinstance(value, SYMBOLIC):
        raise needs_a_value(value, user, f"unstack({spelling(value)})")
    return iterate(value, user)


def _unpacked(value: Any, count: int, rest: int | None, span: Span) -> list[Any]:
    user = f"`{span.text} = ...`"
    items = list(islice(each_of(value, user), count + 1)) if rest is None else collect(value, user)
    if rest is not None and len(items) >= count - 1:
        end = len(items) - (count - rest - 1)
        return [*items[:rest], items[rest:end], *items[end:]]
    if len(items) != count:
        found = f"more than {count}" if len(items) > count else len(items)
        raise TfshValueError(
            "unpack-count",
            f"`{span.text}` takes {counted(count - (rest is not None), 'value')}, and got {found}",
            help="write one name for each value, with `_` for a value that you do not need",
        )
    return items
