"""The table of commands, and the small `Workspace` that other Python programs may use."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any, TextIO

import numpy as np

from tfsh import workspace
from tfsh.catalog import Command, gather
from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.lang.machine import NODES
from tfsh.lang.syntax.scanner import tokens
from tfsh.output import Output


class _Commands(Mapping[str, Command]):
    """Every command by its word. They are gathered when the first is looked up."""

    @functools.cached_property
    def _table(self) -> dict[str, Command]:
        return {word: each for each in gather(Command, "tfsh.commands", "tfsh.tutor.commands") for word in each.words}

    def __getitem__(self, word: str) -> Command:
        return self._table[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)


def open_workspace(output: Output) -> workspace.Workspace:
    """A new workspace that knows every command."""
    return workspace.Workspace(output, _Commands())


class Workspace:
    """A tfsh shell inside a Python program.

    >>> shell = Workspace()
    >>> shell["data"] = np.array([1.0, 2.0])
    >>> shell.execute("total = run reduce_sum(const data)")
    >>> float(shell["total"])
    3.0
    """

    def __init__(self, *, stdout: TextIO | None = None, stderr: TextIO | None = None) -> None:
        """What programs print goes to `stdout`, and warnings to `stderr`: by default, Python's own."""
        self._workspace = open_workspace(PlainOutput(stdout, stderr))

    def execute(self, text: str) -> None:
        """Run a program, up to its end or a `quit`. A failed statement is taken back, and raises `TfshError`."""
        with contextlib.suppress(SystemExit):
            self._workspace.execute(text)

    def __getitem__(self, name: str) -> Any:
        return self._workspace.names[name]

    def __setitem__(self, name: str, value: object) -> None:
        """Bind a name to a copy of a host value. A pandas DataFrame or Series becomes an array."""
        if [(token.type, token.text) for token in tokens(name)] != [("NAME", name)]:
            advice = "use letters, digits and `_`, and no reserved word"
            raise TfshValueError("bad-argument", f"{name!r} cannot be a name in tfsh", help=advice)
        self._workspace.names[name] = _host_value(value)

    def __contains__(self, name: object) -> bool:
        return name in self._workspace.names

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._workspace.names))


def _host_value(value: Any) -> Any:
    if value is None or isinstance(value, (int, float, str, bytes, range, np.generic, DType, Graph, *NODES)):
        return value
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_host_value, value))
    if isinstance(value, dict):
        return {_host_value(key): _host_value(item) for key, item in value.items()}
    if hasattr(value, "__array__"):
        return _array(np.array(value))
    raise TfshTypeError(
        "bad-argument",
        f"tfsh has no value like a {type(value).__name__}",
        help="hand in numbers, strings, lists, tuples, dicts, NumPy arrays or pandas DataFrames",
    )


def _array(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """pandas gives an array of Python objects for text, and for columns of different types."""
    if array.dtype != object or all(isinstance(item, str | bytes) for item in array.flat):
        return array
    if all(isinstance(item, int | float | np.number | np.bool_) for item in array.flat):
        return np.array(array.tolist())
    raise TfshTypeError(
        "bad-argument",
        "this table mixes numbers with text or missing values, and a tensor has one dtype",
        help='hand in the columns of numbers alone, as in frame.select_dtypes("number").astype(float)',
    )
