"""Switch `monitor` on for a context. On a terminal or a screen it draws as training goes on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from tfsh.display.events import EventOutput
from tfsh.display.learning.monitor import Monitor
from tfsh.display.learning.monitor_text import MonitorView
from tfsh.display.terminal import TerminalOutput, is_dumb
from tfsh.runtime.context import Context


def switch_on(context: Context) -> None:
    output = context.output
    screen = getattr(output, "inner", output)  # A lesson listens in on the output.
    if isinstance(screen, EventOutput):
        output = screen
    if isinstance(output, EventOutput) or (isinstance(output, TerminalOutput) and not is_dumb()):
        context.monitor = Monitor(lambda reports: output.show_live(MonitorView(reports)))
    else:
        context.monitor = Monitor()


def findings(context: Context) -> MonitorView | None:
    reports = context.monitor.reports() if isinstance(context.monitor, Monitor) else []
    return MonitorView(reports) if reports else None


@contextlib.contextmanager
def reporting(context: Context) -> Iterator[None]:
    """Around a whole program. The findings matter most when it has failed or was stopped."""
    try:
        yield
    finally:
        if context.monitor is not None:
            context.output.show(findings(context) or "the monitor saw no training run")
