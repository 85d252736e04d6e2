"""Reads a program from a file or a pipe, however an editor saved it."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

from tfsh import limits
from tfsh.decoding import decode
from tfsh.errors import Source, Span, TfshPermissionError, TfshSyntaxError
from tfsh.lang.host.errors import from_python
from tfsh.lang.syntax.parser import too_long

_MOST_BYTES = 4 * limits.SOURCE_CHARACTERS


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def python_refused(name: str) -> TfshPermissionError:
    return TfshPermissionError(
        "not-supported",
        f"{name} is Python, which runs with all of your rights, so the sandbox, grading and lessons refuse it",
        help="run a program that you trust as tfsh FILE.py; if it is in tfsh's language, rename it .tfs",
    )


def read_file(path: Path, name: str) -> str:
    if is_python(path):
        raise python_refused(name)
    try:
        with path.open("rb") as file:
            return read_stream(file, name)
    except OSError as exception:
        error = from_python(exception)
        error.name, error.message = "no-such-file", f"cannot read {name}: {exception.strerror}"
        error.help = "give the path of a .tfs file that you may read"
        raise error from None


def read_stream(stream: BinaryIO, name: str) -> str:
    data = stream.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise too_long(name)
    return as_program(data, name)


def as_program(data: bytes, name: str) -> str:
    text, encoding = decode(data)
    if encoding is None:
        raise _not_text(name, data.decode(errors="replace"), "\ufffd")
    if "\0" in text:
        raise _not_text(name, text, "\0")
    return text


def unix_lines(text: str) -> str:
    """The text with each line end as one newline, whichever system wrote it."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_text(name: str, text: str, culprit: str) -> TfshSyntaxError:
    position = max(0, text.find(culprit))
    return TfshSyntaxError(
        "bad-file",
        f"{name} is not text in UTF-8",
        span=Span(Source(text, name), position, position + 1),
        help='if it is a program, save it as UTF-8; a saved graph is opened with import "graph.pb"',
    )
