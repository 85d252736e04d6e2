"""A CSV file that somebody else made, read so that cells can be changed and every other byte stays as it was."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.decoding import decode
from tfsh.display.view import escape
from tfsh.errors import TfshError, TfshFileNotFoundError, TfshValueError
from tfsh.limits import in_units

_LARGEST_BYTES = 20_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # and their full-width forms
_ROWS_ABOVE_HEADER = 10
_NUMBER = re.compile(r"([+-]?)([0-9]{0,6}|[1-9][0-9]{0,2}[.,' \xa0][0-9]{3}(?=[.,]))(?:[.,]([0-9]{1,2})(0{2,})?)?")


class SheetCell(NamedTuple):
    text: str  # without its quotes, or spaces at its ends
    start: int
    end: int


class SheetRow(NamedTuple):
    number: int  # as a spreadsheet counts
    cells: list[SheetCell]

    def text(self, column: int | None) -> str:
        return self.cells[column].text if column is not None and column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


class Spreadsheet:
    """`find_header` gets the first rows, cut at each likely separator in turn, and gives the place of the header."""

    def __init__(
        self, data: bytes, name: str, find_header: Callable[[list[SheetRow]], int | None], advice: str
    ) -> None:
        self.name, self.data = name, data
        self._text, encoding = decode(data, ("utf-8", "windows-1252", "iso-8859-1"))
        self._encoding = encoding or "iso-8859-1"
        body = self._text.encode(self._encoding, errors="replace")
        if not data.endswith(body):
            raise self.error("is not text", advice)
        self._byte_order_mark = data[: len(data) - len(body)]
        for self._separator in ",;\t":
            first = [row for row, _ in zip(self._rows(), range(_ROWS_ABOVE_HEADER), strict=False)]
            if (at := find_header(first)) is not None:
                break
        else:
            raise self.error("lacks the columns that are expected", advice)
        rows = list(self._rows())
        self.above, self.header, self.rows = rows[:at], rows[at], rows[at + 1 :]
        for cell in (cell for row in rows for cell in row.cells):
            if self._text.startswith('"', cell.start) and self._text.count('"', cell.start, cell.end) % 2:
                raise self.error(f"has a quote that is never closed, in {cell.text[:30]!r}", advice)

    def _rows(self) -> Iterator[SheetRow]:
        """Those that are not empty. The `csv` module does not tell where a cell lies."""
        pattern = re.compile(rf'((?:"((?:[^"]|"")*+)")?([^{self._separator}\r\n]*))({self._separator}|\r\n|\r|\n|\Z)')
        number, cells = 1, []
        for found in pattern.finditer(self._text):
            cells.append(SheetCell(((found[2] or "").replace('""', '"') + found[3]).strip(), *found.span(1)))
            if found[4] != self._separator:
                if any(cell.text for cell in cells):
                    yield SheetRow(number, cells)
                number, cells = number + 1, []

    def column(self, *titles: str) -> int | None:
        return next((at for at, text in enumerate(self.header.texts) if text.casefold() in titles), None)

    def error(self, fault: str, advice: str, row: SheetRow | None = None) -> TfshError:
        place = f'row {row.number} of "{self.name}"' if row else f'"{self.name}"'
        return TfshValueError("bad-file", f"{place} {fault}", help=advice)

    def changed(self, column: int, changes: Mapping[int, str]) -> bytes:
        """With new numbers in one column, by the numbers of their rows. A cell that had quotes keeps them."""
        parts, done = [], 0
        for row in (row for row in self.rows if row.number in changes):
            text, lacking = changes[row.number], max(0, column + 1 - len(row.cells))
            _, start, end = SheetCell("", row.cells[-1].end, row.cells[-1].end) if lacking else row.cells[column]
            is_quoted = self._text[start:end].startswith('"') or self._separator in text
            parts += [self._text[done:start], self._separator * lacking, f'"{text}"' if is_quoted else text]
            done = end
        return self._byte_order_mark + "".join([*parts, self._text[done:]]).encode(self._encoding)

    def extended(self, rows: Iterable[Sequence[str]]) -> bytes:
        ending = "\r\n" if "\r\n" in self._text else "\n"
        added = csv_text(rows, self._separator, ending)
        gap = "" if self._text.endswith(("\n", "\r")) or not added else ending
        return self.data + (gap + added).encode(self._encoding, errors="backslashreplace")


def sheet_data(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise OSError(0, "there is no such file")
        if (size := path.stat().st_size) > _LARGEST_BYTES:
            message = f'"{path}" has {in_units(size)}, and the limit is {in_units(_LARGEST_BYTES)}'
            raise TfshValueError("too-large", message, help="give a CSV file of one class")
        return path.read_bytes()
    except OSError as fault:
        message = f'cannot read "{path}": {(fault.strerror or "").lower()}'
        raise TfshFileNotFoundError("no-such-file", message, help="give the path of a CSV file") from None


def csv_text(rows: Iterable[Sequence[str | float]], separator: str = ",", ending: str = "\n") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerows([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a formula. Where commas are decimal, a `;` starts a cell too."""
    parts = escape(text).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in parts)


def number_in(text: str) -> float | None:
    """Points have at most two decimals, after a point or a comma. Three digits there might count thousands."""
    found = _NUMBER.fullmatch(text)
    if not found or not (found[2] or found[3]) or len((found[3] or "") + (found[4] or "")) == 3:
        return None
    return float(f"{found[1]}{re.sub('[^0-9]', '', found[2]) or 0}.{found[3] or 0}")
