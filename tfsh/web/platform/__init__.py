"""What tfsh needs only on Pyodide, the Python that runs in a browser."""

from __future__ import annotations

import ctypes
import importlib
import sys
import time
from types import ModuleType

import numpy as np

from tfsh import memory
from tfsh.web.platform import heap, loops, stack


def prepare() -> None:
    """The worker calls this once, before anything else of tfsh."""
    navigator = getattr(importlib.import_module("js"), "navigator", None)
    memory.heap = heap.measured(getattr(navigator, "deviceMemory", None))
    stack.shorten()
    time.thread_time = time.monotonic  # There is one thread, and no clock of the time spent computing.
    library = loops.load()
    loops.install(library)
    sys.modules["google_crc32c"] = _checksums(library)
    # An array's text leaves out the machine's own dtype of whole numbers. In books and in lessons, that is int64.
    importlib.import_module("numpy._core.arrayprint")._typelessdata[0] = np.int64


def _checksums(library: ctypes.PyDLL) -> ModuleType:
    """In place of a package that has no build for WebAssembly."""
    crc32c, module = library.crc32c, ModuleType("google_crc32c")
    crc32c.argtypes, crc32c.restype = (ctypes.c_uint32, ctypes.c_char_p, ctypes.c_size_t), ctypes.c_uint32
    vars(module)["extend"] = lambda so_far, data: crc32c(so_far, bytes(data), len(data))
    return module
