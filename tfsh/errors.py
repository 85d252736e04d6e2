"""Error kinds, source spans, and diagnostics as data.

Every error and warning has a stable name, such as ``missing-feed``, with a page of the same name in
``tfsh/advice/pages``. Nothing here prints: ``tfsh.display`` turns a `Diagnostic` into text.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple, Self


class Source:
    """A program's text and its name. Text typed at the prompt carries on the session's line count."""

    __slots__ = ("first_line", "name", "text")

    def __init__(self, text: str, name: str = "<input>", first_line: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line


class Span(NamedTuple):
    """The characters `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.first_line + self.source.text.count("\n", 0, self.start)

    @property
    def column(self) -> int:
        """Counted from 1."""
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def line_text(self) -> str:
        """The whole line on which the span starts."""
        text = self.source.text
        end = text.find("\n", self.start)
        return text[self.start - self.column + 1 : end if end >= 0 else None]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Label(NamedTuple):
    """A remark that points at a place in a program."""

    span: Span
    text: str


class Remark(NamedTuple):
    """A remark about a value, from code that cannot see where the program mentions that value."""

    subject: object
    text: str


class Diagnostic(NamedTuple):
    """An error or a warning, ready to show. A warning has no kind."""

    severity: Literal["error", "warning"]
    name: str
    message: str
    span: Span | None = None
    kind: str = ""
    labels: tuple[Label, ...] = ()
    notes: tuple[str, ...] = ()
    help: str = ""


def warning(
    name: str,
    message: str,
    span: Span | None = None,
    *,
    help: str,
    labels: Iterable[Label] = (),
    notes: Iterable[str] = (),
) -> Diagnostic:
    return Diagnostic("warning", name, message, span, "", tuple(labels), tuple(notes), help)


class TfshError(Exception):
    """Any error in a tfsh program. `kind` is the class that TensorFlow or Python would raise.

    The code that finds a fault gives its name, message and help. The layers above add what only
    they know, such as the span, as the error passes through them.
    """

    kind: ClassVar[str] = "Error"
    catchable = True  # by `try`

    def __init__(self, name: str, message: str, *, help: str = "", span: Span | None = None) -> None:
        Exception.__init__(self, name, message)
        self.name = name
        self.message = message
        self.help = help
        self.span = span
        self.labels: list[Label] = []
        self.remarks: list[Remark] = []
        self.notes: list[str] = []

    def __str__(self) -> str:
        return self.message

    def about(self, subject: object, text: str) -> Self:
        """Remark on a tensor, variable or operation: the report points at it and says where it was made."""
        self.remarks.append(Remark(subject, text))
        return self

    def at(self, span: Span | None, text: str) -> Self:
        """Point at a further place, if it is known."""
        if span is not None:
            self.labels.append(Label(span, text))
        return self

    def note(self, text: str) -> Self:
        self.notes.append(text)
        return self

    @property
    def diagnostic(self) -> Diagnostic:
        labels, notes = tuple(self.labels), tuple(self.notes)
        return Diagnostic("error", self.name, self.message, self.span, self.kind, labels, notes, self.help)


# Python's kinds, raised by host code and while a graph is built.


class TfshSyntaxError(TfshError):
    kind = "SyntaxError"


class TfshTypeError(TfshError, TypeError):
    kind = "TypeError"


class TfshValueError(TfshError, ValueError):
    kind = "ValueError"


class TfshNameError(TfshError):
    kind = "NameError"


class TfshAttributeError(TfshError):
    kind = "AttributeError"


class TfshKeyError(TfshError, KeyError):
    kind = "KeyError"


class TfshIndexError(TfshError, IndexError):
    kind = "IndexError"


class TfshLookupError(TfshError, LookupError):
    kind = "LookupError"


class TfshZeroDivisionError(TfshError, ZeroDivisionError):
    kind = "ZeroDivisionError"


class TfshOverflowError(TfshError, OverflowError):
    kind = "OverflowError"


class TfshRuntimeError(TfshError, RuntimeError):
    kind = "RuntimeError"


class TfshNotImplementedError(TfshError, NotImplementedError):
    kind = "NotImplementedError"


class TfshAssertionError(TfshError, AssertionError):
    kind = "AssertionError"


class TfshOSError(TfshError):
    kind = "OSError"


class TfshFileNotFoundError(TfshOSError):
    kind = "FileNotFoundError"


class TfshPermissionError(TfshOSError):
    kind = "PermissionError"


# What `try` lets through.


class FailedAssert(TfshAssertionError):
    catchable = False


class LimitError(TfshError):
    """A program asked for more than `tfsh.limits` allows."""

    kind = "LimitError"
    catchable = False


class InternalError(TfshError):
    """A fault in tfsh itself. Its `__cause__` holds the Python exception."""

    kind = "InternalError"
    catchable = False


def internal_error(fault: BaseException, where: str = "here") -> InternalError:
    error = InternalError(
        "internal",
        f"tfsh itself has failed {where} ({type(fault).__name__}: {fault})",
        help="this is not your mistake; to report it, run again with --debug and send what that prints",
    )
    error.__cause__ = fault
    return error


# TensorFlow's kinds, raised while a graph runs.


class OpError(TfshError):
    """A failure during a run. `op` is the operation that failed, once the executor has filled it in."""

    kind = "OpError"
    op: object = None

    def in_node(self, op: object) -> Self:
        """Say which operation failed, for an error that is found before the executor gets there."""
        self.op = op
        return self


class InvalidArgumentError(OpError):
    kind = "InvalidArgumentError"


class FailedPreconditionError(OpError):
    kind = "FailedPreconditionError"


class UnimplementedError(OpError):
    kind = "UnimplementedError"


class NotFoundError(OpError):
    kind = "NotFoundError"


class DataLossError(OpError):
    kind = "DataLossError"


class ResourceExhaustedError(OpError):
    kind = "ResourceExhaustedError"
