"""The terminal's output, with the one view that takes keys: the stepper."""

from __future__ import annotations

import os
import sys
from typing import Any

from tfsh.display.terminal import TerminalOutput, is_dumb


class ShellOutput(TerminalOutput):
    def show(self, view: Any) -> None:
        # A StepView exists only once its module is loaded, and the first screen should not wait for that.
        trace = sys.modules.get("tfsh.display.trace")
        if trace is None or not isinstance(view, trace.StepView) or not sys.stdin.isatty() or is_dumb():
            super().show(view)
            return
        from tfsh.shell.stepper import step_through

        self._erase_bar()
        step_through(view, unicode=self._takes_unicode, colour=not os.environ.get("NO_COLOR"))
