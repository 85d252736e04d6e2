"""The commands of a guided lesson. The code behind them is loaded when one is first used."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tfsh.catalog import command
from tfsh.errors import TfshRuntimeError
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.tutor.guide.guide import Guide


@command("lesson", example="lesson list\nlesson 1", takes="word")
def lesson(workspace: Workspace, name: str | None = None) -> None:
    """Take the course: list the lessons and resume, or open one by its number or name.

    `lesson 9` opens at the first task that you have not passed, and `lesson 9.3` at the third.
    During a lesson, `lesson` alone shows the task again, or the next task once this one is passed.

    - `lesson restart` sets this task up afresh.
    - `lesson list` shows your progress.
    - `lesson stop` leaves, and brings back the graph and names that you had before.
    - `lesson reset` forgets your progress in this lesson.
    """
    guide = _guide(workspace)
    actions = {"list": guide.show_course, "restart": guide.restart, "stop": guide.stop, "reset": guide.reset}
    if name is None:
        guide.go_on()
    elif action := actions.get(str(name)):
        action()
    elif place := re.fullmatch(r"([0-9]+)\.([0-9]+)", str(name)):
        guide.open_task(place[2], guide.course.find(place[1]))
    else:
        guide.open_lesson(guide.course.find(str(name)))


@command("task", example="lesson 1\ntask\ntask 3", takes="word")
def task(workspace: Workspace, name: str | None = None) -> None:
    """List the lesson's tasks, or jump to one by its number or a word of its title. Your work on each is kept."""
    guide = _guide(workspace)
    if name is None:
        guide.show_tasks()
    else:
        guide.open_task(str(name))


@command("hint", example="lesson 1\nhint")
def hint(workspace: Workspace) -> None:
    """Show the next hint for the lesson's task. Each gives away more than the last."""
    _guide(workspace).hint()


@command("check", example="lesson 1\nc = a + b\ncheck")
def check(workspace: Workspace) -> None:
    """Judge your work on the lesson's task. Your graph, names and variables stay as they are."""
    _guide(workspace).check()


@command("solution", example="lesson 1\nsolution")
def solution(workspace: Workspace) -> None:
    """Show the model answer to the lesson's task. It is not run: type it yourself, and then `check`."""
    _guide(workspace).solution()


@command("skip", example="lesson 1\nskip")
def skip(workspace: Workspace) -> None:
    """Go on to the lesson's next task. Your work on this one is kept for later."""
    _guide(workspace).skip()


@command("back", example="lesson 1\nskip\nback")
def back(workspace: Workspace) -> None:
    """Return to the lesson's task before this one, with the work that you did there."""
    _guide(workspace).back()


@command("handin", example='lesson 1\nc = a + b\ncheck\nhandin name="s1234"')
def handin(workspace: Workspace, file: str | None = None, *, name: object = None, lesson: object = None) -> None:
    """Write your work in the course as one file for your teacher, and say what it holds and what would fail.

    `name=` is your name in the gradebook; without it, your login name. `lesson=` picks a lesson, or a list of them.
    """
    from tfsh.tutor.grading.handing_in import hand_in

    guide, context = _guide(workspace), workspace.context
    lessons = lesson if isinstance(lesson, list | tuple) else [] if lesson is None else [lesson]
    hand_in(
        guide.course,
        guide.progress,
        workspace.commands,
        getattr(context.output, "inner", context.output),  # What it prints is no part of a task's work.
        lesson_names=[str(each) for each in lessons],
        name=None if name is None else str(name),
        file=None if file is None else context.files.locate(file),
    )


def _guide(workspace: Workspace) -> Guide:
    if not workspace.leave_out_of_history():
        message = "a lesson's commands cannot stand inside a block or a function"
        raise TfshRuntimeError("no-lesson", message, help="type it on a line of its own")
    return guide_of(workspace)


def guide_of(workspace: Workspace) -> Guide:
    if workspace.guide is None:
        from tfsh.tutor.course.folder import Course
        from tfsh.tutor.guide.guide import Guide

        workspace.guide = Guide(workspace, Course(workspace.course_folder))
    return workspace.guide
