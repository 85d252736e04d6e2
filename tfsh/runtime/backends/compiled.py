"""A cluster's steps as one compiled function.

It is made by doing the steps' own actions once on JAX's tracers, so it has no kernels of its own. The
function is pure: variables go in as values, and their new values come out. Whenever it cannot serve,
the steps run one by one instead, and so report any error in the usual words.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import numpy as np

from tfsh.errors import FailedPreconditionError
from tfsh.graph.cell import Cell
from tfsh.graph.opdef import Array
from tfsh.interrupts import done_whole
from tfsh.runtime import actions
from tfsh.runtime.backends import donation
from tfsh.runtime.backends.signal_safety import give_signals_a_stack
from tfsh.runtime.size_checks import host_input_numbers
from tfsh.runtime.steps import RUNNING, Place, Slots, Step

if TYPE_CHECKING:
    from tfsh.runtime.backends.xla import XlaDevice

# Each new shape, and each new value of an axis or an index, is compiled anew. Past this many, it no longer pays.
_MOST_VERSIONS = 16


class _Layout:
    """The variables that a cluster is given. Two of its slots may hold the same one."""

    def __init__(self, cells: Sequence[Cell], donated: set[Cell]) -> None:
        self.cells = cells  # one for each slot
        self.donated = [cell for cell in dict.fromkeys(cells) if cell in donated]
        self.others = [cell for cell in dict.fromkeys(cells) if cell not in donated]
        self.by_id = {cell.op.id: cell for cell in cells}
        self.proven: dict[tuple[Any, ...], int] = {}  # the settings and sizes that have worked, and the bytes they take


class _Outcome(NamedTuple):
    results: list[Array]
    references: dict[tuple[int, int], None]  # (slot, variable's id). Only arrays come out, but a dict keeps its keys.
    donated: list[Array]
    updates: list[Array | None]  # of the other variables
    refused: Array | None


class Compiled:
    """The function, and how its arguments and results map to slots."""

    def __init__(self, device: XlaDevice, steps: list[Step], slots: Slots, outputs: Sequence[Place]) -> None:
        self.device = device
        self.results = [place for place in outputs if not place.is_cell]
        self.references = [place.slot for place in outputs if place.is_cell]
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
        self.donated_slots = donation.worthwhile_slots(steps).intersection(self.cell_slots if device.is_cpu else ())
        self.layouts: dict[tuple[Cell, ...], _Layout] = {}
        self.versions = 0
        self.function = jax.jit(
            self._trace,
            static_argnums=(0, 1),
            donate_argnums=2,
            out_shardings=device.sharding,
            compiler_options=_safe_options(),
        )

    def run(self, slots: Slots) -> None:
        give_signals_a_stack()
        if self.versions > _MOST_VERSIONS or not self._run_compiled(slots):
            actions.do_each(self.actions, slots)

    def _run_compiled(self, slots: Slots) -> bool:
        cells = tuple([slots[slot] for slot in self.cell_slots])
        layout = self.layouts.get(cells)
        if layout is None:
            layout = self.layouts[cells] = _Layout(cells, {slots[slot] for slot in self.donated_slots})
        try:
            settings = tuple([_frozen(slots[at.slot].value if at.is_cell else slots[at.slot]) for at in self.settings])
            is_shared = any(cell.is_shared for cell in layout.donated)
        except FailedPreconditionError:
            return False
        if not layout.donated:
            return self._call(layout, settings, slots, ())
        sizes = (settings, *[slots[slot].shape for slot in self.value_slots])
        if sizes in layout.proven and not is_shared and donation.has_room(layout.proven[sizes]):
            return self._call_in_place(layout, settings, slots)
        # The copies are made inside the call, where a lack of memory is caught.
        worked = self._call(layout, settings, slots, (self.device.copy(cell.value) for cell in layout.donated))
        if worked and sizes not in layout.proven:
            arguments = self._arguments(layout, settings, slots, _values_of(layout.donated))
            compiled = self.function.lower(*arguments).compile()  # from JAX's cache
            layout.proven[sizes] = donation.bytes_needed(compiled)
        return worked

    @done_whole
    def _call_in_place(self, layout: _Layout, settings: Any, slots: Slots) -> bool:
        return self._call(layout, settings, slots, [cell.value for cell in layout.donated])

    def _arguments(self, layout: _Layout, settings: Any, slots: Slots, donated: Iterable[Array]) -> tuple[Any, ...]:
        return layout, settings, list(donated), _values_of(layout.others), [slots[slot] for slot in self.value_slots]

    def _call(self, layout: _Layout, settings: Any, slots: Slots, donated: Iterable[Array]) -> bool:
        try:
            outcome = self.function(*self._arguments(layout, settings, slots, donated))
            _wait_for(outcome)
        except BaseException as fault:
            loss = donation.forget_lost(layout.donated)
            if not isinstance(fault, Exception):
                raise
            if loss:
                raise loss from fault
            return False  # Wrong sizes, an empty variable, or no memory: the steps will say which.
        for cell, value in zip(layout.donated, outcome.donated, strict=True):
            cell.value = value
        if outcome.refused is not None and np.asarray(outcome.refused):
            return False
        for cell, value in zip(layout.others, outcome.updates, strict=True):
            if value is not None:
                cell.value = value
        for place, value in zip(self.results, outcome.results, strict=True):
            slots[place.slot] = np.asarray(value) if place.device.is_host else value
        for slot, key in outcome.references:
            slots[slot] = layout.by_id[key]
        return True

    def _trace(
        self, layout: _Layout, settings: Any, donated: list[Array], others: list[Array | None], values: list[Array]
    ) -> _Outcome:
        self.versions += 1
        with self.device.tracing() as doubts:
            starts = zip(layout.donated, donated, strict=True)
            guarded = [donation.GuardedCell(cell.op, value, doubts) for cell, value in starts]
            plain = [Cell(cell.op, value) for cell, value in zip(layout.others, others, strict=True)]
            twins = {twin.op: twin for twin in (*guarded, *plain)}
            slots: Any = {RUNNING: None, **self.fixed, **dict(zip(self.value_slots, values, strict=True))}
            slots.update(jax.lax.optimization_barrier(self.numbers))  # Or XLA would turn x / 10 into x * 0.1.
            slots.update(zip(self.cell_slots, (twins[cell.op] for cell in layout.cells), strict=True))
            for place, setting in zip(self.settings, settings, strict=True):
                slots[place.slot] = _thawed(setting, place)
            actions.do_each(self.actions, slots)
        return _Outcome(
            [slots[place.slot] for place in self.results],
            {(slot, slots[slot].op.id): None for slot in self.references},
            [cell.last_value() for cell in guarded],
            [
                cell.value if cell.initialized and cell.value is not old else None
                for cell, old in zip(plain, others, strict=True)
            ],
            donation.any_of(doubts) if doubts else None,
        )


@functools.cache
def _safe_options() -> dict[str, str] | None:
    """Let XLA hand its YNNPACK library only lone products and convolutions.

    Fused with their neighbours there, sums come out wrong or end the process (JAX's issues 39103 and 39257).
    """
    lone = "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT,LIBRARY_FUSION_TYPE_INDIVIDUAL_CONVOLUTION"
    options = {"xla_cpu_experimental_ynn_fusion_type": lone}
    try:
        jax.jit(lambda: (), compiler_options=options).lower().compile()
    except jax.errors.JaxRuntimeError:  # This release has no such option.
        return None
    return options


def _values_of(cells: list[Cell]) -> list[Array | None]:
    try:
        return [cell.value for cell in cells]
    except FailedPreconditionError:
        return [cell.value if cell.initialized else None for cell in cells]


def _wait_for(outcome: _Outcome) -> None:
    """XLA may be reading a fed array in place, so the run must not return before it is done."""
    for value in outcome.donated or (*outcome.results, *outcome.updates):
        if value is not None:
            value.block_until_ready()
            return


def _needed_as_values(step: Step, device: XlaDevice) -> list[Place]:
    if step.kind != "op" or not step.action or step.op.kind.measures:
        return []
    return [step.inputs[n] for n in host_input_numbers(step.op)] if step.device is device else list(step.inputs)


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
