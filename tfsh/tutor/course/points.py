"""What a task is worth: the attributes of its heading and of its checks, which format 2 of lessons adds to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfsh.tutor.course.lesson import Credit
from tfsh.tutor.course.outline import Section

_POINTS = r"points=([0-9]{1,4}(?:\.[0-9]{1,2})?)"
_TASK = re.compile(rf"(.*\S)\s*\{{#([a-z0-9][a-z0-9_-]{{0,59}})(\s+written)?(?:\s+{_POINTS})?(\s+written)?\s*\}}")
_CHECK = re.compile(rf"(?i)((?:hidden )?check)\s*\{{\s*{_POINTS}\s*\}}")


class Heading(NamedTuple):
    title: str
    id: str
    points: float
    is_written: bool
    credits: tuple[Credit, ...]


def tidy(points: float) -> float:
    """To two decimals, and an `int` if it is whole, so that it is written as a person would write it."""
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def take_points(part: Section) -> None:
    """Move a check's points out of its title."""
    if found := _CHECK.fullmatch(part.title):
        part.title, part.points = found[1], tidy(float(found[2]))


def read_heading(task: Section, parts: Sequence[Section], format: int) -> Heading:
    found = _TASK.fullmatch(task.title)
    if not found:
        advice = "write `## Add them {#add}` or `{#add points=2}`; an id has small letters, digits, `-` and `_`"
        raise task.error("a task's heading is its title and then its id", advice)
    is_written = bool(found[3] or found[5])
    credits = tuple(Credit(part.points, part.code("")) for part in parts if part.points is not None)
    if format < 2 and (is_written or credits or "." in (found[4] or "")):
        message = "half points, points for a check and written answers need format 2"
        raise task.error(message, "make this the lesson's first line: <!-- tfsh lesson, format 2 -->")
    shared_out = tidy(sum(credit.points for credit in credits))
    points = tidy(float(found[4])) if found[4] else shared_out or 1
    if shared_out > points:
        message = f"the checks of `{found[2]}` give {shared_out} points, and the task is worth {points}"
        raise task.error(message, "give the task more points, or the checks fewer")
    if is_written and any(part.title in ("Check", "Hidden check") for part in parts):
        raise task.error("a written answer is marked by you, and has no check", "give the check a task of its own")
    return Heading(found[1], found[2], points, is_written, credits)
