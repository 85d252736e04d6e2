"""How much memory tfsh may take in a browser, and how much it has, as the C allocator of Pyodide knows it."""

from __future__ import annotations

import ctypes

from tfsh import memory

# WebAssembly can address twice this. The rest is for the gaps between blocks, and for reporting that memory ran out.
_MOST_BYTES = 2_000_000_000
_SHARE_OF_MACHINE = 0.4


class _Totals(ctypes.Structure):
    """C's `struct mallinfo`."""

    _fields_ = (("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2))


def measured(machine_gigabytes: float | None) -> memory.Heap:
    """A browser kills a page that takes more than the machine has, so a small machine gets a smaller heap."""
    size = min(_MOST_BYTES, int(_SHARE_OF_MACHINE * 1e9 * (machine_gigabytes or 8)))
    ever_taken, count = ctypes.pythonapi.malloc_footprint, ctypes.pythonapi.mallinfo
    ever_taken.restype, count.restype = ctypes.c_size_t, None

    def in_use() -> int:
        # An exact count visits every block. That is worth it only once much memory has been taken.
        if (most := ever_taken()) < size // 4:
            return most
        totals = _Totals()
        count(ctypes.byref(totals))
        return totals.in_use

    return memory.Heap(size, in_use)
