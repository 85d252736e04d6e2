"""Fuse consecutive steps of an XLA device into clusters, each compiled as one function.

A cluster is compiled by doing its steps' own actions once on JAX's tracers, so it has no kernels of its
own. The compiled function is pure: variables go in as values, and their new values come out. Whenever
it cannot serve, the steps run one by one instead, and so report any error in the usual words.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from tfsh.graph.cell import Cell
from tfsh.graph.opdef import Array
from tfsh.ops.folding import MEASURING
from tfsh.runtime import actions
from tfsh.runtime.size_checks import host_input_numbers
from tfsh.runtime.steps import Cluster, Place, Slots, Step

if TYPE_CHECKING:
    from tfsh.runtime.backends.xla import XlaDevice

# XLA's time grows faster than the number of nodes.
_MOST_STEPS = 1000
# Each new shape, and each new value of an axis or an index, is compiled anew. Past this many, it no longer pays.
_MOST_VERSIONS = 16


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
        compiled = _Compiled(device, group, slots, outputs)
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
    if op.type in MEASURING or (on_sizes and step.device.is_host and not op_def.stateful):
        measured.update(place.slot for place in step.outputs)
        return all(tensor.dtype.numpy.kind != "O" for tensor in (*op.inputs, *op.outputs))
    return False


def _needed_as_values(step: Step, device: XlaDevice) -> list[Place]:
    if step.kind != "op" or not step.action or step.op.type in MEASURING:
        return []
    return [step.inputs[n] for n in host_input_numbers(step.op)] if step.device is device else list(step.inputs)


class _Compiled:
    """A cluster's compiled function, and how its arguments and results map to slots."""

    def __init__(self, device: XlaDevice, steps: list[Step], slots: Slots, outputs: Sequence[Place]) -> None:
        self.device = device
        self.outputs = outputs
        self.actions = [step.action for step in steps if step.action]
        made = {place.slot for step in steps if step.action for place in step.outputs}
        read = {place.slot: place for step in steps if step.action for place in step.inputs}
        self.inputs = [place for slot, place in read.items() if slot not in made]
        concrete = {place.slot for step in steps for place in _needed_as_values(step, device)}
        self.fixed = {slot: slots[slot] for slot in concrete - made if isinstance(slots[slot], np.ndarray | np.generic)}
        self.settings = [place for place in self.inputs if place.slot in concrete and place.slot not in self.fixed]
        self.cell_slots = [place.slot for place in self.inputs if place.is_cell and place.slot not in concrete]
        self.value_slots = [place.slot for place in self.inputs if not place.is_cell and place.slot not in concrete]
        # Each argument costs time in every call, so single numbers are compiled in.
        self.numbers = {slot: slots[slot] for slot in self.value_slots if getattr(slots[slot], "ndim", 1) == 0}
        self.value_slots = [slot for slot in self.value_slots if slot not in self.numbers]
        self.versions = 0
        self.function = jax.jit(self._trace, static_argnums=(0, 1))

    def run(self, slots: Slots) -> None:
        if self.versions > _MOST_VERSIONS or not self._run_compiled(slots):
            actions.do_each(self.actions, slots)

    def _run_compiled(self, slots: Slots) -> bool:
        cells = [slots[slot] for slot in self.cell_slots]
        variables = {cell.op.id: cell for cell in cells}
        try:
            settings = tuple(
                _frozen(slots[each.slot].value if each.is_cell else slots[each.slot]) for each in self.settings
            )
            with jax.default_device(self.device.target):
                results, references, updates, refused = self.function(
                    settings,
                    tuple(cell.op for cell in cells),
                    [slots[slot] for slot in self.value_slots],
                    {key: cell.value for key, cell in variables.items() if cell.initialized},
                )
            # XLA may be reading a fed array in place, so the run must not return before it is done.
            for value in itertools.islice(updates.values() or results.values(), 1):
                value.block_until_ready()
        except Exception:  # Wrong sizes, an empty variable, or no memory: the steps will say which.
            return False
        if refused is not None and np.asarray(refused):
            return False
        for place in self.outputs:
            if not place.is_cell:
                slots[place.slot] = np.asarray(results[place.slot]) if place.device.is_host else results[place.slot]
        for slot, key in references:
            slots[slot] = variables[key]
        for key, value in updates.items():
            variables[key].value = value
        return True

    def _trace(self, settings: Any, variables: Any, values: list[Array], stored: dict[int, Array]) -> Any:
        self.versions += 1
        cells = {op.id: Cell(op) for op in variables}
        for key, value in stored.items():
            cells[key].value = value
        slots: Any = {**self.fixed, **dict(zip(self.value_slots, values, strict=True))}
        slots.update(jax.lax.optimization_barrier(self.numbers))  # Or XLA would turn x / 10 into x * 0.1.
        slots.update(zip(self.cell_slots, (cells[op.id] for op in variables), strict=True))
        for place, setting in zip(self.settings, settings, strict=True):
            slots[place.slot] = _thawed(setting, place)
        with self.device.tracing() as doubts:
            actions.do_each(self.actions, slots)
        return (
            {place.slot: slots[place.slot] for place in self.outputs if not place.is_cell},
            # A compiled function gives only arrays, but it keeps the keys of a dict.
            {(place.slot, slots[place.slot].op.id): None for place in self.outputs if place.is_cell},
            {key: cell.value for key, cell in cells.items() if cell.initialized and cell.value is not stored.get(key)},
            jax.numpy.stack(doubts).any() if doubts else None,
        )


def _frozen(value: Array) -> tuple[Any, ...]:
    return value.dtype, value.shape, value.tobytes()


def _thawed(frozen: tuple[Any, ...], place: Place) -> Any:
    dtype, shape, data = frozen
    value = np.frombuffer(data, dtype).reshape(shape)
    if not place.is_cell:
        return value
    cell = Cell.__new__(Cell)
    cell.value = value
    return cell
