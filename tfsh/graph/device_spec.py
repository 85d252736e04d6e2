"""Device strings, such as ``/gpu:0`` or ``/job:localhost/replica:0/task:0/device:CPU:0``."""

from __future__ import annotations

from typing import NamedTuple

from tfsh.errors import TfshValueError


class DeviceSpec(NamedTuple):
    """A request for a device. A part that is None is left open."""

    job: str | None = None
    replica: int | None = None
    task: int | None = None
    device_type: str | None = None
    device_index: int | None = None

    @staticmethod
    def parse(text: str) -> DeviceSpec:
        spec = DeviceSpec()
        for part in filter(None, text.split("/")):
            try:
                spec = spec.within(_parse_part(part.split(":"), spec))
            except ValueError:
                raise TfshValueError(
                    "bad-device-name",
                    f"{text!r} is not a device name",
                    help='write "/cpu:0", "/gpu:0" or "/device:XLA_CPU:0"; `devices` lists those that are here',
                ) from None
        return spec

    def within(self, outer: DeviceSpec) -> DeviceSpec:
        """This request, with its open parts taken from an enclosing one."""
        return DeviceSpec(*(theirs if ours is None else ours for ours, theirs in zip(self, outer, strict=True)))  # type: ignore[arg-type]

    def allows(self, device: DeviceSpec) -> bool:
        return all(ours is None or ours == theirs for ours, theirs in zip(self, device, strict=True))

    def __str__(self) -> str:
        parts = zip(("job", "replica", "task"), self, strict=False)
        text = "".join(f"/{key}:{value}" for key, value in parts if value is not None)
        if self.device_type is not None:
            text += f"/device:{self.device_type}:{'*' if self.device_index is None else self.device_index}"
        return text


def _parse_part(words: list[str], so_far: DeviceSpec) -> DeviceSpec:
    match words:
        case ["job", job]:
            return DeviceSpec(job=job)
        case ["replica", number]:
            return DeviceSpec(replica=int(number))
        case ["task", number]:
            return DeviceSpec(task=int(number))
        case ["device", kind, index] if so_far.device_type is None:
            return DeviceSpec(device_type=kind, device_index=None if index == "*" else int(index))
        case [kind, *index] if kind.upper() in ("CPU", "GPU") and len(index) < 2:
            return _parse_part(["device", kind.upper(), *(index or ["*"])], so_far)
    raise ValueError(words)
