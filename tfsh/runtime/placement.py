"""Decide which device runs each node."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tfsh.errors import InvalidArgumentError, OpError
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation
from tfsh.ops.dtype_errors import how_to_make, listing
from tfsh.runtime.config import Config
from tfsh.runtime.devices import Device


class Placer:
    """Places each node once, and keeps the answer for the life of the session."""

    def __init__(self, devices: Sequence[Device], config: Config, log: Callable[[str], None]) -> None:
        self.devices = devices
        self.host = devices[0]
        self.config = config
        self.log = log
        self.placed: dict[Operation, Device] = {}

    def device_of(self, op: Operation) -> Device:
        device = self.placed.get(op)
        if device is None:
            if op.op_def.kernel_dtypes:
                _check_kernel(op)
            leader = _leader_of(op)
            device = self.placed[op] = self._choose(op) if leader is op else self._beside(op, leader)
            if self.config.log_device_placement:
                self.log(f"{op.name}: ({op.type}): {device.name}")
        return device

    def _beside(self, op: Operation, leader: Operation) -> Device:
        device = self.placed.get(leader) or self._choose(leader)
        return device if device.can_run(op) else self.host

    def _choose(self, op: Operation) -> Device:
        if not op.device:
            return self.host
        wanted = DeviceSpec.parse(op.device)
        matching = [device for device in self.devices if wanted.allows(device.spec)]
        able = next((device for device in matching if device.can_run(op)), None)
        if able is None and not self.config.allow_soft_placement:
            raise self._unplaceable(op, exists=bool(matching))
        return able or self.host

    def _unplaceable(self, op: Operation, exists: bool) -> OpError:
        reason = f"which cannot run {op.type} on these dtypes" if exists else "and this session has no such device"
        error = InvalidArgumentError(
            "no-such-device",
            f"{op.label} is pinned to {op.device}, {reason}",
            help="name another device, or let the session choose: "
            "Session(config=ConfigProto(allow_soft_placement=true))",
        )
        error.op = op
        error.note("the devices here are " + ", ".join(f"/device:{device.short_name}" for device in self.devices))
        index = DeviceSpec.parse(op.device).device_index
        if "CPU:" in op.device and "XLA" not in op.device and index and not exists:
            error.help = f'ask for more CPU devices: Session(config=ConfigProto(device_count={{"CPU": {index + 1}}}))'
        return error


def _leader_of(op: Operation) -> Operation:
    """The node that decides this one's device: the one that it must stay beside, or else itself."""
    for group in op.attrs.get("_class", ()):
        if leader := op.graph.by_name.get(group.removeprefix("loc:@")):
            return leader
    return op


def _check_kernel(op: Operation) -> None:
    runs, dtype = op.op_def.kernel_dtypes, op.attrs.get("T")
    if isinstance(dtype, DType) and dtype not in runs:
        culprit = next((tensor for tensor in op.inputs if tensor.dtype.base_dtype is dtype), None)
        error = InvalidArgumentError(
            "dtype-not-allowed",
            f"{op.type} can be built for {dtype.name}, but runs only for {listing(runs)}",
            help=how_to_make(culprit, min(runs, key=lambda each: each.enum)) if culprit else f"use {listing(runs)}",
        )
        error.op = op
        raise error
