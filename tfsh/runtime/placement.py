"""Decide which device runs each node."""

from __future__ import annotations

import functools
from collections.abc import Callable

from tfsh.errors import InvalidArgumentError, OpError
from tfsh.graph import dtypes
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import reached
from tfsh.ops.arrays.fills import FILL
from tfsh.ops.control.stacks import CONTAINER_OPS
from tfsh.runtime.config import Config
from tfsh.runtime.devices import Device
from tfsh.runtime.hardware import EXTRAS, Hardware


class Placer:
    """Places each node once, and keeps the answer for the life of the session.

    A node goes beside the variable that it updates or is tied to, else to the device that it asks
    for, else to the default device if that can run it. Arithmetic on sizes stays on the host.
    """

    def __init__(self, hardware: Hardware, config: Config, log: Callable[[str], None]) -> None:
        self.hardware = hardware
        self.config = config
        self.log = log
        self.host = hardware.of_type("CPU", config.device_count)[0]
        self.placed: dict[Operation, Device] = {}
        self._sizes: set[Operation] = set()  # the nodes that work on sizes alone
        self._homes: dict[Operation, Device | None] = {}

    @functools.cached_property
    def default(self) -> Device:
        return self.hardware.default(self.config.device_count)

    def device_of(self, op: Operation) -> Device:
        device = self.placed.get(op)
        if device is None:
            leader = _leader_of(op)
            device = self._home_of_container(op) or (self._choose(op) if leader is op else self._beside(op, leader))
            if not device.is_host and self._works_on_sizes(op):
                self._sizes.add(op)
                device = self.host
            self.placed[op] = device
            if self.config.log_device_placement:
                self.log(f"{op.name}: ({op.type}): {device.name}")
        return device

    def _home_of_container(self, op: Operation) -> Device | None:
        """For a node of a stack or a tensor array, the GPU that has the elements. All its nodes must agree on that."""
        if (op.kind.role in ("compute", "constant") and not op.kind.uses_handle) or not _handles(op):
            return None
        if op not in self._homes:
            group = _joined_by_handles(op)
            settled = [self._homes[each] for each in group if each in self._homes]
            self._homes.update(dict.fromkeys(group, settled[0] if settled else self._new_home(group)))
        return self._homes[op]

    def _new_home(self, group: list[Operation]) -> Device | None:
        first = min(group, key=lambda op: op.id)
        kinds = {first.kind, *(op.kind for op in group if op.kind.role == "compute")}
        if not kinds <= CONTAINER_OPS or any(value is dtypes.string for op in group for value in op.attrs.values()):
            return None
        wanted = self._wanted(first)
        candidates = [self.default] if wanted is None else self._matching(wanted)
        return next((device for device in candidates if device.holds_containers), None)

    def _beside(self, op: Operation, leader: Operation) -> Device:
        device = self.placed.get(leader) or self._choose(leader)
        return device if device.can_run(op) else self.host

    def _choose(self, op: Operation) -> Device:
        if not op.device and self.default is self.host:
            return self.host
        if any(tensor.dtype in (dtypes.resource, dtypes.variant) for tensor in (*op.inputs, *op.outputs)):
            return self.host  # Such objects live there, whatever device their node asks for.
        wanted = self._wanted(op)
        if wanted is None:
            default = self.default
            if default.is_host or (default.can_run(op) and not op.op_def.host_only and not _is_input_data(op)):
                return default
            return self.host
        matching = self._matching(wanted)
        able = next((device for device in matching if device.can_run(op)), None)
        if able is None and not self.config.allow_soft_placement:
            raise self._cannot_run(op) if matching else self._absent(op, wanted)
        return able or next((device for device in self._of_type(wanted) if device.can_run(op)), self.host)

    def _wanted(self, op: Operation) -> DeviceSpec | None:
        """What the node asks for, unless any device of this machine will do."""
        wanted = DeviceSpec.parse(op.device) if op.device else None
        return None if wanted is None or (wanted.device_type is None and wanted.allows(self.host.spec)) else wanted

    def _of_type(self, wanted: DeviceSpec) -> list[Device]:
        return self.hardware.of_type((wanted.device_type or "CPU").upper(), self.config.device_count)

    def _matching(self, wanted: DeviceSpec) -> list[Device]:
        return [device for device in self._of_type(wanted) if wanted._replace(device_type=None).allows(device.spec)]

    def _works_on_sizes(self, op: Operation) -> bool:
        if op.kind.measures:
            return True
        sources = [tensor.op for tensor in op.inputs if tensor.op.op_def.role != "constant"]
        is_small = all(t.dtype.is_integer and t.shape.ndims in (0, 1) for t in op.outputs) and op.kind is not FILL
        return bool(sources) and is_small and not op.op_def.stateful and self._sizes.issuperset(sources)

    def _absent(self, op: Operation, wanted: DeviceSpec) -> OpError:
        counts, kind = self.config.device_count, wanted.device_type or ""
        error = _refusal(op, "and this session has no such device")
        here = self.hardware.devices(counts)
        error.note("the devices here are " + ", ".join(f"/device:{device.short_name}" for device in here))
        if kind == "CPU" and wanted.device_index:
            more = f'device_count={{"CPU": {wanted.device_index + 1}}}'
            error.help = f"ask for more CPU devices: `Session(config=ConfigProto({more}))`"
        elif kind in EXTRAS and not self.hardware.of_type(kind, {}):
            error.note(f"for {kind}: {EXTRAS[kind]}")
        return error

    def _cannot_run(self, op: Operation) -> OpError:
        return _refusal(op, "which has no strings: only a CPU device does")


def _refusal(op: Operation, reason: str) -> OpError:
    # The first node to be placed is often a nameless constant, and the student thinks of what it is a part of.
    users = (user for tensor in op.outputs for user in tensor.users if user.device == op.device)
    named = next((each for each in (op, *users) if any(tensor.alias for tensor in each.outputs)), op)
    subject = op.label if named is op else f"{op.label}, a part of {named.label},"
    return InvalidArgumentError(
        "no-such-device",
        f"{subject} is pinned to {op.device}, {reason}",
        help="name another device, or allow soft placement: `Session(config=ConfigProto(allow_soft_placement=true))`",
    ).in_node(op)


def _is_input_data(op: Operation) -> bool:
    """Whether it is a constant for datasets or queues alone. A device then gets each batch, and never the whole."""
    users = op.outputs[0].users if op.op_def.role == "constant" else []
    return bool(users) and all(user.op_def.uses_handle for user in users)


def _handles(op: Operation) -> list[Tensor]:
    return [tensor for tensor in (*op.inputs, *op.outputs) if tensor.dtype is dtypes.resource]


def _joined_by_handles(start: Operation) -> list[Operation]:
    return list(reached([start], lambda op: (each for handle in _handles(op) for each in (handle.op, *handle.users))))


def _leader_of(op: Operation) -> Operation:
    """The node that decides this one's device: the one that it must stay beside, or else itself."""
    if op.inputs and op.inputs[0].dtype.is_ref and op.op_def.inputs and op.op_def.inputs[0].is_ref:
        return op.inputs[0].op
    for group in op.attrs.get("_class", ()):
        if leader := op.graph.by_name.get(group.removeprefix("loc:@")):
            return leader
    return op
