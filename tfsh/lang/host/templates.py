"""`"...".format(...)`. Python's own would follow `{0.__class__}` anywhere, so the fields are looked up here."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfsh import limits
from tfsh.errors import TfshIndexError, TfshKeyError, TfshValueError
from tfsh.graph.wording import counted
from tfsh.lang.host.indexing import get_item
from tfsh.lang.host.kinds import SYMBOLIC, needs_a_value
from tfsh.lang.host.text import format_value, to_repr, to_str

_FIELD = r"([^.\[]*)((?:\.[^.\[]+|\[[^\]]+\])*+)"
_STEP = r"\.([^.\[]+)|\[([^\]]+)\]"
_CONVERSIONS = {"s": to_str, "r": to_repr}
_ADVICE = "write {} or {0:.3f} or {name} for a value, and {{ or }} for a brace"


class Template:
    """One call of `format`. `attribute` gives what the language itself would for `value.name`."""

    def __init__(self, values: Sequence[Any], named: Mapping[str, Any], attribute: Callable[[Any, str], Any]) -> None:
        self._values = values
        self._named = named
        self._attribute = attribute
        self._unnumbered = 0
        self._has_numbers = False

    def fill(self, text: str, depth: int = 0) -> str:
        try:
            pieces = list(string.Formatter().parse(text))
        except ValueError:
            raise _bad(f"the braces of {text[:60]!r} do not pair up") from None
        parts, length = [], 0
        for literal, field, spec, conversion in pieces:
            parts += [literal, "" if field is None else self._field(field, spec or "", conversion, depth)]
            length += len(literal) + len(parts[-1])
            limits.check_allocation(length, "a string this long")
        return "".join(parts)

    def _field(self, field: str, spec: str, conversion: str | None, depth: int) -> str:
        if depth > 1:
            raise _bad("a format may hold braces, but not braces within braces")
        if not (found := re.fullmatch(_FIELD, field)) or conversion not in (None, *_CONVERSIONS):
            raise _bad(f"the field {field[:60]!r} cannot be read")
        value = self._argument(found[1])
        for name, key in re.findall(_STEP, found[2]):
            if key and isinstance(value, SYMBOLIC):
                raise needs_a_value(value, "an index in a format")
            value = self._attribute(value, name) if name else get_item(value, int(key) if key.isdecimal() else key)
        return format_value(_CONVERSIONS[conversion](value) if conversion else value, self.fill(spec, depth + 1))

    def _argument(self, name: str) -> Any:
        if name and not name.isdecimal():
            if name not in self._named:
                message = f"`format` was given no value called {name[:60]!r}"
                raise TfshKeyError("bad-format", message, help=f"pass it by name; else {_ADVICE}")
            return self._named[name]
        position = int(name[:18]) if name else self._unnumbered
        self._unnumbered += not name
        self._has_numbers |= bool(name)
        if self._unnumbered and self._has_numbers:
            raise _bad("some of these fields have numbers, and some have none")
        if position >= len(self._values):
            message = f"the text needs {counted(position + 1, 'value')}, and `format` was given {len(self._values)}"
            raise TfshIndexError("bad-format", message, help="give one value for each field")
        return self._values[position]


def _bad(message: str) -> TfshValueError:
    return TfshValueError("bad-format", message, help=_ADVICE)
