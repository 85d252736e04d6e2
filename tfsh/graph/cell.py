"""The storage of one variable in one session."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from tfsh.errors import FailedPreconditionError
from tfsh.graph.alignment import Memory, aligned_copy

if TYPE_CHECKING:
    from tfsh.graph.nodes import Operation
    from tfsh.graph.opdef import Array, Namespace

_OWN = (type(None), Memory)  # the `base` of an array that is no view of another


class Cell:
    """What a ``_ref`` tensor carries during a run. Reading `value` before it is set is the run's error."""

    __slots__ = ("op", "value")
    value: Array

    def __init__(self, op: Operation, value: Array | None = None) -> None:
        self.op = op
        if value is not None:
            self.value = value

    @property
    def initialized(self) -> bool:
        try:
            object.__getattribute__(self, "value")
        except AttributeError:
            return False
        return True

    @property
    def is_shared(self) -> bool:
        """Whether anything else holds the value, such as a view of it that a later step will read, or a trace."""
        return sys.getrefcount(self.value) > _HELD_ONCE

    def writable(self, xp: Namespace) -> Array:
        """The value, or a copy of a shared one, for `+=` and the like. Store their result in `value` again."""
        # `self.is_shared` is spelled out, because every update of every step comes this way.
        is_shared = sys.getrefcount(self.value) > _HELD_ONCE or type(getattr(self.value, "base", None)) not in _OWN
        if is_shared and not isinstance(self.value, np.generic):  # Nothing changes a NumPy scalar.
            self.value = aligned_copy(self.value, self.value.dtype) if xp is np else xp.array(self.value)
        return self.value

    def __getattr__(self, name: str) -> Any:
        # Python comes here only when the slot is empty, so a read costs nothing extra.
        if name != "value":
            raise AttributeError(name)
        variable = self.op.outputs[0]
        raise FailedPreconditionError(
            "uninitialized",
            f"the variable {variable.label} has no value in this session yet",
            help="do `init` first: it runs the initializer of every variable",
        ).about(variable, "has a planned start, but nothing has assigned it")


def _references_of_a_lone_value() -> int:
    cell = Cell.__new__(Cell)
    cell.value = []
    return sys.getrefcount(cell.value)


_HELD_ONCE = _references_of_a_lone_value()
