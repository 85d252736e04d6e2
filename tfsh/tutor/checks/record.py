"""The record of what a student does during a task: runs, printed lines, errors and warnings."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from tfsh.errors import Diagnostic
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array
from tfsh.lang.host.text import to_str
from tfsh.output import Output
from tfsh.runtime.observer import Listener, Observer
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan, Step
from tfsh.tutor.checks.training import TrainingTrails
from tfsh.tutor.work.pace import Pace

T = TypeVar("T")

# A training loop must not fill the memory, so only the latest are kept.
_RUNS_KEPT = 200
_LONGEST_LINE = 10_000
_LINES_KEPT = 1000


class FinishedRun(NamedTuple):
    """One run that finished. Tensors are the keys of `fetched` and `fed`."""

    fetched: dict[Tensor | Operation, Any]
    fed: dict[Tensor | Operation, Any]
    nodes: list[Operation]
    session: Session


class Tally:
    """How many runs needed each node: in all, and at most in one stretch during which the graph did not grow."""

    def __init__(self) -> None:
        self._earlier: Counter[Operation] = Counter()
        self._longest: dict[Operation, int] = {}
        self._stretch: Counter[Operation] = Counter()
        self._size = 0

    def add(self, nodes: list[Operation], graph_size: int) -> None:
        if graph_size != self._size:
            self._longest.update({op: self.in_a_row(op) for op in self._stretch})
            self._earlier.update(self._stretch)
            self._stretch, self._size = Counter(), graph_size
        self._stretch.update(nodes)

    def total(self, op: Operation) -> int:
        return self._earlier[op] + self._stretch[op]

    def in_a_row(self, op: Operation) -> int:
        return max(self._longest.get(op, 0), self._stretch[op])


class Record:
    def __init__(self) -> None:
        self.runs: deque[FinishedRun] = deque(maxlen=_RUNS_KEPT)
        self.times = Tally()
        self.training = TrainingTrails()
        self.summaries: deque[tuple[int, bytes]] = deque(maxlen=_LINES_KEPT)
        self.printed: deque[str] = deque(maxlen=_LINES_KEPT)
        self.written: deque[str] = deque(maxlen=_LINES_KEPT)
        self.errors: list[Diagnostic] = []
        self.warnings: list[str] = []
        self.commands: list[str] = []


class RunRecorder(Listener):
    """Notes each run, and passes everything on to the listener that was there before."""

    def __init__(self, inner: Listener, record: Record, pace: Pace) -> None:
        self._pace = pace
        self.inner = inner
        self.record = record
        self._given: Sequence[Any] = ()
        self._plan: Plan | None = None
        self._nodes: list[Operation] = []

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> Observer | None:
        self._given = given
        self.record.training.before_run(session, plan, given)
        return self.inner.before_run(session, plan, given)

    def before_reset(self) -> None:
        self.inner.before_reset()

    def summary_written(self, step: int, summary: bytes) -> None:
        self.record.summaries.append((step, summary))
        self.inner.summary_written(step, summary)

    def float_fault(self, step: Step, inputs: Sequence[Array]) -> None:
        self.inner.float_fault(step, inputs)

    def after_run(self, session: Session, plan: Plan, values: Sequence[Any]) -> None:
        if plan is not self._plan:
            self._plan, self._nodes = plan, list(dict.fromkeys(plan.operations))
        fetched = {element: value for (element, _), value in zip(plan.fetches, values, strict=True)}
        self.record.runs.append(
            FinishedRun(fetched, dict(zip(plan.feeds, self._given, strict=False)), self._nodes, session)
        )
        self.record.times.add(self._nodes, len(session.graph.operations))
        self.record.training.settle()
        self.inner.after_run(session, plan, values)
        self._pace.beat()


class OutputRecorder:
    """Notes what a program prints and is warned of, on its way to another output."""

    def __init__(self, inner: Output, record: Record, pace: Pace) -> None:
        self._pace = pace
        self.inner = inner
        self.record = record
        self._line_is_open = False

    def print(self, text: str, end: str = "\n") -> None:
        start = self.record.printed.pop()[-_LONGEST_LINE:] if self._line_is_open and self.record.printed else ""
        self.record.printed.append(start + (text + end).removesuffix("\n"))
        self._line_is_open = not (text + end).endswith("\n")
        self.inner.print(text, end)

    def echo(self, value: object) -> None:
        self.inner.echo(value)
        self.record.printed.append(to_str(value))

    def show(self, view: object) -> None:
        self.inner.show(view)

    def log(self, text: str) -> None:
        self.record.printed.append(text)
        self.inner.log(text)

    def report(self, diagnostic: Diagnostic) -> None:
        if diagnostic.severity == "warning":
            self.record.warnings.append(diagnostic.name)
        self.inner.report(diagnostic)

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        for turn in self.inner.track(turns):
            self._pace.beat()
            yield turn
