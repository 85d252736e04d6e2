"""Event files, which TensorBoard reads: a series of checksummed records, each an Event message."""

from __future__ import annotations

import time
from typing import Any

_CHECKSUM_MASK = 0xA282EAD8


def event_record(**fields: Any) -> bytes:
    from tfsh.graph.messages import Event, crc32c

    def with_checksum(data: bytes) -> bytes:
        checksum = crc32c(data)
        masked = ((checksum >> 15 | checksum << 17) + _CHECKSUM_MASK) & 0xFFFFFFFF
        return data + masked.to_bytes(4, "little")

    event = Event(wall_time=time.time(), **fields).SerializeToString()
    return with_checksum(len(event).to_bytes(8, "little")) + with_checksum(event)
