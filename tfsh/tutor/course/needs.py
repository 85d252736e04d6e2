"""Which files of a course's folder a lesson needs: those that its students' copy reads or names."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import unquote

from tfsh.catalog import Command
from tfsh.errors import TfshError
from tfsh.lang.reading import read_file
from tfsh.output import Silence
from tfsh.runtime.files import Files
from tfsh.tutor.checks.attempt import Attempt
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.course.reader import lesson_text, parse_lesson
from tfsh.tutor.work.steps import statements_of
from tfsh.workspace import Workspace

SOLUTION = re.compile(r"(?i)(?<![a-z])solutions?(?![a-z])")


def needed_files(lesson: Lesson, text: str, offered: Collection[str], commands: Mapping[str, Command]) -> set[str]:
    """Of the offered paths in the course's folder, those for the students' copy of a lesson, which has this text."""
    needed: set[str] = set()
    answers = {name for name in offered if SOLUTION.search(name)}
    solved_with: set[str] = set()
    # A name may be computed, and many functions take one, so only running a task tells which files it uses.
    for task, copy in zip(lesson.tasks, parse_lesson(text, lesson.path).tasks, strict=True):
        if offered:
            trial = _try_task(lesson, copy._replace(solution=task.solution), commands)
            needed |= trial.lesson_read
            solved_with |= trial.solution_read
            answers |= trial.written - trial.solution_read
    plain = set(offered) - answers
    needed |= {name for name in solved_with & plain if _is_one_of_a_series(name, text)}
    needed = (needed & set(offered)) | _named(plain, text, "")
    unnamed = plain - _named(plain, lesson_text(lesson.path), "")  # A hidden check's file may lie among the others.
    needed |= {name for name in unnamed if any(f"`{each.as_posix()}/`" in text for each in Path(name).parents[:-1])}
    scripts = [name for name in needed if name.endswith(".tfs")]
    while scripts:
        script = scripts.pop()
        more = _named(plain - needed, read_file(lesson.path.parent / script, script), posixpath.dirname(script))
        needed |= more
        scripts += [name for name in more if name.endswith(".tfs")]
    return needed


def _named(names: Collection[str], text: str, folder: str) -> set[str]:
    """Those that stand in the text as whole paths, from the course's folder or from `folder` within it."""
    text = f"{text}\n{unquote(text)}"

    def stands(path: str) -> bool:
        if "." not in posixpath.basename(path) and "/" not in path:  # Or a file called `notes` would be any such word.
            return any(f"{quote}{path}{quote}" in text for quote in "\"'`")
        return path in text and bool(re.search(rf"(?<![\w./-])(\./)?{re.escape(path)}(?![\w/~-]|\.\w)", text))

    return {name for name in names if stands(name) or (folder and stands(posixpath.relpath(name, folder)))}


def _is_one_of_a_series(name: str, text: str) -> bool:
    """As `days/3.csv` is if the text has `days/`, and `day3.csv` if it has `day1.csv` or `day{n}.csv`."""
    folder, file = posixpath.split(name)
    series = r"[^\s/]+".join(map(re.escape, re.split("[0-9]+", file)))
    return bool(re.search(rf"(?<!\w){series}", text) or (folder and re.search(rf"{re.escape(folder)}[/`\"']", text)))


class _Trial(Files):
    """Notes which files of the course a task uses. It starts in an empty folder, and nothing is written there."""

    def __init__(self, course: Path, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._course = course
        self.lesson_read: set[str] = set()
        self.solution_read: set[str] = set()
        self.written: set[str] = set()
        self.reading = self.lesson_read

    def readable(self, path: object) -> Path:
        found = super().readable(path)
        if found.is_absolute() and (plain := Path(os.path.normpath(found))).is_relative_to(self._course):
            name = plain.relative_to(self._course).as_posix()
            # A check that reads what the student must write has no need of the teacher's own result.
            if name not in self.written:
                self.reading.add(name)
        return found

    def writable(self, path: object) -> Path:
        self.written.add(Path(os.path.normpath(str(path))).as_posix())
        return super().writable(path)


def _try_task(lesson: Lesson, task: Task, commands: Mapping[str, Command]) -> _Trial:
    workspace = Workspace(Silence(), commands)
    with tempfile.TemporaryDirectory() as folder:
        workspace.context.files = trial = _Trial(lesson.path.parent.resolve(), Path(folder))
        # Faults are for `tfsh course test` to report.
        with Attempt(workspace, lesson, task) as attempt, contextlib.suppress(TfshError):
            attempt.start(again=True)
            trial.reading = trial.solution_read
            attempt.replay(statements_of(task.solution.text if task.solution else "", commands))
            trial.reading = trial.lesson_read
            attempt.judge()
    return trial
