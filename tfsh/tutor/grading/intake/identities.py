"""Whose a file is, by the name that Canvas or Moodle gave it in their download."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

CANVAS, MOODLE = "Canvas", "Moodle"

# The student chose only the end of a name, so the first place where a pattern fits is the system's.
_CANVAS = re.compile(
    r"(?s)(?:(?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^ .]*?)(?P<late>_LATE|_late)?_(?P<id>[0-9]{1,20}))"
    r"_(?:(?P<upload>[0-9]{1,20})_(?P<file>.+)|(?P<typed>text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?s)(?:[^/]*/)*?(?P<prefix>(?P<name>[^/_]*)(?:_(?P<id>[0-9]{1,20}))?)"
    r"_assignsubmission_(?P<plugin>[a-z0-9]+)(?P<end>_?/|_)(?P<file>.+)"
)


class SchoolIdentity(NamedTuple):
    system: str
    id: str
    name: str
    folder: str = ""  # in Moodle, the one in which it expects this student's feedback


class Upload(NamedTuple):
    owner: SchoolIdentity
    file: str  # as the student named it
    is_late: bool = False
    is_file: bool = True  # and not a link, or text typed into the system's own page
    number: int = 0  # which grows with time


def uploads(names: Sequence[str]) -> list[Upload | None]:
    """For each path in a download, whose it is. One system made the download, so most paths must have its form."""
    moodle, canvas = list(map(_of_moodle, names)), list(map(_of_canvas, names))
    numbers = [(each.owner.id, each.number) for each in canvas if each and each.is_file]
    # Canvas numbers each upload anew, so `week_2_1_ann.tfs` and `week_2_1_bo.tfs` are not its work.
    candidates = [moodle, canvas] if 2 * len(set(numbers)) > len(numbers) or not numbers else [moodle]
    best = max(candidates, key=lambda found: sum(map(bool, found)))
    is_download = 2 * sum(map(bool, best)) >= len(names) or best is moodle
    return best if is_download else [None] * len(names)


def _of_canvas(path: str) -> Upload | None:
    if not (found := _CANVAS.fullmatch(path.rpartition("/")[2])):
        return None
    id = found["anonymous"] or found["id"]
    return Upload(
        SchoolIdentity(CANVAS, id, found["name"] or id),
        found["file"] or f"{found['typed']}.html",
        is_late=bool(found["late"] or found["anonymous_late"]),
        is_file=not found["typed"],
        number=int(found["upload"] or 0),
    )


def _of_moodle(path: str) -> Upload | None:
    if not (found := _MOODLE.fullmatch(path)):
        return None
    folder = f"{found['prefix']}_assignsubmission_file{'_' if found['end'] == '_/' else ''}"
    owner = SchoolIdentity(MOODLE, found["id"] or found["name"], found["name"], folder)
    return Upload(owner, found["file"], is_file=found["plugin"] == "file")
