"""The rules about statements that look as if they did something now, when all they can do is build."""

from __future__ import annotations

import re
from typing import NamedTuple

from tfsh.advice.clues import mark, quoted
from tfsh.errors import Diagnostic, Replace, Span, suggest, warning
from tfsh.graph.events import Block
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.ops.core.plumbing import NO_OP


class Augmented(NamedTuple):
    """A statement such as ``n += 1``, whose left side held a variable."""

    variable: Variable
    result: Tensor
    left: Span
    symbol: str
    right: Span


def plus_equals(statement: Augmented) -> Diagnostic:
    variable, result, left, symbol, right = statement
    name, span = left.text, left._replace(end=right.end)
    operand = quoted(right)
    update = {"+=": f"assign_add({name}, {operand})", "-=": f"assign_sub({name}, {operand})"}.get(symbol)
    update = update or f"assign({name}, {name} {symbol[:-1]} ({operand}))"
    return warning(
        "plus-equals",
        f"`{symbol}` bound `{name}` to a new {result.op.type} node; the variable itself is unchanged",
        span,
        labels=[*mark(span, f"{name} is now a plain tensor"), *mark(variable, "the variable keeps its value")],
        help=f"build an update and run it: `update = {update}`, then `run update`",
        suggestion=suggest(Replace(span, f"run {update}")) if operand != "..." else None,
    )


def dataset_dropped(value: object, span: Span) -> Diagnostic | None:
    """`value` is the result of a call that stands alone as a statement."""
    methods = "|".join(getattr(value, "MEMBERS", ())) if hasattr(type(value), "flat_map") else ""
    found = methods and re.match(rf"([\w.]+?)\.({methods})\(", span.text)
    if not found:
        return None
    return warning(
        "dataset-dropped",
        f"`{found[2]}` gives a new dataset, and nothing keeps that, so `{found[1]}` is unchanged",
        span,
        labels=mark(span, "built, and then dropped"),
        help=f"keep the result: `{found[1]} = {quoted(span)}`",
        suggestion=suggest(Replace(span._replace(end=span.start), f"{found[1]} = "), certain=True),
    )


class _Open:
    def __init__(self, kind: Block, graph: Graph) -> None:
        self.kind = kind
        self.graph = graph
        self.size = len(graph.operations)
        self.has_variables = False  # `get_variable` builds nothing when it reuses
        self.run: Span | None = None


class Blocks:
    """The `with` blocks that are open, and the places of those that have been of use."""

    def __init__(self) -> None:
        self._open: list[_Open] = []
        self._useful: set[Span | None] = set()

    def begin(self, kind: Block, graph: Graph) -> None:
        self._open.append(_Open(kind, graph))

    def variable_given(self) -> None:
        for block in self._open:
            block.has_variables = True

    def ran(self, run: Span | None) -> None:
        for block in self._open:
            block.run = run

    def end(self, head: Span | None) -> Diagnostic | None:
        block = self._open.pop() if self._open else None
        if block is None or head is None or head in self._useful:
            return None
        made = block.graph.operations[block.size :]
        if block.has_variables or any(op.kind is not NO_OP or block.kind != "device" for op in made):
            self._useful.add(head)
            return None
        return _empty_device_scope(head, block.run) if block.kind == "device" else _empty_control_block(head)


def _empty_control_block(head: Span) -> Diagnostic:
    return warning(
        "empty-control-block",
        "this block makes the nodes built inside it wait, and none was built in it",
        head,
        labels=mark(head, "nothing waits for these"),
        help="giving a tensor another name builds no node; write `out = identity(result)` inside the block",
    )


def _empty_device_scope(head: Span, run: Span | None) -> Diagnostic:
    return warning(
        "empty-device-scope",
        "a device block places the nodes built inside it, and none was built in this one",
        head,
        labels=[*mark(head, "this places nothing"), *mark(run, "a run leaves each node where it was placed")],
        help=f"move the lines that build the nodes into the block: `with {head.text} {{ c = a @ b }}`",
    )
