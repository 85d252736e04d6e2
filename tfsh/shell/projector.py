"""A lecture's screen and keys: nothing scrolls away unread, and a clicker's buttons go forward and back."""

from __future__ import annotations

import shutil
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from tfsh.display.diagnostics import QuietReport
from tfsh.display.view import View
from tfsh.errors import Diagnostic
from tfsh.lang.syntax.transcripts import CONTINUATION, PROMPT
from tfsh.shell.editor import Editor
from tfsh.shell.output import ShellOutput
from tfsh.workspace import Workspace

_FORWARD, _BACK = ("enter", "right", "pagedown", " "), ("left", "pageup")
_PROMPT_LINES = 2  # with the toolbar
_CLEAR = "\x1b[H\x1b[2J"


class Projector(ShellOutput):
    """Before a view would push the step's own prose off the screen, it waits for a key."""

    pages = True
    unread = 0  # the lines shown since the last key

    def room(self) -> int:
        return max(1, shutil.get_terminal_size().lines - _PROMPT_LINES)

    def clear(self) -> None:
        self._control(_CLEAR)

    def print(self, text: str, end: str = "\n") -> None:
        self.unread += (text + end).count("\n")
        super().print(text, end)

    def show(self, view: Any) -> None:
        if isinstance(view, View):
            self._make_room(len(view.lines(self.width)))
        super().show(view)

    def report(self, diagnostic: Diagnostic) -> None:
        self._make_room(len(QuietReport(diagnostic).lines(self.width)) - 1)
        super().report(diagnostic)

    def _make_room(self, lines: int) -> None:
        # One line alone is the statement, and printed lines that have scrolled already are not worth holding.
        if 1 < self.unread <= self.room() < self.unread + lines:
            self._erase_bar()
            _wait_for_key()
            self.unread = 0
        self.unread += lines


def _wait_for_key() -> None:
    keys = KeyBindings()
    keys.add("<any>")(lambda event: event.app.exit())
    for key in (*_FORWARD, *_BACK):
        keys.add(key)(lambda event: event.app.exit())
    line = Window(FormattedTextControl([("fg:ansibrightblack", "(Enter shows the rest)")]), height=1)
    Application[None](Layout(line), key_bindings=keys, erase_when_done=True).run(handle_sigint=False)


class Clicker(Editor):
    """The usual prompt. While its line is empty, some keys stand for an empty input or for `back`."""

    def __init__(self, workspace: Workspace, projector: Projector) -> None:
        super().__init__(workspace, PROMPT, CONTINUATION)
        self._projector = projector
        keys, is_empty = KeyBindings(), Condition(lambda: not get_app().current_buffer.text and self._is_at_line())
        for key in (*_FORWARD, *_BACK):
            keys.add(key, filter=is_empty)(_back if key in _BACK else _forward)
        self._session.key_bindings = merge_key_bindings([self._session.key_bindings or KeyBindings(), keys])

    def _is_at_line(self) -> bool:
        return get_app().current_buffer is self._session.default_buffer

    def read(self) -> str:
        self._session.app.erase_when_done = False
        text = super().read()
        self._projector.unread = 0
        return text


def _forward(event: KeyPressEvent) -> None:
    event.app.erase_when_done = True
    event.app.exit(result="")


def _back(event: KeyPressEvent) -> None:
    event.app.exit(result="back")
