"""The commands that run nodes as `run` does, and show the run itself: `trace`, `step` and `profile`."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from tfsh.catalog import command
from tfsh.errors import TfshError, TfshValueError
from tfsh.graph.wording import shown
from tfsh.runtime.fetches import RunRequest
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.view import View

_GRAPH = "x = placeholder f32[?]\na = const 3.0\nz = x * a\n"


@command("trace", takes="run", example=_GRAPH + "trace z feed x=[1, 2]")
def trace(workspace: Workspace, request: RunRequest, *, turn: Any = None) -> View:
    """Run as `run` does, and list each node in order with its inputs and its value.

    It also shows what was fed, what was not needed, dead branches, copies between devices, and
    each changed variable before and after. Of a loop it shows the first and last turns; for
    others, end the line as in `with turn=57` or `with turn=[3, 4]`.
    """
    return _recorded(workspace, request, turn, stepping=False)


@command("step", takes="run", example=_GRAPH + "step z feed x=[1, 2]")
def step(workspace: Workspace, request: RunRequest, *, turn: Any = None) -> View:
    """Run as `run` does, then walk through that run on the drawn graph, a node at a time.

    The arrow keys go forward and back, g goes on to a node, v shows any value, and q leaves.
    With no terminal, it prints the trace. `with turn=57` enters that turn of a loop.
    """
    return _recorded(workspace, request, turn, stepping=True)


@command("profile", takes="run", example="m = ones([200, 200])\nprofile reduce_sum(m @ m)")
def profile(workspace: Workspace, request: RunRequest) -> View:
    """Run as `run` does, and show each node's time, the slowest first."""
    from tfsh.display.profile import ProfileView, Stopwatch
    from tfsh.lang.runs import print_fetched

    stopwatch = Stopwatch()
    values = workspace.context.session.execute(request, stopwatch)
    print_fetched(workspace.context.output, values[0] if len(values) == 1 else values)
    return ProfileView(stopwatch)


def _chosen_turns(turn: Any) -> Collection[int] | None:
    if turn is None or (isinstance(turn, range) and turn and min(turn[0], turn[-1]) >= 1):
        return turn
    turns = turn if isinstance(turn, list | tuple) else [turn]
    if not turns or not all(isinstance(each, int | np.integer) and each >= 1 for each in turns):
        message = f"`turn` is the number of a turn, counted from 1, or a list of them, not {shown(turn)}"
        raise TfshValueError("bad-argument", message, help="end the line as in `with turn=57` or `with turn=[3, 4]`")
    return set(turns)


def _recorded(workspace: Workspace, request: RunRequest, turn: Any, stepping: bool) -> View:
    from tfsh.display.trace import StepView, TraceView
    from tfsh.display.trace_record import Recording

    recording = Recording(workspace.context.session, _chosen_turns(turn))

    def view() -> View:
        recording.finish()
        return StepView(recording) if stepping and recording.events else TraceView(recording)

    try:
        recording.session.execute(request, recording)
    except TfshError:
        if recording.plan is not None:  # The steps that led to a failure are the ones most worth seeing.
            workspace.context.output.show(view())
        raise
    return view()
