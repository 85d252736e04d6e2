"""`model` as a table."""

from __future__ import annotations

from collections.abc import Iterable

from tfsh.display.brief import some_of
from tfsh.display.learning.model import LayerRow, ModelSummary, Weight
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.view import NAME, OP, QUIET, TYPE, VARIABLE, WRONG, Composite, Line, View, wrap
from tfsh.graph.wording import counted

_MOST_ROWS = 36
_MOST_WEIGHTS = 6
_COLUMNS = (
    Column("layer", NAME, least=24),
    Column("kind", OP, least=10),
    Column("output", TYPE, least=16),
    Column("variables", VARIABLE, least=20),
    Column("params", right=True, least=9),
    Column("cost", right=True),
)


class ModelView(Composite):
    is_paged = True

    def __init__(self, summary: ModelSummary, whole: bool = False) -> None:
        self.summary = summary
        self.whole = whole

    def parts(self, width: int) -> list[Line | View]:
        """A layer's variables share a line if all can, and else stand below each other, so that no shape is broken."""
        layers = self.summary.rows
        kept = len(layers) if self.whole or len(layers) <= _MOST_ROWS else _MOST_ROWS // 4
        for is_stacked in (False, True):
            rows = [row for layer in layers[:kept] for row in _rows(layer, is_stacked)]
            if kept < len(layers):
                rows.append(Across([(f"… {len(layers) - 2 * kept:,} more, which `model all=true` lists", QUIET)]))
                rows += [row for layer in layers[-kept:] for row in _rows(layer, is_stacked)]
            table = Table(_COLUMNS, rows)
            if len(table.lines(width)) <= len(rows) + 1:
                break
        return [table, *(part for line in self._totals() for part in wrap([(" ", ""), *line], width, 1))]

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
            yield [(text + f", and {_cost(turn)} for each turn of a loop (*)" * bool(turn), "")]
        if unused:
            yield [(f"{loss} does not depend on {some_of([each.name for each in unused], 4)}", WRONG)]


def _rows(layer: LayerRow, is_stacked: bool) -> list[list[Cell] | Across]:
    listed = ([each for each in layer.weights if each.trainable] or layer.weights)[:_MOST_WEIGHTS]
    words = [f"{each.name} {each.shape}" for each in listed]
    if len(listed) < len(layer.weights):
        words.append(f"and {len(layer.weights) - len(listed):,} more")
    words = words if is_stacked else [", ".join(words)]
    count = _parameters(layer.weights) if layer.weights else ""
    cost = "" if layer.cost == 0 else _cost([layer.cost]) + "*" * layer.in_loop
    rows: list[list[Cell] | Across] = [[layer.name, layer.kind, layer.output, "".join(words[:1]), count, cost]]
    for word in words[1:]:
        rows.append(["", "", "", word, "", ""])
    return rows


def _parameters(weights: Iterable[Weight]) -> str:
    counts = [each.size for each in weights]
    return "?" if None in counts else f"{sum(filter(None, counts)):,}"


def _cost(costs: list[int | None]) -> str:
    if None in costs:
        return "?"
    total = sum(filter(None, costs))
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if total >= size:
            return f"{total / size:.1f}{letter}"
    return str(total)
