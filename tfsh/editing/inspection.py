"""Help on what is at the cursor: one of the program's values, a function, a command or a keyword."""

from __future__ import annotations

import re

from tfsh.display.help import topics
from tfsh.display.properties import Properties, Subject
from tfsh.display.usage import call_usage
from tfsh.display.values import ValueView
from tfsh.display.view import Line, View, wrap
from tfsh.editing.cursor import open_brackets, open_call, statement_so_far, value_before
from tfsh.lang.library import MISSING
from tfsh.workspace import Workspace


class _Page(View):
    def __init__(self, parts: list[View]) -> None:
        self.parts = parts

    def lines(self, width: int) -> list[Line]:
        return [line for part in self.parts for line in part.lines(width)]


class _Usage(View):
    def __init__(self, line: Line) -> None:
        self.line = line

    def lines(self, width: int) -> list[Line]:
        return wrap(self.line, width, 2)


def inspect(workspace: Workspace, before: str, after: str) -> View | None:
    """About the word at the cursor, or else the call or command that the cursor is in. Nothing is run."""
    before += re.findall(r"\A\w*", after)[0]
    statement = statement_so_far(workspace, before)
    calls = [before[: statement[place].start] for place in reversed(open_brackets(statement))]
    for text in (before, *calls, *(before[: first.end] for first in statement[:1])):
        if parts := _about_last_word(workspace, text):
            return parts[0] if len(parts) == 1 else _Page(parts)
    return None


def _about_last_word(workspace: Workspace, text: str) -> list[View]:
    statement = statement_so_far(workspace, text)
    path = re.findall(r"[\w.]*\Z", text[-200:])[0]
    if not statement or not path or not statement[-1].text.isidentifier():
        return []
    is_own = path.partition(".")[0] in workspace.names
    if not is_own and (pages := list(topics(path, workspace.commands))):
        return pages
    value = value_before(workspace, statement)
    if isinstance(value, Subject):
        return [Properties(value, workspace.context.session)]
    if callable(value) and (call := open_call(workspace, statement_so_far(workspace, text + "("))):
        return [_Usage(call_usage(call.name, call.signature))]
    return [] if value is MISSING else [ValueView(value)]
