"""Error kinds, source spans, and diagnostics as data.

Every error and warning has a stable name, such as ``missing-feed``, with a page of the same name in
``tfsh/advice/pages``. Nothing here prints: ``tfsh.display`` turns a `Diagnostic` into text.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, NamedTuple, Self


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
    def line_in_words(self) -> str:
        """Each cell of a notebook counts its own lines."""
        return f"line {self.line}" + f" of {self.source.name}" * self.source.name.startswith("In[")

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

    def holds(self, inner: Span) -> bool:
        return inner.source is self.source and self.start <= inner.start and inner.end <= self.end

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


# The edits of a suggestion. Their `code` is in the language, with no backticks. Their `where` is a span, or `HERE`,
# or a value that the failing expression mentions. An edit whose place cannot be found drops its whole suggestion.

HERE = object()  # the expression that the diagnostic is about


class Replace(NamedTuple):
    """Write `code` in a place. In it, ``{}`` is what stands there now. Parentheses are added where they are needed."""

    where: object
    code: str


class InsertBefore(NamedTuple):
    """Put a statement before the one that holds a place."""

    where: object
    code: str


class SetArgument(NamedTuple):
    """Give the call at a place the argument ``name=code``. With no code, take that argument out."""

    where: object
    name: str
    code: str


class RenameArgument(NamedTuple):
    where: object
    name: str
    new_name: str


class AddFeed(NamedTuple):
    """Make the run at a place feed `code` to `key`, which is code too."""

    where: object
    key: str
    code: str


Edit = Replace | InsertBefore | SetArgument | RenameArgument | AddFeed


class Suggestion(NamedTuple):
    """Edits that mend a program together. It is `certain` if they give what the program meant, with no guess."""

    edits: tuple[Edit, ...]
    certain: bool = False


def suggest(*edits: Edit, certain: bool = False) -> Suggestion:
    return Suggestion(edits, certain)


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
    suggestion: Suggestion | None = None


def warning(
    name: str,
    message: str,
    span: Span | None = None,
    *,
    help: str,
    labels: Iterable[Label] = (),
    notes: Iterable[str] = (),
    suggestion: Suggestion | None = None,
) -> Diagnostic:
    return Diagnostic("warning", name, message, span, "", tuple(labels), tuple(notes), help, suggestion)


class TfshError(Exception):
    """Any error in a tfsh program. `kind` is the class that TensorFlow or Python would raise.

    The code that finds a fault gives its name, message and help. The layers above add what only
    they know, such as the span, as the error passes through them.
    """

    kind: ClassVar[str] = "Error"
    catchable = True  # by `try`
    name: Any  # a string; some built-in kinds, such as NameError, declare a `name` of their own

    def __init__(self, name: str, message: str, *, help: str = "", span: Span | None = None) -> None:
        Exception.__init__(self, name, message)
        self.name = name
        self.message = message
        self.help = help
        self.span = span
        self.labels: list[Label] = []
        self.remarks: list[Remark] = []
        self.notes: list[str] = []
        self.suggestion: Suggestion | None = None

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

    def suggest(self, *edits: Edit, certain: bool = False) -> Self:
        """Say how to mend the program. With no edits, take back what was suggested."""
        self.suggestion = Suggestion(edits, certain) if edits else None
        return self

    @property
    def diagnostic(self) -> Diagnostic:
        labels, notes = tuple(self.labels), tuple(self.notes)
        return Diagnostic(
            "error", self.name, self.message, self.span, self.kind, labels, notes, self.help, self.suggestion
        )


# Python's kinds, raised by host code and while a graph is built.


class TfshSyntaxError(TfshError):
    kind = "SyntaxError"


class TfshTypeError(TfshError, TypeError):
    kind = "TypeError"


class TfshValueError(TfshError, ValueError):
    kind = "ValueError"


class TfshNameError(TfshError, NameError):
    kind = "NameError"


class TfshAttributeError(TfshError, AttributeError):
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


class TfshOSError(TfshError, OSError):
    kind = "OSError"


class TfshFileNotFoundError(TfshOSError, FileNotFoundError):
    kind = "FileNotFoundError"


class TfshPermissionError(TfshOSError, PermissionError):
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
        help="this is not your mistake; to report it, send its traceback, which in a terminal --debug shows",
    )
    error.__cause__ = fault
    return error


# TensorFlow's kinds, raised while a graph runs.

# Each one's place is its code. Those that tfsh raises have a class below.
ERROR_KINDS = (
    "", "CancelledError", "UnknownError", "InvalidArgumentError", "DeadlineExceededError", "NotFoundError",
    "AlreadyExistsError", "PermissionDeniedError", "ResourceExhaustedError", "FailedPreconditionError", "AbortedError",
    "OutOfRangeError", "UnimplementedError", "InternalError", "UnavailableError", "DataLossError",
    "UnauthenticatedError",
)  # fmt: skip


class OpError(TfshError):
    """A failure during a run. `op` is the operation that failed, once the executor has filled it in."""

    kind = "OpError"
    op: object = None

    def __init__(self, *given: Any, help: str = "", span: Span | None = None) -> None:
        """tfsh gives a name and a message. A program gives TensorFlow's three: a NodeDef, an op and a message."""
        name, message = given if len(given) == 2 else ("python-error", given[2])
        super().__init__(name, message, help=help, span=span)
        if len(given) > 2:
            self.op = given[1]

    @property
    def node_def(self) -> Any:
        return getattr(self.op, "node_def", None)

    @property
    def error_code(self) -> int:
        return next(ERROR_KINDS.index(each) for each in (self.kind, "UnknownError") if each in ERROR_KINDS)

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


class OutOfRangeError(OpError):
    kind = "OutOfRangeError"


class CancelledError(OpError):
    kind = "CancelledError"


class UnknownError(OpError):
    kind = "UnknownError"
