"""The rules about statements that look as if they did something now, when all they can do is build."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tfsh.advice.clues import code_for, is_optimizer, is_update, listing, mark, updated_variable
from tfsh.errors import Diagnostic, Span, warning
from tfsh.graph.nodes import Operation, Tensor, Variable

# A loop that builds and runs fewer times than this is a demonstration or a comparison of settings.
GROWING_TURNS = 20
_LONGEST_QUOTED = 60


class Augmented(NamedTuple):
    """A statement such as ``n += 1``, whose left side held a variable."""

    variable: Variable
    result: Tensor
    left: Span
    symbol: str
    right: Span


def assign_never_run(value: object, made: Collection[Operation], span: Span) -> Diagnostic | None:
    """`value` is the result of a call that stands alone as a statement, and `made` has the nodes that it built."""
    items = value if isinstance(value, list | tuple) else [value]
    ops = [item.op if isinstance(item, Tensor) else item for item in items if isinstance(item, Tensor | Operation)]
    updates = _updates_behind([op for op in ops if op in made], made)
    variables = list(dict.fromkeys(filter(None, map(updated_variable, updates))))
    if not variables or all(map(_has_name, ops)):
        return None
    call = span.text if len(span.text) <= _LONGEST_QUOTED and "\n" not in span.text else "..."
    what, fix = "an update", f"run it: `run {call}`; or keep it for later: `update = {call}`"
    if steps := [variable for op in updates if is_optimizer(op) and (variable := updated_variable(op))]:
        what, fix, variables = "a training step", f"keep it, `train = {call}`, then `run train` for each step", steps
    elif all(variable.initializer in updates for variable in variables):
        what, fix = "an initializer", f"run it: `run {call}`; or just type `init`"
    return warning(
        "assign-never-run",
        f"this only builds {what}; nothing runs it, so {listing(variables)} will not change",
        span,
        labels=mark(span, "built, and then dropped"),
        help=fix,
    )


def _has_name(op: Operation) -> bool:
    """A shell name, or a node name of the program's choosing, by which a run can still ask for it."""
    chosen = op.site is not None and any(quote + op.name.rpartition("/")[2] + quote in op.site.text for quote in "\"'")
    return chosen or bool(op.alias) or any(tensor.alias for tensor in op.outputs)


def _updates_behind(roots: Sequence[Operation], made: Collection[Operation]) -> list[Operation]:
    seen, pending = set(roots), list(roots)
    while pending:
        op = pending.pop()
        near = {other for other in op.predecessors if other in made or (op.type == "NoOp" and is_update(other))}
        pending += near - seen
        seen |= near
    return sorted(filter(is_update, seen), key=lambda op: op.id)


def plus_equals(statement: Augmented) -> Diagnostic:
    variable, result, left, symbol, right = statement
    name, span = left.text, left._replace(end=right.end)
    operand = right.text if len(right.text) <= _LONGEST_QUOTED and "\n" not in right.text else "..."
    update = {"+=": f"assign_add({name}, {operand})", "-=": f"assign_sub({name}, {operand})"}.get(symbol)
    return warning(
        "plus-equals",
        f"`{symbol}` bound `{name}` to a new {result.op.type} node; the variable itself is unchanged",
        span,
        labels=[*mark(span, f"{name} is now a plain tensor"), *mark(variable, "the variable keeps its value")],
        help=f"build an update and run it: `update = {update or f'assign({name}, {name} {symbol[0]} ({operand}))'}`, "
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
    code = last.site.text if last.site and len(last.site.text) <= _LONGEST_QUOTED else code_for(last)
    name = last.alias or next((tensor.alias for tensor in last.outputs if tensor.alias), "node")
    return warning(
        "growing-graph",
        f"this loop has built the same nodes {GROWING_TURNS} times between runs, "
        f"and the graph has grown to {len(last.graph.operations):,} nodes",
        last.site,
        labels=labels,
        notes=["nodes are never freed, and each run of a new node has to be planned afresh"],
        help=f"build once, above the loop: `{name} = {code}`; inside it, only `run {name}`, and feed what changes",
    )
