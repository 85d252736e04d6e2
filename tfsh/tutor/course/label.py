"""The hidden file that tells a course from all others, and lists what `tfsh course build` put in a students' copy."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tfsh.errors import TfshValueError

LABEL = ".tfsh-course.json"
FORMAT = 1

_MOST_BYTES = 2**24


class CourseLabel(NamedTuple):
    id: str  # empty for a course that `tfsh course new` did not begin
    built: Mapping[str, str]  # the SHA-256 of each file that a build wrote, by its path in the folder
    needs: Mapping[str, list[str]]  # the data of each lesson built, by the lesson's file

    def encoded(self) -> bytes:
        return json.dumps({"format": FORMAT, **self._asdict()}, indent=1).encode() + b"\n"


def read_label(folder: Path) -> CourseLabel:
    path = folder / LABEL
    try:
        if not path.is_file():
            return CourseLabel("", {}, {})
        with path.open("rb") as file:
            facts = json.loads(file.read(_MOST_BYTES))
    except (OSError, ValueError, RecursionError):
        facts = None
    match facts:
        case {"format": 1, "id": str(id), "built": dict(built), "needs": dict(needs)} if all(
            map(_is_names, needs.values())
        ):
            return CourseLabel(id, built, needs)
        case {"format": int(version)} if version > FORMAT:
            raise TfshValueError("bad-file", f'a newer tfsh wrote "{path}"', help="install the newer tfsh")
    raise TfshValueError("bad-file", f'"{path}" is damaged', help="get the course again, or delete that file")


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)
