"""All that a students' copy knows of a hidden check: that there is one, and whether slips in the work matter to it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tfsh.tutor.course.lesson import Code, Lesson, Task

# A hand-in leaves out failed, idle and undone statements, unless a check has one of these words.
WORDS = frozenset(("errors", "printed", "undo"))

_MARK = re.compile(r"(?m)^<!-- a check is still to come for ([\w-]+)((?: \w+)*) -->$")


def words_in(checks: Iterable[Code]) -> frozenset[str]:
    return WORDS & {word for check in checks for word in re.findall(r"\w+", check.text)}


def marks(lesson: Lesson) -> str:
    """The comments that end a students' copy."""
    tasks = [" ".join([task.id, *sorted(task.looks_at)]) for task in lesson.tasks if task.has_hidden_check]
    return "".join(f"\n<!-- a check is still to come for {task} -->\n" for task in tasks)


def marked(task: Task, text: str) -> Task:
    """The task, with what its lesson's marks say of it."""
    for name, words in _MARK.findall(text):
        if name == task.id:
            return task._replace(has_hidden_check=True, looks_at=task.looks_at | WORDS.intersection(words.split()))
    return task
