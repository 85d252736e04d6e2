"""What was typed, kept from one session to the next.

The file has one JSON object on each line, ``{"version": 1, "text": "..."}``. Lines are only appended, so
several shells can share it, and a damaged line costs only itself. With no file, history lasts for the session.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

import platformdirs
from prompt_toolkit.history import History

from tfsh.errors import TfshError
from tfsh.runtime.writing import OWN_STATE, replacing

VERSION = 1
_KEPT_BYTES = 1 << 20
_LONGEST_ENTRY = 100_000


class LastingHistory(History):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self._path = path or Path(platformdirs.user_state_dir("tfsh", appauthor=False), "history.jsonl")

    def load_history_strings(self) -> Iterator[str]:
        """The newest first."""
        for line in reversed(self._newest_part().splitlines()):
            with contextlib.suppress(ValueError, RecursionError):
                entry = json.loads(line)
                if isinstance(entry, dict) and entry.get("version") == VERSION and isinstance(entry.get("text"), str):
                    yield entry["text"]

    def _newest_part(self) -> bytes:
        """The end of the file. Once the file is twice as long as that, the rest is dropped."""
        newest = b""
        with contextlib.suppress(OSError, TfshError):
            if self._path.is_file():
                with self._path.open("rb") as file:
                    size = file.seek(0, os.SEEK_END)
                    file.seek(max(0, size - _KEPT_BYTES))
                    newest = file.read()
                if size > 2 * _KEPT_BYTES:
                    with replacing(self._path, OWN_STATE) as shorter:
                        shorter.write(newest.partition(b"\n")[2])
        return newest

    def store_string(self, string: str) -> None:
        if not string.strip() or len(string) > _LONGEST_ENTRY:
            return
        # The line end comes first, so that a line that a crash cut short does not swallow this one.
        line = "\n" + json.dumps({"version": VERSION, "text": string})
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with open(self._path, "a", encoding="ascii", opener=_privately) as file:
                file.write(line)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
