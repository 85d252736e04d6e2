"""Share a kernel's work between two cores.

OpenBLAS's own threads spin while they wait for each other. When another program holds a core, as on a
server that a class shares, that makes a training step ten times slower. So the `tfsh` command starts
OpenBLAS with one thread, and kernels hand half of their work to a helper that sleeps when it waits.
The work is cut in the same way whoever does it, so the numbers never depend on how busy the machine is.
"""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def manages_threads() -> bool:
    """False if the user, or the program around a Workspace, has chosen OpenBLAS's threads."""
    return os.environ.get("OPENBLAS_DEFAULT_NUM_THREADS") == "1" and "OPENBLAS_NUM_THREADS" not in os.environ


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_halves(work: Callable[[slice], T], count: int, lead: int = 0) -> list[T]:
    """`work` on the first half of `count` items and on the second, side by side if a core is free.

    The first half has `lead` more items: as many as can be done while the helper wakes. This thread then
    finishes last, and need not sleep and be woken itself.
    """
    middle = (count + min(lead, count // 4)) // 2
    first, second = slice(0, middle), slice(middle, count)
    helper = _helper(os.getpid())
    if helper is None:
        return [work(first), work(second)]
    job = _Half(functools.partial(work, second))
    helper.put(job)
    try:
        result = work(first)
    finally:
        is_untouched = job.claim.acquire(blocking=False)
        if not is_untouched:
            job.finished.acquire()
    return [result, work(second) if is_untouched else job.outcome()]


class _Half:
    """Whichever thread claims it first does it, so a helper that gets no core holds nobody up."""

    def __init__(self, work: Callable[[], Any]) -> None:
        self.work: Callable[[], Any] | None = work
        self.claim, self.finished = threading.Lock(), threading.Lock()
        self.finished.acquire()
        self.result: Any = None
        self.fault: Exception | None = None
        self.flags: list[tuple[str, int]] = []

    def do(self) -> None:
        work, self.work = self.work, None
        if work is None or not self.claim.acquire(blocking=False):
            return
        try:
            with np.errstate(all="call", under="ignore", call=lambda *flag: self.flags.append(flag)):
                self.result = work()
        except Exception as fault:
            self.fault = fault
        finally:
            del work  # Its views of a variable would make the next update copy that variable.
            self.finished.release()

    def outcome(self) -> Any:
        """The result, with any error or floating-point fault passed on as if it had happened in this thread."""
        if self.fault is not None:
            raise self.fault
        if self.flags and callable(listener := np.geterrcall()):
            listener(*self.flags[0])
        result, self.result = self.result, None
        return result


@functools.cache
def _helper(process: int) -> SimpleQueue[_Half] | None:
    """The helper's queue. A forked process has no threads of its parent's, so each process starts its own."""
    if not manages_threads() or core_count() < 2:
        return None
    jobs: SimpleQueue[_Half] = SimpleQueue()

    def serve() -> None:
        while True:
            jobs.get().do()

    try:
        threading.Thread(target=serve, name="tfsh-helper", daemon=True).start()
    except RuntimeError:  # A sandbox or a memory cap may allow no further thread.
        return None
    return jobs
