"""What the page's lesson panel shows: the course with the student's progress, or the task under way."""

from __future__ import annotations

from typing import Any

from tfsh.tutor.commands import guide_of
from tfsh.workspace import Workspace


def outline(workspace: Workspace) -> list[dict[str, Any]]:
    """Each lesson, with whether each of its tasks is passed."""
    guide = guide_of(workspace)
    latest = guide.progress.place()
    return [
        {
            "title": lesson.title,
            "passed": [guide.progress.passed(lesson, task) for task in lesson.tasks],
            "isBegun": guide.progress.place(lesson) is not None,
            "isLatest": lesson.id == latest,
        }
        for lesson in guide.course.lessons
    ]


def task_text(workspace: Workspace) -> dict[str, Any] | None:
    from tfsh.web.page.prose import prose_html

    if not (state := workspace.lesson):
        return None
    guide = guide_of(workspace)
    lesson = guide.course.lessons[state.number - 1]
    task = lesson.tasks[state.task - 1]
    return {
        "lead": prose_html(task.lead, workspace.commands) if task.lead else "",
        "text": prose_html(f"{task.prose}\n\n{task.after_starter}", workspace.commands),
        "tasks": [{"title": each.title, "passed": guide.progress.passed(lesson, each)} for each in lesson.tasks],
    }
