"""How far a statement has got, in a measure that is the same everywhere, so that a replay stops where Ctrl-C did."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator

from tfsh.tutor.sandbox.allowance import Allowance


class Stopped(KeyboardInterrupt):
    """A replay has come to the point where the student pressed Ctrl-C."""


class Pace:
    """Counts a statement's beats: each finished run is one, and each turn of an outermost loop."""

    def __init__(self) -> None:
        self.beats = 0
        self.stop_at = 0
        self._allowance = Allowance()
        self._deadline = math.inf

    def beat(self) -> None:
        self.beats += 1
        if self.beats == self.stop_at:
            raise Stopped
        if self._deadline < math.inf and time.thread_time() > self._deadline:
            raise self._allowance.out_of_time()

    @contextlib.contextmanager
    def timing(self, allowance: Allowance) -> Iterator[None]:
        """The time limit, for a replay outside the sandbox."""
        self._allowance, self._deadline = allowance, time.thread_time() + allowance.seconds
        try:
            yield
        finally:
            self._deadline = math.inf
