"""The terminal's output, with the two views that take keys: the stepper and the pager."""

from __future__ import annotations

import os
import shutil
import sys
from typing import Any

from tfsh.display.plain import takes_unicode
from tfsh.display.terminal import TerminalOutput, is_dumb
from tfsh.display.view import View


class ShellOutput(TerminalOutput):
    pages = False  # The prompt turns it on, since a program must never wait for a key that it did not ask for.

    def show(self, view: Any) -> None:
        if not isinstance(view, View) or not sys.stdin.isatty() or is_dumb():
            super().show(view)
            return
        self._erase_bar()
        unicode, colour = takes_unicode(self._out), not os.environ.get("NO_COLOR")
        # A StepView exists only once its module is loaded, and the first screen should not wait for that.
        listing = sys.modules.get("tfsh.display.tracing.listing")
        if listing is not None and isinstance(view, listing.StepView):
            from tfsh.shell.stepper import step_through

            step_through(view, unicode, colour)
            return
        lines = view.lines(self.width)
        is_tall = view.is_paged and len(lines) >= shutil.get_terminal_size().lines
        if self.pages and is_tall and not os.environ.get("TFSH_NO_PAGER"):
            from tfsh.shell.pager import page_through

            page_through(view, unicode, colour)
        self._write(sys.stdout, lines)  # after the pager too, so that the terminal can scroll back to it
