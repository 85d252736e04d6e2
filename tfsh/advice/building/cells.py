"""The rule about a notebook's cell that is run again, and so builds a second copy beside the first."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfsh.advice.clues import mark
from tfsh.errors import Diagnostic, warning
from tfsh.graph.graph import Graph
from tfsh.graph.naming import without_numbers
from tfsh.graph.nodes import Node, Operation, operation_of
from tfsh.graph.wording import counted
from tfsh.ops.core.sources import PLACEHOLDER

# What is gathered from the whole graph, so that a left-over copy takes part unseen.
_GATHERED = {
    "variables": "`global_variables()`, a `Saver` and an optimizer take the earlier variables too",
    "summaries": "`summary.merge_all()` takes the earlier summaries too, and so needs their placeholders",
    "losses": "`losses.get_total_loss()` adds the earlier losses too",
    "regularization_losses": "`losses.get_regularization_loss()` adds the earlier losses too",
    "update_ops": "the collection of update ops has the earlier ones too, which need their placeholders",
}
_STILL_USED = "what other cells have built still uses the earlier one, which its name has left"


class _Run(NamedTuple):
    """One run of a cell, and the part of a graph's operations that it built."""

    id: str | None
    text: str
    start: int
    end: int


class _Runs(list[_Run]):
    """Those that built in one graph. The graph holds them, so a new graph starts with none."""


class Cells:
    """A cell is known by its id, which survives an edit, or else by its text."""

    def __init__(self) -> None:
        self._known: set[str | None] = set()

    def has_run(self, id: str | None, text: str) -> bool:
        return text in self._known or (id is not None and id in self._known)

    def ran(self, id: str | None, text: str, graphs: Iterable[Graph]) -> Diagnostic | None:
        """A cell has ended. Whatever is new in these graphs, it has built."""
        self._known |= {id, text}
        found = None
        for graph in graphs:
            runs = graph.store(_Runs)
            now = _Run(id, text, runs[-1].end if runs else 0, len(graph.operations))
            if now.end > now.start:
                earlier = [each for each in runs if each.text == text or (id is not None and each.id == id)]
                runs.append(now)
                if earlier and not graph.retired:
                    found = found or _built_again(graph, earlier, now)
        return found


def _built_again(graph: Graph, earlier: Sequence[_Run], now: _Run) -> Diagnostic | None:
    ops, harm = graph.operations, _harm_of_copies(graph)
    new = {_identity(op): op for op in reversed(ops[now.start : now.end]) if op in harm or op.kind is PLACEHOLDER}
    copies: dict[Operation, tuple[Operation, str]] = {}
    for run in earlier:
        for old in ops[run.start : run.end]:
            is_stranded = old.kind is PLACEHOLDER and any(
                not run.start <= user.id < run.end and not now.start <= user.id < now.end
                for user in old.outputs[0].users
            )
            if (old in harm or is_stranded) and (twin := new.get(_identity(old))):
                copies[twin] = old, harm.get(old, _STILL_USED)
    if not copies:
        return None
    first = min(copies, key=lambda op: op.id)
    others = f", and a copy of {counted(len(copies) - 1, 'other node')}" if len(copies) > 1 else ""
    return warning(
        "cell-run-twice",
        f"this cell has run before, so the graph has both `{copies[first][0].name}` and `{first.name}`{others}",
        first.site,
        labels=mark(first, "built again, beside the earlier one"),
        notes=list(dict.fromkeys(reason for _, reason in copies.values())),
        help="put `reset_default_graph()` before the first line that builds, and run the cells again from there",
    )


def _harm_of_copies(graph: Graph) -> dict[Operation, str]:
    members = ((each, harm) for key, harm in _GATHERED.items() for each in graph.collections.get(key, ()))
    return {operation_of(each): harm for each, harm in members if isinstance(each, Node)}


def _identity(op: Operation) -> tuple[str, str]:
    """What makes a node the copy of another: the program's name for it, or its own without the added numbers."""
    holders = [op, *op.outputs, *(tensor.variable for tensor in op.outputs)]
    alias = next((each.alias for each in holders if each is not None and each.alias), "")
    return op.type, alias or without_numbers(op.name)
