"""The table of commands, and the public `Workspace`: what other programs, the prompt and the kernel all use."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TextIO

import numpy as np

from tfsh import workspace
from tfsh.catalog import Command, Index, gather
from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.lang.machine import NODES
from tfsh.lang.syntax.parser import is_unfinished
from tfsh.lang.syntax.scanner import tokens
from tfsh.output import Output

if TYPE_CHECKING:
    from tfsh.display.events import Event
    from tfsh.display.view import View
    from tfsh.runtime.context import Context

Outcome = Literal["done", "failed", "interrupted", "quit"]
COMMANDS_IN = ("tfsh.commands", "tfsh.tutor.commands")
_INDEX = Index("commands")


class Completion(NamedTuple):
    """`text` may take the place of what stands between `start` and the cursor."""

    text: str
    start: int
    remark: str


class _Commands(Mapping[str, Command]):
    """Every command by its word. They all load only to be listed, or for a word that the index lacks."""

    @functools.cached_property
    def _table(self) -> dict[str, Command]:
        return {word: each for each in gather(Command, *COMMANDS_IN) for word in each.words}

    def __getitem__(self, word: str) -> Command:
        return _INDEX.get(word) or self._table[word]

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

    _ends_lines = True

    def __init__(
        self,
        *,
        stdout: TextIO | None = None,
        stderr: TextIO | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        """What programs print goes to `stdout`, and warnings to `stderr`: by default, Python's own.

        With `on_event`, that function gets all output instead, as it comes.
        """
        if on_event is None:
            self._workspace = open_workspace(PlainOutput(stdout, stderr))
        elif stdout is None and stderr is None:
            from tfsh.display.events import EventOutput

            self._workspace = open_workspace(EventOutput(on_event))
        else:
            message = "output goes to `on_event` or to streams, and not to both"
            raise TfshValueError("bad-argument", message, help="leave out `stdout` and `stderr`")

    def execute(self, text: str) -> None:
        """Run a program, up to its end or a `quit`. A failed statement is taken back, and raises `TfshError`."""
        with contextlib.suppress(SystemExit), ending_live_views(self._workspace.context):
            self._workspace.execute(text)

    def enter(self, text: str) -> Outcome:
        """Run an input as the prompt does: an error or an interrupt is reported in the output, and not raised."""
        self._workspace.is_typed = True
        return self._reporting(lambda: self._workspace.execute(text))

    def enter_file(self, path: str | Path) -> Outcome:
        """Run a `.tfs` file in the same way. Paths in it start from its own folder."""
        return self._reporting(lambda: self._workspace.execute_file(Path(path), str(path)))

    def _reporting(self, work: Callable[[], None]) -> Outcome:
        inner = self._workspace
        try:
            with ending_live_views(inner.context):
                work()
        except TfshError as error:
            self._end_line()
            inner.report(error)
            return "failed"
        except KeyboardInterrupt:
            self._end_line()
            inner.context.output.log("\ninterrupted; your names, graph and variables are still here")
            return "interrupted"
        except SystemExit:
            self._end_line()
            return "quit"
        self._end_line()
        return "done"

    def _end_line(self) -> None:
        """What follows a typed input starts on a line of its own."""
        if self._workspace.machine.line_is_open and self._ends_lines:
            self._workspace.context.output.print("")
            self._workspace.machine.line_is_open = False

    def interrupt(self) -> None:
        """Stop the input that is running, if any, as Ctrl-C does. It may be called from any thread."""
        self._workspace.interrupt()

    def is_complete(self, text: str) -> bool:
        """Whether Enter should run the text. One with a mistake is complete, since more lines cannot mend it."""
        return not is_unfinished(text, self._workspace.commands)

    def indent_after(self, text: str) -> str:
        """The spaces with which the next line of an incomplete input starts."""
        from tfsh.editing.indenting import indent_after

        return indent_after(text)

    def complete(self, text: str, cursor: int | None = None) -> list[Completion]:
        """What Tab offers. The cursor is an index into the text, and by default its end. Nothing is run."""
        from tfsh.editing.completion import complete

        before = text[:cursor]
        word, offers = complete(self._workspace, before, text[len(before) :])
        return [Completion(offer, len(before) - len(word), remark) for offer, remark in offers]

    def inspect(self, text: str, cursor: int | None = None) -> Event | None:
        """A view about the word at the cursor, or else about the call that it is in. Nothing is run."""
        from tfsh.display.events import Event
        from tfsh.editing.inspection import inspect

        before = text[:cursor]
        view = inspect(self._workspace, before, text[len(before) :])
        return None if view is None else Event(view)

    @property
    def lesson(self) -> workspace.LessonState | None:
        """The lesson and task under way."""
        return self._workspace.lesson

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


def public_face(inner: workspace.Workspace, *, is_piped: bool = False) -> Workspace:
    """For the `tfsh` command, which sets its workspace up by its flags. A pipe's output gets no line ends added."""
    face = Workspace.__new__(Workspace)
    face._workspace, face._ends_lines = inner, not is_piped
    return face


@contextlib.contextmanager
def ending_live_views(context: Context) -> Iterator[None]:
    """On a screen the monitor's panel stays after the input, and so it is brought up to date."""

    def last_state() -> View | None:
        from tfsh.display.learning.live import findings

        return findings(context)

    try:
        yield
    finally:
        if end_live := getattr(getattr(context.output, "inner", context.output), "end_live", None):
            end_live(last_state)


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
