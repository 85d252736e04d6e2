"""Gives an error its place in the program, as it passes through the call, operator or run that caused it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tfsh.errors import Label, OpError, Span, TfshError
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of
from tfsh.lang.syntax.tree import Node, ungrouped

Operand = tuple[Node, Any]  # an expression, and the value that it had

_LONGEST_NAME = 40
_MOST_CALLS_SHOWN = 2
_CALLED_HERE = "in this call"
# Here it is the run that has to change, not the node that failed.
_FAULTS_OF_THE_RUN = ("missing-feed", "uninitialized")


def blame(error: TfshError, span: Span, operands: Iterable[Operand] = ()) -> TfshError:
    """Place the error at `span` unless it has a place, and point its remarks at the operands that they concern."""
    remarks, error.remarks = error.remarks, []
    found = mentions(operands if remarks else ())
    places = [(Span(span.source, node.start, node.end), value) for node, value in found]
    for subject, text in remarks:
        _add_label(error, span, subject, text, places)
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


def mentions(operands: Iterable[Operand]) -> Iterator[Operand]:
    """The operands, and the items of the lists and dicts that are written out among them."""
    waiting = list(operands)[::-1]
    while waiting:
        node, value = waiting.pop()
        yield node, value
        node = ungrouped(node)
        if node.type in ("list", "tuple") and isinstance(value, list | tuple) and len(value) == len(node.children):
            waiting += reversed(list(zip(node.children, value, strict=True)))
        elif node.type == "dict" and isinstance(value, dict) and len(value) == len(node.children):
            for entry, pair in zip(node.children, value.items(), strict=True):
                waiting += zip(entry.children, pair, strict=True) if len(entry.children) == 2 else ()


def _add_label(error: TfshError, span: Span, subject: object, text: str, places: list[tuple[Span, Any]]) -> None:
    place = next((where for where, value in places if _stands_for(value, subject)), None)
    if not isinstance(subject, Tensor | Variable | Operation):
        error.at(place, f"{place.text if place and place.text.isidentifier() else 'this'} {text}")
        return
    made, name = operation_of(subject).site, subject.label.strip("`")
    if place is None and made == span and isinstance(subject, Tensor):
        place = _host_operand(subject, places)
    if place is not None:
        if made is not None and not _within(made, span):
            where = f"line {made.line}" + ("" if made.source.name == span.source.name else f" of {made.source.name}")
            text += f" (made on {where})"
        is_nameless = name == span.text or _goes_by_node_name(subject)
        if place.text.isidentifier() or is_nameless:
            written = place.text if len(place.text) <= _LONGEST_NAME and "\n" not in place.text else "this"
            if is_nameless or (name.isidentifier() and f"`{written}`" not in error.message + error.help):
                _rename(error, name, written)
            name = written
    label = Label(place or made or span, f"{name} {text}")
    if label not in error.labels:
        error.labels.append(label)


def _goes_by_node_name(node: Tensor | Variable | Operation) -> bool:
    owner = (node.variable if isinstance(node, Tensor) else None) or node
    return not owner.alias and node.label.strip("`").partition(":")[0] == operation_of(owner).name


def _host_operand(tensor: Tensor, places: list[tuple[Span, Any]]) -> Span | None:
    """The one array or list among the operands from which this constant can have been made."""
    if tensor.op.op_def.role != "constant" or not tensor.shape.dims:
        return None
    arrays = [where for where, value in places if isinstance(value, np.ndarray) and value.shape == tensor.shape.dims]
    lists = [where for where, value in places if isinstance(value, list) and len(value) == tensor.shape.dims[0]]
    return (arrays or lists)[0] if len(arrays) == 1 or (lists and not arrays) else None


def _rename(error: TfshError, old: str, new: str) -> None:
    """Speak of a node as this line does: by its expression, or by a function's own name for its argument."""
    error.message = error.message.replace(f"`{old}`", f"`{new}`")
    error.help = new.join(re.split(rf"(?<=[`(]){re.escape(old)}(?=[`,)])|(?<=: ){re.escape(old)}(?=\[)", error.help))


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
        # Marks must not overlap, so the run's first word stands for it if one of its feeds is marked.
        is_marked = any(_within(label.span, run) for label in error.labels)
        first_word = re.match(r"[\w.]*", run.text)
        error.at(run._replace(end=run.start + first_word.end()) if is_marked and first_word else run, "in this run")
