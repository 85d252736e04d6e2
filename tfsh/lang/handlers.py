"""`try`, and the `catch` and `except` blocks that take its errors."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfsh.errors import TfshError
from tfsh.graph.wording import nearest
from tfsh.lang.names import Store, target
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node, ungrouped

_PYTHONS_KINDS = {
    name: kind for name, kind in vars(builtins).items() if isinstance(kind, type) and issubclass(kind, BaseException)
}


class Caught(NamedTuple):
    """The `e` of ``catch e``."""

    kind: str
    message: str

    def __repr__(self) -> str:
        return f"{self.kind}: {self.message}"


class Excepted(Caught):
    """The `e` of ``except Kind as e``, which prints as it does in Python."""

    def __str__(self) -> str:
        return self.message


class _Handler(NamedTuple):
    kinds: list[str]  # With none, it takes every error.
    store: Store | None
    block: Code

    def takes(self, error: TfshError) -> bool:
        return not self.kinds or any(_is_of_kind(error, kind) for kind in self.kinds)


def _is_of_kind(error: TfshError, kind: str) -> bool:
    if kind in _PYTHONS_KINDS:
        return issubclass(_PYTHONS_KINDS.get(error.kind, Exception), _PYTHONS_KINDS[kind])
    return any(getattr(each, "kind", "") == kind for each in type(error).__mro__)


def _own_kinds(base: type[TfshError] = TfshError) -> Iterator[str]:
    for each in base.__subclasses__():
        yield each.kind
        yield from _own_kinds(each)


def _kind(scope: Scope, node: Node) -> str:
    """Kinds are no values of the language, so they are read from the text: `KeyError`, `tf.errors.OutOfRangeError`."""
    path, _, name = scope.span(node).text.rpartition(".")
    known = [*_own_kinds(), *_PYTHONS_KINDS]
    if (name in known and path in ("", "tf")) or (path.endswith("errors") and name.endswith("Error")):
        return name
    meant = nearest(name, known)
    advice = (
        f"did you mean `{meant}`?" if meant else "write `except ValueError as e`, or `except Exception as e` for any"
    )
    raise scope.error(node, f"`{scope.span(node).text:.60}` is no kind of error", advice)


def _handler(scope: Scope, node: Node) -> _Handler:
    written = [ungrouped(each) for each in node.items("kinds")]
    kinds = [_kind(scope, kind) for each in written for kind in (each.children if each.type == "tuple" else [each])]
    stores = [target(scope, name) for name in node.all("NAME")]
    return _Handler(kinds, stores[0] if stores else None, scope.compile(node.children[-1]))


def _try(scope: Scope, node: Node) -> Code:
    body, handlers = scope.compile(node.children[0]), [_handler(scope, each) for each in node.all("handler")]

    def code(frame: Frame) -> Any:
        try:
            return body(frame)
        except TfshError as error:
            handler = next((each for each in handlers if each.takes(error)), None)
            if not error.catchable or (handlers and handler is None):
                raise
            facts = error.kind, " ".join(error.message.splitlines())
        if handler is None:
            return scope.machine.context.output.print(repr(Caught(*facts)))
        if handler.store:
            handler.store(frame, Excepted(*facts) if handler.kinds else Caught(*facts))
        return handler.block(frame)

    return code


RULES: dict[str, Rule] = {"try": _try}
