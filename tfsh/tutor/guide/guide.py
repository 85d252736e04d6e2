"""A student's place in a course, and what each of the lesson's commands does there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from tfsh.display.markdown import fenced
from tfsh.display.view import View
from tfsh.errors import TfshError, TfshRuntimeError, TfshValueError
from tfsh.graph.wording import counted
from tfsh.tutor.checks.attempt import Attempt
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson
from tfsh.tutor.course.reader import check_syntax
from tfsh.tutor.guide import screens
from tfsh.tutor.guide.progress import Progress
from tfsh.tutor.guide.screens import Sentence
from tfsh.tutor.work.rehearsal import rehearse
from tfsh.tutor.work.steps import as_texts, from_texts
from tfsh.workspace import LessonState, Workspace

_STATEMENTS_RECALLED = 8
_FAILURES_BEFORE_REMINDER = 3
_NOTICEABLE_SECONDS = 2


class Guide:
    def __init__(self, workspace: Workspace, course: Course) -> None:
        self.workspace = workspace
        self.course = course
        self.progress = Progress(course, workspace.warn)
        self._attempt: Attempt | None = None
        self._finished: Lesson | None = None  # the lesson whose end has just been reached
        self._hints_given = self._failures = 0
        self._has_passed = False  # on this visit to the task
        self._bring_back: Callable[[], None] | None = None  # the student's own graph and names

    # Choosing a lesson

    def show_course(self) -> None:
        self._show(screens.course_table(self.course, self.progress), self._suggestion())

    def go_on(self) -> None:
        if self._attempt and self._has_passed:
            self.skip()
        elif self._attempt:
            parts = screens.task_parts(self._attempt.lesson, self._index, with_lead=False)
            self._show_task(*parts, self._attempt.task.after_starter)
            self.workspace.context.output.show(self._directions())
        elif lesson := self._lesson_to_resume():
            self._show(screens.course_table(self.course, self.progress))
            ids, place = [task.id for task in lesson.tasks], self.progress.place(lesson)
            self.open_lesson(lesson, start=next((index for index, each in enumerate(ids) if each == place), 0))
        else:
            self.show_course()

    def open_lesson(self, lesson: Lesson, start: int = 0) -> None:
        """At the first task that is still to do, from `start` on if there is one."""
        check_syntax(lesson, self.workspace.commands)
        to_do = self._to_do(lesson)
        self._open(lesson, next((index for index in to_do if index >= start), to_do[0] if to_do else 0))

    def show_tasks(self) -> None:
        lesson = self._finished or self._current().lesson
        table = screens.task_table(lesson, self.progress, self._attempt.task if self._attempt else None)
        self._show(screens.Banner(lesson.title), table, Sentence("Type `task` and a number to go there."))

    def open_task(self, name: str, lesson: Lesson | None = None) -> None:
        lesson = lesson or self._finished or self._current().lesson
        index = _find_task(lesson, name)
        check_syntax(lesson, self.workspace.commands)
        self._open(lesson, index)

    def _to_do(self, lesson: Lesson) -> list[int]:
        return [index for index, task in enumerate(lesson.tasks) if not self.progress.passed(lesson, task)]

    def _lesson_to_resume(self) -> Lesson | None:
        lessons, place = self.course.lessons, self.progress.place()
        return next((each for each in lessons if (each.id == place or len(lessons) == 1) and self._to_do(each)), None)

    def _suggestion(self, after: int = 0) -> Sentence:
        numbered = list(enumerate(self.course.lessons, 1))
        for number, lesson in numbered[after:] + numbered[:after]:
            if self._to_do(lesson):
                return Sentence(f'Type `lesson {number}` for "{lesson.title}".')
        return Sentence("You have done every task of the course. `lesson 1` opens a lesson again.")

    # Working on a task

    def hint(self) -> None:
        task = self._current().task
        last_resort = "`solution` shows the model answer, and `skip` moves on." if task.solution else "`skip` moves on."
        if not task.hints:
            self._show(Sentence(f"This task has no hint. {last_resort}"))
            return
        self._hints_given = number = min(self._hints_given + 1, len(task.hints))
        ending = Sentence(f"That is the last hint. {last_resort}") if number == len(task.hints) else ""
        self._show(Sentence("", f"Hint {number} of {len(task.hints)}"), task.hints[number - 1], ending)

    def check(self) -> None:
        attempt = self._current()
        if not attempt.task.checks and not attempt.steps:
            self._show(Sentence("You have typed nothing for this task yet."))
            return
        verdict = attempt.judge()
        if verdict.passed:
            self._tick(attempt)
            return
        self._failures += 1
        is_stuck = self._failures % _FAILURES_BEFORE_REMINDER == 0
        self._show(*screens.failure_parts(verdict), screens.ways_out(attempt.task) if is_stuck else "")

    def _tick(self, attempt: Attempt) -> None:
        """A tick is a promise of points, so the work must also pass when it is replayed as the grader does it."""
        lesson, task = attempt.lesson, attempt.task
        if attempt.seconds > _NOTICEABLE_SECONDS:
            self.workspace.context.output.show(Sentence("Running your statements again, as grading will ..."))
        fault, doubt = rehearse(lesson, task, attempt.steps, self.workspace.commands)
        if fault:
            self._show(*screens.fails_in_replay(fault))
            return
        self._has_passed = True
        self.progress.save(lesson, task, as_texts(attempt.steps), passed=True)
        self._set_status()
        self._show(*screens.tick_parts(lesson, task, doubt))

    def solution(self) -> None:
        task = self._current().task
        if task.solution:
            self._show(fenced(task.solution.text), Sentence("Type it yourself, and then `check`."))
        else:
            self._show(Sentence("This copy of the course has no solutions. Try `hint`."))

    # Moving

    def skip(self) -> None:
        lesson, index = self._current().lesson, self._index + 1
        if index < len(lesson.tasks):
            self._open(lesson, index)
            return
        self._leave()
        self._finished = lesson
        number, left = self.course.lessons.index(lesson) + 1, self._to_do(lesson)
        ending = Sentence("", f"✓ You have finished lesson {number}: {lesson.title}.", "bold green")
        if left:
            ending = Sentence(f"That is the end, with {counted(len(left), 'task')} to do: `lesson {number}` goes back.")
        onward = self._suggestion(after=number) if len(self.course.lessons) > 1 else ""
        self._show(lesson.closing, ending, onward)

    def back(self) -> None:
        if self._finished:
            self._open(self._finished, len(self._finished.tasks) - 1)
        elif self._index:
            self._open(self._current().lesson, self._index - 1)
        else:
            self._show(Sentence("This is the lesson's first task. `lesson list` shows the other lessons."))

    def restart(self) -> None:
        self._open(self._current().lesson, self._index, afresh=True)

    def reset(self) -> None:
        lesson = self._finished or self._current().lesson
        self.progress.forget(lesson)
        self._open(lesson, 0)

    def stop(self) -> None:
        self._current()
        self._leave()
        self._show(Sentence("You have left the lesson, and your own graph and names are back. `lesson` resumes."))

    def _open(self, lesson: Lesson, index: int, afresh: bool = False) -> None:
        task, had_own_work = lesson.tasks[index], bool(self.workspace.names) and not self._attempt
        self._leave()
        self._bring_back = self.workspace.clear()
        self._attempt = attempt = Attempt(self.workspace, lesson, task)
        self._hints_given, self._failures, self._has_passed = 0, 0, False
        self._set_status()
        try:
            if had_own_work:
                self.workspace.context.output.show(
                    Sentence("Your own graph and names are put aside until `lesson stop`.")
                )
            self._show_task(*screens.task_parts(lesson, index, with_lead=not afresh))
            attempt.start(again=not afresh and self.progress.has_begun(lesson, task))
        except BaseException:
            self._leave()
            raise
        if index and lesson.shares_setup and (names := ", ".join(f"`{name}`" for name in self.workspace.names)):
            self.workspace.context.output.show(Sentence(f"Ready for you: {names}. `history` shows how they were made."))
        self.progress.save_place(lesson, task)
        try:
            restored = _restore(attempt, [] if afresh else self.progress.resume(lesson, task))
        finally:
            attempt.changed = self._save_draft
        if afresh:
            self._save_draft()
        self._has_passed = self.progress.passed(lesson, task) and not afresh
        self._set_status()
        self._show_after_task(attempt, restored)

    def _show_after_task(self, attempt: Attempt, typed: list[str]) -> None:
        output = self.workspace.context.output
        recalled = "\n".join(["# ..."] * (len(typed) > _STATEMENTS_RECALLED) + typed[-_STATEMENTS_RECALLED:])
        earlier = f"Your earlier work is back (`lesson restart` clears it):\n\n{fenced(recalled)}" if typed else ""
        if attempt.task.after_starter:
            self._show_task(attempt.task.after_starter)
        if earlier:
            self._show(earlier)
        elif attempt.task.starter and not attempt.task.after_starter:
            output.show("")
        output.show(self._directions())

    def _leave(self) -> None:
        if self._attempt:
            self._attempt.close()
        if self._bring_back:
            self._bring_back()
        self._attempt = self._bring_back = self._finished = None
        self.workspace.lesson, self.workspace.status = None, ""

    def _save_draft(self) -> None:
        attempt = self._current()
        self.progress.save(attempt.lesson, attempt.task, as_texts(attempt.steps), passed=False)

    def _current(self) -> Attempt:
        if self._attempt is None:
            raise _no_lesson()
        return self._attempt

    @property
    def _index(self) -> int:
        attempt = self._current()
        return attempt.lesson.tasks.index(attempt.task)

    def _directions(self) -> Sentence:
        if self._has_passed:
            return Sentence("You have passed this task. Type `lesson` to go on.")
        return Sentence("Type `check` when you are done, or `hint`, `skip`, `back` or `task`.")

    def _set_status(self) -> None:
        lesson, task = self._current().lesson, self._current().task
        number = self.course.lessons.index(lesson) + 1
        state = LessonState(number, lesson.title, self._index + 1, task.title, len(lesson.tasks), self._has_passed)
        self.workspace.lesson, self.workspace.status = state, str(state)

    def _show(self, *parts: View | str) -> None:
        self.workspace.context.output.show(screens.Screen(self.workspace.commands, *parts))

    def _show_task(self, *parts: View | str) -> None:
        self.workspace.context.output.show(screens.TaskText(self.workspace.commands, *parts))


def _restore(attempt: Attempt, work: list[str]) -> list[str]:
    """Replay it all, since a check may ask for an error. Gives only the statements that ran to their end."""
    restored = []
    for step in from_texts(work):
        before = len(attempt.steps)
        with contextlib.suppress(KeyboardInterrupt):  # It stops one long statement, and loses no other.
            if not attempt.replay([step]):
                restored += [each.text for each in attempt.steps[before:] if not each.stopped]
    return restored


def _find_task(lesson: Lesson, name: str) -> int:
    """The index of the task with this number or id, or of the only one whose title holds this text."""
    wanted = name.casefold()
    for index, task in enumerate(lesson.tasks):
        if wanted.lstrip("0") == str(index + 1) or wanted == task.id.casefold():
            return index
    near = [index for index, task in enumerate(lesson.tasks) if wanted in task.title.casefold()]
    if len(near) == 1 and not wanted.isdigit():
        return near[0]
    advice = f"give a number from 1 to {len(lesson.tasks)}; in a lesson, `task` lists them"
    raise TfshValueError("no-such-lesson", f'"{lesson.title}" has no one task called `{name}`', help=advice)


def _no_lesson() -> TfshError:
    advice = "type `lesson` to see the course and resume, or `lesson 1` to begin"
    return TfshRuntimeError("no-lesson", "no lesson is under way", help=advice)
