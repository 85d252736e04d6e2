"""A student's progress in a course, kept on disk.

Each fact has a small file of its own, and so has each shell's draft of a task. So two shells need no lock,
neither can undo the other's work, and a damaged file costs only itself.
"""

from __future__ import annotations

import hashlib
import itertools
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from tfsh.errors import Diagnostic
from tfsh.tutor.course.folder import Course, built_in_folder
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.guide.editions import description, kinship
from tfsh.tutor.guide.store import Store

_ABOUT = "about.json"  # says whose progress a lesson's folder holds
_PLACE = "place.json"


class Progress:
    def __init__(self, course: Course, warn: Callable[[Diagnostic], None]) -> None:
        self._course = course
        self._store = Store(warn)
        self.folder = self._store.root / _folder_name(course.folder)  # where progress that begins here goes
        self._folders: dict[str, Path] = {}  # by the lesson's id
        self._taken_over: dict[tuple[str, str], list[Path]] = {}  # the drafts that this shell's next one replaces

    def passed(self, lesson: Lesson, task: Task) -> bool:
        return self.ticked(lesson, task) is not None

    def has_begun(self, lesson: Lesson, task: Task) -> bool:
        return self.place(lesson) == task.id or bool(self.work(lesson, task))

    def work(self, lesson: Lesson, task: Task) -> list[str]:
        """The statements typed in a task: those with which it last passed, or else those so far."""
        return self._work(lesson, task, self._drafts(lesson, task))

    def resume(self, lesson: Lesson, task: Task) -> list[str]:
        """The work, for a shell that goes on with it, and whose drafts therefore replace those read here."""
        drafts = self._taken_over[lesson.id, task.id] = self._drafts(lesson, task)
        # In a students' copy, what was typed after the tick is handed in too.
        return (lesson.for_students and self._joined(drafts)) or self._work(lesson, task, drafts)

    def draft(self, lesson: Lesson, task: Task) -> list[str]:
        """All that has been typed, before a tick and after it."""
        return self._joined(self._drafts(lesson, task))

    def save(self, lesson: Lesson, task: Task, statements: list[str], *, passed: bool) -> None:
        # No draft's name is used twice, so removing one can never hit what another shell has written since.
        kind = "passed" if passed else f"draft.{time.time_ns():020}-{os.urandom(4).hex()}"
        file = self._begun(lesson) / f"{task.id}.{kind}.json"
        is_on_disk = self._store.write(file, {"statements": list(statements)})
        if not passed:
            older = self._taken_over.get((lesson.id, task.id), [])
            kept = [each for each in older if not is_on_disk and os.path.exists(each)]
            for each in set(older).difference(kept):
                self._store.remove(each)
            self._taken_over[lesson.id, task.id] = [*kept, file]

    def place(self, lesson: Lesson | None = None) -> object:
        """The id of the task last opened in a lesson, or with none given, that of the lesson last opened."""
        if lesson:
            return self._fact(lesson, _PLACE, "id")
        times = {each.id: at for each in self._course.lessons if isinstance(at := self._fact(each, _PLACE, "at"), int)}
        return max(times, key=times.__getitem__) if times else self._store.read(self.folder / _PLACE).get("id")

    def save_place(self, lesson: Lesson, task: Task) -> None:
        self._store.write(self._begun(lesson) / _PLACE, {"id": task.id, "at": time.time_ns()})

    def forget(self, lesson: Lesson) -> None:
        if folder := self._folder_of(lesson):
            self._store.remove_folder(folder)
            self._write_about(lesson, folder)  # Or the lesson might next be taken for another that is like it.

    def _fact(self, lesson: Lesson, file: str, key: str) -> object:
        folder = self._folder_of(lesson)
        return self._store.read(folder / file).get(key) if folder else None

    def ticked(self, lesson: Lesson, task: Task) -> list[str] | None:
        """The statements with which the task last passed."""
        statements = self._fact(lesson, f"{task.id}.passed.json", "statements")
        return statements if isinstance(statements, list) else None

    def _work(self, lesson: Lesson, task: Task, drafts: list[Path]) -> list[str]:
        passed = self.ticked(lesson, task)
        return self._joined(drafts) if passed is None else passed

    def _joined(self, drafts: list[Path]) -> list[str]:
        return joined(self._store.read(file).get("statements", []) for file in drafts)

    def _drafts(self, lesson: Lesson, task: Task) -> list[Path]:
        """The oldest first."""
        if not (folder := self._folder_of(lesson)):
            return []
        names = [name for name in self._store.names(folder) if name.startswith(f"{task.id}.draft.")]
        return sorted((folder / name for name in names if name.endswith(".json")), key=lambda file: file.stem)

    # Finding a lesson's folder, wherever the course lay when the student began it

    def _folder_of(self, lesson: Lesson) -> Path | None:
        if lesson.id not in self._folders and (found := self._search(lesson)):
            self._folders[lesson.id] = found
            self._write_about(lesson, found)
        return self._folders.get(lesson.id)

    def _search(self, lesson: Lesson) -> Path | None:
        name, store = f"lesson-{lesson.id}", self._store
        here = self.folder / name
        if store.names(here) and not store.read(here / _ABOUT):
            return here  # Progress that says nothing of itself goes by the course's path.
        folders = [store.root / each / name for each in sorted(store.names(store.root))]
        known = {folder: about for folder in folders if (about := store.read(folder / _ABOUT))}
        met = description(self._course, lesson) if known else {}
        scores = {folder: score for folder, about in known.items() if (score := kinship(about, met))}
        return max(scores, key=lambda folder: (scores[folder], folder == here), default=None)

    def _begun(self, lesson: Lesson) -> Path:
        """The lesson's folder, which is made if there is none."""
        if not self._folder_of(lesson):
            # Another course may have lain at this path before.
            suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
            folders = (Path(f"{self.folder}{suffix}", f"lesson-{lesson.id}") for suffix in suffixes)
            self._folders[lesson.id] = next(each for each in folders if _ABOUT not in self._store.names(each))
            self._write_about(lesson, self._folders[lesson.id])
        return self._folders[lesson.id]

    def _write_about(self, lesson: Lesson, folder: Path) -> None:
        known, about = self._store.read(folder / _ABOUT), description(self._course, lesson)
        about["course"] = about["course"] or known.get("course", "")
        if any(known.get(key) != value for key, value in about.items()):
            self._store.write(folder / _ABOUT, about)


def joined(drafts: Iterable[list[str]]) -> list[str]:
    """Several shells' drafts as one: what they began with in common, and then each one's own lines, unbroken."""
    statements: list[str] = []
    earlier: list[list[str]] = []
    for draft in drafts:
        shared = max((_common_length(draft, other) for other in earlier), default=0)
        statements += draft[shared:]
        earlier.append(draft)
    return statements


def _common_length(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _folder_name(course_folder: Path) -> str:
    if course_folder == built_in_folder():
        return "built-in"
    return f"{course_folder.name[:40]}-{hashlib.sha256(os.fsencode(course_folder)).hexdigest()[:12]}"
