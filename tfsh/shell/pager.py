"""Pages through a view that is taller than the window."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from prompt_toolkit import Application
from prompt_toolkit.filters import FilterOrBool
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyBindingsBase
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.styles import Style

from tfsh.display.view import QUIET, Line, View, clip, to_ascii
from tfsh.shell.styles import PROMPT_STYLES, fragments

_KEYS = "Space more  b back  ↑↓ scroll  q quit"


def page_through(view: View, unicode: bool = True, colour: bool = True) -> None:
    """Take over the terminal until the student leaves. Ctrl-C also stops the statement, which may be a loop."""
    _Pager(view, unicode, colour).application.run()


def screen_of(lines: list[Line], unicode: bool) -> StyleAndTextTuples:
    pieces = [piece for line in lines for piece in (*line, ("\n", ""))][:-1]
    return fragments([(text if unicode else to_ascii(text), style) for text, style in pieces])


def bound(actions: Mapping[str, Callable[[], None]], when: FilterOrBool = True) -> KeyBindings:
    """Each action, under the names of its keys."""
    bindings = KeyBindings()
    for keys, action in actions.items():
        for key in keys.split():
            bindings.add(key, filter=when, eager=True)(lambda event, action=action: action())
    return bindings


def full_screen(layout: Layout, keys: KeyBindingsBase, colour: bool) -> Application[None]:
    depth = ColorDepth.DEPTH_4_BIT if colour else ColorDepth.DEPTH_1_BIT
    style = Style(list(PROMPT_STYLES))
    application = Application[None](layout, style, key_bindings=keys, full_screen=True, color_depth=depth)
    application.ttimeoutlen = 0.05  # so that Escape answers at once
    return application


class _Pager:
    def __init__(self, view: View, unicode: bool, colour: bool) -> None:
        self.view = view
        self.unicode = unicode
        self.top = 0
        self._laid_out: tuple[int, list[Line]] = (0, [])
        window = Window(FormattedTextControl(self._screen, focusable=True), always_hide_cursor=True)
        self.application = full_screen(Layout(window), self._key_bindings(), colour)

    @property
    def lines(self) -> list[Line]:
        width = self.application.output.get_size().columns
        if self._laid_out[0] != width:
            self._laid_out = width, self.view.lines(width)
        return self._laid_out[1]

    @property
    def room(self) -> int:
        return max(1, self.application.output.get_size().rows - 1)

    def _key_bindings(self) -> KeyBindings:
        actions: dict[str, Callable[[], None]] = {
            "space": lambda: self._read_on(self.room),
            "enter": lambda: self._read_on(1),
            "pagedown f": lambda: self._scroll(self.room),
            "pageup b": lambda: self._scroll(-self.room),
            "down j": lambda: self._scroll(1),
            "up k": lambda: self._scroll(-1),
            "home g": lambda: self._scroll(-len(self.lines)),
            "end G": lambda: self._scroll(len(self.lines)),
            "q escape c-d": lambda: self.application.exit(),
            "c-c": lambda: self.application.exit(exception=KeyboardInterrupt),
        }
        return bound(actions)

    def _read_on(self, lines: int) -> None:
        if self.top + self.room >= len(self.lines):
            self.application.exit()
        self._scroll(lines)

    def _scroll(self, lines: int) -> None:
        self.top = max(0, min(self.top + lines, len(self.lines) - self.room))

    def _screen(self) -> StyleAndTextTuples:
        self._scroll(0)  # the window may have grown
        shown = self.lines[self.top : self.top + self.room]
        status = f" lines {self.top + 1:,} to {self.top + len(shown):,} of {len(self.lines):,}   {_KEYS}"
        return screen_of([*shown, [(clip(status, self._laid_out[0]), QUIET)]], self.unicode)
