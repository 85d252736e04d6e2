"""Gives an error its place in the program, as it passes through the call, operator or run that caused it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from tfsh.errors import Label, OpError, Source, Span, TfshError
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of
from tfsh.lang.syntax.tree import Node, ungrouped

Operand = tuple[Node, Any]  # an expression, and the value that it had

_MOST_CALLS_SHOWN = 2
_CALLED_HERE = "in this call"
# Here it is the run that has to change, not the node that failed.
_FAULTS_OF_THE_RUN = ("missing-feed", "uninitialized")


def blame(error: TfshError, span: Span, operands: Iterable[Operand] = ()) -> TfshError:
    """Place the error at `span` unless it has a place, and point its remarks at the operands that they concern."""
    remarks, error.remarks = error.remarks, []
    mentions = list(_mentions(span.source, operands)) if remarks else []
    for subject, text in remarks:
        _add_label(error, span, subject, text, mentions)
    if error.span is None:
        error.span = span
        if isinstance(error, OpError) and isinstance(error.op, Operation):
            _point_at_node(error, error.op, span)
    return error


def blame_call(error: TfshError, span: Span, operands: Iterable[Operand]) -> TfshError:
    """As `blame`. An error from inside a function shows its innermost call, and its outermost."""
    if error.span is not None and not _within(error.span, span):
        calls = [label for label in error.labels if label.text == _CALLED_HERE]
        if len(calls) == _MOST_CALLS_SHOWN:
            error.labels.remove(calls.pop())
        if not any(_within(label.span, span) for label in calls):
            error.at(span, _CALLED_HERE)
    return blame(error, span, operands)


def _within(inner: Span, outer: Span) -> bool:
    return inner.source is outer.source and outer.start <= inner.start and inner.end <= outer.end


def _mentions(source: Source, operands: Iterable[Operand]) -> Iterator[tuple[Span, Any]]:
    waiting = list(operands)[::-1]
    while waiting:
        node, value = waiting.pop()
        yield Span(source, node.start, node.end), value
        node = ungrouped(node)
        if node.type in ("list", "tuple") and isinstance(value, list | tuple) and len(value) == len(node.children):
            waiting += reversed(list(zip(node.children, value, strict=True)))


def _add_label(error: TfshError, span: Span, subject: object, text: str, mentions: list[tuple[Span, Any]]) -> None:
    place = next((where for where, value in mentions if _stands_for(value, subject)), None)
    if not isinstance(subject, Tensor | Variable | Operation):
        error.at(place, text)
        return
    made, name = operation_of(subject).site, subject.label.strip("`")
    if place is not None:
        if made is not None and not _within(made, span):
            where = f"line {made.line}" + ("" if made.source.name == span.source.name else f" of {made.source.name}")
            text += f" (made on {where})"
        name = place.text if place.text.isidentifier() else name
    label = Label(place or made or span, f"{name} {text}")
    if label not in error.labels:
        error.labels.append(label)


def _stands_for(value: object, subject: object) -> bool:
    if isinstance(value, Variable):
        return any(subject is each for each in (value, value.ref, value.read, value.op))
    return value is subject or (isinstance(value, Tensor) and value.op is subject)


def _point_at_node(error: TfshError, op: Operation, run: Span) -> None:
    if op.site is None or error.name in _FAULTS_OF_THE_RUN:
        return
    error.span = op.site
    if not any(label.span == op.site for label in error.labels):
        error.at(op.site, f"this made the {op.type} node that failed")
    if not _within(op.site, run):
        error.at(run, "in this run")
