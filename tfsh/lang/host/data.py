"""`load` and `batches`: data from a file, and data cut into minibatches."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfsh.catalog import host_function
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.formats.conversion import check_conversion
from tfsh.formats.data import holds_arrays, parse_arrays, read_bytes
from tfsh.graph.alignment import aligned_empty
from tfsh.graph.wording import shown
from tfsh.lang.host.arrays import Array, as_array, as_numpy_dtype, cast
from tfsh.lang.host.sequences import collect
from tfsh.lang.host.string_methods import codec_name
from tfsh.runtime.context import Context, current_context


@host_function("builtins.load", "np.load", example='np.save("a.npy", [1, 2, 3]); load("a.npy", dtype=f32)')
def load(
    path: str,
    columns: Any = None,
    header: Any = None,
    dtype: Any = None,
    decimal: Any = None,
    sep: Any = None,
    encoding: Any = None,
) -> Any:
    """Read a table (CSV or TSV), a `.npy` or IDX array, or a `.npz` dict of arrays, gzipped or not.

    A table gives a float32 matrix, or float64 if its numbers are too long for that. `columns` picks
    by name or by number: a list gives a matrix, and one column a vector. Text columns picked alone
    give strings. `header` (true or false), `decimal` ("." or ","), `sep` (such as ";") and
    `encoding` (such as "gbk") are needed only where the file leaves them in doubt.
    """
    context = current_context()
    _require(header is None or isinstance(header, bool), "header", header, "true or false")
    _require(decimal is None or (isinstance(decimal, str) and decimal in (".", ",")), "decimal", decimal, '"." or ","')
    is_separator = isinstance(sep, str) and len(sep) == 1 and not sep.isalnum() and sep not in '"\r'
    _require(sep is None or is_separator, "sep", sep, 'one character, such as ";", "\\t" or " " for any spaces')
    encoding = None if encoding is None else codec_name(encoding)
    wanted = None if dtype is None else as_numpy_dtype(dtype)
    file = context.files.readable(path)
    _require(not file.is_dir(), "path", path, "a file, and that is a folder")
    data, path = read_bytes(file), str(path)
    if holds_arrays(data, path):
        arrays = parse_arrays(data, path)
        options = {"columns": columns, "header": header, "decimal": decimal, "sep": sep, "encoding": encoding}
        for option, value in options.items():
            _require(value is None, option, value, f"left out, since {path} is no table; index the result instead")
        if wanted is None:
            return arrays
        if isinstance(arrays, dict):
            return {key: _converted(context, array, wanted, f"{key!r} in {path}") for key, array in arrays.items()}
        return _converted(context, arrays, wanted, path)

    from tfsh.formats.tables.reader import read_table

    several = isinstance(columns, list | tuple | range | np.ndarray)
    picks = None if columns is None else _picks(collect(columns, "columns") if several else [columns])

    def note(text: str) -> None:
        context.output.log(f"note: {text}")

    table = read_table(data, path, context.warn, picks, header, wanted, decimal, sep, encoding, note)
    return table if several or columns is None else table[:, 0]


def _converted(context: Context, array: Array, dtype: np.dtype[Any], name: str) -> Array:
    result = cast(array, dtype)
    check_conversion(array, result, name, context.warn)
    return result


def _picks(columns: list[Any]) -> list[int | str]:
    fine = bool(columns) and all(isinstance(pick, str) or _is_count(pick) for pick in columns)
    _require(fine, "columns", columns, 'a name or a number, or a list of them, such as ["age", 2]')
    return [str(pick) if isinstance(pick, str) else int(pick) for pick in columns]


def _is_count(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _require(fine: bool, parameter: str, value: object, wanted: str) -> None:
    if not fine:
        raise TfshValueError("bad-argument", f"`{parameter}` cannot be {shown(value)}", help=f"it must be {wanted}")


def _gathered(array: Array, rows: Array) -> Array:
    if not array.flags.c_contiguous:  # `take` would copy the whole of it first.
        return array[rows]
    # In any mode but the default, `take` writes straight into `out`.
    return array.take(rows, 0, aligned_empty((len(rows), *array.shape[1:]), array.dtype), "clip")


class Batches:
    """Minibatches, cut when they are asked for. Without shuffling each is a view of the data, not a copy."""

    def __init__(self, arrays: list[Array], size: int, steps: int, shuffler: np.random.RandomState | None) -> None:
        self._arrays = arrays
        self._size = size
        self._steps = steps
        self._shuffler = shuffler

    def __len__(self) -> int:
        return self._steps

    def __iter__(self) -> Iterator[Any]:
        for rows in itertools.islice(self._rows_for_ever(), self._steps):
            parts = [array[rows] if isinstance(rows, slice) else _gathered(array, rows) for array in self._arrays]
            yield tuple(parts) if len(parts) > 1 else parts[0]

    def _rows_for_ever(self) -> Iterator[Any]:
        count = len(self._arrays[0])
        while count:
            order = None if self._shuffler is None else self._shuffler.permutation(count)
            for start in range(0, count, self._size):
                rows = slice(start, start + self._size)
                yield rows if order is None else order[rows]

    def __repr__(self) -> str:
        return f"<{self._steps} batches of up to {self._size} rows>"


@host_function(
    "builtins.batches", example='X, y = dataset("iris"); for xb, yb in batches(X, y, size=64) { print xb.shape }'
)
def batches(
    X: Any, y: Any = None, size: int = 100, shuffle: bool = False, steps: Any = None, seed: Any = None
) -> Batches:
    """Cut X and y into minibatches of `size` rows, for a `for` loop. Without y, it gives batches of X alone.

    It makes one pass, whose last batch may be short, or as many passes as `steps` batches take.
    With `shuffle`, each pass has a new order, which `seed` or `np.random.seed` makes repeatable.
    """
    arrays = [as_array(value, "batches") for value in ((X,) if y is None else (X, y))]
    if any(array.ndim == 0 for array in arrays):
        raise TfshTypeError(
            "bad-argument",
            "batches cuts arrays of rows, and was given a single value",
            help="write `batches(X, y, size=100)`, or `batches(X, size=100)`",
        )
    count = len(arrays[0])
    if len(arrays[-1]) != count:
        raise TfshValueError(
            "shape-mismatch",
            f"X has {count} rows, and y has {len(arrays[-1])}",
            help="each example needs its label: take both from the same split",
        )
    _require(_is_count(size) and size > 0, "size", size, "an integer, 1 or more")
    _require(steps is None or (_is_count(steps) and steps >= 0), "steps", steps, "an integer, 0 or more")
    _require(bool(count) or not steps, "steps", steps, "left out, since X has no rows")
    shuffler = None
    if shuffle:
        shuffler = current_context().random if seed is None else np.random.RandomState(seed)
    return Batches(arrays, int(size), -(-count // int(size)) if steps is None else int(steps), shuffler)
