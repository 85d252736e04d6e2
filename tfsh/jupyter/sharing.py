"""Lends a notebook's names, graph and session to a workspace, for as long as one `%tfsh` takes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn
from weakref import WeakSet

from tfsh.errors import TfshRuntimeError
from tfsh.graph.aliases import NODES
from tfsh.graph.graph import Graph
from tfsh.output import Output
from tfsh.runtime.context import Context
from tfsh.runtime.session import Session
from tfsh.tutor.steering import OF_LESSONS, muted
from tfsh.v1.prompt import Visitor, for_the_prompt, is_wanted
from tfsh.workspace import Workspace


class NotebookContext(Visitor):
    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self.seen: WeakSet[Session] = WeakSet()  # the sessions that have run, or been lent

    def session_is_used(self, session: Session) -> None:
        super().session_is_used(session)
        self.seen.add(session)


class Sharing:
    """Python's context keeps no journal and the workspace's does, so each keeps its own, and the rest moves over."""

    def __init__(self, notebook: NotebookContext, workspace: Workspace) -> None:
        self._notebook = notebook
        self._workspace = workspace
        self._reopened: tuple[Session, Session] | None = None  # a closed session, and an open one with its values
        workspace.context.files, workspace.context.hardware = notebook.files, notebook.hardware
        workspace.machine.commands = muted(workspace.commands, OF_LESSONS, _refuse_lesson)

    @contextlib.contextmanager
    def lent(self, names: dict[str, Any], hidden: Mapping[str, Any]) -> Iterator[None]:
        """`hidden` has the names that IPython binds for itself."""
        workspace, notebook, host = self._workspace, self._notebook, self._workspace.context
        own = {name: value for name, value in names.items() if name not in hidden or hidden[name] is not value}
        given = {name: for_the_prompt(name, value) for name, value in own.items() if _is_shared(name, value)}
        values = list(given.values())
        session = self._session(values)
        graph = notebook.graph
        if session and not graph.operations and not session.graph.retired:  # All was built in a graph of its own.
            graph = session.graph
        workspace.names.clear()
        workspace.names.update(given)
        host.base_graph, host.interactive, host.monitor = graph, notebook.interactive, notebook.monitor
        sessions = [*_of_kind(Session, values), *notebook.interactive, *([session] if session else [])]
        graphs = [graph, *graphs_among([*values, *sessions])]
        _move(graphs, sessions, host)
        host.interactive = (*host.interactive, session) if session and session.graph is graph else host.interactive
        lent_sessions = host.interactive
        try:
            yield
        finally:
            changed = {name: value for name, value in workspace.names.items() if given.get(name, given) is not value}
            names.update(changed)
            values = list(changed.values())
            graphs += [host.base_graph, *graphs_among(values)]
            _move(graphs, [*sessions, *_of_kind(Session, values)], notebook)
            if host.base_graph is not graph:
                notebook.base_graph, notebook.interactive = host.base_graph, ()
            notebook.interactive += tuple(each for each in host.interactive if each not in lent_sessions)
            notebook.monitor = host.monitor
            workspace.forget_undo()  # Python may build on these nodes next, and they could not be taken from under it.

    def _session(self, values: list[Any]) -> Session | None:
        """The one that the notebook opened or ran last. If a `with` block has closed it, one with its values."""
        notebook = self._notebook
        for each in _of_kind(Session, values):
            if each not in notebook.seen and not each.closed:
                notebook.session_is_used(each)
        last = notebook.chosen_session or notebook.last
        if last is None or not last.closed:
            return last
        if self._reopened is None or self._reopened[0] is not last:
            self._reopened = last, self._workspace.context.quiet_session(last.graph, last.config)
            self._reopened[1].cells.update(notebook.last_values)
        return self._reopened[1]


def graphs_among(values: list[Any]) -> list[Graph]:
    return [*_of_kind(Graph, values), *(each.graph for each in _of_kind((*NODES, Session), values))]


def _is_shared(name: str, value: object) -> bool:
    return not name.startswith("_") and is_wanted(name, value)


def _of_kind(kind: Any, values: list[Any]) -> list[Any]:
    """By type, since `isinstance` would ask a lazy object of the notebook for its class."""
    return [each for each in values if issubclass(type(each), kind)]


def _move(graphs: list[Graph], sessions: list[Session], context: Context) -> None:
    for graph in graphs:
        graph.journal.start_in(context.journal)
    for session in sessions:
        session.context = context


def _refuse_lesson(workspace: Workspace, *values: object, **options: object) -> NoReturn:
    message = "a lesson needs names and a graph of its own, and `%tfsh` shares the notebook's"
    raise TfshRuntimeError("no-lesson", message, help="take it in a notebook whose kernel is tfsh, or at the prompt")
