"""A table as an HTML table, with the same columns as in a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tfsh.display.screen.text import FONT, spans
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.view import QUIET, Line, clip, escape, text_of

_MOST_ROWS = 1200
_KEPT_AT_EACH_END = 250
_ROWS_IN_SIGHT = 40  # A longer table scrolls.
_CELL_COLUMNS = 60  # for a cell that gives as much as fits
_LONGEST_UNBROKEN = 36
_LONGEST_PIECE = 400
_TABLE = f"margin:2px 0;border-collapse:collapse;table-layout:auto;font-size:13px;font-family:{FONT}"


def table_html(table: Table) -> str:
    rows = [
        row if isinstance(row, Across) else [_line(*pair) for pair in zip(row, table.columns, strict=True)]
        for row in _ends(table.rows)
    ]
    cells = [row for row in rows if not isinstance(row, Across)]
    shown = [(at, column) for at, column in enumerate(table.columns) if any(text_of(row[at]) for row in cells)]
    html = [f'<table style="{_TABLE}">']
    if any(column.title for _, column in shown):
        titles = "".join(_cell("th", [(column.title, QUIET)], column) for _, column in shown)
        html.append(f"<thead><tr>{titles}</tr></thead>")
    html.append("<tbody>")
    for row in rows:
        if isinstance(row, Across):
            before = sum(at < row.column for at, _ in shown)
            inside = "<td></td>" * before + _cell("td", row.line, Column(""), max(1, len(shown) - before))
        else:
            inside = "".join(_cell("td", row[at], column) for at, column in shown)
        html.append(f"<tr>{inside}</tr>")
    height = ";max-height:600px" * (len(rows) > _ROWS_IN_SIGHT)
    return f'<div style="overflow:auto{height}">{"".join(html)}</tbody></table></div>'


def _ends(rows: Sequence[Sequence[Cell] | Across]) -> Sequence[Sequence[Cell] | Across]:
    if len(rows) <= _MOST_ROWS:
        return rows
    gap = Across([(f"… {len(rows) - 2 * _KEPT_AT_EACH_END:,} rows are not shown", QUIET)])
    return [*rows[:_KEPT_AT_EACH_END], gap, *rows[-_KEPT_AT_EACH_END:]]


def _line(cell: Cell, column: Column) -> Line:
    line = [(escape(cell), column.style)] if isinstance(cell, str) else cell(_CELL_COLUMNS) if callable(cell) else cell
    return [(clip(text, _LONGEST_PIECE), style) for text, style in line]


def _cell(tag: str, line: Line, column: Column, span: int = 1) -> str:
    """Spaces are kept, since a cell may hold columns of its own. A long cell wraps, at a space or a scope."""
    is_long = len(text_of(line)) > _LONGEST_UNBROKEN
    words = [[(word, style)] for text, style in line for word in re.split("(?<=/)", text)] if is_long else [line]
    inside = "<wbr>".join(map(spans, words))
    style = f"text-align:{'right' if column.right else 'left'};padding:2px 6px;white-space:pre{'-wrap' * is_long}"
    across = f' colspan="{span}"' * (span > 1)
    return f'<{tag}{across} style="{style}">{inside}</{tag}>' if text_of(line) else f"<{tag}></{tag}>"
