"""Find the devices that this machine really has. CuPy and JAX are slow to import, so each waits until it matters."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable, Mapping

from tfsh import limits, memory
from tfsh.errors import InvalidArgumentError
from tfsh.graph.device_spec import DeviceSpec
from tfsh.runtime.devices import Device

# How to get each type of device, in a clone of tfsh.
EXTRAS = {
    "GPU": 'pip install ".[cuda12]" or ".[cuda13]", with an NVIDIA GPU and its driver',
    "XLA_CPU": 'pip install ".[xla]"',
    "XLA_GPU": 'pip install ".[xla]" "jax[cuda12]", with an NVIDIA GPU and its driver',
}
if limits.IN_BROWSER:
    EXTRAS = dict.fromkeys(EXTRAS, "use tfsh on your own computer, since a browser has only the CPU")
# With less, JAX or CuPy may end the whole process as it starts.
_ROOM_TO_START = 1_500_000_000


def is_installed(package: str) -> bool:
    try:
        return importlib.util.find_spec(package) is not None
    except ValueError:  # It is imported already, and has no record of where from.
        return True


class Hardware:
    """The devices of one workspace, which its sessions share."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self.log = log
        self.preferred: Device | None = None  # from --device
        self._cpus: list[Device] = []

    def of_type(self, device_type: str, counts: Mapping[str, int]) -> list[Device]:
        """The devices of one type for a session, whose `device_count` may add CPU devices or leave others out."""
        count = counts.get(device_type)
        if device_type == "CPU":
            self._cpus += [Device("CPU", index) for index in range(len(self._cpus), count or 1)]
            return self._cpus[: count or 1]
        if count == 0 or device_type not in EXTRAS:
            return []
        found = self._gpus if device_type == "GPU" else self._xla_devices
        return [device for device in found if device.device_type == device_type][:count]

    def devices(self, counts: Mapping[str, int]) -> list[Device]:
        return [device for kind in ("CPU", "XLA_CPU", "XLA_GPU", "GPU") for device in self.of_type(kind, counts)]

    def default(self, counts: Mapping[str, int]) -> Device:
        """Where unplaced nodes go: the preferred device, else a GPU as in TensorFlow, else the CPU."""
        if self.preferred is None:
            return (self.of_type("GPU", counts) or self.of_type("CPU", counts))[0]
        allowed = self.preferred in self.of_type(self.preferred.device_type, counts)
        return self.preferred if allowed else self.of_type("CPU", counts)[0]

    def prefer(self, name: str) -> None:
        """Send unplaced nodes to a device such as ``GPU:0``, in any of its spellings."""
        kind, _, index = name.rpartition("device:")[2].lstrip("/").upper().partition(":")
        wanted = DeviceSpec(device_type=kind, device_index=int(index) if index.isdecimal() else -1 if index else 0)
        self.preferred = next((device for device in self.of_type(kind, {}) if wanted.allows(device.spec)), None)
        if self.preferred is None:
            here = ", ".join(device.short_name for device in self.devices({}))
            missing = kind in EXTRAS and not self.of_type(kind, {})
            raise InvalidArgumentError(
                "no-such-device",
                f"this machine has no device {name}",
                help=f"for {kind}: {EXTRAS[kind]}" if missing else "name one of those, as in --device CPU:0",
            ).note(f"the devices here are {here}")

    @functools.cached_property
    def _gpus(self) -> list[Device]:
        return self._probe("cupy", "cuda", "CuPy is installed, but no GPU can be used")

    @functools.cached_property
    def _xla_devices(self) -> list[Device]:
        return self._probe("jax", "xla", "JAX is installed, but does not work, so there is no XLA device")

    def _probe(self, package: str, backend: str, complaint: str) -> list[Device]:
        if not is_installed(package):
            return []
        if package not in sys.modules and memory.free_under_cap() < _ROOM_TO_START:
            self.log(f"note: {complaint} (`ulimit -v` leaves it too little memory). The CPU still works.")
            return []
        try:
            return importlib.import_module(f"tfsh.runtime.backends.{backend}").find_devices()
        except Exception as fault:  # A missing driver or a broken install may raise anything.
            reason = next((line.strip() for line in str(fault).splitlines() if line.strip(" =")), type(fault).__name__)
            self.log(f"note: {complaint} ({reason[:200]}). The CPU still works.")
            return []
