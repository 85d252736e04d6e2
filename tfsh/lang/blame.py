"""Hands an error the operands of the call, operator or run that caused it, as it passes through."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from tfsh.diagnosis.pointing import point
from tfsh.errors import Source, Span, TfshError
from tfsh.graph.mentions import Fed, Mention
from tfsh.lang.syntax.tree import Node, ungrouped

Operand = tuple[Node, Any]  # an expression, and the value that it had

_MOST_CALLS_SHOWN = 2
_CALLED_HERE = "in this call"


def blame(error: TfshError, span: Span, operands: Iterable[Operand] = ()) -> TfshError:
    """Place the error at `span` unless it has a place, and point its remarks at the operands that they concern."""
    return point(error, span, mentions(span.source, operands))


def blame_call(error: TfshError, span: Span, operands: Iterable[Operand]) -> TfshError:
    """As `blame`. An error from inside a function shows its innermost call, and its outermost."""
    if error.span is not None and not span.holds(error.span):
        calls = [label for label in error.labels if label.text == _CALLED_HERE]
        if len(calls) == _MOST_CALLS_SHOWN:
            error.labels.remove(calls.pop())
        if not any(span.holds(label.span) for label in calls):
            error.at(span, _CALLED_HERE)
    return blame(error, span, operands)


def mentions(source: Source, operands: Iterable[Operand]) -> list[Mention]:
    return [Mention(Span(source, node.start, node.end), value) for node, value in with_items(operands)]


def with_items(operands: Iterable[Operand]) -> Iterator[Operand]:
    """The operands, and the items of the lists and dicts that are written out among them."""
    waiting = list(operands)[::-1]
    while waiting:
        node, value = waiting.pop()
        yield node, value
        node = ungrouped(node)
        if node.type in ("list", "tuple") and isinstance(value, list | tuple) and len(value) == len(node.children):
            waiting += reversed(list(zip(node.children, value, strict=True)))
        elif node.type == "dict" and isinstance(value, dict) and len(value) == len(node.children):
            for entry, (key, item) in zip(node.children, value.items(), strict=True):
                waiting += paired(entry, key, item) if len(entry.children) == 2 else ()


def paired(pair: Node, key: Any, value: Any) -> list[Operand]:
    """The two sides of a feed, or of a dict's entry, which may be one."""
    left, right = pair.children
    return [(left, key), (right, value), (right, Fed(key))]
