"""Two ways to know that a file is still just as tfsh wrote it.

A seal is a comment in the file with a checksum of the rest, so it travels with the file. For formats that have no
comments there is the ledger, in the user's own state folder: for each path, checksums of what was written there.
"""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

_LEDGER = "written-1"  # the number is the format's version
_SEAL = re.compile(rb"(.*) \[seal ([0-9a-f]{12})\]")


def sealed(comment: str, text: str) -> bytes:
    """The text, under a first line that is the comment and a checksum of both."""
    first, rest = comment.encode(), text.encode(errors="backslashreplace")
    return b"%s [seal %s]\n%s" % (first, _seal(first, rest), rest)


def unbroken_seal(path: Path) -> str | None:
    """The comment that a file was sealed with, if nothing in the file has changed since."""
    first, _, rest = path.read_bytes().partition(b"\n")
    found = _SEAL.fullmatch(first.removesuffix(b"\r"))
    return found[1].decode() if found and found[2] == _seal(found[1], rest) else None


def _seal(comment: bytes, text: bytes) -> bytes:
    # Git may change the line ends on the way to another machine.
    return _checksum(comment + text.replace(b"\r\n", b"\n"))[:12].encode()


def note(path: Path, kind: str, draft: Path) -> None:
    """Note that the draft is about to become `path`. The old file is noted too, in case a kill comes between."""
    with contextlib.suppress(OSError):
        entry = _entry(path)
        marks = [_mark(each, kind) for each in (draft, path) if each.is_file()]
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        entry.touch(mode=0o600)
        entry.write_bytes(b"\n".join(marks))


def is_unchanged(path: Path, kind: str) -> bool | None:
    """Whether the file is as tfsh wrote it, here or before it was moved. None if the ledger knows nothing of it."""
    mark, entry = _mark(path, kind), _entry(path)
    if mark in _marks_in(entry):
        return True
    with contextlib.suppress(OSError):
        if any(mark in _marks_in(each) for each in entry.parent.iterdir()):
            return True
    return False if _marks_in(entry) else None


def _entry(path: Path) -> Path:
    import platformdirs

    folder = platformdirs.user_state_path("tfsh", appauthor=False) / _LEDGER
    return folder / _checksum(os.fsencode(os.path.realpath(path)))[:32]


def _marks_in(entry: Path) -> list[bytes]:
    try:
        return entry.read_bytes().splitlines()
    except OSError:
        return []


def _mark(path: Path, kind: str) -> bytes:
    import hashlib

    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    return f"{digest.hexdigest()} {kind}".encode()


def _checksum(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()
