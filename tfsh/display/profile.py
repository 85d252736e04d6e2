"""Time each node of a run, and show where the time went."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from time import perf_counter

from tfsh.display.brief import any_off_the_host, shell_name, short_name
from tfsh.display.table import Cell, Column, Table
from tfsh.display.view import DEVICE, NAME, OP, QUIET, Composite, Line, View, escape, wrap
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.graph.wording import counted
from tfsh.runtime.observer import Observer
from tfsh.runtime.steps import Cluster, Step

_MOST_ROWS = 15  # so that the slowest, which come first, stay on the screen
_BAR_COLUMNS = 10


class Stopwatch(Observer):
    """Sums each step's time, over all the turns of any loop around it."""

    wants_clusters = True  # the time of a compiled cluster cannot be shared out among its nodes

    def __init__(self) -> None:
        self.seconds: dict[Step, float] = {}
        self.runs: Counter[Step] = Counter()
        self._started = 0.0

    def before(self, step: Step, inputs: Sequence[Array]) -> None:
        step.device.wait()
        self._started = perf_counter()

    def after(self, step: Step, outputs: Sequence[Array], ran: bool) -> None:
        step.device.wait()
        elapsed = perf_counter() - self._started
        if ran and step.kind != "loop":
            # A step with no action is free in a plain run, so all of its time here is the stopwatch's own.
            self.seconds[step] = self.seconds.get(step, 0.0) + (elapsed if step.action else 0.0)
            self.runs[step] += 1


class ProfileView(Composite):
    is_paged = True

    def __init__(self, stopwatch: Stopwatch) -> None:
        self.seconds = stopwatch.seconds
        self.runs = stopwatch.runs
        self.total = sum(self.seconds.values())

    def parts(self, width: int) -> list[Line | View]:
        steps = sorted(self.seconds, key=self.seconds.__getitem__, reverse=True)
        columns = [
            Column("time", right=True),
            Column("share", right=True),
            Column("", OP, least=_BAR_COLUMNS + 20),
            Column("runs", QUIET, right=True),
            Column("name", NAME),
            Column("node", least=14),
            Column("op", OP, least=14),
            Column("device", DEVICE, least=20),
        ]
        listed = min(_MOST_ROWS, sum(map(bool, self.seconds.values()))) if len(steps) > _MOST_ROWS else len(steps)
        loops, devices = max(self.runs.values(), default=0) > 1, any_off_the_host(steps)
        rows: list[list[Cell]] = [
            [
                *self._measures(self.seconds[step], _BAR_COLUMNS if width >= 72 else 0),
                f"{self.runs[step]:,}" if loops else "",
                *_names(step),
                step.device.short_name if devices else "",
            ]
            for step in steps[:listed]
        ]
        if rest := steps[listed:]:
            time, share, _ = self._measures(sum(map(self.seconds.__getitem__, rest)), 0)
            rows.append([time, share, "", "", "", [(counted(len(rest), "other"), QUIET)], "", ""])
        lines: list[Line | View] = [Table(columns, rows), *wrap(self._summary(), width, 3)]
        if any(isinstance(step, Cluster) for step in steps):
            lines += wrap([(" a cluster's first run includes compiling it, so profile twice", QUIET)], width, 3)
        return lines

    def _measures(self, seconds: float, bar_columns: int) -> list[str]:
        if not seconds:
            return ["0", "", ""]
        whole, eighths = divmod(round(seconds / max(self.seconds.values()) * bar_columns * 8), 8)
        return [duration(seconds), f"{seconds / self.total:.0%}", "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()]

    def _summary(self) -> Line:
        by_type: dict[str, float] = {}
        for step, seconds in self.seconds.items():
            kind = _names(step)[-1]
            by_type[kind] = by_type.get(kind, 0.0) + seconds
        slowest = [name for name in sorted(by_type, key=by_type.__getitem__, reverse=True)[:3] if by_type[name]]
        shares = ", ".join(f"{name} {by_type[name] / self.total:.0%}" for name in slowest)
        nodes = counted(sum(len(_ops_of(step)) for step in self.seconds), "node")
        return [(f" {duration(self.total)} in {nodes}", ""), (f"; by op type: {shares}" if shares else "", QUIET)]


def _ops_of(step: Step) -> list[Operation]:
    return [each.op for each in (step.steps if isinstance(step, Cluster) else [step]) if each.kind == "op"]


def _names(step: Step) -> list[str]:
    """Its shell name, node and op type."""
    if isinstance(step, Cluster):
        ops = _ops_of(step)
        return ["", f"{counted(len(ops), 'node')}: {ops[0].type} … {ops[-1].type}", "XLA cluster"]
    if step.tensor is not None:
        return ["", short_name(step.tensor), "Send → Recv"]
    return [shell_name(step.op), escape(step.op.name), step.op.type]


def duration(seconds: float) -> str:
    size, unit = next(((seconds * n, u) for n, u in ((1, "s"), (1e3, "ms")) if seconds * n >= 1), (seconds * 1e6, "µs"))
    return f"{size:.{0 if size >= 100 else 1}f} {unit}"
