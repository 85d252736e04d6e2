"""The devices that a session can place nodes on."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace


class Device:
    """A CPU device, which computes with NumPy. Other kinds bring another array library and its copies."""

    MEMBERS = ("name", "device_type")
    device_type = "CPU"
    xp: Namespace = np

    def __init__(self, index: int) -> None:
        self.spec = DeviceSpec("localhost", 0, 0, self.device_type, index)
        self.name = str(self.spec)
        self.short_name = f"{self.device_type}:{index}"

    @property
    def is_host(self) -> bool:
        return self.xp is np

    def can_run(self, op: Operation) -> bool:
        return True

    def put(self, value: Array) -> Array:
        """A NumPy value as this device holds it. Nothing changes a value in place, so a CPU may share it."""
        return value

    def fetch(self, value: Array) -> Array:
        """A value of this device as a NumPy value."""
        return value

    def __repr__(self) -> str:
        return f"_DeviceAttributes({self.name}, {self.device_type})"


def local_devices(device_count: Mapping[str, int]) -> list[Device]:
    """The devices of a session. The first is the host, where feeds arrive and fetches leave."""
    return [Device(index) for index in range(device_count.get("CPU", 1))]
