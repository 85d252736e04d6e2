"""The rules about an update that is built and never run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from tfsh.advice.clues import is_optimizer, is_update, listing, mark, quoted, updated_variable
from tfsh.errors import Diagnostic, InsertBefore, Replace, Span, suggest, warning
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.structures import as_list
from tfsh.graph.walks import reached
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import NO_OP
from tfsh.ops.state.storage import ASSIGN, ASSIGN_ADD, ASSIGN_SUB

ASSIGNMENTS = (ASSIGN, ASSIGN_ADD, ASSIGN_SUB)


def assign_never_run(value: object, made: Collection[Operation], named: object, span: Span) -> Diagnostic | None:
    """`value` is the result of a call that stands alone as a statement, and `made` has the nodes that it built.

    `named` is a result that was given `name=`, by which a run can still ask for it.
    """
    items = as_list(value)
    ops = [item.op if isinstance(item, Tensor) else item for item in items if isinstance(item, Tensor | Operation)]
    updates = _updates_behind([op for op in ops if op in made], made)
    variables = list(dict.fromkeys(filter(None, map(updated_variable, updates))))
    if not variables or all(map(_has_alias, ops)) or any(item is named for item in items):
        return None
    call = quoted(span)
    suggestion = suggest(Replace(span, "run {}"))
    what, fix = "an update", f"run it: `run {call}`; or keep it for later: `update = {call}`"
    if steps := [variable for op in updates if is_optimizer(op) and (variable := updated_variable(op))]:
        what, fix, variables = "a training step", f"keep it, `train = {call}`, then `run train` for each step", steps
    elif all(variable.initializer in updates for variable in variables):
        what, fix = "an initializer", f"run it: `run {call}`; or just type `init new=true`"
    return warning(
        "assign-never-run",
        f"this only builds {what}; nothing runs it, so {listing(variables)} will not change",
        span,
        labels=mark(span, "built, and then dropped"),
        help=fix,
        suggestion=None if steps else suggestion,
    )


def _has_alias(op: Operation) -> bool:
    return bool(op.alias) or any(tensor.alias for tensor in op.outputs)


def _has_a_use(update: Operation) -> bool:
    """Whether the program does more with its name than show it. It may run it in a branch that was not taken."""
    name, site = update.outputs[0].alias, update.site
    if site is None or not name.isidentifier():  # An object's attribute may be meant for other programs.
        return True
    lines = [line.partition("#")[0] for line in site.source.text[site.end :].split("\n")]
    shown = rf"\s*(print\b)?[\s(]*{name}[\s)]*"
    return any(re.search(rf"\b{name}\b", line) and not re.fullmatch(shown, line) for line in lines)


def _updates_behind(roots: Sequence[Operation], made: Collection[Operation]) -> list[Operation]:
    def near(op: Operation) -> Iterator[Operation]:
        return (other for other in op.predecessors if other in made or (op.kind is NO_OP and is_update(other)))

    return sorted(filter(is_update, reached(roots, near)), key=lambda op: op.id)


class _Updates:
    """The named updates of one graph, and the variables that its runs have changed."""

    def __init__(self) -> None:
        self.waiting: dict[Variable, Operation] = {}
        self.changed: set[Variable] = set()


class NamedUpdates:
    """An update that has a name may be run at any time, so only the end of a file shows that it never was."""

    def __init__(self) -> None:
        self._fetched: dict[Variable, Span | None] = {}

    def built(self, update: Operation) -> None:
        variable, known = update.inputs[0].variable, update.graph.store(_Updates)
        if variable and update.outputs[0].alias and variable not in known.changed:
            known.waiting.setdefault(variable, update)

    def ran(self, changed: Iterable[Variable], fetches: Iterable[Tensor | Operation], run: Span | None) -> None:
        for variable in changed:
            known = variable.graph.store(_Updates)
            known.changed.add(variable)
            known.waiting.pop(variable, None)
            self._fetched.pop(variable, None)
        for fetch in fetches:
            if isinstance(fetch, Tensor) and fetch.variable and fetch.variable in fetch.graph.store(_Updates).waiting:
                self._fetched.setdefault(fetch.variable, run)

    def never_run(self) -> Iterator[Diagnostic]:
        fetched, self._fetched = self._fetched, {}
        for variable, run in fetched.items():
            update = variable.graph.store(_Updates).waiting[variable]
            if not update.removed and not _has_a_use(update):
                yield warning(
                    "assign-never-run",
                    f"{update.label} was built and never run, so {variable.label} has not changed",
                    update.site,
                    labels=[*mark(update, "this only builds the update"), *mark(run, "this gives the starting value")],
                    help=f"run it first: `run {spelling(update)}`",
                    suggestion=suggest(InsertBefore(run, f"run {spelling(update)}")) if run else None,
                )
