"""The rules about statements that look as if they did something now, when all they can do is build."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tfsh.advice.clues import mark, quoted
from tfsh.errors import Diagnostic, Span, warning
from tfsh.graph.nodes import Operation, Tensor, Variable

# A loop that builds and runs fewer times than this is a demonstration or a comparison of settings.
GROWING_TURNS = 20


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
    return warning(
        "plus-equals",
        f"`{symbol}` bound `{name}` to a new {result.op.type} node; the variable itself is unchanged",
        span,
        labels=[*mark(span, f"{name} is now a plain tensor"), *mark(variable, "the variable keeps its value")],
        help=f"build an update and run it: `update = {update or f'assign({name}, {name} {symbol[:-1]} ({operand}))'}`, "
        "then `run update`",
    )


def empty_device_scope(block: Span, run: Span | None) -> Diagnostic:
    return warning(
        "empty-device-scope",
        "a device block places the nodes built inside it, and none was built in this one",
        block,
        labels=[*mark(block, "this places nothing"), *mark(run, "a run leaves each node where it was placed")],
        help=f"move the lines that build the nodes into the block: with {block.text} {{ c = a @ b }}",
    )


def growing_graph(repeated: Sequence[Operation], run: Span | None) -> Diagnostic:
    """`repeated` has the newest node from each place that has built again between runs."""
    last = repeated[-1]
    lines = {op.site.line: op for op in repeated if op.site}
    labels = [label for op in list(lines.values())[:-4:-1] for label in mark(op, "built again on each turn")]
    if run and run.line not in lines:
        labels += mark(run, "while the graph is being run")
    code = quoted(last.site)
    name = last.alias or next((tensor.alias for tensor in last.outputs if tensor.alias), "node")
    return warning(
        "growing-graph",
        f"this loop has built the same nodes {GROWING_TURNS} times between runs, "
        f"and the graph has grown to {len(last.graph.operations):,} nodes",
        last.site,
        labels=labels,
        notes=["nodes are never freed, and each run of a new node has to be planned afresh"],
        help=f"build once, above the loop: `{name} = {code}`; inside it, only `run {name}`, "
        "with a placeholder or a variable for what changes",
    )
