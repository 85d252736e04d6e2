"""Which character separates a table's cells. It splits the header as it splits the rows, and stands outside quotes."""

from __future__ import annotations

import json
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from tfsh.errors import TfshValueError
from tfsh.formats.tables.cells import is_number, is_text, readings
from tfsh.formats.tables.rows import NO_SEPARATOR, SAMPLE_ROWS

# A quoted cell, whichever the separator turns out to be.
_QUOTED = r'(?<![^,;|\s])"(?:[^"]++|"")*+"(?![^,;|\s])'
_ROW = re.compile(rf'(?:[^"\n]++|{_QUOTED}|")++')


class _Line(NamedTuple):
    start: int
    end: int
    text: str
    """With each quoted cell masked, so that what it holds cannot mislead."""


class _Split:
    """The first rows, as one separator would cut them."""

    def __init__(self, separator: str, sample: list[_Line]) -> None:
        self.separator = separator
        self.rows = [[cell.strip() for cell in line.text.split(separator.strip(" ") or None)] for line in sample]
        lower = self.rows[len(self.rows) // 2 :]  # Titles stand at the top.
        cut = [cells for cells in lower if len(cells) > 1]
        self.cuts_most = bool(cut) and 2 * len(cut) >= len(lower)
        self.width = Counter(map(len, cut)).most_common(1)[0][0] if cut else 1
        cells = [cell for row in cut for cell in row]
        self.digits = sum(len(cell) for cell in cells if is_number(cell))
        self.texts = {cell for cell in cells if is_text(cell)}

    def fits(self, row: int) -> bool:
        cells = self.rows[row]
        return len(cells) >= self.width and not any(cells[self.width :])

    def traps_numbers(self, rivals: str) -> bool:
        """Whether it leaves a cell such as `5;2`, from which another separator would free a number."""
        return any(is_number(part.strip()) for cell in self.texts for rival in rivals for part in cell.split(rival))


def find_separator(text: str, name: str, decimal: str | None, asked: list[str]) -> str:
    """`asked` holds the column names that the program asked for."""
    if stated := re.match(r'"?sep=([^\w"\n])"?\n', text):  # Excel's way to say it.
        return stated[1]
    rows = (row for row in _ROW.finditer(text) if not row[0].isspace())
    sample = [_Line(*row.span(), re.sub(_QUOTED, _masked, row[0])) for row in islice(rows, SAMPLE_ROWS)]
    if _is_one_column(sample, text, name, decimal):
        return NO_SEPARATOR
    splits = [split for separator in "\t;,|" if (split := _Split(separator, sample)).cuts_most]
    # Text has spaces of its own, so they separate only numbers, or where nothing else does.
    spaces = _Split(" ", sample)
    if spaces.cuts_most and spaces.digits and not (splits and spaces.texts):
        splits.append(spaces)
    top = _row_above_numbers(splits, len(sample))
    if not splits or (set(asked) == {text[sample[top].start : sample[top].end].strip().strip('"')}):
        return NO_SEPARATOR
    # "Apollo 11" under a header of one word, or two columns under a title?
    if splits == [spaces] and spaces.texts and len(spaces.rows[top]) == 1:
        raise _ambiguous(name, " ", "\n")
    if not decimal and _could_hold_lists(sample):
        raise _ambiguous(name, ";", ",")
    return _likeliest(splits, sample, top, name) if splits[1:] else splits[0].separator


def _could_hold_lists(sample: list[_Line]) -> bool:
    """`1,10;20;30` is 1.1, 20 and 30, or else 1 beside a list of three. A header would tell, and so does `1,05`."""
    number = "-?(?:0|[1-9][0-9]*)"
    several = f"{number}(?:;{number}){{2,}}"
    forms = (f"{number},(?!-){several}", f"{several},(?!-){number}")
    return any(all(re.fullmatch(form, line.text.strip()) for line in sample) for form in forms)


def _masked(quoted: re.Match[str]) -> str:
    return "1" if is_number(quoted[0][1:-1]) else "x" if quoted[0][1:-1] else "?"


def _row_above_numbers(splits: list[_Split], count: int) -> int:
    """Where the header stands, if there is one. Without numbers, it is the first row that is cut like the others."""
    whole = [(at, split.rows[at]) for at in range(count) for split in splits if split.fits(at)]
    first = next((at for at, cells in whole if any(map(is_number, cells))), None)
    return max(0, first - 1) if first is not None else whole[0][0] if whole else 0


def _likeliest(splits: list[_Split], sample: list[_Line], top: int, name: str) -> str:
    rivals = "".join(split.separator for split in splits)

    def merits(split: _Split) -> tuple[bool, bool, int, bool]:
        # Punctuation has a space after it.
        is_prose = split.separator in ",;" and not any(re.search(rf"{split.separator}\S", row.text) for row in sample)
        fitting = sum(map(split.fits, range(top, len(sample))))
        return split.fits(top), not split.traps_numbers(rivals), fitting, not is_prose

    # A cell seldom holds a tab, so a tab wins a tie.
    *_, second, best = sorted(splits, key=lambda split: (merits(split), split.separator == "\t", split.digits))
    frees_more = best.digits > second.digits and not best.traps_numbers(rivals)
    if merits(best) > merits(second) or frees_more or best.separator == "\t" or best.rows == second.rows:
        return best.separator
    raise _ambiguous(name, best.separator, second.separator)


def _ambiguous(name: str, *separators: str) -> TfshValueError:
    one, other = map(json.dumps, separators)
    return TfshValueError(
        "ambiguous-separator",
        f"in {name}, either {one} or {other} could separate the cells",
        help=f"say which, with `sep={one}` or `sep={other}`",
    )


def _is_one_column(sample: list[_Line], whole: str, name: str, decimal: str | None) -> bool:
    """Lines such as `1,5` are two integers or one decimal, and `1 500` is two integers or one."""
    texts = [line.text.strip() for line in sample]
    start = next((index for index, text in enumerate(texts) if is_number(text)), len(texts))
    split = [at for at in range(start, len(texts)) if re.search("[, ]", texts[at])]
    if not split or any(map(is_text, texts[start:])):
        return False
    text = texts[split[0]]
    mark = "," if "," in text else " "
    if decimal == mark:
        return True
    if start and mark in texts[start - 1]:
        return False
    headed_as_one = start > 0 and sample[start - 1].end == sample[start].start - 1
    zero_padded = any(re.search(f"{mark}0[0-9]", texts[at]) for at in split)
    if not (headed_as_one or zero_padded):
        return False
    if decimal:
        return all(readings(texts[at]).under(decimal) for at in split)
    line = whole.count("\n", 0, sample[split[0]].start) + 1
    raise TfshValueError(
        "ambiguous-number",
        f"{name}, line {line}, column 0: {text!r} could be one number or two columns",
        help=f'for one number add `decimal="{readings(text).shows or ","}"`; for two, add `sep="{mark}"`',
    )
