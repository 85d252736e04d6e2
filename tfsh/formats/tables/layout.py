"""Where a table starts: which of a file's first rows are titles, which is the header, and which is data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tfsh.errors import Diagnostic, TfshValueError, warning
from tfsh.formats.tables.cells import is_number, is_text
from tfsh.formats.tables.rows import Row

Warn = Callable[[Diagnostic], None]


class Layout(NamedTuple):
    names: list[str]
    width: int
    first_line: int


def find_layout(rows: list[Row], name: str, header: bool | None, asked: list[str], warn: Warn) -> Layout:
    """Read the top of a table. `asked` holds the column names that the program asked for."""
    # The lower rows are surely data, so they show how wide the table is and where it has numbers.
    lower = rows[len(rows) // 2 :]
    below, overall = Counter(len(row.cells) for row in lower), Counter(len(row.cells) for row in rows)
    width = max(below, key=lambda count: (below[count] + overall[count], count > 1))
    numeric = [column for column in range(width) if _mostly_numbers(lower, column)]
    top = _rows_above_data(rows, width, numeric)
    heads = [row for row in top if _could_head(row, width)]
    if heads and header is not False:
        head = max(heads, key=lambda row: (set(asked) <= set(row.cells), _filled(row), row.line))
        _warn_of_skipped(top, head, name, warn)
        return Layout(_names(head), width, top[-1].line + 1)
    if heads:
        return Layout([], width, heads[0].line)
    if top and not _is_title(top[-1]) and _filled(top[-1]) > 1:
        raise ragged(name, top[-1], width)
    body = rows[len(top) :]
    if not body:
        return Layout([], width, rows[-1].line + 1)
    looks_like_names = set(asked) <= set(body[0].cells) if asked else len(body) == 1 and not numeric
    if header or (header is None and looks_like_names):
        return Layout(_names(body[0]), width, body[0].line + 1)
    if header is None and not asked and (not numeric or _counts_up(body, numeric)):
        message = f"{name}, line {body[0].line}, could be a header, and was read as data"
        warn(warning("unsure-row", message, help="say which it is, with `header=true` or `header=false`"))
    return Layout([], width, top[-1].line + 1 if top else 1)


def warn_of_totals(last: Row, name: str, warn: Warn) -> None:
    if last.cells[0].lower().rstrip(":") in ("total", "totals", "grand total", "sum", "average", "mean"):
        message = f"{name}, line {last.line}, looks like a row of totals, and was read as data"
        warn(warning("unsure-row", message, help="delete that line, or drop the last row with `X[:-1]`"))


def ragged(name: str, row: Row, width: int) -> TfshValueError:
    count = len(row.cells)
    advice = "fill in or delete that line; an empty cell still needs its separator"
    if count > width:
        advice = "delete the extra cells, and put quotes round any cell that holds the separator"
    return TfshValueError(
        "ragged-table",
        f"{name}, line {row.line}, column {min(count, width)}: this row has {count} "
        f"{'cell' if count == 1 else 'cells'}, and the others have {width}",
        help=advice,
    )


def _mostly_numbers(rows: list[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if column < len(row.cells)]
    return sum(map(is_number, cells)) >= max(1, sum(map(is_text, cells)))


def _rows_above_data(rows: list[Row], width: int, numeric: list[int]) -> list[Row]:
    """The leading rows that cannot be data. A row with a number where numbers belong is never dropped unseen."""
    count = 0
    for index, row in enumerate(rows):
        cells = [row.cells[column] for column in numeric if column < len(row.cells)]
        if not numeric:
            if width == 1 or not _is_title(row):
                break
        elif any(map(is_number, cells)) and not row.cells[0].startswith("# "):
            # Only a note such as "Year,2024" is passed over, and only if a header follows it.
            if _filled(row) >= width or not is_text(row.cells[0]):
                break
            continue
        elif len(row.cells) >= width and not any(map(is_text, cells)):
            continue  # A title with its row's separators, if a header follows; else a row of empty cells.
        count = index + 1
    return rows[:count]


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_title(row: Row) -> bool:
    return not any(row.cells[1:]) or row.cells[0].startswith("#")


def _could_head(row: Row, width: int) -> bool:
    fits = not any(row.cells[width:]) and len(row.cells) >= width - 1
    return fits and (width == 1 or any(row.cells[1:]))


def _names(row: Row) -> list[str]:
    # NumPy's savetxt writes its header as a comment.
    return [row.cells[0].removeprefix("# "), *row.cells[1:]]


def _warn_of_skipped(top: list[Row], head: Row, name: str, warn: Warn) -> None:
    for row in top:
        as_full = _filled(row) >= _filled(head) and row.line == head.line - 1
        if row.line > head.line or (as_full and not row.cells[0].startswith(("#", "sep="))):
            message = f"{name}: line {head.line} was read as the header, and line {row.line} was skipped"
            warn(warning("unsure-row", message, help=f"if line {row.line} is data, correct it; else delete it"))
            return


def _counts_up(rows: list[Row], numeric: list[int]) -> bool:
    """Whether the first row, unlike the second, reads 0, 1, 2 or 2019, 2020: numbers that often name columns."""

    def counts(row: Row) -> bool:
        cells = [row.cells[column] for column in numeric if column < len(row.cells) and row.cells[column]]
        if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
            return False
        first = int(cells[0])
        return (first == 0 or first >= 1900) and [*map(int, cells)] == [*range(first, first + len(cells))]

    # Small tables of small integers start with 0, 1, 2 all the time.
    unlike_the_rest = len(rows) > 1 and not all(cell.isdecimal() for cell in rows[1].cells)
    return unlike_the_rest and counts(rows[0]) and not counts(rows[1])
