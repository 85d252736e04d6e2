"""`/device:GPU:n`: an NVIDIA GPU, through CuPy."""

from __future__ import annotations

from typing import Any

import cupy
import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.runtime.devices import Accelerator, Device, Kernel


class Gpu(Accelerator):
    """CuPy works on the current card, wherever its arrays lie. So each method makes its own card the current one."""

    xp = cupy

    def __init__(self, index: int) -> None:
        model = cupy.cuda.runtime.getDeviceProperties(index)["name"]
        super().__init__("GPU", index, f"CuPy on {model.decode() if isinstance(model, bytes) else model}")
        self.card = cupy.cuda.Device(index)

    def put(self, value: Array) -> Array:
        with self.card:
            return cupy.asarray(value)

    def fetch(self, value: Array) -> Array:
        with self.card:
            return cupy.asnumpy(value)

    def fetch_first(self, value: Array, count: int) -> Array:
        with self.card:
            return super().fetch_first(value, count)

    def is_finite(self, value: Array) -> bool:
        with self.card:
            return super().is_finite(value)

    def wait(self) -> None:
        self.card.synchronize()

    def kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        with self.card:
            compute = super().kernel(op, state)

        def on_this_card(*inputs: Array) -> Any:
            with self.card:
                return compute(*inputs)

        return on_this_card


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
