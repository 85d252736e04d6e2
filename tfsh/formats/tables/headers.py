"""Whether a table's first full row names its columns, judged by how it differs from the rows below it."""

from __future__ import annotations

import math
import re
from enum import Enum, auto
from itertools import pairwise

from tfsh.formats.tables.cells import is_number, is_text, readings

# What people write in place of a plain number: a dash, a word for nothing, a bound, a price or a share.
_STAND_IN = re.compile(r"[-–—.]{1,2}|n\.[ad]\.?|none|missing|#[\w/]+[!?]|[<>~$€£]\s?[\d.,]+|[\d.,]+\s?[%*€]", re.I)
# What people call a column of names, and hardly ever one of the things in it.
_HEADING = re.compile(
    r"(?:\w+[ _])?(?:name|id)|label|model|method|sample|item|class|category|group|type|key|index|subject|student"
    r"|country|city|town|region|product|species|date|time|threshold|dose|algorithm|dataset|feature",
    re.I,
)
_YEARS = range(1800, 2101)


class RowKind(Enum):
    DATA = auto()
    LIKELY_DATA = auto()
    UNSURE = auto()
    LIKELY_HEADER = auto()
    HEADER = auto()


def is_name(cell: str) -> bool:
    return is_text(cell) and not _STAND_IN.fullmatch(cell)


def judge(first: list[str], below: list[list[str]], numeric: list[int]) -> RowKind:
    """`numeric` lists the columns that hold numbers lower down."""
    below = [row for row in below if len(row) >= len(first) and row != first]
    verdict = _judge_words_and_integers(first, below, numeric)
    is_kept = verdict in (RowKind.DATA, RowKind.LIKELY_DATA)
    return RowKind.UNSURE if is_kept and below and _could_name_settings(first, below, numeric) else verdict


def _could_name_settings(first: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """As in `name,0.5,1.0`, where each column holds the results for one rate, dose or threshold."""
    columns = [at for at in numeric if at < len(first) and is_number(first[at])]
    corners = [at for at, cell in enumerate(first) if at not in numeric and not is_number(cell)]
    if not columns or not corners:
        return False
    if any(_HEADING.fullmatch(first[at]) and all(row[at] != first[at] for row in below) for at in corners):
        return True
    others = [[row[at] for at in columns] for row in below]
    numbers = [first[at] for at in columns]
    if len(columns) < 2 or len(below) < 3 or not _in_order(numbers):
        return False
    # Settings are in order, and written with another number of decimals than the results.
    decimals = {_decimals(cell) for row in others for cell in row if is_number(cell)}
    is_unlike = len(decimals) == 1 and decimals.isdisjoint(map(_decimals, numbers)) and any(map(_decimals, numbers))
    return is_unlike or (len(columns) > 2 and _in_even_steps(numbers) and not any(map(_in_order, others)))


def _steps(cells: list[str]) -> list[float]:
    numbers = [float(max(readings(cell)) or "nan") for cell in cells]
    return [after - before for before, after in pairwise(numbers)]


def _in_order(cells: list[str]) -> bool:
    return all(step > 0 for step in _steps(cells)) or all(step < 0 for step in _steps(cells))


def _in_even_steps(cells: list[str]) -> bool:
    """Of fractions only: `_series` judges integers."""
    return any(map(_decimals, cells)) and all(math.isclose(*pair) for pair in pairwise(_steps(cells)))


def _decimals(cell: str) -> int:
    return len(max(readings(cell)).partition(".")[2])


def _judge_words_and_integers(first: list[str], below: list[list[str]], numeric: list[int]) -> RowKind:
    columns = [at for at in numeric if at < len(first)]
    numbers = [at for at in columns if is_number(first[at])]
    words = [at for at in columns if is_name(first[at])]
    if not numbers:
        is_alike = any(_is_like(cell, [row[at] for row in below], at in numeric) for at, cell in enumerate(first))
        return RowKind.HEADER if words and not is_alike else RowKind.UNSURE
    is_labelled = any(not any(is_text(row[at]) for row in below) for at in words)
    series = _series([first[at] for at in numbers])
    is_usual = len(numbers) > 1 and 2 * sum(bool(_series([row[at] for at in numbers])) for row in below) > len(below)
    if not below or not series or is_usual:
        return RowKind.UNSURE if is_labelled and below else RowKind.DATA
    # pandas leaves the corner above its index empty.
    has_corner = not first[0] and all(row[0] for row in below)
    cells = [row[at] for row in below for at in numbers]
    return _judge_series(series, cells, is_labelled, has_corner, has_text=any(map(is_name, first)))


def _judge_series(series: list[int], cells: list[str], is_labelled: bool, has_corner: bool, has_text: bool) -> RowKind:
    """The row's numbers could be names, as 0, 1, 2 or 2019, 2020 could. `cells` stand below them."""
    count = len(series)
    are_years, from_zero = all(number in _YEARS for number in series), series == [*range(count)]
    alike = sum(cell.lstrip("-").isdecimal() and (len(cell) == 4 or not are_years) for cell in cells)
    stands_out = 2 * alike < sum(map(is_number, cells))
    if is_labelled:
        is_sure = are_years or (count > 1 and (from_zero or stands_out)) or count > 3
        return RowKind.HEADER if is_sure else RowKind.UNSURE
    if count == 1:
        if has_corner and (are_years or from_zero):
            return RowKind.UNSURE
        return RowKind.LIKELY_DATA if stands_out and (are_years or (from_zero and not alike)) else RowKind.DATA
    if are_years or from_zero:
        if has_corner or count > 4 or (stands_out and (are_years or count > 2)):
            return RowKind.LIKELY_HEADER
        if are_years or not alike:
            return RowKind.UNSURE
        # Small tables of small integers start with 0, 1 all the time.
        return RowKind.LIKELY_DATA if count > 2 or alike < len(cells) else RowKind.DATA
    is_telling = count > 4 or (count > 2 and (has_text or len(cells) > 9 * count))
    return RowKind.UNSURE if has_corner or (stands_out and is_telling) else RowKind.DATA


def _is_like(cell: str, column: list[str], is_numeric: bool) -> bool:
    """A name does not recur in its own column, as a class, the form of a date or a word for "no number" does."""
    form = re.sub("[0-9]", "0", cell)
    alike = sum(re.sub("[0-9]", "0", other) == form for other in column if len(other) == len(cell))
    return is_text(cell) and (alike > 0 if is_numeric else 3 * alike > max(3, len(column)))


def _series(cells: list[str]) -> list[int]:
    """The numbers, if they go in even steps or are years in order; else none."""
    if not all(cell.isascii() and cell.isdecimal() and len(cell) < 9 for cell in cells):
        return []
    numbers = [*map(int, cells)]
    steps = {after - before for before, after in pairwise(numbers)}
    if all(number in _YEARS for number in numbers):
        in_order = all(0 < step <= 25 for step in steps) or all(-25 <= step < 0 for step in steps)
        return numbers if in_order else []
    is_even = len(steps) < 2 and all(step == 1 or (step > 0 and len(numbers) > 2) for step in steps)
    return numbers if is_even else []
