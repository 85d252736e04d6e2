"""`backprop` as on a blackboard."""

from __future__ import annotations

from tfsh.display.brief import brief_value
from tfsh.display.learning.backprop import Row, Story
from tfsh.display.learning.backward_run import Measure
from tfsh.display.view import HEADING, NAME, QUIET, TYPE, VARIABLE, WRONG, Line, View, columns, width_of, wrap

_WIDEST_VALUE = 26
_USUAL_VALUE = 18
_MOST_ROWS = 48


class BackpropView(View):
    is_paged = True

    def __init__(self, story: Story, whole: bool = False) -> None:
        self.story = story
        self.whole = whole

    def lines(self, width: int) -> list[Line]:
        forward, backward, _ = self.story
        lines = [[(" forward", HEADING)], *self._part(forward, width)]
        lines += [[(" backward", HEADING)], *self._part(backward, width)]
        notes = (
            [f"d(h) is short for d {forward[-1].name} / d h"] if any("d(" in row.formula for row in backward) else []
        )
        if any(row.value and row.value.is_float and not _whole(row.value) for row in (*forward, *backward)):
            notes.append("~ gives the typical size of an element")
        return lines + (wrap([(" " + "; ".join(notes), QUIET)], width, 1) if notes else [])

    def _part(self, rows: list[Row], width: int) -> list[Line]:
        """Of a very long story, both ends are kept, and each row that has a remark."""
        kept = len(rows) if self.whole or len(rows) <= _MOST_ROWS else _MOST_ROWS // 4
        chosen = [at for at, row in enumerate(rows) if not kept <= at < len(rows) - kept or row.remark]
        names = max((size for at in chosen if (size := columns(rows[at].name)) <= width // 2), default=0)
        values = min(max(width_of(value_line(rows[at].value)) for at in chosen), _USUAL_VALUE) if rows else 0
        lines: list[Line] = []
        for before, at in zip([-1, *chosen], chosen, strict=False):
            if at - before > 1:
                lines += wrap([(f"  … {at - before - 1:,} more, which `with all=true` lists", QUIET)], width, 4)
            lines += row_lines(rows[at], names, values, width)
        return lines


def row_lines(row: Row, names: int, values: int, width: int) -> list[Line]:
    """A formula that does not fit beside its value goes below it, so that it stays in one piece."""
    value = value_line(row.value)
    gap = " " * (2 + max(names - columns(row.name), 0))
    line = [("  ", ""), (row.name, VARIABLE if row.is_variable else NAME), (gap, ""), *value]
    lines, gap = wrap(line, width, 6), " " * (2 + max(values - width_of(value), 0))
    for formula in filter(None, (row.formula, row.numbers)):
        if (spare := width - width_of(lines[-1]) - columns(formula)) >= 1:
            lines[-1] = [*lines[-1], (gap[:spare] + formula, "" if formula.startswith("=") else QUIET)]
        elif formula.startswith("="):  # A mere word on the way that it came is not worth a line.
            lines += wrap([(" " * 6 + formula, "")], width, 8)
        gap = " "
    return lines + (wrap([(f"    ↑ {row.remark}", WRONG)], width, 6) if row.remark else [])


def _whole(value: Measure) -> str:
    text = "" if value.small is None else brief_value(value.small, _WIDEST_VALUE)
    return "" if "…" in text else text


def value_line(value: Measure | None) -> Line:
    if value is None:
        return [("none", QUIET)]
    if text := _whole(value):
        return [(text, "")]
    size = (f" ~{value.size:.2g}" if value.size else " zeros") if value.is_float else ""
    return [(str(list(value.shape)), TYPE), (size, "")]
