"""How far a statement has got, in a measure that is the same everywhere, so that a replay stops where Ctrl-C did."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from tfsh.output import Output
from tfsh.runtime.observer import Listener
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan
from tfsh.tutor.checks.record import OutputRecorder, Record, RunRecorder
from tfsh.tutor.sandbox.allowance import Allowance

T = TypeVar("T")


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


class PacedRuns(RunRecorder):
    def __init__(self, inner: Listener, record: Record, pace: Pace) -> None:
        super().__init__(inner, record)
        self._pace = pace

    def after_run(self, session: Session, plan: Plan, values: Sequence[Any]) -> None:
        super().after_run(session, plan, values)
        self._pace.beat()


class PacedOutput(OutputRecorder):
    def __init__(self, inner: Output, record: Record, pace: Pace) -> None:
        super().__init__(inner, record)
        self._pace = pace

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        for turn in super().track(turns):
            self._pace.beat()
            yield turn
