"""Knows a lesson again after its folder has moved or its teacher has revised it, and tells it from its namesakes."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson, Task

# What a task sets up and checks says more about it than its words do.
_WEIGHTS = {"lesson": 1, "title": 1, "prose": 1, "code": 2}


def description(course: Course, lesson: Lesson) -> dict[str, Any]:
    """What is kept beside a lesson's progress."""
    tasks = {task.id: _marks(lesson, task) for task in lesson.tasks}
    return {"course": course.id, "folder": str(course.folder), "tasks": tasks}


def kinship(known: Mapping[str, Any], met: Mapping[str, Any]) -> float:
    """0 if two descriptions are of different lessons. Otherwise, the more the surer."""
    if known.get("course") and met["course"]:
        return 3 * (known["course"] == met["course"])
    likeness = _likeness(known.get("tasks"), met["tasks"])
    if likeness and known.get("folder") == met["folder"]:
        return 1 + likeness
    return likeness if likeness > 0.5 else 0


def _marks(lesson: Lesson, task: Task) -> dict[str, str]:
    code = "\n".join(each.text for each in (*task.setup, *task.starter, *task.checks[:1]))
    parts = {"lesson": lesson.title, "title": task.title, "prose": task.prose, "code": code}
    return {part: _digest(text) for part, text in parts.items() if text}


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _likeness(known: object, met: Mapping[str, Mapping[str, str]]) -> float:
    """How much has stayed the same, in the tasks that both have."""
    same = whole = 0
    for task, marks in met.items():
        if isinstance(known, dict) and isinstance(earlier := known.get(task), dict):
            same += sum(_WEIGHTS[part] for part, mark in marks.items() if earlier.get(part) == mark)
            whole += sum(_WEIGHTS[part] for part in marks)
    return same / whole if whole else 0
