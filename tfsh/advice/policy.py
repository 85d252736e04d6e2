"""What becomes of a warning: it is shown once for each place, silenced, or made an error."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

from tfsh.errors import Diagnostic, Span, TfshError

Mode = Literal["show", "off", "strict"]

_ALLOW = r"#\s*allow:\s*([\w-]+(?:\s*,\s*[\w-]+)*)"
_GOES_ON = ("(", "[", ",", "\\")


class StrictWarning(TfshError):
    """A warning under ``--strict``."""

    kind = ""
    catchable = False

    def __init__(self, found: Diagnostic) -> None:
        super().__init__(found.name, found.message, help=found.help, span=found.span)
        self.labels, self.suggestion = list(found.labels), found.suggestion
        self.notes = [*found.notes, f"--strict makes this an error; `# allow: {found.name}` lets it pass"]


class Policy:
    def __init__(self, show: Callable[[Diagnostic], None]) -> None:
        self.mode: Mode = "show"
        self.show = show
        self.spell: Callable[[Diagnostic], Diagnostic] = lambda found: found  # into the syntax of the front end
        self._settled: set[tuple[object, ...]] = set()

    def decide(self, found: Diagnostic, statement: Span | None) -> None:
        """`statement` is the outermost one under way. A comment on it covers all that it holds."""
        span = found.span
        if self.mode == "off" or (found.name, span) in self._settled:
            return
        line = (found.name, span and span.source, span and span.line)
        places = [span, *(label.span for label in found.labels), statement and statement._replace(end=statement.start)]
        if line not in self._settled and not any(found.name in allowed_at(place) for place in places if place):
            if self.mode == "strict":
                raise StrictWarning(found)
            self.show(self.spell(found))
        self._settled.update([line, (found.name, span)])


def allowed_at(span: Span) -> set[str]:
    """The names in `# allow:` comments on the lines of the span's statement, or alone on the line above it.

    The first line of each block around it counts too.
    """
    text = span.source.text
    if "allow:" not in text:
        return set()
    lines = text.split("\n")
    first, last = text.count("\n", 0, span.start), text.count("\n", 0, span.end)
    allowed, depth = _allowed_on(lines, first, last), _indent(lines[first])
    for number in reversed(range(first)):
        if _indent(lines[number]) < depth and lines[number].partition("#")[0].strip():
            allowed, depth = allowed | _allowed_on(lines, number, number), _indent(lines[number])
    return allowed


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _allowed_on(lines: list[str], first: int, last: int) -> set[str]:
    while first and _goes_on(lines[first - 1]):
        first -= 1
    while last + 1 < len(lines) and _goes_on(lines[last]):
        last += 1
    while first and lines[first - 1].lstrip().startswith("#"):
        first -= 1
    lists = [names for line in lines[first : last + 1] for names in re.findall(_ALLOW, line)]
    return {name.strip() for names in lists for name in names.split(",")}


def _goes_on(line: str) -> bool:
    return line.partition("#")[0].rstrip().endswith(_GOES_ON)
