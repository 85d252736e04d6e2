"""An autograder for Gradescope: the zip that holds it, and the results that it gives for one student."""

from __future__ import annotations

import importlib.metadata
import json
import re
import shlex
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tfsh.catalog import Command
from tfsh.display.view import escape
from tfsh.runtime.writing import Kind
from tfsh.tutor.course.folder import Course, read_data, visible_files
from tfsh.tutor.course.lesson import Task
from tfsh.tutor.grading.assignment import Assignment
from tfsh.tutor.grading.gradebook import TaskMark
from tfsh.tutor.grading.grader import grade_alone
from tfsh.tutor.grading.intake.finding import find_files
from tfsh.tutor.grading.intake.submissions import Submission, joined, read_submission
from tfsh.tutor.grading.results.packing import write_zip
from tfsh.tutor.sandbox.allowance import Allowance

_AUTOGRADER = Kind("an autograder")
_PACKAGE = Path(__file__).resolve().parents[3]
_SCRIPTS = Path(__file__).parent / "autograder"


def write_autograder(
    course: Course, lesson_names: Sequence[str], allowance: Allowance, commands: Mapping[str, Command], out: Path
) -> list[str]:
    """The zip brings this very tfsh, so that Gradescope grades as this machine does. Gives the course's files."""
    assignment = Assignment(course, lesson_names, [], commands, closed=[out])
    names = [lesson.path.name for lesson in course.lessons]
    files = {f"course/{lesson.path.name}": read_data(lesson.path) for lesson in course.lessons}
    for name in visible_files(course.folder, out):
        if not assignment.shelf.is_secret(real := (course.folder / name).resolve()) and real.suffix != ".zip":
            files[f"course/{name}"] = read_data(real)
            names.append(name)
    for name in visible_files(_PACKAGE, _PACKAGE / "lessons"):
        files[f"tfsh/{name}"] = read_data(_PACKAGE / name)
    options = [f"--lesson={course.find(name).id}" for name in lesson_names]
    options += [f"--time={allowance.seconds:g}", f"--memory={allowance.megabytes:g}"]
    blanks = {"@OPTIONS@": shlex.join(options), "@PYTHON@": "{}.{}".format(*sys.version_info)}
    for name in ("setup.sh", "run_autograder"):
        script = (_SCRIPTS / name).read_text(encoding="utf-8")
        files[name] = re.sub("@[A-Z]+@", lambda blank: blanks[blank[0]], script).encode()
    files["requirements.txt"] = "".join(f"{each}\n" for each in _requirements()).encode()
    write_zip(out, _AUTOGRADER, files)
    return names


def _requirements() -> Iterator[str]:
    """The libraries that tfsh needs, in the versions that are here."""
    if (project := _PACKAGE.parent / "pyproject.toml").is_file() and (_PACKAGE.parent / "lessons").is_dir():
        # In a checkout, what was noted at the installation may be out of date.
        wanted = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"]
    else:
        wanted = [each for each in importlib.metadata.requires("tfsh") or () if "extra ==" not in each]
    for requirement in wanted:
        name = re.split(r"[^\w.-]", requirement)[0]
        try:
            yield f"{name}=={importlib.metadata.version(name).partition('+')[0]}"
        except importlib.metadata.PackageNotFoundError:
            yield requirement


def results(
    course: Course,
    lesson_names: Sequence[str],
    submitted: Sequence[Path],
    allowance: Allowance,
    commands: Mapping[str, Command],
) -> str:
    """Gradescope's results.json. All of the files are one student's."""
    assignment = Assignment(course, lesson_names, [], commands, closed=submitted)
    graded, known = list(assignment.tasks), list(assignment.known)
    files = [(found, read_submission(found, graded, known)) for found in find_files(submitted, course.folder)]
    assignment.submissions = [joined(files) if files else Submission("", "", {}, note="no file was handed in")]
    grade = grade_alone(assignment, allowance)
    tests = [
        _test(f"{lesson.title}: {task.title}", task, grade.marks[key])
        for key, (lesson, task) in assignment.tasks.items()
    ]
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    facts = {"output": escape(grade.submission.note), **formats, "stdout_visibility": "hidden", "tests": tests}
    return json.dumps(facts, indent=1)


def _test(name: str, task: Task, mark: TaskMark) -> dict[str, object]:
    return {
        "name": name,
        "score": mark.points,
        "max_score": 0 if task.is_written else task.points,  # The teacher marks that in Gradescope.
        "status": "passed" if mark.passed or mark.is_waiting else "failed",
        "output": escape(f"{mark.feedback}: {' '.join(mark.answer.split())}" if mark.answer else mark.feedback),
        # A student who saw this score at each upload could find the hidden check's answer by trying.
        "visibility": "after_published" if task.has_hidden_check else "visible",
    }
