"""`/device:XLA_CPU:0` and `/device:XLA_GPU:n`: the XLA compiler, through JAX."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Collection, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.runtime.backends import clusters, xla_kernels
from tfsh.runtime.backends.signal_safety import give_signals_a_stack, starting_deaf_threads
from tfsh.runtime.devices import Accelerator, Device, Kernel
from tfsh.runtime.steps import Slots, Step


class _Doubt:
    """What `xp.any(bad)` gives while a cluster is traced, when no value exists yet.

    Kernels test it to refuse bad values. It says no, and has the compiled code give the real answer.
    """

    def __init__(self, condition: Array, doubts: list[Array]) -> None:
        self.condition = condition
        self.doubts = doubts

    def __bool__(self) -> bool:
        self.doubts.append(self.condition)
        return False


class _Numpy:
    """jax.numpy, as kernels see it."""

    doubts: list[Array] | None = None

    def any(self, values: Array, *axis: Any, **options: Any) -> Any:
        found = jnp.any(values, *axis, **options)
        return found if axis or options or self.doubts is None else _Doubt(found, self.doubts)

    def __getattr__(self, name: str) -> Any:
        return getattr(jnp, name)


class XlaDevice(Accelerator):
    def __init__(self, device_type: str, index: int, target: Any) -> None:
        super().__init__(device_type, index, f"XLA through JAX {jax.__version__}")
        self.xp = _Numpy()
        self.target = target
        self.is_cpu = target.platform == "cpu"

    @functools.cached_property
    def sharding(self) -> Any:
        """JAX's way to say "on this device". Its releases differ in how to make one, so it is taken from an array."""
        return self.put(np.zeros(0)).sharding

    def put(self, value: Array) -> Array:
        if self.xp.doubts is not None:
            return jnp.asarray(value)
        return jax.device_put(np.array(value), self.target)  # JAX may keep the very array that it is given.

    def fetch(self, value: Array) -> Array:
        return np.asarray(value)

    def copy(self, value: Array) -> Array:
        return jax.device_put(value, self.target, may_alias=False)

    def is_finite(self, value: Array) -> bool:
        # Outside a cluster JAX compiles each call, and on the CPU NumPy can read the value where it lies.
        return bool(np.isfinite(value).all()) if self.is_cpu else super().is_finite(value)

    def own_kernel(self, op: Operation, state: dict[str, Any]) -> Kernel:
        compute = xla_kernels.kernel(op, super().own_kernel(op, state))

        def on_this_device(*inputs: Array) -> Any:
            give_signals_a_stack()
            with jax.default_device(self.target), running_out_as_memory_error():
                return compute(*inputs)

        return on_this_device

    def fuse(self, steps: list[Step], slots: Slots, kept: Collection[int] | None) -> list[Step]:
        return clusters.fuse(self, steps, slots, kept)

    @contextlib.contextmanager
    def tracing(self) -> Iterator[list[Array]]:
        """Gives the list of the conditions under which a kernel would have refused its values."""
        self.xp.doubts = []
        try:
            yield self.xp.doubts
        finally:
            self.xp.doubts = None


@contextlib.contextmanager
def running_out_as_memory_error() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as fault:
        if "RESOURCE_EXHAUSTED" in str(fault):
            raise MemoryError from fault
        raise


def find_devices() -> list[Device]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Leave CuPy some of the GPU's memory.
    jax.config.update("jax_enable_x64", True)  # Otherwise i64 and f64 are cut to 32 bits.
    jax.config.update("jax_default_matmul_precision", "float32")
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # A run's errors and time belong to that run.
    with starting_deaf_threads():
        gpus = [target for target in jax.devices() if target.platform == "gpu"]
    return [
        XlaDevice("XLA_CPU", 0, jax.devices("cpu")[0]),
        *(XlaDevice("XLA_GPU", index, target) for index, target in enumerate(gpus)),
    ]
