"""`tfsh -i FILE.py` and `source "file.py"`: run a program, and hand its names, graph and values to the prompt."""

from __future__ import annotations

import copy
import functools
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

from tfsh.errors import TfshError
from tfsh.graph.cell import Cell
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node, Operation
from tfsh.lang.functions import LibraryFunction
from tfsh.runtime.session import Session
from tfsh.v1.process import PythonContext
from tfsh.v1.program import PythonProgram, leaving_no_trace
from tfsh.v1.report import as_error
from tfsh.workspace import Workspace

_PYTHONS_CALL_DEPTH = 1000


class Visitor(PythonContext):
    """Remembers the last session, and its values even once it is closed."""

    last: Session | None = None
    last_values: dict[Operation, Cell]

    def session_is_used(self, session: Session) -> None:
        self.last, self.last_values = session, session.cells

    def session_closes(self, session: Session) -> None:
        if session is self.last and not session.closed:
            self.last_values = dict(session.cells)


def run_for(workspace: Workspace, file: str, arguments: Sequence[str] = ()) -> None:
    """The program starts with an empty graph, as it would under `python`, so its names and seeds are the book's."""
    host = workspace.context
    context = Visitor(host.output)
    context.hardware, context.policy.mode = host.hardware, workspace.adviser.policy.mode
    context.policy.show, context.monitor = workspace.warn, host.monitor
    context.files = copy.copy(host.files)
    context.files.folder = Path()  # Python's paths start from the working folder.
    program = PythonProgram(file, arguments, context)
    # The language allows far more. A traceback of that length is more than a browser's stack can free.
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(list(traceback.walk_stack(None))) + _PYTHONS_CALL_DEPTH)
    try:
        with leaving_no_trace(program.folder):
            program.run()
    finally:
        sys.setrecursionlimit(limit)
        _hand_over(workspace, context, vars(program.main))


def _hand_over(workspace: Workspace, context: Visitor, bound: dict[str, Any]) -> None:
    names = {name: for_the_prompt(name, value) for name, value in bound.items() if is_wanted(name, value)}
    nodes = [value for value in names.values() if isinstance(value, Node)]
    session = context.last
    graphs = [*([session.graph] if session else []), context.base_graph, *(each.graph for each in reversed(nodes))]
    graphs += [value for value in names.values() if isinstance(value, Graph)]
    for each in graphs:
        each.journal.start_in(workspace.context.journal)
    built = sorted((each for each in graphs if each.operations), key=lambda each: each.retired)
    graph = built[0] if built else None
    if session is not None:
        session.move_to(workspace.context, context.last_values)
    workspace.take_over(names, graph, session if session and session.graph is graph else None)


def is_wanted(name: str, value: object) -> bool:
    """The prompt has its own `tf` and `np`, and can do nothing with another module."""
    return not name.startswith("__") and not isinstance(value, ModuleType) and type(value).__module__ != "__future__"


def for_the_prompt(name: str, value: Any) -> Any:
    if not isinstance(value, FunctionType | MethodType | type):
        return value

    @functools.wraps(value, updated=())
    def call(*values: Any, **options: Any) -> Any:
        try:
            return value(*values, **options)
        except TfshError:
            raise
        except Exception as exception:
            raise as_error(exception) from exception

    return LibraryFunction(name, call)
