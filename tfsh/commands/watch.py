"""The commands that run nodes as `run` does, and show the run itself: `trace`, `step` and `profile`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfsh.catalog import command
from tfsh.errors import TfshError
from tfsh.runtime.fetches import RunRequest
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.view import View

_GRAPH = "x = placeholder f32[?]\na = const 3.0\nz = x * a\n"


@command("trace", takes="run", example=_GRAPH + "trace z feed x=[1, 2]")
def trace(workspace: Workspace, request: RunRequest) -> View:
    """Run as `run` does, and list each node in order with its inputs and its value.

    It also shows what was fed, what was not needed, dead branches, copies between devices, and
    each changed variable before and after.
    """
    return _recorded(workspace, request, stepping=False)


@command("step", takes="run", example=_GRAPH + "step z feed x=[1, 2]")
def step(workspace: Workspace, request: RunRequest) -> View:
    """Run as `run` does, then walk through that run on the drawn graph, a node at a time.

    The arrow keys go forward and back, g goes on to a node, v shows any value, and q leaves.
    With no terminal, it prints the trace.
    """
    return _recorded(workspace, request, stepping=True)


@command("profile", takes="run", example="m = ones([200, 200])\nprofile reduce_sum(m @ m)")
def profile(workspace: Workspace, request: RunRequest) -> View:
    """Run as `run` does, and show each node's time, the slowest first."""
    from tfsh.display.profile import ProfileView, Stopwatch
    from tfsh.lang.runs import print_fetched

    stopwatch = Stopwatch()
    values = workspace.context.session.execute(request, stopwatch)
    print_fetched(workspace.context.output, values[0] if len(values) == 1 else values)
    return ProfileView(stopwatch)


def _recorded(workspace: Workspace, request: RunRequest, stepping: bool) -> View:
    from tfsh.display.trace import StepView, TraceView
    from tfsh.display.trace_record import Recording

    recording = Recording(workspace.context.session)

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
