"""Choose which consecutive steps of an XLA device form a cluster. `compiled` turns each into one function."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from tfsh.runtime.backends.compiled import Compiled
from tfsh.runtime.steps import Cluster, Slots, Step

if TYPE_CHECKING:
    from tfsh.runtime.backends.xla import XlaDevice

# XLA's time grows faster than the number of nodes.
_MOST_STEPS = 1000


def fuse(device: XlaDevice, steps: list[Step], slots: Slots, kept: Collection[int] | None) -> list[Step]:
    """`kept` has the slots that are read after these steps. None stands for all."""
    last_read = {slot: index for index, step in enumerate(steps) for slot in _reads(step)}
    fused: list[Step] = []
    done = 0
    for can_fuse, group in _groups(device, steps):
        done += len(group)
        if not can_fuse or not any(step.kind == "op" and step.action and step.device is device for step in group):
            fused += group
            continue
        made = [place for step in group if step.action for place in step.outputs]
        outputs = [each for each in made if kept is None or each.slot in kept or last_read.get(each.slot, -1) >= done]
        compiled = Compiled(device, group, slots, outputs)
        fused.append(Cluster(group, device, compiled.inputs, outputs, compiled.run))
    return fused


def _reads(step: Step) -> list[int]:
    return [*(place.slot for place in step.inputs), *step.guards]


def _groups(device: XlaDevice, steps: list[Step]) -> Iterator[tuple[bool, list[Step]]]:
    """Cut the steps into stretches that can be fused, and those between. Nothing moves, so the order rule holds."""
    measured: set[int] = set()  # the slots that hold sizes, or what the host has worked out from them
    for can_fuse, stretch in itertools.groupby(steps, lambda step: _can_fuse(device, step, measured)):
        while group := list(itertools.islice(stretch, _MOST_STEPS)):
            yield can_fuse, group


def _can_fuse(device: XlaDevice, step: Step, measured: set[int]) -> bool:
    if step.kind not in ("op", "transfer") or step.guards:
        return False
    if step.action is None:
        return True
    if step.kind == "transfer":
        return step.device is device and step.inputs[0].device.is_host
    op, op_def = step.op, step.op.op_def
    if op_def.role != "compute":
        return False
    if step.device is device:
        return not op_def.host_only and (op_def.takes_ref or not op_def.stateful)
    # Sizes are known while tracing, so the host's arithmetic on them is done then, once.
    pairs = zip(op.inputs, step.inputs, strict=True)
    on_sizes = all(place.slot in measured or tensor.op.op_def.role == "constant" for tensor, place in pairs)
    if op.kind.measures or (on_sizes and step.device.is_host and not op_def.stateful):
        measured.update(place.slot for place in step.outputs)
        return all(tensor.dtype.numpy.kind != "O" for tensor in (*op.inputs, *op.outputs))
    return False
