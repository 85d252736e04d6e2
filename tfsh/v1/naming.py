"""Lets a message call a node by the program's own name for it.

`events.py` names the result of each call. Python tells nobody of any other assignment, so the rest are read from
the running frames when a message needs one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import FrameType
from typing import Any

from tfsh.graph.aliases import NODES, give_alias
from tfsh.v1.sites import program_frames


def name_nodes(outermost_first: Iterable[FrameType] | None = None) -> None:
    """A node takes the first name that holds it, and a global one before a local one."""
    for frame in [*program_frames()][::-1] if outermost_first is None else outermost_first:
        name_globals(frame.f_globals)
        _name(_locals(frame), is_global=False)


def name_globals(names: Mapping[str, Any]) -> None:
    _name(list(names.items()), is_global=True)


def _name(bindings: Iterable[tuple[str, Any]], is_global: bool) -> None:
    for name, value in bindings:
        # By its type, since `isinstance` would ask a lazy object of the program for its class.
        if issubclass(type(value), NODES) and hasattr(value, "alias"):
            give_alias(value, name, is_global=is_global)


def _locals(frame: FrameType) -> Iterator[tuple[str, Any]]:
    if (local := frame.f_locals) is not frame.f_globals:
        yield from list(local.items())
        yield from ((f"self.{name}", value) for name, value in getattr(local.get("self"), "__dict__", {}).items())
