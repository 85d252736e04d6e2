"""Where a table starts: which of a file's first rows are titles, which is the header, and which is data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import NamedTuple

from tfsh.errors import Diagnostic, TfshValueError, warning
from tfsh.formats.tables.cells import is_number, is_text
from tfsh.formats.tables.headers import RowKind, is_name, judge
from tfsh.formats.tables.rows import TableRow
from tfsh.formats.tables.text import Note

Warn = Callable[[Diagnostic], None]

_SAY_WHICH = "say which it is, with `header=true` or `header=false`"


class TableLayout(NamedTuple):
    names: list[str]
    width: int
    first_line: int


def find_layout(
    rows: list[TableRow], name: str, header: bool | None, asked: list[str], warn: Warn, note: Note
) -> TableLayout:
    """Read the top of a table from its rows that hold something. `asked` holds the column names that were asked for."""
    # The lower rows are surely data, so they show how wide the table is and where it has numbers.
    lower = rows[len(rows) // 2 :]
    below, overall = Counter(len(row.cells) for row in lower), Counter(len(row.cells) for row in rows)
    width = max(below, key=lambda count: (below[count] + overall[count], count > 1))
    numeric = [column for column in range(width) if _mostly_numbers(lower, column)]
    is_headed = bool(header or asked)
    top = _rows_above_data(rows, width, numeric) if numeric else _titles_above_text(rows, width, is_headed)
    body = rows[len(top) :]

    def verdict(row: TableRow) -> RowKind:
        if asked and set(asked) <= set(_names(row)):
            return RowKind.HEADER
        if not numeric:
            return RowKind.LIKELY_DATA if body[1:] else RowKind.HEADER
        return judge(row.cells[:width], [other.cells for other in rows if other.line > row.line], numeric)

    heads = [row for row in top if _could_head(row, width)]
    # Notes such as "Source,World Bank" may stand above a header of years.
    is_named = bool(body) and header is not False and verdict(body[0]) in (RowKind.HEADER, RowKind.LIKELY_HEADER)
    if heads and not (is_named and not any(_names_all(row, numeric) for row in heads)):
        if header is False:
            return TableLayout([], width, heads[0].line)
        texts = [0] if asked and width == 1 else [at for at in range(width) if _holds_text(lower, at)]
        head = _header_among(top, heads, asked, numeric, texts)
        if not is_headed and verdict(head) is RowKind.UNSURE:
            raise _unsure(name, head)
        skipped = [*takewhile(lambda row: row.line <= head.line or not _could_be_data(row, numeric, texts), top)]
        _warn_of_skipped(skipped, head, name, warn)
        return TableLayout(_names(head), width, skipped[-1].line + 1)
    if top and not is_named and not _is_title(top[-1]) and _filled(top[-1]) > 1:
        raise ragged(name, top[-1], width)
    if not body:
        return TableLayout([], width, rows[-1].line + 1)
    first = body[0]
    found = verdict(first) if header is None else RowKind.HEADER if header else RowKind.DATA
    if found is RowKind.UNSURE and any(map(is_number, first.cells)):
        raise _unsure(name, first)
    if found is RowKind.LIKELY_HEADER:
        note(f"{name}: the numbers on line {first.line} were read as the header. If they are data, add `header=false`.")
    if found in (RowKind.HEADER, RowKind.LIKELY_HEADER):
        return TableLayout(_names(first), width, first.line + 1)
    if found is RowKind.LIKELY_DATA and not asked:
        message = f"{name}, line {first.line}, could be a header, and was read as data"
        warn(warning("unsure-row", message, help=_SAY_WHICH))
    return TableLayout([], width, top[-1].line + 1 if top else 1)


def _unsure(name: str, row: TableRow) -> TfshValueError:
    cells = ", ".join(repr(cell[:20]) for cell in row.cells[:5]) + (", ..." if row.cells[5:] else "")
    return TfshValueError("unsure-row", f"{name}, line {row.line}, could be a header or data: {cells}", help=_SAY_WHICH)


def warn_of_totals(last: TableRow, name: str, warn: Warn) -> None:
    if last.cells[0].lower().rstrip(":") in ("total", "totals", "grand total", "sum", "average", "mean"):
        message = f"{name}, line {last.line}, looks like a row of totals, and was read as data"
        warn(warning("unsure-row", message, help="delete that line, or drop the last row with `X[:-1]`"))


def ragged(name: str, row: TableRow, width: int) -> TfshValueError:
    count = len(row.cells)
    advice = "fill in or delete that line; an empty cell still needs its separator"
    if count > width:
        advice = "delete the extra cells, and put quotes round any cell that holds the separator"
    advice += "; if the cells were cut in the wrong places, name the separator with `sep=`"
    return TfshValueError(
        "ragged-table",
        f"{name}, line {row.line}, column {min(count, width)}: this row has {count} "
        f"{'cell' if count == 1 else 'cells'}, and the others have {width}",
        help=advice,
    )


def _mostly_numbers(rows: list[TableRow], column: int) -> bool:
    cells = [row.cells[column] for row in rows if column < len(row.cells)]
    return sum(map(is_number, cells)) >= max(1, sum(map(is_text, cells)))


def _holds_text(rows: list[TableRow], column: int) -> bool:
    return any(is_text(row.cells[column]) for row in rows if column < len(row.cells))


def _rows_above_data(rows: list[TableRow], width: int, numeric: list[int]) -> list[TableRow]:
    """The leading rows that cannot be data. A row with a number where numbers belong is never dropped unseen."""
    count = 0
    for index, row in enumerate(rows):
        cells = [row.cells[column] for column in numeric if column < len(row.cells)]
        if any(map(is_number, cells)) and not row.cells[0].startswith("# "):
            # Only a note such as "Year,2024" is passed over, and only if a header follows it.
            if _filled(row) >= width or not is_text(row.cells[0]):
                break
            continue
        elif len(row.cells) >= width and not any(map(is_text, cells)):
            continue  # A title with its row's separators, if a header follows; else a row of empty cells.
        count = index + 1
    return rows[:count]


def _titles_above_text(rows: list[TableRow], width: int, is_headed: bool) -> list[TableRow]:
    """Among text, a full row with one cell filled may be data. It is a title if a gap or a header follows."""
    for index, (row, following) in enumerate(pairwise(rows)):
        stands_apart = len(row.cells) < width or following.line > row.line + 1 or row.cells[0].startswith("# ")
        if width == 1 or not _is_title(row) or not (stands_apart or is_headed):
            return rows[:index]
    return rows[:-1]


def _header_among(
    top: list[TableRow], heads: list[TableRow], asked: list[str], numeric: list[int], texts: list[int]
) -> TableRow:
    """The row with the names asked for, or else the fullest and lowest, unless that could be data under another."""
    heads = [row for row in heads if set(asked) <= set(_names(row))] or heads
    head = max(heads, key=lambda row: (_filled(row), row.line))
    for below, row in pairwise(reversed(top[: top.index(head) + 1])):
        is_adjacent = row.line + "".join(row.cells).count("\n") == below.line - 1
        if not is_adjacent or _is_remark(row) or not _could_be_data(below, numeric, texts):
            break
        if row in heads and _names_all(row, numeric) and not any(map(is_number, row.cells)):
            head = row
    return head


def _could_be_data(row: TableRow, numeric: list[int], texts: list[int]) -> bool:
    """Whether a row of words could be an example with slips in it, and not just units or a ruled line."""
    has_text = any(re.search(r"\w", cell) for at, cell in enumerate(row.cells) if at in texts)
    in_place_of_numbers = [cell for at, cell in enumerate(row.cells) if at in numeric]
    has_name = any(is_name(cell) for cell in in_place_of_numbers)
    return not _is_remark(row) and bool(in_place_of_numbers) and (has_text or not has_name)


def _names_all(row: TableRow, numeric: list[int]) -> bool:
    """The first column often has no name."""
    return all(any(row.cells[at : at + 1]) for at in numeric if at)


def _is_remark(row: TableRow) -> bool:
    return row.cells[0].startswith(("#", "sep="))


def _filled(row: TableRow) -> int:
    return sum(map(bool, row.cells))


def _is_title(row: TableRow) -> bool:
    return not any(row.cells[1:]) or row.cells[0].startswith("#")


def _could_head(row: TableRow, width: int) -> bool:
    fits = not any(row.cells[width:]) and len(row.cells) >= width - 1
    return fits and (width == 1 or any(row.cells[1:]))


def _names(row: TableRow) -> list[str]:
    # NumPy's savetxt writes its header as a comment.
    return [row.cells[0].removeprefix("# "), *row.cells[1:]]


def _warn_of_skipped(top: list[TableRow], head: TableRow, name: str, warn: Warn) -> None:
    for row in top:
        as_full = _filled(row) >= _filled(head) and row.line == head.line - 1
        if row.line > head.line or (as_full and not _is_remark(row)):
            message = f"{name}: line {head.line} was read as the header, and line {row.line} was skipped"
            warn(warning("unsure-row", message, help=f"if line {row.line} is data, correct it; else delete it"))
            return
