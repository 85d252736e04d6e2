"""The hand-in: a student's work as one file of tfsh, with a comment before each task. This writes it and reads it.

    # tfsh hand-in, format 1
    # student: s1234

    # task: build-then-run/first-node
    c = a + b

It holds no verdicts, since grading would not believe them.
"""

from __future__ import annotations

import getpass
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.errors import TfshOSError, TfshValueError
from tfsh.graph.wording import counted
from tfsh.lang.reading import unix_lines
from tfsh.output import Output
from tfsh.runtime.writing import replacing
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.guide.progress import Progress

FORMAT = 1

_FIRST_LINE = r"(?im)^[^\S\n]*#\s*tfsh hand-in, format (\S*)"
_STUDENT = r"(?im)^[^\S\n]*#[^\S\n]*student[^\S\n]*:(.*)"
_HEADING = r"[^\S\n]*#+[^\S\n]*task[^\S\n]*:[^\S\n]*((?:[^\n]*/)?[\w-]+)[^\S\n]*$"


class Handin(NamedTuple):
    """A plain script is one too, with no name, and maybe with no headings."""

    is_plain: bool
    student: str
    opening: str  # what stands above the first heading
    sections: dict[str, str]  # the work under each heading, by `lesson/task` or `task`


def task_key(lesson: Lesson, task: Task) -> str:
    return f"{lesson.id}/{task.id}"


def chosen_lessons(course: Course, names: Sequence[str]) -> list[Lesson]:
    wanted = {course.find(name).id for name in names}
    return [lesson for lesson in course.lessons if lesson.id in wanted or not wanted]


def handin_text(student: str, work: Mapping[str, Sequence[str]]) -> str:
    parts = [f"# tfsh hand-in, format {FORMAT}\n# student: {student}\n"]
    for key, statements in work.items():
        # A line of the work that looks like a heading gets a backslash in front, which reading takes off again.
        body = re.sub(rf"(?im)^(?=\\*{_HEADING})", r"\\", "\n".join(statements))
        parts.append(f"# task: {key}\n{body}\n")
    return "\n".join(parts)


def parse_handin(text: str) -> Handin:
    opening, *rest = re.split(f"(?im)^{_HEADING}", unix_lines(text))
    version, student = re.search(_FIRST_LINE, opening), re.search(_STUDENT, opening)
    if version and version[1] != str(FORMAT):
        message = f"this hand-in has format {version[1]:.20}, and this tfsh reads format {FORMAT}"
        raise TfshValueError("bad-file", message, help="grade it with the version of tfsh that wrote it")
    bodies: dict[str, list[str]] = {}
    for key, body in zip(rest[::2], rest[1::2], strict=True):
        bodies.setdefault(key.casefold(), []).append(re.sub(rf"(?im)^\\(?=\\*{_HEADING})", "", body))
    sections = {key: "".join(parts) for key, parts in bodies.items()}
    return Handin(version is None, student[1].strip() if student else "", opening, sections)


def hand_in(course: Course, lesson_names: Sequence[str], name: str | None, file: Path | None, output: Output) -> None:
    """`tfsh handin`: write the saved work, and say what is in the file and what is not."""
    student = " ".join((name or "").split()) or _login_name()
    progress, lines = Progress(course, output.report), []
    work: dict[str, list[str]] = {}
    for lesson in chosen_lessons(course, lesson_names):
        done = {task_key(lesson, task): typed for task in lesson.tasks if (typed := progress.work(lesson, task))}
        if done:
            work |= done
            left = ", ".join(task.id for task in lesson.tasks if not progress.passed(lesson, task))
            summary = f"work on {len(done)} of {counted(len(lesson.tasks), 'task')}"
            lines.append(f"{lesson.title}: {summary}{f'; not passed: {left}' if left else ''}")
    if not work:
        advice = "give `tfsh handin` the same path as you gave `tfsh learn`, and do not move that folder in between"
        raise TfshValueError("no-lesson", f'you have no saved work in "{course.folder}" to hand in', help=advice)
    file = file or Path("-".join(["handin", *re.findall(r"\w+", student[:60])]) + ".tfs")
    _refuse_to_replace_other_work(file)
    with replacing(file) as written:
        written.write(handin_text(student, work).encode(errors="backslashreplace"))
    for line in lines:
        output.print(line)
    output.print(f"wrote {file}, under the name {student}")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):
        message = "a hand-in needs your name"
        raise TfshValueError("missing-argument", message, help='add it: --name "Your Name"') from None


def _refuse_to_replace_other_work(file: Path) -> None:
    try:
        if not file.is_file():
            return
        with file.open("rb") as older:
            start = older.read(100)
    except OSError:
        return
    if start and b"tfsh hand-in" not in start:
        message = f'"{file}" is there already, and is no hand-in'
        raise TfshOSError("cannot-write", message, help="choose another name with -o FILE")
