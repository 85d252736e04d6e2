"""Lets a check do as it likes with a student's workspace, and then puts everything back.

A check may call the student's own functions, which see the student's names and context. So the check
cannot simply be given a second workspace: the first one is filled with copies for a while.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tfsh.graph.events import Events
from tfsh.graph.graph import Graph
from tfsh.output import Silence
from tfsh.runtime.observer import Listener
from tfsh.runtime.session import Session
from tfsh.tutor.checks.training import TrainingTrails
from tfsh.tutor.steering import muted
from tfsh.workspace import Workspace

# Every other command does nothing during a check, so a function with `quit` in it stops nothing.
_WORKING_COMMANDS = ("init", "restore", "import")
_SEED = 1913


class Copier:
    """Copies what a program could change. Nodes and functions stay themselves, and shared values stay shared."""

    def __init__(self, sessions: bool) -> None:
        self._copies_sessions = sessions
        self._copies: dict[int, tuple[object, Any]] = {}

    def copy(self, value: Any) -> Any:
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        if type(value) is list:
            items = self._keep(value, [])
            items.extend(map(self.copy, value))
            return items
        if type(value) is dict:
            table = self._keep(value, {})
            table.update((key, self.copy(item)) for key, item in value.items())
            return table
        if type(value) is tuple:
            return self._keep(value, tuple(map(self.copy, value)))
        if isinstance(value, np.ndarray):
            return self._keep(value, value.copy())
        if isinstance(value, Session) and self._copies_sessions:
            return self._keep(value, twin(value))
        return value

    def _keep(self, value: object, copy: Any) -> Any:
        self._copies[id(value)] = (value, copy)
        self._copies[id(copy)] = (copy, copy)
        return copy


def twin(session: Session) -> Session:
    """A session with the same values. They can be shared, since an update copies a value that another holds."""
    made = session.context.quiet_session(session.graph, session.config)
    made.closed = session.closed
    for op, cell in session.cells.items():
        if cell.initialized:
            made.cell(op).value = cell.value
    return made


def sessions_to_judge(workspace: Workspace, training: TrainingTrails, given: Mapping[str, Any]) -> list[Session]:
    """Work counts in the default session, or in one that the student opened, if variables last changed there."""
    default, latest = workspace.context.session, training.session
    is_own = latest is not default and not any(latest is each for each in given.values())
    return [latest, default] if latest and is_own else [default]


class Scratch:
    """The copies that one check works on. `original` is the student's session whose values it judges."""

    def __init__(self, workspace: Workspace, original: Session, training: TrainingTrails) -> None:
        self.context = workspace.context
        self.copy = Copier(sessions=True).copy
        self.original = original
        self._trails = training.trails(original)
        self.session: Session = self.copy(self.context.session)
        self._others: dict[Graph, Session] = {}
        if original is not self.context.session or original.closed:
            judged = self._others[original.graph] = self.as_left() if original.closed else self.copy(original)
            if original.graph is self.session.graph:
                self.session = judged

    def as_left(self) -> Session:
        """A new session with the student's values: for a closed one, those that it had at the end."""
        made = twin(self.original)
        if made.closed:
            made.closed = False
            for variable, trail in self._trails.items():
                if trail.last is not None:
                    made.cell(variable.op).value = trail.last
        return made

    def session_for(self, graph: Graph) -> Session:
        default = self.context.session
        if default.graph is graph:
            return default
        if graph not in self._others:
            self._others[graph] = self.context.quiet_session(graph, default.config)
        return self._others[graph]


@contextlib.contextmanager
def scratch(workspace: Workspace, session: Session, training: TrainingTrails) -> Iterator[Scratch]:
    context, machine, names = workspace.context, workspace.machine, workspace.names
    made = Scratch(workspace, session, training)
    graph, real_names = context.graph, dict(names)
    with contextlib.ExitStack() as undo:
        for owner in (workspace, context, context.files, machine, graph):
            undo.callback(_put_back, vars(owner), dict(vars(owner)), keep="revision")
        undo.callback(_put_back, names, real_names)
        undo.enter_context(context.journal.all_or_nothing(keep=False))
        undo.enter_context(context.using_session(made.session))
        names.update(made.copy(real_names))
        graph.finalized = False
        context.output = Silence()
        context.warn = context.output.report
        context.listener = Listener()
        context.random = np.random.RandomState(_SEED)
        context.files.on_write = None
        context.events = Events()
        machine.earlier = {}
        machine.commands = muted(machine.commands, machine.commands.keys() - _WORKING_COMMANDS)
        yield made


def _put_back(table: dict[str, Any], earlier: dict[str, Any], keep: str = "") -> None:
    """A graph's revision is kept, because it must only ever grow."""
    kept = {keep: table[keep]} if keep in table else {}
    table.clear()
    table.update(earlier | kept)
