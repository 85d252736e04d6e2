"""Keeps signals, such as Ctrl-C and tfsh's own timer, off the stack of a thread that multiplies for XLA.

On Linux XLA uses oneDNN, whose product points the stack into a buffer on the heap (its issue 4845). A signal's
handler would then write over whatever lies below that buffer.
"""

from __future__ import annotations

import contextlib
import ctypes
import signal
import sys
import threading
from collections.abc import Iterator

_STACK_BYTES = 1 << 17


class _SignalStack(ctypes.Structure):
    """Linux's `stack_t`."""

    _fields_ = (("start", ctypes.c_void_p), ("flags", ctypes.c_int), ("size", ctypes.c_size_t))


_thread = threading.local()


def give_signals_a_stack() -> None:
    """For a thread that is about to call XLA. Python's handlers use such a stack where there is one."""
    if sys.platform == "linux" and not hasattr(_thread, "has_stack"):
        _thread.has_stack = True
        libc = ctypes.CDLL(None)
        libc.malloc.restype = ctypes.c_void_p  # It is never freed, since a signal may come as the thread ends.
        libc.sigaltstack(ctypes.byref(_SignalStack(libc.malloc(_STACK_BYTES), 0, _STACK_BYTES)), None)


@contextlib.contextmanager
def starting_deaf_threads() -> Iterator[None]:
    """The threads that XLA starts inside the block take no signals. One that comes meanwhile waits for its end."""
    if sys.platform != "linux":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
