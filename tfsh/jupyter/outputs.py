"""Turns a workspace's events into a cell's outputs, for the kernel and the extension alike."""

from __future__ import annotations

import sys
from collections.abc import Callable

from tfsh.display.events import Event

Bundle = dict[str, str]


def bundle(event: Event) -> Bundle:
    """A view in each form that a client may choose from."""
    text = event.text().removesuffix("\n")
    return {"text/plain": text, "text/html": event.html()} if text else {"text/plain": ""}


def traceback_of(event: Event) -> list[str]:
    return event.text(colour=True).splitlines()


class CellOutputs:
    """Text goes through Python's streams, which Jupyter gathers into few messages, however fast a loop prints."""

    def __init__(self, display: Callable[[Event, bool], object]) -> None:
        """`display` gets each view, and whether it replaces an earlier one."""
        self._display = display
        self._live: set[str] = set()
        self._last_stream = ""

    def __call__(self, event: Event) -> None:
        if event.kind == "view" or event.diagnostic or event.stream != self._last_stream:
            flush()  # Each stream has its own buffer, and the order must hold.
        self._last_stream = event.stream
        if event.kind == "view":
            self._display(event, event.live in self._live)
            if event.live:
                self._live.add(event.live)
            return
        getattr(sys, event.stream).write(event.text(colour=True))
        if event.diagnostic:
            flush()


def flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
