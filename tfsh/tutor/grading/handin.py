"""The hand-in: a student's work as one file of tfsh, with a comment before each task. This writes it and reads it.

    # tfsh hand-in, format 1
    # student: s1234

    # task: build-then-run/first-node
    c = a + b

It holds no verdicts, since grading would not believe them. Format 2 adds the notes of `tfsh.tutor.work.steps`.
Work that needs none is written in format 1, which every tfsh can grade.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.errors import TfshValueError
from tfsh.lang.reading import unix_lines
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.work.steps import WorkStep, as_texts, from_texts

FORMAT = 2
BEGINNING = b"# tfsh hand-in, format "

_FIRST_LINE = r"(?im)^[^\S\n]*#\s*tfsh hand-in, format (\S*)"
_STUDENT = r"(?im)^[^\S\n]*#[^\S\n]*student[^\S\n]*:(.*)"
_HEADING = r"[^\S\n]*#+[^\S\n]*task[^\S\n]*:[^\S\n]*((?:[^\n]*/)?[\w-]+)[^\S\n]*$"


class Handin(NamedTuple):
    """A plain script is one too, with no name, and maybe with no headings."""

    format: int  # 0 for a plain script
    student: str
    opening: str  # what stands above the first heading
    sections: dict[str, str]  # the work under each heading, by `lesson/task` or `task`

    def steps(self, text: str) -> list[WorkStep]:
        return from_texts([text]) if self.format >= 2 else [WorkStep(text)]


def task_key(lesson: Lesson, task: Task) -> str:
    return f"{lesson.id}/{task.id}"


def chosen_lessons(course: Course, names: Sequence[str]) -> list[Lesson]:
    wanted = {course.find(name).id for name in names}
    return [lesson for lesson in course.lessons if lesson.id in wanted or not wanted]


def handin_text(student: str, work: Mapping[str, Sequence[WorkStep | str]]) -> str:
    steps = {key: [WorkStep(each) if isinstance(each, str) else each for each in typed] for key, typed in work.items()}
    is_plain = all(step.is_plain for each in steps.values() for step in each)
    parts = [f"# tfsh hand-in, format {1 if is_plain else FORMAT}\n# student: {student}\n"]
    for key, each in steps.items():
        statements = [step.text for step in each] if is_plain else as_texts(each)
        # A line of the work that looks like a heading gets a backslash in front, which reading takes off again.
        body = re.sub(rf"(?im)^(?=\\*{_HEADING})", r"\\", "\n".join(statements))
        parts.append(f"# task: {key}\n{body}\n")
    return "\n".join(parts)


def parse_handin(text: str) -> Handin:
    opening, *rest = re.split(f"(?im)^{_HEADING}", unix_lines(text))
    version, student = re.search(_FIRST_LINE, opening), re.search(_STUDENT, opening)
    if version and version[1] not in map(str, range(1, FORMAT + 1)):
        message = f"this hand-in has format {version[1]:.20}, and this tfsh reads up to format {FORMAT}"
        raise TfshValueError("bad-file", message, help="grade it with the version of tfsh that wrote it")
    bodies: dict[str, list[str]] = {}
    for key, body in zip(rest[::2], rest[1::2], strict=True):
        bodies.setdefault(key.casefold(), []).append(re.sub(rf"(?im)^\\(?=\\*{_HEADING})", "", body))
    sections = {key: "".join(parts) for key, parts in bodies.items()}
    return Handin(int(version[1]) if version else 0, student[1].strip() if student else "", opening, sections)


def is_handin(file: Path) -> bool:
    with file.open("rb") as older:
        return older.read(len(BEGINNING)) == BEGINNING
