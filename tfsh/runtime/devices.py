"""A device: an array library, and the copies between it and NumPy."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from tfsh.graph.cell import Cell
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace
from tfsh.interrupts import stoppable
from tfsh.runtime import float_faults, threads

if TYPE_CHECKING:
    from tfsh.runtime.steps import Slots, Step

Kernel = Callable[..., Any]


class Device:
    """A CPU device, which computes with NumPy."""

    MEMBERS = ("name", "device_type")
    xp: Namespace = np
    is_host = True
    holds_containers = False  # whether its loops keep their stacks and tensor arrays on it, and not on the host

    def __init__(self, device_type: str, index: int, description: str = "NumPy") -> None:
        self.device_type = device_type
        self.spec = DeviceSpec("localhost", 0, 0, device_type, index)
        self.name = str(self.spec)
        self.short_name = f"{device_type}:{index}"
        self.description = description

    def can_run(self, op: Operation) -> bool:
        return True

    def put(self, value: Array) -> Array:
        """A NumPy value as this device holds it. No kernel changes an input, so a CPU may share it."""
        return value

    def fetch(self, value: Array) -> Array:
        """A value of this device as a NumPy value."""
        return value

    def fetch_first(self, value: Array, count: int) -> Array:
        """A copy of the first elements of a large value, as a NumPy vector."""
        return np.array(value.squeeze().flat[:count])

    def wait(self) -> None:
        """Return once the work handed to this device is done."""

    def is_finite(self, value: Array) -> bool:
        """Whether a value of this device is free of nan and inf. Only the answer crosses."""
        return bool(self.xp.isfinite(value).all())

    def kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        """The node's computation, on this device's values."""
        compute = op.op_def.computation(np, op, state)
        if op.kind.matrix_product:
            compute = threads.on_enough_cores(op, compute)
        else:
            compute = stoppable(compute) if op.kind.slow_when_large else threads.if_large(op, state, compute)
        return float_faults.watched(op, compute)

    def fuse(self, steps: list[Step], slots: Slots, kept: Collection[int] | None) -> list[Step]:
        """The steps, with any that this device can compile together replaced by one."""
        return steps

    def __repr__(self) -> str:
        return f"_DeviceAttributes({self.name}, {self.device_type})"


class Accelerator(Device):
    """A device with an array library and a memory of its own."""

    is_host = False

    def fetch_first(self, value: Array, count: int) -> Array:
        return np.array(self.fetch(value.ravel()[:count]))

    def can_run(self, op: Operation) -> bool:
        """Only NumPy has arrays of strings."""
        return all(tensor.dtype.numpy.kind != "O" for tensor in (*op.inputs, *op.outputs))

    def needs_host_help(self, op: Operation) -> bool:
        return op.op_def.host_only

    def kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        if self.needs_host_help(op):
            return self._with_host_help(op, op.op_def.computation(np, op, state))
        compute = self.own_kernel(op, state)
        if not op.op_def.has_one_output or op.outputs[0].dtype.is_ref:
            return compute
        dtype = op.outputs[0].dtype.numpy

        def pinned(*inputs: Array) -> Array:
            # Array libraries differ in how they promote dtypes, and a node's dtype is fixed.
            result = compute(*inputs)
            return result if result.dtype == dtype else result.astype(dtype)

        return pinned

    def own_kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        return op.op_def.computation(self.xp, op, state)

    def _with_host_help(self, op: Operation, compute: Kernel) -> Kernel:
        """A kernel that needs NumPy, for a node that has to be here: it copies its inputs out and its results back."""

        def fetched(value: Any) -> Any:
            if not isinstance(value, Cell):
                return self.fetch(value)
            return Cell(value.op, np.array(self.fetch(value.value)))

        def helped(*inputs: Any) -> Any:
            twins = [fetched(value) for value in inputs]
            results = compute(*twins)
            cells = {twin: cell for twin, cell in zip(twins, inputs, strict=True) if isinstance(cell, Cell)}
            for twin, cell in cells.items():
                cell.value = self.put(twin.value)
            if op.op_def.has_one_output:
                return cells[results] if isinstance(results, Cell) else self.put(results)
            return [self.put(result) for result in results or ()]

        return helped
