"""Let a compiled cluster write a large variable's new value over its old one, and never lose the variable.

JAX calls that donating the old value. It is gone once the call has begun, so:

- XLA gets a copy while anything else holds the value, and until a call with the same sizes has worked.
- XLA also gets a copy unless the memory that the call needs cannot be refused, or has just been found free.
  Only the host can be asked that, so an XLA_GPU device donates nothing.
- When a kernel refuses its values, the function gives the variable back unchanged.
- Ctrl-C waits until the new value is stored.
"""

from __future__ import annotations

import functools
import mmap
from collections import Counter
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from tfsh import memory
from tfsh.errors import ResourceExhaustedError, TfshError
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.ops.state.storage import ASSIGN, IS_VARIABLE_INITIALIZED
from tfsh.runtime.steps import Step

WORTH_DONATING = 1 << 14  # elements
_SPARE_BYTES = 1 << 27  # for what XLA's threads and the allocator take beside the call's own buffers


def worthwhile_slots(steps: Sequence[Step]) -> set[int]:
    """The slots of the large variables that these steps compute from their own old values.

    Left out are those with more than one other reader, such as the weights that backpropagation reads again.
    Nothing orders that read before the update, so XLA would copy the variable first.
    """
    busy = [step for step in steps if step.action and not step.op.kind.measures]
    uses = Counter(slot for step in busy for slot in {place.slot for place in step.inputs})
    changing = [step for step in busy if step.kind == "op" and step.op.op_def.takes_ref]
    if not all(step.op.attrs.get("validate_shape", True) for step in changing):
        return set()
    return {
        place.slot
        for step in changing
        if step.op.kind not in (ASSIGN, IS_VARIABLE_INITIALIZED)
        for argument, tensor, place in zip(step.op.op_def.inputs, step.op.inputs, step.inputs, strict=True)
        if argument.is_ref and (tensor.shape.num_elements() or 0) >= WORTH_DONATING and uses[place.slot] <= 2
    }


def bytes_needed(compiled: Any) -> int:
    """What one call of a compiled function allocates, with some to spare."""
    plan = compiled.memory_analysis()
    return int(plan.temp_size_in_bytes + plan.output_size_in_bytes - plan.alias_size_in_bytes) + _SPARE_BYTES


def has_room(size: int) -> bool:
    """Whether the system would again give this much memory, as it once has. None of it is touched."""
    if not memory.may_be_refused():
        return True
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()
    except OSError:
        return False
    return True


def any_of(doubts: Sequence[Array]) -> Array:
    return functools.reduce(jnp.logical_or, doubts)


class GuardedCell(Cell):
    """A donated variable while it is traced. What is stored in it counts only if no kernel has refused its values.

    Choosing at each store, and not once at the end, lets later steps read the chosen value in place of the old.
    """

    __slots__ = ("doubts", "heeded", "start")

    def __init__(self, op: Operation, start: Array, doubts: list[Array]) -> None:
        self.start, self.doubts, self.heeded = start, doubts, 0
        super().__init__(op, start)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "value" and self.doubts:
            value, self.heeded = jnp.where(any_of(self.doubts), self.start, value), len(self.doubts)
        super().__setattr__(name, value)

    def add_to_rows(self, indices: Array, rows: Array) -> None:
        """As the first update. Choosing between two whole tables would copy one, so a refusal drops the rows."""
        count = len(self.start)
        self.doubts.append(jnp.any((indices < 0) | (indices >= count)))
        places = jnp.where(any_of(self.doubts), count, indices)
        super().__setattr__("value", self.start.at[places].add(rows, mode="drop"))
        self.heeded = len(self.doubts)

    def last_value(self) -> Array:
        """A kernel after the last update may have refused too."""
        return jnp.where(any_of(self.doubts), self.start, self.value) if self.heeded < len(self.doubts) else self.value


def forget_lost(cells: Sequence[Cell]) -> TfshError | None:
    """Empty the cells that a failed call has used up, in spite of the rules above."""
    lost = [cell for cell in cells if cell.initialized and cell.value.is_deleted()]
    for cell in lost:
        del cell.value
    if not lost:
        return None
    names = ", ".join(cell.op.outputs[0].label for cell in lost)
    message = f"XLA stopped in the middle of an update, so these variables have no value now: {names}"
    return ResourceExhaustedError("too-large", message, help="free some memory, then `restore` them or type `init`")
