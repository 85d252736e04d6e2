"""The current context, which holds the default graph. A workspace sets it, and `tfsh.v1` supplies the process's."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

from tfsh.errors import TfshRuntimeError

if TYPE_CHECKING:
    from tfsh.graph.defaults import Defaults
    from tfsh.graph.graph import Graph

_CURRENT: ContextVar[Defaults] = ContextVar("tfsh")
_OF_THE_PROCESS: list[Defaults] = []  # at most one; a new thread starts with no `_CURRENT`, and finds this


class Call:
    """One call that a program made to the library. The nodes that it builds all hold this same object."""

    __slots__ = ("function",)

    def __init__(self, function: str) -> None:
        self.function = function  # its path, such as nn.dropout, or the name of a method


CALL: ContextVar[Call | None] = ContextVar("call", default=None)  # the one under way; `tfsh.graph.calls` sets it


def current() -> Defaults:
    found = _CURRENT.get(None)
    if found is not None:
        return found
    if not _OF_THE_PROCESS:
        advice = "do this inside Workspace.execute, or build the graph in Python: import tfsh.v1 as tf"
        raise TfshRuntimeError("not-supported", "no program is running, so there is no default graph", help=advice)
    return _OF_THE_PROCESS[0]


def tell_result(result: object, is_named: bool) -> None:
    """Send `Events.call_returned`. A call that builds nothing may be made with no program running."""
    if context := _CURRENT.get(None) or (_OF_THE_PROCESS[0] if _OF_THE_PROCESS else None):
        context.events.call_returned(result, is_named)


def default_graph() -> Graph:
    """The graph in which nodes are built. `tfsh.graph.calls` makes it that of a function's inputs."""
    return (_CURRENT.get(None) or current()).graph


@contextlib.contextmanager
def activated(context: Defaults) -> Iterator[None]:
    token = _CURRENT.set(context)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def set_for_the_process(context: Defaults) -> None:
    """Choose the context of all code that runs outside a workspace."""
    _OF_THE_PROCESS[:] = [context]


def is_set_for_the_process() -> bool:
    return bool(_OF_THE_PROCESS)
