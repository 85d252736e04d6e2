"""`model` as a table."""

from __future__ import annotations

from collections.abc import Iterable

from tfsh.display.brief import some_of
from tfsh.display.learning.model import LayerRow, ModelSummary, Weight
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.view import NAME, OP, QUIET, TYPE, VARIABLE, WRONG, Line, View, wrap
from tfsh.graph.wording import counted

_MOST_ROWS = 36
_MOST_WEIGHTS = 6
_COLUMNS = (
    Column("layer", NAME, least=12),
    Column("kind", OP, least=12),
    Column("output", TYPE, least=18),
    Column("variables", VARIABLE, least=20),
    Column("params", right=True, least=11),
    Column("cost", right=True),
)


class ModelView(View):
    def __init__(self, summary: ModelSummary, whole: bool = False) -> None:
        self.summary = summary
        self.whole = whole

    def lines(self, width: int) -> list[Line]:
        layers = self.summary.rows
        parts = [_rows(each) for each in layers]
        if len(parts) > _MOST_ROWS and not self.whole:
            kept = _MOST_ROWS // 4
            gap = f"… {len(parts) - 2 * kept:,} more layers, which `model all=true` lists"
            parts[kept:-kept] = [[Across([(gap, QUIET)])]]
        table = Table(_COLUMNS, [row for part in parts for row in part]).lines(width)
        return table + [part for line in self._totals() for part in wrap([(" ", ""), *line], width, 1)]

    def _totals(self) -> Iterable[Line]:
        loss, rows, unused = self.summary
        weights = [weight for row in rows for weight in row.weights]
        fixed = _parameters([each for each in weights if not each.trainable])
        total = f"{_parameters(weights)} parameter{'s' * (_parameters(weights) != '1')}"
        text = f" in {counted(len(weights), 'variable')}" + f", of which {fixed} are not trained" * (fixed != "0")
        yield [(total, NAME), (text, "")]
        if any(row.cost != 0 for row in rows):
            once, turn = ([row.cost for row in rows if row.in_loop == side] for side in (False, True))
            text = f"cost: {_cost(once)} multiply-adds for each example"
            yield [(text + f", and {_cost(turn)} more for each turn (*)" * bool(turn), "")]
        if unused:
            yield [(f"{loss} does not depend on {some_of([each.name for each in unused], 4)}", WRONG)]


def _rows(layer: LayerRow) -> list[list[Cell] | Across]:
    """A layer's variables stand below each other, so that no shape is broken."""
    words = [f"{each.name} {each.shape}" for each in layer.weights]
    if len(words) > _MOST_WEIGHTS:
        words[_MOST_WEIGHTS - 1 :] = [f"and {len(words) - _MOST_WEIGHTS + 1:,} more"]
    count = _parameters(layer.weights) if layer.weights else ""
    cost = "" if layer.cost == 0 else _cost([layer.cost]) + "*" * layer.in_loop
    first: list[Cell] = [layer.name, layer.kind, layer.output, "".join(words[:1]), count, cost]
    return [first, *(["", "", "", word, "", ""] for word in words[1:])]


def _parameters(weights: Iterable[Weight]) -> str:
    counts = [each.count for each in weights]
    return "?" if None in counts else f"{sum(filter(None, counts)):,}"


def _cost(costs: list[int | None]) -> str:
    if None in costs:
        return "?"
    total = sum(filter(None, costs))
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if total >= size:
            return f"{total / size:.1f}{letter}"
    return str(total)
