"""From a file's bytes to rows of cells: the encoding, the separator and the quotes."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tfsh.decoding import decode
from tfsh.errors import TfshValueError
from tfsh.formats.tables.cells import is_number, is_text, readings

SAMPLE_ROWS = 200
# For a table of one column: a character that no text file holds.
NO_SEPARATOR = "\0"


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_lines(data: bytes, name: str) -> list[str]:
    text = decode(data, (json.detect_encoding(data), "windows-1252")).text.rstrip("\x1a")
    if re.search(r"[\x00-\x08\x0e-\x1f]", text):
        raise TfshValueError(
            "bad-file",
            f"{name} is not text, and not a .npy, .npz or IDX file",
            help="save it as CSV, or from NumPy with np.save",
        )
    return io.StringIO(text, newline=None).readlines()


def read_rows(lines: list[str], separator: str, name: str, strict: bool = True) -> Iterator[Row]:
    """The rows that hold something, each with the number of its first line."""
    texts = (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            # A lone "" is how a table of one column writes an empty cell.
            if any(cells) or lines[line - 1].strip() == '""':
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise TfshValueError(
                "bad-file",
                f"{name}, line {line}: a cell's opening quote is not closed at the end of that cell",
                help='close the quote; inside a quoted cell, write a quote twice: "5"" disk"',
            ) from None


def find_separator(lines: list[str], name: str, decimal: str | None) -> str:
    """Of the separators that split most rows, the one that leaves most digits in whole numbers."""
    sample = list(islice(read_rows(lines, NO_SEPARATOR, name, strict=False), SAMPLE_ROWS))
    if _is_one_column(sample, name, decimal):
        return NO_SEPARATOR
    best, best_score = NO_SEPARATOR, -1
    for separator in "\t;,| ":
        rows = [row.cells for row in islice(read_rows(lines, separator, name, strict=False), SAMPLE_ROWS)]
        rows = rows[len(rows) // 2 :]  # Titles stand at the top.
        split = [cells for cells in rows if len(cells) > 1]
        score = sum(len(cell) for cells in split for cell in cells if is_number(cell))
        if separator == " ":
            # Text has spaces of its own, so they separate only numbers, or where nothing else does.
            only_numbers = all(is_number(cell) for cells in split for cell in cells)
            if not score or not (only_numbers or best == NO_SEPARATOR):
                continue
        if split and 2 * len(split) >= len(rows) and score > best_score:
            best, best_score = separator, score
    return best


def _is_one_column(sample: list[Row], name: str, decimal: str | None) -> bool:
    """Lines such as `1,5` are two integers or one decimal, and `1 500` is two integers or one."""
    texts = [row.cells[0] for row in sample]
    start = next((index for index, text in enumerate(texts) if is_number(text)), len(texts))
    split = [row for row in sample[start:] if re.search("[, ]", row.cells[0])]
    if not split or any(map(is_text, texts[start:])):
        return False
    line, (text,) = split[0]
    mark = "," if "," in text else " "
    if decimal == mark:
        return True
    if start and mark in texts[start - 1]:
        return False
    headed_as_one = start > 0 and sample[start - 1].line == sample[start].line - 1
    zero_padded = any(re.search(f"{mark}0[0-9]", row.cells[0]) for row in split)
    if not (headed_as_one or zero_padded):
        return False
    if decimal:
        return all(readings(row.cells[0]).under(decimal) for row in split)
    raise TfshValueError(
        "ambiguous-number",
        f"{name}, line {line}, column 0: {text!r} could be one number or two columns",
        help=f'for one number add `decimal="{readings(text).shows or ","}"`; for two, name both in a header line',
    )
