"""The files that hold progress: small, versioned, replaced atomically, and open to their user alone."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from tfsh.errors import Diagnostic, TfshError, warning
from tfsh.runtime.writing import OWN_STATE, cannot_write, replacing
from tfsh.tutor.work.steps import from_texts

FORMAT = 2  # It adds the notes of `tfsh.tutor.work.steps`. A file that has none is written in format 1.

_OF_OTHERS = 0o077  # the permissions of the group and of everyone else


class Store:
    def __init__(self, warn: Callable[[Diagnostic], None]) -> None:
        self.root = platformdirs.user_data_path("tfsh", appauthor=False) / "progress"
        self._warn = warn
        self._unsaved: dict[Path, dict[str, Any]] = {}  # what could not be written lasts as long as this shell
        self._reported: set[object] = set()
        with contextlib.suppress(OSError):
            if self.root.stat().st_mode & _OF_OTHERS:
                for path in (self.root, *self.root.rglob("*")):
                    _keep_private(path)

    def names(self, folder: Path) -> set[str]:
        found = {path.name for path in self._unsaved if path.parent == folder}
        with contextlib.suppress(OSError):
            found.update(path.name for path in folder.iterdir())
        return found

    def read(self, path: Path) -> dict[str, Any]:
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

    def write(self, path: Path, facts: dict[str, Any]) -> bool:
        """Gives whether the facts reached the disk."""
        if _is_newer(self._unsaved.get(path)):
            self._unsaved[path].update(facts)
            return False
        try:
            _make_private_folder(path.parent)
            with replacing(path, OWN_STATE) as file:
                file.write(json.dumps({"format": _format_of(facts), **facts}, indent=1).encode())
            self._unsaved.pop(path, None)
        except TfshError as error:
            self._unsaved[path] = facts
            advice = "the lesson goes on, until you leave tfsh; to keep progress, make that folder writable"
            self._once("unsaved", warning("cannot-write", f"your progress is not saved: {error.message}", help=advice))
        return path not in self._unsaved

    def remove(self, path: Path) -> None:
        if not _is_newer(self._unsaved.get(path)):
            self._unsaved.pop(path, None)
            with contextlib.suppress(OSError):
                path.unlink()

    def remove_folder(self, folder: Path) -> None:
        self._unsaved = {path: facts for path, facts in self._unsaved.items() if path.parent != folder}
        try:
            shutil.rmtree(folder)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as fault:
            raise cannot_write(folder, fault) from None

    def _once(self, subject: object, diagnostic: Diagnostic) -> None:
        if subject not in self._reported:
            self._reported.add(subject)
            self._warn(diagnostic)


def _format_of(facts: dict[str, Any]) -> int:
    return FORMAT if any(re.search(r"(?m)^\\*#[:|]", text) for text in facts.get("statements", ())) else 1


def _is_sound(facts: object) -> bool:
    if not isinstance(facts, dict) or facts.get("format") not in (1, FORMAT):
        return False
    statements = facts.get("statements", [])
    if not isinstance(statements, list) or not all(isinstance(each, str) for each in statements):
        return False
    with contextlib.suppress(TfshError):
        from_texts(statements)
        return True
    return False


def _is_newer(facts: object) -> bool:
    return isinstance(facts, dict) and isinstance(facts.get("format"), int) and facts["format"] > FORMAT


def _make_private_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Writing the file will say what is wrong.
        for each in (*reversed(folder.parents), folder):
            if not each.exists():
                each.mkdir(0o700, exist_ok=True)


def _keep_private(path: Path) -> None:
    with contextlib.suppress(OSError):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & ~_OF_OTHERS)
