"""A student's progress in a course, kept on disk.

Each fact has a small file of its own, replaced atomically. So two shells need no lock, neither can
undo the other's pass, and a damaged file costs only itself.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from tfsh.errors import Diagnostic, TfshError, warning
from tfsh.runtime.writing import OWN_STATE, cannot_write, replacing
from tfsh.tutor.course.folder import Course, built_in_folder
from tfsh.tutor.course.lesson import Lesson, Task

FORMAT = 1


def progress_folder(course_folder: Path) -> Path:
    name = "built-in"
    if course_folder != built_in_folder():
        name = f"{course_folder.name[:40]}-{hashlib.sha256(os.fsencode(course_folder)).hexdigest()[:12]}"
    return platformdirs.user_data_path("tfsh", appauthor=False) / "progress" / name


class Progress:
    def __init__(self, course: Course, warn: Callable[[Diagnostic], None]) -> None:
        self.folder = progress_folder(course.folder)
        self._warn = warn
        self._unsaved: dict[Path, dict[str, Any]] = {}  # what could not be written lasts as long as this shell
        self._reported: set[object] = set()

    def passed(self, lesson: Lesson, task: Task) -> bool:
        return self._statements(self._file(lesson, task, "passed")) is not None

    def work(self, lesson: Lesson, task: Task) -> list[str]:
        """The statements typed in a task: those with which it last passed, or else those so far."""
        passed = self._statements(self._file(lesson, task, "passed"))
        return passed if passed is not None else self._statements(self._file(lesson, task, "draft")) or []

    def save(self, lesson: Lesson, task: Task, statements: list[str], *, passed: bool) -> None:
        self._write(self._file(lesson, task, "passed" if passed else "draft"), {"statements": list(statements)})

    def place(self, lesson: Lesson | None = None) -> object:
        """The id of the task last opened in a lesson, or with none given, that of the lesson last opened."""
        return self._read(self._folder_of(lesson) / "place.json").get("id")

    def save_place(self, lesson: Lesson, task: Task) -> None:
        self._write(self._folder_of(lesson) / "place.json", {"id": task.id})
        self._write(self.folder / "place.json", {"id": lesson.id})

    def forget(self, lesson: Lesson) -> None:
        folder = self._folder_of(lesson)
        self._unsaved = {path: facts for path, facts in self._unsaved.items() if path.parent != folder}
        try:
            shutil.rmtree(folder)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as fault:
            raise cannot_write(folder, fault) from None

    def _folder_of(self, lesson: Lesson | None) -> Path:
        return self.folder / f"lesson-{lesson.id}" if lesson else self.folder

    def _file(self, lesson: Lesson, task: Task, kind: str) -> Path:
        return self._folder_of(lesson) / f"{task.id}.{kind}.json"

    def _statements(self, path: Path) -> list[str] | None:
        return self._read(path).get("statements")

    def _read(self, path: Path) -> dict[str, Any]:
        if path in self._unsaved:
            return self._unsaved[path]
        try:
            facts = json.loads(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError):
            facts = None
        if _is_sound(facts):
            return facts
        if _is_newer(facts):
            self._unsaved[path] = {"format": facts["format"]}
            message = f'a newer tfsh wrote "{path}", so it is left alone'
            self._once("newer", warning("bad-file", message, help="install the newer tfsh again"))
        else:
            message = f'"{path}" is damaged; the rest of your progress stands'
            self._once(path, warning("bad-file", message, help="do that task again, and the file is replaced"))
        return {}

    def _write(self, path: Path, facts: dict[str, Any]) -> None:
        if _is_newer(self._unsaved.get(path)):
            self._unsaved[path].update(facts)
            return
        try:
            with replacing(path, OWN_STATE) as file:
                file.write(json.dumps({"format": FORMAT, **facts}, indent=1).encode())
            self._unsaved.pop(path, None)
        except TfshError as error:
            self._unsaved[path] = facts
            advice = "the lesson goes on, until you leave tfsh; to keep progress, make that folder writable"
            self._once("unsaved", warning("cannot-write", f"your progress is not saved: {error.message}", help=advice))

    def _once(self, subject: object, diagnostic: Diagnostic) -> None:
        if subject not in self._reported:
            self._reported.add(subject)
            self._warn(diagnostic)


def _is_sound(facts: object) -> bool:
    if not isinstance(facts, dict) or facts.get("format") != FORMAT:
        return False
    statements = facts.get("statements", [])
    return isinstance(statements, list) and all(isinstance(each, str) for each in statements)


def _is_newer(facts: object) -> bool:
    return isinstance(facts, dict) and isinstance(facts.get("format"), int) and facts["format"] > FORMAT
