"""The student's files. Python's copy is in memory, and the page, which alone can store them, keeps it in step."""

from __future__ import annotations

import base64
import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

# For each path from the home folder, the file's bytes in base64, or None if it is gone.
Changes = Mapping[str, str | None]

_NOT_KEPT = (".cache", "__pycache__")


class Home:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known = self._look()

    def put(self, files: Changes) -> None:
        """Take over what the page has. These are not given back as changes."""
        for name, data in files.items():
            path = self._folder / name
            self._known.pop(name, None)
            with contextlib.suppress(OSError):  # A file may stand where another tab has made a folder.
                path.unlink(missing_ok=True)
                if data is not None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(base64.b64decode(data))
                    self._known[name] = _state(path)

    def changes(self) -> Changes:
        """What has been written or removed since the last call."""
        now = self._look()
        changed = (name for name, state in now.items() if self._known.get(name) != state)
        written = {name: base64.b64encode((self._folder / name).read_bytes()).decode() for name in changed}
        removed, self._known = dict.fromkeys(self._known.keys() - now.keys()), now
        return written | removed

    def _look(self) -> dict[str, tuple[int, ...]]:
        found = {}
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [each for each in folders if each not in _NOT_KEPT]
            for path in (Path(parent, name) for name in names):
                if path.is_file():
                    found[path.relative_to(self._folder).as_posix()] = _state(path)
        return found


def _state(path: Path) -> tuple[int, ...]:
    facts = path.stat()
    return facts.st_ino, facts.st_mtime_ns, facts.st_size
