"""The commands that run nodes as `run` does, and show the run itself: `trace`, `step` and `profile`."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from tfsh.catalog import command
from tfsh.commands.draw import names_to_open
from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph.nodes import Node, Operation, operation_of
from tfsh.graph.structures import as_list
from tfsh.graph.wording import nearest, shown
from tfsh.runtime.fetches import RunRequest, flatten
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.view import View

_GRAPH = "x = placeholder f32[?]\na = const 3.0\nz = x * a\n"


@command("trace", takes="run", example=_GRAPH + "trace z feed x=[1, 2]")
def trace(workspace: Workspace, request: RunRequest, *, only: Any = None, open: Any = (), turn: Any = None) -> View:
    """Run as `run` does, and list each node in order with its inputs and its value.

    It also shows what was fed, what was not needed, dead branches, copies between devices, and
    each changed variable before and after. Of a loop it shows the first and last turns; for
    others, end the line as in `with turn=57` or `with turn=[3, 4]`.

    A large tensor is shown by its range, mean, zeros and nans, and a long run in outline. `with open=true`
    lists every step, and `with open="dense"` those of a scope too. `with only=` takes a node, a scope, an op type
    such as "Relu", a gradient such as "d loss / d w", "nan" or "inf", or a list of these.
    """
    return _recorded(workspace, request, _filters(only, workspace), open, turn, stepping=False)


@command("step", takes="run", example=_GRAPH + "step z feed x=[1, 2]")
def step(workspace: Workspace, request: RunRequest, *, open: Any = (), turn: Any = None) -> View:
    """Run as `run` does, then walk through that run on the drawn graph, a node at a time.

    The arrow keys go forward and back, i into a box and o out of it, g on to a node, and ! to the first nan.
    v shows any value, and q leaves. With no terminal, it prints the trace. `with turn=57` enters that turn of
    a loop, and `with open="gradients"` starts with that box open.
    """
    return _recorded(workspace, request, None, open, turn, stepping=True)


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
    turns = as_list(turn)
    if not turns or not all(isinstance(each, int | np.integer) and each >= 1 for each in turns):
        message = f"`turn` is the number of a turn, counted from 1, or a list of them, not {shown(turn)}"
        raise TfshValueError("bad-argument", message, help="end the line as in `with turn=57` or `with turn=[3, 4]`")
    return set(turns)


def _filters(only: Any, workspace: Workspace) -> list[Operation | str] | None:
    """They are checked first, so that a slip of the pen does not cost a training step."""
    from tfsh.display.tracing.record import FLAWS
    from tfsh.display.tracing.selection import matches, names_of

    if only is None:
        return None
    ops = workspace.context.session.graph.operations
    filters = [operation_of(each) if isinstance(each, Node) else each for each in flatten(only)]
    for each in filters:
        if not isinstance(each, Operation | str):
            message = f"`only` takes a node, a name or a list of them, not {shown(each)}"
            raise TfshTypeError("bad-argument", message, help='end the line as in `with only="Relu"`')
        if isinstance(each, str) and each not in FLAWS and not any(matches(op, each) for op in ops):
            meant = nearest(each, list({name: None for op in ops for name in (op.type, *names_of(op))}))
            advice = f'did you mean `"{meant}"`?' if meant else "`ops` lists the nodes, with their types"
            raise TfshValueError("no-such-node", f"no node, scope or op type is called {shown(each)}", help=advice)
    return filters


def _recorded(
    workspace: Workspace, request: RunRequest, only: list[Operation | str] | None, open: Any, turn: Any, stepping: bool
) -> View:
    from tfsh.display.tracing.listing import StepView, TraceView
    from tfsh.display.tracing.record import Recording

    recording = Recording(workspace.context.session, _chosen_turns(turn))
    opened = names_to_open(open, recording.session.graph.operations)

    def view() -> View:
        recording.finish()
        return (StepView if stepping and recording.events else TraceView)(recording, only, opened, open is True)

    try:
        recording.session.execute(request, recording)
    except TfshError:
        if recording.plan is not None:  # The steps that led to a failure are the ones most worth seeing.
            workspace.context.output.show(view())
        raise
    return view()
