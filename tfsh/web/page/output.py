"""A workspace's output, and a Python program's streams, as the events that the page shows."""

from __future__ import annotations

import contextlib
import io
import time
from collections.abc import Callable, Iterator
from typing import Any

from tfsh.display.events import Event, EventOutput
from tfsh.errors import Diagnostic, Span
from tfsh.workspace import PROMPT

Message = dict[str, Any]

# A loop can print faster than a page can show. Past this rate its text goes in batches, of which the end is kept.
_TEXTS_IN_A_BURST = 50
_BURST_SECONDS = 0.1
_LONGEST_BATCH = 100_000


class PageOutput(EventOutput):
    def __init__(self, send: Callable[[Message], object]) -> None:
        super().__init__(self._show)
        self.columns = 80  # that the console has room for
        self._send = send
        self._held: list[tuple[str, str]] = []  # text, each with its stream
        self._burst_ends, self._burst_count = 0.0, 0

    def send(self, message: Message) -> None:
        self.flush()
        self._send(message)

    def report(self, diagnostic: Diagnostic) -> None:
        """Run enters a `source` line that the student never sees, so no report points at it."""
        kept = (label for label in diagnostic.labels if not _is_source_line(label.span))
        super().report(diagnostic._replace(labels=tuple(kept)))

    def write(self, stream: str, text: str) -> None:
        self._held.append((stream, text))
        if (now := time.monotonic()) > self._burst_ends:
            self._burst_ends, self._burst_count = now + _BURST_SECONDS, 0
        self._burst_count += 1
        if self._burst_count <= _TEXTS_IN_A_BURST:
            self.flush()

    def flush(self) -> None:
        held, self._held = self._held, []
        runs: list[tuple[str, list[str]]] = []
        for stream, text in held:
            if not runs or runs[-1][0] != stream:
                runs.append((stream, []))
            runs[-1][1].append(text)
        for stream, texts in runs[-_TEXTS_IN_A_BURST:]:
            text = "".join(texts)
            is_cut = len(text) > _LONGEST_BATCH or len(runs) > _TEXTS_IN_A_BURST
            self._send({"kind": "text", "stream": stream, "text": text[-_LONGEST_BATCH:], "cut": is_cut})

    @contextlib.contextmanager
    def taking_streams(self) -> Iterator[None]:
        with contextlib.redirect_stdout(_Stream(self, "stdout")), contextlib.redirect_stderr(_Stream(self, "stderr")):
            yield

    def _show(self, event: Event) -> None:
        if event.kind == "text":
            return self.write(event.stream, event.text())
        from tfsh.web.page.views import message_of

        return self.send(message_of(event, self.columns))


def _is_source_line(span: Span) -> bool:
    return span.source.name == PROMPT and span.text.startswith('source "')


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, output: PageOutput, name: str) -> None:
        self._output, self._name = output, name

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._output.write(self._name, text)
        return len(text)
