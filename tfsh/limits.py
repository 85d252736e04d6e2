"""The limits on a program, all far above real use, and the check of one allocation against free memory."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Iterable

from tfsh.errors import LimitError

SOURCE_CHARACTERS = 10_000_000
NESTING_DEPTH = 100
CALL_DEPTH = 1_000
GRAPH_NODES = 1_000_000
UNPACKED_FILE_BYTES = 1 << 30
INTEGER_BITS = 1_000_000
UNDO_STATEMENTS = 1_000

# Smaller requests are not worth a system call.
_ALWAYS_ALLOWED_BYTES = 1 << 26


def check_allocation(size: int, what: str) -> None:
    """Refuse `size` bytes, before they are asked for, if the memory at hand cannot hold them."""
    if size > _ALWAYS_ALLOWED_BYTES and size > (free := memory_at_hand()):
        raise LimitError(
            "too-large",
            f"{what} needs {in_units(size)}, and {in_units(free)} of memory is at hand",
            help="check the sizes, or work on a part of the data at a time",
        )


def check_array(shape: Iterable[int], itemsize: int) -> None:
    sizes = [int(size) for size in shape]
    size = math.prod(sizes) * itemsize
    if size > _ALWAYS_ALLOWED_BYTES:
        check_allocation(size, f"an array of shape {sizes}")


def memory_at_hand() -> int:
    """The bytes that this process can still take, as far as the system tells."""
    return max(0, min(_free_on_machine(), _free_under_cap()))


def address_space() -> int | None:
    """The bytes that this process has mapped, where the system tells."""
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", encoding="ascii") as sizes:
        return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    return None


def in_units(size: float) -> str:
    if size >= 10**18:
        return "more than 1,000 PB"
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"


def _free_on_machine() -> int:
    with contextlib.suppress(OSError, ValueError), open("/proc/meminfo", encoding="ascii") as lines:
        for line in lines:
            if line.startswith("MemAvailable:"):
                return int(line.split()[1]) * 1024
    with contextlib.suppress(AttributeError, OSError, ValueError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return 1 << 36  # Windows refuses an allocation that it cannot back, so a loose bound is enough.


def _free_under_cap() -> int:
    try:
        import resource
    except ImportError:
        return 1 << 62
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    if cap == resource.RLIM_INFINITY:
        return 1 << 62
    return cap - (address_space() or 0)
