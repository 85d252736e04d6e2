"""The quick way through a long table whose picked columns hold only plain numbers: NumPy's own reader.

It gives what the careful way would, or nothing, and then the careful way finds what is the matter.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits


def plain_numbers(
    lines: list[str], separator: str, decimal: str | None, width: int, picks: list[int], dtype: np.dtype[Any] | None
) -> NDArray[Any] | None:
    """The picked columns of these lines of data, as float64 if no dtype is given."""
    dtype = dtype or np.dtype(np.float64)
    if dtype.kind != "f" or not (decimal == "." if decimal else _points_are_decimal(lines, separator)):
        return None
    limits.check_array([len(lines), width], 2 * dtype.itemsize)
    picks = [at % width for at in picks]
    wanted = set(picks)
    # With a field for every column, NumPy checks the length of each row. It keeps nothing of a field of no letters.
    fields = np.dtype([(str(at), dtype if at in wanted else "U0") for at in range(width)])
    try:
        with warnings.catch_warnings(action="error"):
            rows = np.loadtxt(lines, fields, None, separator.strip(" ") or None, quotechar='"', ndmin=1)
    except (ValueError, Warning):
        return None
    # NumPy passes over an open quote, and over a blank line, which in a table of one column is an empty cell.
    if len(rows) != len(lines) - (lines.count("\n") if width > 1 else 0) or lines[-1].count('"') % 2:
        return None
    table = rows.view(dtype).reshape(len(rows), len(wanted))
    # Beyond this, integers are rounded or overflow.
    exact = 2 ** (np.finfo(dtype).nmant + 1)
    if not -exact < table.min() <= table.max() < exact:
        return None
    return table if picks == sorted(wanted) else table[:, np.searchsorted(sorted(wanted), picks)]


def _points_are_decimal(lines: list[str], separator: str) -> bool:
    return separator == "," or (separator != ";" and not any("," in line for line in lines))
