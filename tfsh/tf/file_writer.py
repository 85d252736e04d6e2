"""`summary.FileWriter`, which hands graphs and summaries to TensorBoard."""

from __future__ import annotations

import os
import time
from collections import Counter
from typing import Any

import numpy as np

from tfsh.diagnosis.reading import latest_before
from tfsh.errors import SetArgument, TfshTypeError, TfshValueError, suggest, warning
from tfsh.formats import protos
from tfsh.formats.records import event_record
from tfsh.graph.calls import function
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node
from tfsh.graph.wording import shown
from tfsh.ops.core.conversion import spelling
from tfsh.ops.reporting import summaries
from tfsh.runtime.context import current_context
from tfsh.runtime.session import Session
from tfsh.runtime.writing import Kind

_POINTS_OF_A_CURVE = 3
_FORMAT = "brain.Event:2"
_EVENTS = Kind("an event file", in_ledger=False)  # Each has a new name.


@function(
    "summary.FileWriter",
    example='x = placeholder f32[]\ncurve = summary.scalar("square", x * x)\n'
    'writer = summary.FileWriter("logs", get_default_graph())\n'
    "for i in range(5) { writer.add_summary((run curve feed x=i), i) }\nwriter.close()",
)
class FileWriter:
    """Start an event file in the folder `logdir`, for `tensorboard --logdir` to show.

    Events are written at once, so `max_queue` and `flush_secs` change nothing.
    """

    MEMBERS = ("add_summary", "add_graph", "flush", "close")

    def __init__(
        self,
        logdir: str,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: int = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
    ) -> None:
        if filename_suffix is not None and (not isinstance(filename_suffix, str) or {"/", "\\"} & set(filename_suffix)):
            message = "`filename_suffix` is text for the end of the file's name"
            raise TfshValueError("bad-argument", message, help='leave out any slash: `filename_suffix=".train"`')
        given = graph if graph_def is None else graph_def
        drawn = None if given is None else _as_graph_def(given)
        self._context = context = current_context()
        self._logdir = logdir
        self._closed = False
        # TensorBoard reads the files of a folder in the order of their names.
        seconds, rest = divmod(time.time_ns(), 10**9)
        name = f"events.out.tfevents.{seconds}.{rest:09}.{os.getpid()}.tfsh{filename_suffix or ''}"
        self._path = context.files.writable(context.files.writable(logdir).absolute() / name)
        self._without_step: Counter[str] = Counter()  # for each curve, how many of its points had no step
        self._start()
        context.events.writer_opened()
        if drawn is not None:
            self.add_graph(drawn)

    def _start(self) -> None:
        with self._context.files.replacing(self._path, _EVENTS) as file:
            file.write(event_record(file_version=_FORMAT))

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """Write what a run of a summary node gave. The step is its place along the chart's x axis."""
        if hasattr(summary, "SerializeToString"):  # a `Summary` that a Python program has made
            summary = summary.SerializeToString()
        message = _as_summary(summary)
        self._append(event_record(summary=message, step=_as_step(global_step)))
        if global_step is None:
            self._count_without_step(message)
        if not self._closed:
            self._context.listener.summary_written(_as_step(global_step), summary)

    def _count_without_step(self, summary: Any) -> None:
        for tag in (value.tag for value in summary.value if value.HasField("simple_value")):
            self._without_step[tag] += 1
            if self._without_step[tag] == _POINTS_OF_A_CURVE:
                message = f"with no step, every point of {tag!r} lands at step 0, so TensorBoard will show no curve"
                advice = "pass the loop's count as the second argument: `writer.add_summary(record, step)`"
                count = latest_before(r"\bfor (\w+) in range\b", site := self._context.site)
                mend = suggest(SetArgument(site, "global_step", count.text)) if count else None
                self._context.warn(warning("summary-without-step", message, site, help=advice, suggestion=mend))

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """Write the graph as it is now, for TensorBoard's Graphs tab."""
        message = _as_graph_def(graph if graph_def is None else graph_def)
        self._append(event_record(graph_def=protos.serialized(message), step=_as_step(global_step)))

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        """Write the times that a traced run has left in a `RunMetadata`, for TensorBoard's Graphs tab."""
        tagged = {"tag": tag, "run_metadata": run_metadata.SerializeToString()}
        self._append(event_record(tagged_run_metadata=tagged, step=_as_step(global_step)))

    def get_logdir(self) -> str:
        return self._logdir

    def flush(self) -> None:
        """Make sure that every event is in the file. In tfsh each one already is."""

    def close(self) -> None:
        """Finish the file. Later events are dropped, with a warning."""
        self._closed = True

    def _append(self, record: bytes) -> None:
        if self._closed:
            message = "this FileWriter is closed, so the event was not written"
            advice = "close it after the loop, or make a new one"
            self._context.warn(warning("closed-writer", message, self._context.site, help=advice))
            return
        if not self._context.files.exists(self._path):  # A replay made this writer, or the logs have been cleared.
            self._start()
        self._context.files.append(self._path, record)

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<FileWriter for {self._logdir!r}>"


def _as_graph_def(graph: Any) -> Any:
    from tfsh.graph.messages import GraphDef

    if isinstance(graph, Graph):
        return protos.graph_def(graph, add_shapes=True)  # TensorBoard labels each edge with its shape.
    if isinstance(message := getattr(graph, "message", graph), GraphDef):
        return message
    advice = "pass the session's graph: sess.graph" if isinstance(graph, Session) else "pass `get_default_graph()`"
    raise TfshTypeError("bad-argument", f"a FileWriter draws a graph, not {shown(graph)}", help=advice)


def _as_summary(summary: Any) -> Any:
    if isinstance(summary, Node):
        raise TfshTypeError(
            "needs-a-value",
            f"add_summary writes what a run gave, and {summary.label} is still a node",
            help=f"run it first: `writer.add_summary((run {spelling(summary)}), step)`",
        ).about(summary, "has no value until a run")
    message = summaries.decoded(summary) if isinstance(summary, bytes) else None
    if message is None:
        advice = 'make a node with `summary.scalar("loss", loss)`, run it, and pass what the run gives'
        raise TfshTypeError("bad-argument", f"{shown(summary)} is not a summary", help=advice)
    return message


def _as_step(step: Any) -> int:
    if step is None:
        return 0
    if isinstance(step, Node):
        message = f"the step is a number that exists now, and {step.label} is a node"
        raise TfshTypeError("needs-a-value", message, help=f"pass `(run {spelling(step)})`")
    if not isinstance(step, int | float | np.integer | np.floating) or not -(2**63) < step < 2**63:
        raise TfshTypeError(
            "bad-argument", f"a step is a whole number, not {shown(step)}", help="pass the loop's count"
        )
    return int(step)
