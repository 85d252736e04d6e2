"""Places in a Python program: from a running frame to the span of its expression, and on to its syntax tree.

No code is rewritten. CPython records the place of each instruction, and the text comes from the file.
"""

from __future__ import annotations

import ast
import functools
import itertools
import linecache
import os
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from tfsh.errors import Source, Span

_OURS = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
_MOST_CODES = 20_000


class _Code:
    """What is known of one function's code. Its `source` is None if it is not the program's, or has no text."""

    __slots__ = ("code", "source", "spans")

    def __init__(self, code: CodeType, source: Source | None) -> None:
        self.code = code  # held, so that no other takes its id
        self.source = source
        self.spans: dict[int, Span] = {}


_CODES: dict[int, _Code] = {}  # by id, since two codes are equal whatever files they come from
_FINDERS: list[Callable[[FrameType, str], Source | None]] = []  # at most one


def program_frame(frame: FrameType | None = None) -> FrameType | None:
    """The innermost frame of the program's own code, from this one outwards, or from the caller."""
    frame = frame or sys._getframe(1)
    while frame is not None and (_CODES.get(id(frame.f_code)) or _learn(frame)).source is None:
        frame = frame.f_back
    return frame


def program_frames() -> Iterator[FrameType]:
    """Each running frame of the program's own code, the innermost first."""
    frame = program_frame()
    while frame is not None:
        yield frame
        frame = frame.f_back and program_frame(frame.f_back)


def site_of(frame: FrameType | None, instruction: int | None = None) -> Span | None:
    """The expression that a frame is at, or that it was at in a traceback. One place always gives the same object."""
    if frame is None:
        return None
    known = _CODES.get(id(frame.f_code)) or _learn(frame)
    if known.source is None:
        return None
    instruction = frame.f_lasti if instruction is None else instruction
    span = known.spans.get(instruction)
    if span is None:
        span = known.spans[instruction] = _span_at(known.source, known.code, instruction)
    return span


def is_library(filename: str) -> bool:
    """Whether a file is of tfsh, of Python or of an installed package, and so is not the student's to mend."""
    is_installed = any(f"{os.sep}{kind}-packages{os.sep}" in filename for kind in ("site", "dist"))
    return is_installed or filename.startswith((_OURS, _STANDARD, "<frozen "))


def _learn(frame: FrameType) -> _Code:
    code, name = frame.f_code, frame.f_code.co_filename
    if not is_library(name):
        linecache.checkcache(name)  # It may have been edited since an earlier `source`.
    text = "" if is_library(name) else "".join(linecache.getlines(name, frame.f_globals))
    if _FINDERS:
        return _remember(code, _FINDERS[0](frame, text))
    return _remember(code, source_of(text, name) if text else None)


def find_sources_by(finder: Callable[[FrameType, str], Source | None]) -> None:
    """For a notebook, whose cells have made-up file names. `finder` gets a frame, and the text of its file."""
    _FINDERS[:] = [finder]


def _remember(code: CodeType, source: Source | None) -> _Code:
    if len(_CODES) > _MOST_CODES:
        _CODES.clear()
    known = _CODES[id(code)] = _Code(code, source)
    return known


def register(code: CodeType, source: Source) -> None:
    """Say which text some code, and the functions in it, were compiled from."""
    _remember(code, source)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            register(inner, source)


@functools.cache
def follow_exec() -> None:
    """From now on, keep each text that the program hands to `exec`, since no file holds it."""
    texts: dict[str, str] = {}

    def hear(event: str, details: tuple[Any, ...]) -> None:
        if event not in ("compile", "exec") or program_frame(caller := sys._getframe(1)) is not caller:
            return
        if event == "compile" and isinstance(details[0], bytes):
            texts[str(details[1])] = details[0].decode(errors="replace").replace("\r\n", "\n")
        elif isinstance(code := details[0], CodeType) and code.co_filename in texts:
            register(code, source_of(texts[code.co_filename], code.co_filename))

    sys.addaudithook(hear)


