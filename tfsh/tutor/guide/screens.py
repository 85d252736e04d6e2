"""What the student reads: the list of lessons, a task, and the answer to `check`."""

from __future__ import annotations

from collections.abc import Mapping

from tfsh.catalog import Command
from tfsh.display.markdown import Markdown, fenced
from tfsh.display.table import Column, Table
from tfsh.display.view import HEADING, OP, QUIET, WIDEST_PROSE, Line, View, columns, escape, wrap
from tfsh.limits import in_units
from tfsh.tutor.checks.attempt import TaskVerdict
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.guide.progress import Progress
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.work.own_files import LARGEST_BYTES

_PASSED = "bold green"
_NOT_YET = "bold yellow"
_LIMITS = f"Grading gives a statement {Allowance().seconds:g} s, and a file of yours {in_units(LARGEST_BYTES)}."


class Sentence(View):
    """One sentence, in which what stands between backquotes is code. It may quote a student, so it is no Markdown."""

    def __init__(self, text: str, opening: str = "", style: str = HEADING) -> None:
        self.line: Line = [(opening, style)]
        for index, part in enumerate(escape(" ".join(text.split())).split("`")):
            self.line.append((f"`{part}`", OP) if index % 2 else (part, ""))

    def lines(self, width: int) -> list[Line]:
        return wrap(self.line, min(width, WIDEST_PROSE))


class Banner(View):
    def __init__(self, title: str) -> None:
        self.title = escape(title)

    def lines(self, width: int) -> list[Line]:
        rest = min(width, WIDEST_PROSE) - columns(self.title) - 4
        return wrap([("── ", QUIET), (self.title, HEADING), (" " + "─" * rest if rest > 0 else "", QUIET)], width)


class Screen(View):
    """Views and Markdown, with an empty line between each and the next."""

    def __init__(self, commands: Mapping[str, Command], *parts: View | str) -> None:
        self.parts = [Markdown(part, commands) if isinstance(part, str) else part for part in parts if part]

    def lines(self, width: int) -> list[Line]:
        return [line for part in self.parts for line in [[], *part.lines(width)]] + [[]]


class TaskText(Screen):
    """A task's own words, which a page keeps in a panel. The part that begins the task has a title."""

    def __init__(self, commands: Mapping[str, Command], *parts: View | str) -> None:
        super().__init__(commands, *parts)
        self.title = next((part.title for part in reversed(parts) if isinstance(part, Banner)), "")


def course_table(course: Course, progress: Progress) -> Table:
    rows: list[list[str | Line]] = []
    for number, lesson in enumerate(course.lessons, 1):
        done = sum(progress.passed(lesson, task) for task in lesson.tasks)
        count = f"{done} of {len(lesson.tasks)}"
        style = _PASSED if done == len(lesson.tasks) else "" if done else QUIET
        rows.append([str(number), escape(lesson.title), [(count + (" ✓" if style == _PASSED else ""), style)]])
    return Table([Column("#", right=True), Column("lesson"), Column("tasks done")], rows)


def task_table(lesson: Lesson, progress: Progress, current: Task | None) -> Table:
    rows: list[list[str | Line]] = []
    for number, task in enumerate(lesson.tasks, 1):
        state = ("✓ passed", _PASSED) if progress.passed(lesson, task) else ("begun", "")
        is_begun = progress.passed(lesson, task) or progress.work(lesson, task)
        rows.append([str(number), escape(task.title), [state] if is_begun else "", "← here" * (task is current)])
    return Table([Column("#", right=True), Column("task"), Column(""), Column("")], rows)


def task_parts(lesson: Lesson, index: int, with_lead: bool) -> list[View | str]:
    task = lesson.tasks[index]
    lead: list[View | str] = [Banner(lesson.title) if index == 0 else "", task.lead] if with_lead else []
    return [*lead, Banner(f"Task {index + 1} of {len(lesson.tasks)}: {task.title}"), task.prose]


def model_answer(task: Task) -> list[View | str]:
    return [f"The model answer:\n\n{fenced(task.solution.text)}", task.explanation] if task.solution else []


def ways_out(task: Task) -> Sentence:
    """For a student who keeps failing, by which time the task has scrolled away."""
    offers = ["`lesson` shows the task again", "`lesson restart` sets it up afresh"]
    offers += ["`hint` gives a hint"] * bool(task.hints) + ["`solution` shows the model answer"] * bool(task.solution)
    return Sentence(f"Stuck? {', '.join(offers)}, and `skip` moves on.")


def failure_parts(verdict: TaskVerdict) -> list[View | str]:
    if verdict.mistake:
        return [Sentence("", "✗ Not yet.", _NOT_YET), verdict.mistake.reply]
    reason = Sentence(verdict.reason.rstrip(".") + "." * (verdict.reason[-1:] not in "?!"), "✗ Not yet: ", _NOT_YET)
    error = verdict.error
    return [reason, Sentence(error.help, "help: ") if error and error.catchable and error.help else ""]


def fails_in_replay(fault: str) -> list[View | str]:
    found = f"it holds here, but not when your statements are run again, as grading does: {fault}."
    return [Sentence(found, "✗ Not yet: ", _NOT_YET), Sentence(f"{_LIMITS} `lesson restart` clears the earlier tries.")]


def tick_parts(lesson: Lesson, task: Task, doubt: str) -> list[View | str]:
    onward = f"Type `lesson` {'to finish' if task is lesson.tasks[-1] else 'for the next task'}."
    if task.is_written:
        return [Sentence("Your teacher will mark it.", "✓ Kept. ", _PASSED), *model_answer(task), Sentence(onward)]
    if not (lesson.for_students and (task.has_hidden_check or not task.checks)):
        return [Sentence("", "✓ Right.", _PASSED), *model_answer(task), Sentence(f"Explore if you like. {onward}")]
    to_come = "A hidden check is still to come: your teacher's copy will judge this task."
    return [
        Sentence(to_come, "✓ Right so far. " if task.checks else "✓ Kept. ", _PASSED),
        Sentence(f"your answer must not need this: {doubt}. {_LIMITS}", "Take care: ", _NOT_YET) if doubt else "",
        Sentence(f"What you type in this task after the tick counts too. {onward}"),
    ]
