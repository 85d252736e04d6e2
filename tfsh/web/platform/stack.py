"""Makes Python raise RecursionError before the browser's own stack is full, which would end the worker.

Python watches only the stack that WebAssembly code keeps in its memory. That has 10 MB, and Chromium's is full
before 256 kB of it are used.
"""

from __future__ import annotations

import ctypes

_SAFE_BYTES = 128 * 1024


def shorten() -> None:
    api = ctypes.pythonapi
    api.PyThreadState_Get.restype = ctypes.c_void_p
    protect = api.PyUnstable_ThreadState_SetStackProtection
    protect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)
    protect(api.PyThreadState_Get(), api.emscripten_stack_get_base() - _SAFE_BYTES, _SAFE_BYTES)
