"""The `np.` functions that write and read files, all through the workspace's one door to them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.errors import TfshValueError
from tfsh.lang.host.arrays import (
    Array,
    as_array,
    as_numpy_dtype,
    as_sizes,
    quietly,
)
from tfsh.lang.host.sequences import collect
from tfsh.lang.host.string_methods import join
from tfsh.lang.host.text import percent_format
from tfsh.lang.host.text_files import open_
from tfsh.runtime.context import current_context
from tfsh.runtime.writing import Kind

_CELL_BYTES = 50


@host_function("np.save", example='np.save("weights.npy", np.eye(2)); load("weights.npy")')
def save(file: str, arr: Any) -> None:
    """Write an array to a `.npy` file, which `load` and NumPy read."""
    values = as_array(arr, "np.save")
    if not isinstance(file, str):
        raise TfshValueError("bad-argument", "np.save takes the file's name first", help='write np.save("a.npy", a)')
    if values.dtype == object:
        values = np.array(values.tolist())  # Strings of fixed width need no pickle.
    with current_context().files.replacing(
        file if file.endswith(".npy") else f"{file}.npy", Kind("an array")
    ) as stream:
        np.save(stream, values, allow_pickle=False)


@host_function(
    "np.savetxt", example='np.savetxt("p.csv", [[1, 0.5]], fmt="%g", delimiter=",", header="id,p", comments="")'
)
def savetxt(
    fname: str,
    X: Any,
    fmt: Any = "%.18e",
    delimiter: str = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
) -> None:
    """Write a vector or a matrix as text, a row on each line. `fmt` is one format, or a list with one for each column.

    For CSV, give `delimiter=","`. The `header` follows `comments`, so give `comments=""` for a plain line of names.
    """
    import gzip

    if not isinstance(fname, str):
        raise _wrong("np.savetxt takes the file's name first", 'write np.savetxt("a.csv", a, delimiter=",")')
    table = as_array(X, "np.savetxt")
    if table.ndim not in (1, 2):
        raise _wrong(f"np.savetxt writes a vector or a matrix, not the shape {list(table.shape)}", "reshape it first")
    table = table[:, None] if table.ndim == 1 else table
    limits.check_allocation(len(comments) * (header + footer).count("\n"), "text this long")
    row_format = _row_format(fmt, delimiter, table.shape[1])
    with current_context().files.replacing(fname, Kind("a table")) as file:
        stream = gzip.GzipFile("", "wb", fileobj=file, mtime=0) if fname.endswith(".gz") else file
        for line in _lines_of(table, row_format, header, footer, comments):
            stream.write((line + newline).encode())
        if stream is not file:
            stream.close()


def _row_format(fmt: Any, delimiter: str, columns: int) -> str:
    if isinstance(fmt, str) and fmt.replace("%%", "").count("%") != 1:
        return fmt
    formats = [fmt] * columns if isinstance(fmt, str) else collect(fmt, "`fmt`")
    if len(formats) != columns:
        raise _wrong(f"`fmt` has {len(formats)} formats, for {columns} columns", "give one, or one for each column")
    return join(delimiter.replace("%", "%%"), formats)


def _lines_of(table: Array, row_format: str, header: str, footer: str, comments: str) -> Iterator[str]:
    first, last = ([comments + text.replace("\n", "\n" + comments)] if text else [] for text in (header, footer))
    yield from first
    for index, row in enumerate(table):
        # The first row is checked as any `%` is, and the others have the same kinds and widths.
        is_checked = index == 0 or "*" in row_format
        yield str(percent_format(row_format, tuple(row))) if is_checked else row_format % tuple(row)
    yield from last


@host_function("np.loadtxt", example='np.savetxt("a.txt", np.eye(2)); np.loadtxt("a.txt")')
def loadtxt(
    fname: str,
    dtype: Any = "float64",
    comments: str | None = "#",
    delimiter: str | None = None,
    *,
    skiprows: int = 0,
    usecols: Any = None,
    unpack: bool = False,
    ndmin: int = 0,
) -> Array:
    """Read a table as NumPy does, told its delimiter and how many lines to skip. `load` works those out."""
    lines, wanted, columns = _table_text(fname, dtype, delimiter, usecols)
    return quietly(np.loadtxt, lines, wanted, comments, delimiter, None, skiprows, columns, unpack, ndmin)


@host_function(
    "np.genfromtxt", example='np.savetxt("a.txt", ["1,", "3,4"], "%s"); np.genfromtxt("a.txt", delimiter=",")'
)
def genfromtxt(
    fname: str,
    dtype: Any = "float64",
    comments: str | None = "#",
    delimiter: str | None = None,
    skip_header: int = 0,
    *,
    usecols: Any = None,
    filling_values: float | None = None,
    unpack: bool = False,
) -> Array:
    """As `np.loadtxt`, but a cell that is empty, or no number, becomes nan or `filling_values`."""
    lines, wanted, columns = _table_text(fname, dtype, delimiter, usecols)
    filling = None if filling_values is None else as_array(filling_values, "np.genfromtxt").item()
    options = {"usecols": columns, "filling_values": filling, "unpack": unpack}
    return quietly(np.genfromtxt, lines, wanted, comments, delimiter, skip_header, **options)


def _table_text(path: str, dtype: Any, delimiter: Any, usecols: Any) -> tuple[list[str], np.dtype[Any], Any]:
    """NumPy gets the lines and never the path, since it would open any file, or an address."""
    if not isinstance(delimiter, str | None):
        raise _wrong("`delimiter` is the text between two cells", 'write delimiter=","')
    lines, wanted = open_(path).readlines(), as_numpy_dtype(dtype)
    wanted = np.dtype(str) if wanted.kind == "O" else wanted
    columns = None if usecols is None else as_sizes(usecols, "`usecols`")
    cells = len(lines) * len(columns) if columns else sum(len(line.split(delimiter)) for line in lines)
    limits.check_array([cells], _CELL_BYTES + (wanted.itemsize or 4 * max(map(len, lines), default=0)))
    return lines, wanted, columns


def _wrong(message: str, advice: str) -> TfshValueError:
    return TfshValueError("bad-argument", message, help=advice)