@functools.lru_cache(maxsize=256)
def source_of(text: str, filename: str) -> Source:
    """One object for each text. A file under the working folder goes by its short name."""
    try:
        here = os.getcwd() + os.sep
    except OSError:
        here = ""
    return Source(text, filename.removeprefix(here))


def _span_at(source: Source, code: CodeType, instruction: int) -> Span:
    line, last_line, column, last_column = _positions(code)[max(instruction, 0) // 2]
    line = line or code.co_firstlineno
    if column is None or last_column is None:  # as under `python -X no_debug_ranges`
        return line_span(source, line)
    return Span(source, offset(source, line, column), offset(source, last_line or line, last_column))


@functools.lru_cache(maxsize=16)
def _positions(code: CodeType) -> list[tuple[int | None, int | None, int | None, int | None]]:
    return list(code.co_positions())


@functools.lru_cache(maxsize=64)
def _lines(source: Source) -> tuple[list[str], list[int]]:
    lines = source.text.split("\n")
    return lines, [0, *itertools.accumulate(len(line) + 1 for line in lines)]


def offset(source: Source, line: int, column: int) -> int:
    """The index of a character, from Python's line, which counts from 1, and column, which counts bytes."""
    lines, starts = _lines(source)
    if line > len(lines):  # The file has changed since it was compiled.
        return len(source.text)
    text = lines[line - 1]
    before = text[:column] if text.isascii() else text.encode(errors="replace")[:column].decode(errors="ignore")
    return starts[line - 1] + len(before)


def line_span(source: Source, line: int) -> Span:
    """A whole line, without its indentation."""
    start, end = offset(source, line, 0), offset(source, line, sys.maxsize)
    return Span(source, end - len(source.text[start:end].lstrip()), end)


# The syntax tree, which is parsed when it is first asked for


def span_of(source: Source, node: Any) -> Span:
    """Where an expression or a statement stands."""
    start = offset(source, node.lineno, node.col_offset)
    return Span(source, start, offset(source, node.end_lineno, node.end_col_offset))


@functools.lru_cache(maxsize=64)
def tree_of(source: Source) -> ast.Module:
    """A source's syntax tree, in which `parent_of` works. It is empty if the text is not Python, as a cell's may be."""
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):  # Python has given them once already.
            tree = ast.parse(source.text)
    except (SyntaxError, ValueError, RecursionError):
        tree = ast.Module([], [])
    for parent in ast.walk(tree):
        for child in ast.iter_child_nodes(parent):
            child.parent = parent  # type: ignore[attr-defined]
    return tree


def parent_of(node: ast.AST) -> ast.AST | None:
    return getattr(node, "parent", None)


def ancestors(node: ast.AST | None) -> Iterator[ast.AST]:
    """The node itself, and then each one around it."""
    while node is not None:
        yield node
        node = parent_of(node)


@functools.lru_cache(maxsize=4096)
def node_at(span: Span) -> ast.AST | None:
    """The smallest expression or statement that holds a site: a Call, BinOp, Subscript, AugAssign, With..."""
    found: ast.AST | None = None
    line = bisect_right(_lines(span.source)[1], span.start)
    waiting = _children_near(tree_of(span.source), line)
    while waiting:
        node = waiting.pop()
        if not isinstance(node, ast.expr | ast.stmt):
            waiting += _children_near(node, line)
        elif (place := span_of(span.source, node)).start <= span.start and span.end <= place.end:
            found, waiting = node, _children_near(node, line)
        else:
            waiting += getattr(node, "decorator_list", ())  # These stand before their definition.
    return found


def _children_near(node: ast.AST, line: int) -> list[ast.AST]:
    """Of a block, which may be very long, only the statements on this line and the next one, for its decorators."""
    found: list[ast.AST] = []
    for _, field in ast.iter_fields(node):
        parts = field if isinstance(field, list) else [field]
        if parts and isinstance(parts[0], ast.stmt):
            first = bisect_left(parts, line, key=lambda each: each.end_lineno)
            parts = parts[first : bisect_right(parts, line, key=lambda each: each.lineno) + 1]
        found += [each for each in parts if isinstance(each, ast.AST)]
    return found
