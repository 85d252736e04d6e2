"""The bar that a long loop shows on a terminal. It is drawn between turns, so it needs no thread."""

from __future__ import annotations

import operator
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from tfsh.display.view import OP, QUIET, Line, clip
from tfsh.graph.wording import counted

T = TypeVar("T")

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_WIDEST_BAR = 30


def tracked(turns: Iterable[T], draw: Callable[[int, int, float], None], erase: Callable[[], None]) -> Iterator[T]:
    """The turns, unchanged. After a second, `draw(done, total, seconds)` is called now and then."""
    try:
        total = operator.length_hint(turns)
    except OverflowError:
        total = 0
    clock = time.monotonic
    start = clock()
    due = start + _QUIET_SECONDS
    try:
        for done, turn in enumerate(turns):
            if (now := clock()) >= due:
                draw(done, total, now - start)
                due = now + _REDRAW_SECONDS
            yield turn
    finally:
        erase()


class _WatchedStream:
    """Stands in for a stream, and tells of each write beforehand."""

    def __init__(self, stream: Any, before_write: Callable[[], None]) -> None:
        self.stream = stream
        self._before_write = before_write

    def write(self, text: str) -> Any:
        self._before_write()
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def watch_streams(before_write: Callable[[], None]) -> Callable[[], None]:
    """Have it called before anything is written to standard output or error. Gives the function that ends this."""
    watched = {name: _WatchedStream(getattr(sys, name), before_write) for name in ("stdout", "stderr")}
    vars(sys).update(watched)

    def stop() -> None:
        vars(sys).update({name: each.stream for name, each in watched.items() if getattr(sys, name) is each})

    return stop


def progress_line(done: int, total: int, seconds: float, width: int, how_to_stop: str = "Ctrl-C stops") -> Line:
    """A total of 0 means that nobody knows it, as in a `while`."""
    rate = done / seconds
    speed = f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2g}/s"
    if not 0 < done <= total:
        return [(clip(f"{counted(done, 'turn')}  {speed}  {_clock(seconds)}  {how_to_stop}", width), QUIET)]
    facts = clip(f" {done * 100 // total:2}%  {done:,}/{total:,}  {speed}  {_clock((total - done) / rate)} left", width)
    size = min(_WIDEST_BAR, width - len(facts))
    filled = size * done // total
    return [("█" * filled, OP), ("─" * (size - filled), QUIET), (facts, "")]


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
