"""The files that `history` writes. Their statements have run once already, so a replay of them writes no file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from tfsh.runtime import ledger
from tfsh.runtime.writing import Kind

_OPENING = "# tfsh replay 1, {origin}: the statements down to the end mark write no files"
_END = "# end of replay\n"
_REPLAY = re.compile(rf"^# tfsh replay \d+, .*\n((?s:.*?))(?:^{_END.strip()}$|\Z)", re.MULTILINE)
_TYPED, _PROGRAM = "typed", "from a program"


def replay_file(statements: Sequence[str], *, is_typed: bool) -> bytes:
    return ledger.sealed(_OPENING.format(origin=_TYPED if is_typed else _PROGRAM), _joined(statements) + _END)


def replayed_parts(text: str) -> list[range]:
    """Where in a program's text the replayed statements are. What a person adds around them is not replayed."""
    return [range(*found.span(1)) for found in _REPLAY.finditer(text)]


def replay_kind(statements: Sequence[str], *, is_typed: bool) -> Kind:
    """A history replaces one that it continues. Typed work has no other copy, but a program can make its own again."""

    def recognizes(path: Path) -> bool:
        seal, old = ledger.unbroken_seal(path), path.read_bytes().replace(b"\r\n", b"\n").decode()
        if seal == _OPENING.format(origin=_PROGRAM) and statements and not is_typed:
            return True
        kept = _REPLAY.sub(r"\1", old).strip()
        return not kept or _joined(statements).startswith(f"{kept}\n")

    advice = "choose another name, such as one with today's date; or, if that file is not needed, delete it first"
    return Kind("this history", recognizes, in_ledger=False, advice=advice)


def _joined(statements: Sequence[str]) -> str:
    return "".join(f"{each}\n" for each in statements)
