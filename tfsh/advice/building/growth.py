"""The rule about a loop that builds the same nodes again between its runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from weakref import ref

from tfsh.advice.clues import mark, quoted
from tfsh.errors import Diagnostic, Span, warning
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation

# A loop that builds and runs fewer times than this is a demonstration or a comparison of settings.
_TURNS = 20
# One that builds on its last turn's nodes may be adding the terms of a series, and looking at each partial sum.
_TURNS_OF_A_CHAIN = 100


class Growth:
    def __init__(self) -> None:
        self.built: dict[Span | None, Operation] = {}  # since the last run, the newest from each place
        self._loop: Span | None = None
        self._turns: Counter[tuple[ref[Graph], Span | None]] = Counter()  # how often each has built between runs
        self._size = 0  # of the graph, at the last turn
        self._is_reported = False

    def turn(self, loop: Span | None, run: Span | None) -> Diagnostic | None:
        """A run follows some building. `loop` is the outermost statement that may be repeating both."""
        built, self.built = self.built, {}
        if loop != self._loop:
            self._loop, self._is_reported = loop, False
            self._turns.clear()
        if loop is None or self._is_reported:
            return None
        places = {(ref(op.graph), site): op for site, op in built.items()}
        self._turns.update(places.keys())
        sources = (tensor.op for op in built.values() for tensor in op.inputs if tensor.variable is None)
        is_chain = any(op.id < self._size and op.site in built and op.inputs for op in sources)
        self._size = max(op.id for op in built.values()) + 1
        limit = _TURNS_OF_A_CHAIN if is_chain else _TURNS
        repeated = [op for place, op in places.items() if self._turns[place] >= limit]
        self._is_reported = bool(repeated)
        return _report(sorted(repeated, key=lambda op: op.id), limit, run) if repeated else None


def _report(repeated: Sequence[Operation], turns: int, run: Span | None) -> Diagnostic:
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
        f"this loop has built the same nodes {turns} times between runs, "
        f"and the graph has grown to {len(last.graph.operations):,} nodes",
        last.site,
        labels=labels,
        notes=["nodes are never freed, and each run of a new node has to be planned afresh"],
        help=f"build once, above the loop: `{name} = {code}`; inside it, only `run {name}`, "
        "with a placeholder or a variable for what changes",
    )
