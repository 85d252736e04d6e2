"""Lets a message call a node by the program's own name for it.

Python tells nobody of an assignment, so the names are read from the running frames when a message needs one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.v1.sites import program_frame

_NODES = (Tensor, Variable, Operation)


def name_nodes(outermost_first: Iterable[FrameType] | None = None) -> None:
    """A node takes the first name that holds it, and a global one before a local one."""
    for frame in _running_frames() if outermost_first is None else outermost_first:
        for name, value in _bindings(frame):
            # By its type, since `isinstance` would ask a lazy object of the program for its class.
            if issubclass(type(value), _NODES) and name != "_" and not getattr(value, "alias", True):
                value.alias = name


def _running_frames() -> list[FrameType]:
    frames, frame = [], program_frame()
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back and program_frame(frame.f_back)
    return frames[::-1]


def _bindings(frame: FrameType) -> Iterator[tuple[str, Any]]:
    yield from list(frame.f_globals.items())
    if (local := frame.f_locals) is not frame.f_globals:
        yield from list(local.items())
        yield from ((f"self.{name}", value) for name, value in getattr(local.get("self"), "__dict__", {}).items())
