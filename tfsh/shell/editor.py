"""The line editor: prompt_toolkit, put together with tfsh's highlighting, completion, keys and toolbar."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Iterator
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.output import create_output
from prompt_toolkit.renderer import CPR_Support
from prompt_toolkit.styles import Style

from tfsh.api import public_face
from tfsh.display.plain import takes_unicode
from tfsh.display.view import Line, clip, escape, to_ascii
from tfsh.shell.history import LastingHistory
from tfsh.shell.keys import key_bindings
from tfsh.shell.styles import PROMPT_STYLES, Highlighter, fragments
from tfsh.shell.toolbar import signature_lines, status_line
from tfsh.workspace import Workspace

_MENU_LINES = 7
_NARROWEST_REMARK = 12
# A pause after the first prompt is drawn, in which the terminal says where the cursor is.
_SETTLE_SECONDS = 0.02


class Editor(Completer):
    def __init__(self, workspace: Workspace, prompt: str, continuation: str) -> None:
        self._workspace = workspace
        self._shell = public_face(workspace)
        self._ahead: list[str] = []
        workspace.type_ahead = self._ahead.append
        self._session: PromptSession[str] = PromptSession(
            [("class:prompt", prompt)],
            prompt_continuation=lambda width, line, wrapped: " " * width if wrapped else continuation,
            multiline=True,
            lexer=Highlighter(workspace.commands),
            completer=self,
            complete_while_typing=False,
            reserve_space_for_menu=_MENU_LINES,
            history=LastingHistory(),
            enable_history_search=True,
            enable_suspend=True,
            auto_suggest=AutoSuggestFromHistory(),
            key_bindings=key_bindings(self._shell),
            bottom_toolbar=self._toolbar,
            style=Style(list(PROMPT_STYLES)),
            include_default_pygments_style=False,
            output=create_output(always_prefer_tty=True),
        )
        # A terminal that does not say where its cursor is merely gets no toolbar, which is not worth a warning.
        self._session.app.renderer.cpr_not_supported_callback = None

    def read(self) -> str:
        """One whole input. Ctrl-C raises KeyboardInterrupt, and Ctrl-D EOFError."""
        default = self._ahead[-1] if self._ahead else ""
        self._ahead.clear()
        text = self._session.prompt(default=default, pre_run=self._begin, set_exception_handler=False)
        # A terminal that has not said where its cursor is by now would cost each input a second of waiting.
        renderer = self._session.app.renderer
        if renderer.cpr_support is CPR_Support.UNKNOWN:
            renderer.cpr_support = CPR_Support.NOT_SUPPORTED
        return text

    def _begin(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._on_fault)
        loop.call_later(_SETTLE_SECONDS, self._load)

    def _on_fault(self, loop: asyncio.AbstractEventLoop, details: dict[str, Any]) -> None:
        """Let `read` raise a fault in completion, the toolbar or a key, in place of a traceback on the screen."""
        app = self._session.app
        if "exception" in details and app.future and not app.future.done():
            app.exit(exception=details["exception"])

    def _load(self) -> None:
        """Load the grammar, the commands and the library while the student reads the first screen."""
        from tfsh.lang import interpreter, library  # noqa: F401
        from tfsh.lang.syntax.grammar import grammar

        grammar()
        len(self._workspace.commands)
        library.table()

    @property
    def _width(self) -> int:
        return self._session.output.get_size().columns

    def _spelled(self, text: str) -> str:
        return text if takes_unicode(sys.stdout) else to_ascii(text)

    def _toolbar(self) -> StyleAndTextTuples:
        before = self._session.default_buffer.document.text_before_cursor
        pieces: Line = []
        for line in signature_lines(self._workspace, before, self._width):
            pieces += [*line, ("\n", "")]
        pieces += status_line(self._workspace, self._width)
        return fragments([(self._spelled(text), style) for text, style in pieces])

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        offers = self._shell.complete(document.text, document.cursor_position)
        room = self._width - max((len(offer.text) for offer in offers), default=0) - 14
        for text, start, remark in offers:
            shown = clip(escape(remark), min(room, 48)) if room >= _NARROWEST_REMARK else ""
            yield Completion(text, start - document.cursor_position, display_meta=self._spelled(shown))
