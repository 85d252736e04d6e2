"""What is to be graded: the tasks, the submissions, and the files that their work may read."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.catalog import Command
from tfsh.errors import TfshValueError
from tfsh.tutor.course.copies import is_data, students_text
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.course.reader import check_syntax, lesson_text
from tfsh.tutor.grading.handin import chosen_lessons, task_key
from tfsh.tutor.grading.intake.finding import Found
from tfsh.tutor.grading.intake.submissions import Submission, read_submissions
from tfsh.tutor.places import real_path
from tfsh.tutor.work.steps import WorkStep

# How a file with grades begins: tfsh's sheets, pages and marks, and the gradebooks of Canvas and Moodle.
_GRADES = re.compile(
    rb'student\W+file\W+points\W+out of|"format": \d+,\s*"out_of"|content="tfsh grade"|tfsh marks format'
    rb"|^\W*(Student|LastName\W+FirstName)\W+ID\W.*Section|^\W*Identifier\W.*\WGrade\W"
)


class Shelf(NamedTuple):
    """Graded work may read the data that students were given, even if submissions lie in the same folder."""

    folder: Path
    submitted: tuple[str, ...]  # files and folders inside it, in small letters since some systems ignore case
    scripts: frozenset[str]  # the names of the .tfs files that a lesson has in quotes
    keys: frozenset[str]  # the names of the files that only hidden checks use, and that the work may not read

    def is_secret(self, path: Path) -> bool:
        folded = Path(str(path).casefold())
        if any(folded.is_relative_to(each) for each in self.submitted):
            return True
        if folded.suffix == ".tfs" and path.name not in self.scripts:
            return True
        return not is_data(self.folder, path) or _holds_grades(path)


def _holds_grades(path: Path) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(_GRADES.search(file.read(200)))
    return False


def teachers_course(path: Path, lesson_names: Sequence[str]) -> Course:
    course = Course(path)
    for lesson in chosen_lessons(course, lesson_names):
        if lesson.for_students:
            message = f'"{lesson.path}" is a students\' copy, which lacks the hidden checks'
            raise TfshValueError("bad-lesson", message, help="grade against the course that it was built from")
    return course


class Assignment:
    def __init__(
        self,
        course: Course,
        lesson_names: Sequence[str],
        files: Sequence[Found],
        commands: Mapping[str, Command],
        closed: Sequence[Path] = (),
    ) -> None:
        """The work may read neither the submitted files nor the `closed` files and folders."""
        lessons = chosen_lessons(course, lesson_names)
        for lesson in lessons:
            check_syntax(lesson, commands)
        self.commands = commands
        self.tasks: dict[str, tuple[Lesson, Task]] = {
            task_key(lesson, task): (lesson, task) for lesson in lessons for task in lesson.tasks
        }
        self.known = {task_key(lesson, task): task for lesson in course.lessons for task in lesson.tasks}
        self.submissions = read_submissions(files, list(self.tasks), list(self.known))
        self.shelf = _shelf(
            course,
            lessons,
            [
                path
                for path in (*(each.path for each in files), *closed)
                if not os.path.islink(path) or os.path.isdir(path)
            ],
        )

    def model_answers(self) -> Submission:
        work = {key: (WorkStep(task.solution.text),) for key, (_, task) in self.tasks.items() if task.solution}
        return Submission("", "", dict(work))


def _shelf(course: Course, lessons: Sequence[Lesson], submitted: Sequence[Path]) -> Shelf:
    folder = course.folder
    inside = [str(real).casefold() for path in submitted if folder in (real := real_path(path)).parents]
    outermost = set(inside)
    inside = [each for each in outermost if outermost.isdisjoint(map(str, Path(each).parents))]
    texts = "\n".join(lesson_text(lesson.path) for lesson in lessons)
    scripts = re.findall(r'([^"\'`/\n]+\.tfs)["\']', texts)
    return Shelf(folder, tuple(inside), frozenset(scripts), _keys(course))


def _keys(course: Course) -> frozenset[str]:
    tasks = [task for lesson in course.lessons for task in lesson.tasks]
    checks = "\n".join(code.text for task in tasks if task.has_hidden_check for code in task.checks)
    if not (named := {Path(path).name for path in re.findall(r"[\w.-]+\.\w+(?=[\"'])", checks)}):
        return frozenset()
    shown = [*map(students_text, course.lessons), *(task.solution.text for task in tasks if task.solution)]
    return frozenset(name for name in named if not any(name in text for text in shown))
