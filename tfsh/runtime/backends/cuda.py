"""`/device:GPU:n`: an NVIDIA GPU, through CuPy.

The host hands a card its work and goes on. It has to wait only when it needs a number back, so what it decides by
stays with it: a value of this device is a CuPy array, or else a NumPy value that no kernel has needed on the card yet.
`host_memory` has the rules.
"""

from __future__ import annotations

import functools
from typing import Any

import cupy
import numpy as np

from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.ops.control.stacks import CONTAINER_OPS
from tfsh.ops.core import checking
from tfsh.runtime.backends import cuda_kernels, host_memory
from tfsh.runtime.backends.host_memory import is_on_host
from tfsh.runtime.devices import Accelerator, Device, Kernel

_MOST_COPIES_KEPT = 128


class Gpu(Accelerator):
    """CuPy works on the current card, wherever its arrays lie. So each method makes its own card the current one."""

    xp = cupy
    holds_containers = True

    def __init__(self, index: int) -> None:
        model = cupy.cuda.runtime.getDeviceProperties(index)["name"]
        super().__init__("GPU", index, f"CuPy on {model.decode() if isinstance(model, bytes) else model}")
        self.card = cupy.cuda.Device(index)
        self._copy_of = functools.lru_cache(_MOST_COPIES_KEPT)(_new_copy)

    def put(self, value: Array) -> Array:
        if host_memory.may_stay(value):
            return value
        with self.card:
            return cupy.asarray(value)

    def fetch(self, value: Array) -> Array:
        if is_on_host(value):
            return value
        with self.card:
            return cupy.asnumpy(value)

    def fetch_first(self, value: Array, count: int) -> Array:
        with self.card:
            return super().fetch_first(value, count)

    def is_finite(self, value: Array) -> bool:
        with self.card:
            return bool(np.isfinite(value).all()) if is_on_host(value) else super().is_finite(value)

    def wait(self) -> None:
        self.card.synchronize()

    def needs_host_help(self, op: Operation) -> bool:
        return super().needs_host_help(op) and op.kind not in cuda_kernels.ROW_UPDATES

    def own_kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        return cuda_kernels.kernel(cupy, op, state, super().own_kernel(op, state))

    def kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        if op.kind in CONTAINER_OPS:
            return self._container_kernel(op, state)
        if self.needs_host_help(op):
            return super().kernel(op, state)
        on_card = self._card_kernel(op, state)
        suits_host = host_memory.suits_host(op)
        if suits_host is None:
            return on_card
        on_host = Device.kernel(self, op, state if op.op_def.stateful else {})

        def wherever_it_suits(*inputs: Any) -> Any:
            return on_host(*inputs) if suits_host(inputs) else on_card(*inputs)

        return wherever_it_suits

    def _card_kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        with self.card:
            compute = super().kernel(op, state)
        needed = host_memory.needed_on_card(op)

        def on_this_card(*inputs: Any) -> Any:
            with self.card:
                return compute(*[self._sent(each) if n in needed else each for n, each in enumerate(inputs)])

        return on_this_card

    def _sent(self, value: Any) -> Any:
        """The value on the card. Numbers that come again, such as a batch's size, are copied only once."""
        if isinstance(value, Cell):
            if value.initialized and is_on_host(value.value):
                value.value = cupy.asarray(value.value)
        elif is_on_host(value):
            if not host_memory.may_stay(value):
                return cupy.asarray(value)
            return self._copy_of(value.dtype, value.shape, value.tobytes())
        return value

    def _container_kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        """A stack or a tensor array is an object of the host, whose elements stay where they are."""
        compute = op.op_def.computation(cupy, op, state)

        def kept(value: Array) -> Array:
            # CuPy adds one of NumPy's scalars to its own arrays, but no array of NumPy.
            is_number = is_on_host(value) and not value.ndim and value.dtype.kind != "O"
            return value[()] if is_number else self.put(value)

        takers = [kept if argument.dtype_attr else self.fetch for argument in op.op_def.inputs]

        def on_this_card(*inputs: Array) -> Any:
            with self.card:
                return compute(*[take(value) for take, value in zip(takers, inputs, strict=True)])

        return on_this_card


def _new_copy(dtype: np.dtype[Any], shape: tuple[int, ...], data: bytes) -> Array:
    original = np.frombuffer(data, dtype).reshape(shape)
    copy = cupy.asarray(original)
    checking.note_original(copy, original)
    return copy


def find_devices() -> list[Device]:
    """Raises if there is no driver, or if CuPy cannot compile a kernel or multiply matrices."""
    gpus = [Gpu(index) for index in range(cupy.cuda.runtime.getDeviceCount())]
    if not gpus:
        raise RuntimeError("CUDA sees no GPU")
    try:
        with gpus[0].card:
            matrix = cupy.asarray(np.ones((2, 2), np.float32)) + 1
            cupy.asnumpy(matrix @ matrix)  # CuPy loads cuBLAS only at its first product.
    except ImportError as fault:
        advice = 'pip install ".[cuda12]" or ".[cuda13]" brings it'
        raise RuntimeError(f"a CUDA library is missing, and {advice}: {fault}") from fault
    return list(gpus)
