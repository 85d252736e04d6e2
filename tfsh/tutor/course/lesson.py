"""What a lesson is made of, once it has been read."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from tfsh.errors import Source, Span, TfshError, TfshValueError

FORMAT = 2  # It adds what `tfsh.tutor.course.points` reads.


class Code(NamedTuple):
    """A block of tfsh in a lesson's file."""

    text: str
    file: str
    line: int


class Mistake(NamedTuple):
    """A known wrong answer. `when` is a check that holds if a student has made it, and `reply` is what to say then."""

    example: Code | None
    when: Code | None
    reply: str


class Credit(NamedTuple):
    """Points that some of a task's checks earn by themselves, even if others fail."""

    points: float
    checks: tuple[Code, ...]


class Task(NamedTuple):
    id: str
    title: str
    points: float
    line: int
    lead: str  # the sections of plain prose since the task before
    prose: str  # up to the end of the starter, if there is one
    after_starter: str
    setup: tuple[Code, ...]  # the lesson's, then its own
    starter: tuple[Code, ...]
    hints: tuple[str, ...]
    checks: tuple[Code, ...]  # the open ones, then the hidden ones
    solution: Code | None
    explanation: str
    also_right: tuple[Code, ...]
    mistakes: tuple[Mistake, ...]
    has_hidden_check: bool = False  # which a students' copy lacks
    looks_at: frozenset[str] = frozenset()  # those of `hidden.WORDS` that are in its checks
    hidden_checks: tuple[Code, ...] = ()
    credits: tuple[Credit, ...] = ()
    is_written: bool = False  # whether the work is the text `answer`, which the teacher marks


class Lesson(NamedTuple):
    id: str
    title: str
    path: Path
    tasks: tuple[Task, ...]
    closing: str
    shares_setup: bool  # whether set-up under the title runs before every task
    for_students: bool  # a copy that `tfsh course build` made
    secret_lines: frozenset[int]  # what such a copy leaves out, counted from 0
    format: int = 1


def bad_lesson(source: Source, line: int, message: str, help: str) -> TfshError:
    """An error that points at a line of a lesson's file, counted from 1."""
    lines = source.text.split("\n")
    line = min(line, len(lines))
    start = sum(len(each) + 1 for each in lines[: line - 1])
    return TfshValueError("bad-lesson", message, span=Span(source, start, start + len(lines[line - 1])), help=help)
