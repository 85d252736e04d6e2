"""What one cell of a table says: nothing, a number or text. A number may be written with a decimal point or comma."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

_MISSING = frozenset(("", "na", "n/a", "#n/a", "null", "?"))
_PLAIN = re.compile(r"[+-]?([0-9]+(e[+-]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_TYPOGRAPHY = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?P<gap>[{thousands} '])[0-9]{{3}}((?P=gap)[0-9]{{3}})*"
    fraction = rf"[{decimal}][0-9]+"
    return re.compile(rf"[+-]?(({whole})({fraction})?|{fraction}|[0-9]+\.)([eE][+-]?[0-9]+)?")


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", ", '"), str.maketrans(",", ".", ". '")
# No cell holds a control character, so one can join a column's cells, and another can stand for a leading zero.
_JOINT, _ZERO = "\0", "\1"
_TO_FORM = str.maketrans(f"0123456789{_ZERO}", "11111111110")


class Readings(NamedTuple):
    """A cell as Python would write its number, if the decimal mark is a point and if it is a comma; else empty."""

    point: str
    comma: str

    def under(self, decimal: str) -> str:
        return self.point if decimal == "." else self.comma

    @property
    def shows(self) -> str:
        """The decimal mark that this cell proves, if any: 1,5 proves a comma, but 1,500 proves nothing."""
        return "" if bool(self.point) == bool(self.comma) else "." if self.point else ","


_NO_NUMBER = Readings("", "")


def readings(cell: str) -> Readings:
    cell = cell if cell.isascii() else cell.translate(_TYPOGRAPHY)
    if _PLAIN.fullmatch(cell):
        return Readings(cell, cell)
    if cell[:1].isalpha():
        return _NO_NUMBER
    return Readings(
        cell.translate(_FROM_POINT) if _WITH_POINT.fullmatch(cell) else "",
        cell.translate(_FROM_COMMA) if _WITH_COMMA.fullmatch(cell) else "",
    )


def forms_of(cells: Sequence[str]) -> list[str]:
    """Each cell with 1 for every digit but a leading zero. A long column has few forms, and a form is read one way."""
    joined = _JOINT + _JOINT.join(cells)
    for sign in ("", "+", "-", "−"):
        joined = joined.replace(f"{_JOINT}{sign}0", f"{_JOINT}{sign}{_ZERO}")
    return joined.translate(_TO_FORM).split(_JOINT)[1:]


def as_python_writes(cells: Sequence[str], decimal: str) -> list[str]:
    """What `readings` gives under this mark, for cells that are known to have such a reading."""
    joined = _JOINT.join(cells).translate(_TYPOGRAPHY)
    return joined.translate(_FROM_COMMA if decimal == "," else _FROM_POINT).split(_JOINT)


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    return any(readings(cell))


def is_text(cell: str) -> bool:
    return not (is_missing(cell) or is_number(cell))
