"""`/device:GPU:n`: an NVIDIA GPU, through CuPy."""

from __future__ import annotations

from typing import Any

import cupy
import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.runtime.devices import Accelerator, Device, Kernel


class Gpu(Accelerator):
    xp = cupy

    def __init__(self, index: int) -> None:
        model = cupy.cuda.runtime.getDeviceProperties(index)["name"]
        super().__init__("GPU", index, f"CuPy on {model.decode() if isinstance(model, bytes) else model}")
        self.card = cupy.cuda.Device(index)

    def put(self, value: Array) -> Array:
        with self.card:
            return cupy.asarray(value)

    def fetch(self, value: Array) -> Array:
        return cupy.asnumpy(value)

    def wait(self) -> None:
        self.card.synchronize()

    def kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        with self.card:
            compute = super().kernel(op, state)
        if self.spec.device_index == 0:
            return compute  # CuPy works on the first card unless it is told otherwise.

        def on_this_card(*inputs: Array) -> Any:
            with self.card:
                return compute(*inputs)

        return on_this_card


def find_devices() -> list[Device]:
    """Raises if there is no driver, or if CuPy cannot compile and run a kernel."""
    gpus = [Gpu(index) for index in range(cupy.cuda.runtime.getDeviceCount())]
    if not gpus:
        raise RuntimeError("CUDA sees no GPU")
    gpus[0].fetch(gpus[0].put(np.ones(1, np.float32)) + 1)
    return list(gpus)
