"""What tfsh needs only on Pyodide, the Python that runs in a browser."""

from __future__ import annotations

import importlib
import sys
import time

import numpy as np

from tfsh import memory
from tfsh.web.platform import checksums, heap


def prepare() -> None:
    """The worker calls this once, before anything else of tfsh."""
    navigator = getattr(importlib.import_module("js"), "navigator", None)
    memory.heap = heap.measured(getattr(navigator, "deviceMemory", None))
    time.thread_time = time.monotonic  # There is one thread, and no clock of the time spent computing.
    sys.modules["google_crc32c"] = checksums
    # An array's text leaves out the machine's own dtype of whole numbers. In books and in lessons, that is int64.
    importlib.import_module("numpy._core.arrayprint")._typelessdata[0] = np.int64
