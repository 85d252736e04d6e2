"""The options of one run. With a `trace_level`, each node's time is noted in the run's `RunMetadata`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, ClassVar

from tfsh.catalog import in_python
from tfsh.errors import TfshTypeError
from tfsh.graph.opdef import Array
from tfsh.graph.wording import shown
from tfsh.runtime.config import Options
from tfsh.runtime.observer import Observer
from tfsh.runtime.steps import Step


@in_python("RunOptions")
class RunOptions(Options):
    NO_TRACE, SOFTWARE_TRACE, HARDWARE_TRACE, FULL_TRACE = range(4)
    FIELDS: ClassVar = {"trace_level": int, "timeout_in_ms": int, "report_tensor_allocations_upon_oom": bool}
    trace_level: int


def stopwatch(options: object, run_metadata: Any) -> Observer | None:
    if not isinstance(options, RunOptions):
        message = f"the third argument of run is its options, not {shown(options)}"
        raise TfshTypeError("bad-argument", message, help="put all the fetches in one list, and all feeds in one dict")
    return _Stopwatch(run_metadata) if options.trace_level and run_metadata is not None else None


class _Stopwatch(Observer):
    def __init__(self, run_metadata: Any) -> None:
        run_metadata.Clear()
        self._all = run_metadata.step_stats.dev_stats
        self._by_device: dict[str, Any] = {}
        self._began = 0

    def before(self, step: Step, inputs: Sequence[Array]) -> None:
        self._began = time.time_ns() // 1000

    def after(self, step: Step, outputs: Sequence[Array], ran: bool) -> None:
        if ran and step.kind == "op":
            step.device.wait()
            taken, device = time.time_ns() // 1000 - self._began, step.device.name
            if device not in self._by_device:
                self._by_device[device] = self._all.add(device=device)
            self._by_device[device].node_stats.add(
                node_name=step.op.name, all_start_micros=self._began, op_end_rel_micros=taken, all_end_rel_micros=taken
            )
