"""A session's options."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function

_MOST_DEVICES = 64


class Config(NamedTuple):
    device_count: Mapping[str, int] = MappingProxyType({})
    allow_soft_placement: bool = False
    log_device_placement: bool = False

    def __repr__(self) -> str:
        given = {"device_count": dict(self.device_count), **dict(zip(self._fields[1:], self[1:], strict=True))}
        return f"ConfigProto({', '.join(f'{key}={value}' for key, value in given.items() if value)})"


@function(
    "ConfigProto",
    example='s = Session(config=ConfigProto(device_count={"CPU": 2}))\n[d.name for d in s.list_devices()]',
)
def config_proto(
    *,
    device_count: Any = None,
    allow_soft_placement: bool = False,
    log_device_placement: bool = False,
    intra_op_parallelism_threads: int = 0,
    inter_op_parallelism_threads: int = 0,
) -> Config:
    """Options for a `Session`.

    `device_count` says how many devices of each type to use. With `allow_soft_placement`, a node whose
    device is missing runs on another. `log_device_placement` prints each node's device. The two thread
    counts are accepted and change nothing, because tfsh runs one node at a time.
    """
    counts = {} if device_count is None else device_count
    example = 'write device_count={"CPU": 2}'
    if not isinstance(counts, dict) or not all(isinstance(k, str) and isinstance(n, int) for k, n in counts.items()):
        raise TfshTypeError("bad-argument", "device_count maps device types to whole numbers", help=example)
    if not 1 <= counts.get("CPU", 1) <= _MOST_DEVICES:
        raise TfshValueError("bad-argument", f"a session has from 1 to {_MOST_DEVICES} CPU devices", help=example)
    if any(count < 0 for count in counts.values()):
        raise TfshValueError("bad-argument", "a count of devices cannot be negative", help=example)
    return Config(dict(counts), bool(allow_soft_placement), bool(log_device_placement))
