"""`handin`: chooses the work that counts, writes it, and grades the file as the teacher will."""

from __future__ import annotations

import getpass
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tfsh import limits
from tfsh.catalog import Command
from tfsh.display.view import escape
from tfsh.errors import TfshValueError
from tfsh.graph.wording import counted
from tfsh.output import Output
from tfsh.runtime.writing import Kind, refuse_to_replace, replacing
from tfsh.tutor.course import hidden
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.label import read_label
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.grading.assignment import Assignment
from tfsh.tutor.grading.gradebook import Grade
from tfsh.tutor.grading.grader import grade_alone, grade_unconfined
from tfsh.tutor.grading.handin import chosen_lessons, handin_text, is_handin, task_key
from tfsh.tutor.grading.intake.finding import find_files
from tfsh.tutor.guide.progress import Progress
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.work.rehearsal import rehearse
from tfsh.tutor.work.steps import WorkStep, from_texts
from tfsh.tutor.work.trimming import trimmed

_HANDIN = Kind("a hand-in", is_handin, advice="choose another name: -o FILE, or at the prompt, file=")
_MOST_DRAFTS_TRIED = 10


def hand_in(
    course: Course,
    progress: Progress,
    commands: Mapping[str, Command],
    output: Output,
    *,
    lesson_names: Sequence[str],
    name: str | None,
    file: Path | None,
) -> None:
    student = " ".join((name or "").split()) or _login_name()
    file = file or Path("-".join(["handin", *re.findall(r"\w+", student[:60])]) + ".tfs")
    refuse_to_replace(file, _HANDIN)
    lessons = chosen_lessons(course, lesson_names)
    begun = [(lesson, task) for lesson in lessons for task in lesson.tasks if progress.work(lesson, task)]
    if not begun:
        advice = "give `tfsh handin` the same path as you gave `tfsh learn`"
        raise TfshValueError("no-lesson", f'you have no saved work in "{course.folder}" to hand in', help=advice)
    work, left_out = {}, 0
    for lesson, task in output.track(begun):
        known = task._replace(looks_at=hidden.WORDS) if _may_lack_marks(lesson) else task
        steps, dropped = _best(lesson, known, _candidates(lesson, task, progress), commands)
        left_out += dropped
        if steps:
            work[task_key(lesson, task)] = steps
    with replacing(file, _HANDIN) as written:
        written.write(handin_text(student, work).encode(errors="backslashreplace"))
    files = find_files([file.resolve()], course.folder)
    grade = (grade_unconfined if limits.IN_BROWSER else grade_alone)(
        Assignment(course, lesson_names, files, commands), Allowance()
    )
    lines = [line for lesson in lessons for line in _results(lesson, work, grade)]
    for line in [*lines, _contents(work, left_out), f"wrote {file}, under the name {student}"]:
        output.print(escape(line))


def _may_lack_marks(lesson: Lesson) -> bool:
    """A students' copy with no label may say nothing of its hidden checks, which may then look at anything."""
    is_marked = any(task.has_hidden_check for task in lesson.tasks)
    return lesson.for_students and not is_marked and not read_label(lesson.path.parent).built


def _candidates(lesson: Lesson, task: Task, progress: Progress) -> list[list[WorkStep]]:
    """Where a hidden check may be to come, what was typed after the tick may be a correction, so it goes first."""
    draft, passed = progress.draft(lesson, task), progress.ticked(lesson, task)
    if passed is None or passed == draft:
        return [from_texts(draft)]
    later = [draft] if draft else []
    if draft[: len(passed)] == passed:
        later = [draft[:end] for end in range(len(draft), len(passed), -1)][:_MOST_DRAFTS_TRIED]
    return [from_texts(each) for each in ([*later, passed] if lesson.for_students else [passed, *later])]


def _best(
    lesson: Lesson, task: Task, candidates: Sequence[list[WorkStep]], commands: Mapping[str, Command]
) -> tuple[list[WorkStep], int]:
    """The first work that passes, as short as still passes, and how many statements that leaves out."""

    def passes(steps: list[WorkStep]) -> bool:
        return not rehearse(lesson, task, steps, commands).fault

    first = None
    for steps in candidates:
        short = trimmed(lesson, task, steps, commands)
        first = first or (short, len(steps) - len(short))
        if (len(candidates) == 1 and short == steps) or passes(short):
            return short, len(steps) - len(short)
        if short != steps and passes(steps):
            longer = trimmed(lesson, task._replace(looks_at=hidden.WORDS), steps, commands)
            return (longer, len(steps) - len(longer)) if passes(longer) else (steps, 0)
    return first or ([], 0)


def _results(lesson: Lesson, work: Mapping[str, Sequence[WorkStep]], grade: Grade) -> Iterator[str]:
    marks = {task.id: grade.marks[task_key(lesson, task)] for task in lesson.tasks}
    done = [task for task in lesson.tasks if task_key(lesson, task) in work]
    if not done:
        return
    left = ", ".join(name for name, mark in marks.items() if not (mark.passed or mark.is_waiting))
    summary = f"work on {len(done)} of {counted(len(lesson.tasks), 'task')}"
    yield f"{lesson.title}: {summary}{f'; not passed: {left}' if left else ''}"
    for task in done:
        if marks[task.id].is_waiting:
            yield f"  {task.id}: your teacher will mark it"
        elif not marks[task.id].passed:
            yield f"  {task.id} would fail: {marks[task.id].reason}"
        elif lesson.for_students and (task.has_hidden_check or not task.checks):
            yield f"  {task.id}: a hidden check is still to come"


def _contents(work: Mapping[str, Sequence[WorkStep]], left_out: int) -> str:
    steps = [step for each in work.values() for step in each]
    text = f"It holds your name and {counted(len(steps), 'statement')}"
    if files := dict.fromkeys(f'"{path}"' for step in steps for path, data in step.files.items() if data):
        text += f", and a copy of each file of yours that they read: {', '.join(files)}"
    dropped = f" Left out: {left_out} that had no bearing on the work."
    return f"{text}.{dropped if left_out else ''}"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):
        message = "a hand-in needs your name"
        advice = 'add it: --name "Your Name", or at the prompt, name="Your Name"'
        raise TfshValueError("missing-argument", message, help=advice) from None
