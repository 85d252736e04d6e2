"""Share a kernel's work between two cores.

OpenBLAS's own threads spin while they wait for each other. When another program holds a core, as on a
server that a class shares, that makes a training step ten times slower. So the `tfsh` command starts
OpenBLAS with one thread, and kernels share their work with a helper that sleeps when it waits.
The work is cut in the same way whoever does it, so the numbers never depend on how busy the machine is.
"""

from __future__ import annotations

import functools
import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

WORTH_TWO_CORES = 1 << 23  # multiplications. Fewer are done before the helper is awake.


def manages_threads() -> bool:
    """False if the user, or the program around a Workspace, has chosen OpenBLAS's threads."""
    return os.environ.get("OPENBLAS_DEFAULT_NUM_THREADS") == "1" and "OPENBLAS_NUM_THREADS" not in os.environ


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.lru_cache(256)
def cut(count: int, most: int, lead: int = 0) -> Sequence[slice]:
    """Cut `count` items into even parts of at most `most`, or of one. Several parts come in pairs, for two cores.

    The first part gets `lead` more items: as many as can be done while the helper wakes. This thread then
    finishes last, and need not sleep and be woken itself.
    """
    if count <= max(1, most):
        return [slice(0, count)]
    lead = min(lead, count // 4)
    rest = count - lead
    parts = min(rest, 2 * -(-rest // (2 * max(1, most))))
    ends = [lead + rest * n // parts for n in range(1, parts + 1)]
    return [slice(*pair) for pair in itertools.pairwise([0, *ends])]


def in_halves(work: Callable[[slice], T], count: int, lead: int = 0) -> list[T]:
    return for_each(work, cut(count, count - count // 2, lead))


def for_each(work: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    """`work` on each part, two at a time if a core is free."""
    helper = _helper(os.getpid()) if len(parts) > 1 else None
    if helper is None:
        return [work(part) for part in parts]
    job = _Job(work, parts)
    helper.put(job)
    return job.finish()


def begin(work: Callable[[], T]) -> Callable[[], T]:
    """Start `work` if a core is free. The function that this gives waits for its result, or does the work itself."""
    job = _Job(lambda part: work(), [slice(None)])
    if helper := _helper(os.getpid()):
        helper.put(job)
    return lambda: job.finish()[0]


class _Job:
    """The caller takes parts from the front and the helper from the back, so one with no core holds nobody up."""

    def __init__(self, work: Callable[[slice], Any], parts: Sequence[slice]) -> None:
        self.work = work
        self.waiting = deque(enumerate(parts))
        self.results: list[Any] = [None] * len(parts)
        self.helping = threading.Lock()
        self.fault: Exception | None = None
        self.flags: list[tuple[str, int]] = []

    def work_through(self, take: Callable[[], tuple[int, slice]]) -> None:
        while self.waiting:
            try:
                number, part = take()
            except IndexError:  # The other thread has just taken the last one.
                return
            self.results[number] = self.work(part)

    def help(self) -> None:
        with self.helping:
            try:
                self.work_through(self.waiting.pop)
            except Exception as fault:
                self.fault = fault

    def finish(self) -> list[Any]:
        """The results, with any error or floating-point fault passed on as if it had happened in this thread."""
        try:
            self.work_through(self.waiting.popleft)
        finally:
            self.waiting.clear()
            with self.helping:
                del self.work  # Its views of a variable would make the next update copy that variable.
        if self.fault is not None:
            raise self.fault
        if self.flags and callable(listener := np.geterrcall()):
            listener(*self.flags[-1])
        results, self.results = self.results, []
        return results


@functools.cache
def _helper(process: int) -> SimpleQueue[_Job] | None:
    """The helper's queue. A forked process has no threads of its parent's, so each process starts its own."""
    if not manages_threads() or core_count() < 2:
        return None
    jobs: SimpleQueue[_Job] = SimpleQueue()

    def serve() -> None:
        with np.errstate(all="call", under="ignore", call=lambda *flag: job.flags.append(flag)):
            while True:
                job = jobs.get()
                job.help()

    try:
        threading.Thread(target=serve, name="tfsh-helper", daemon=True).start()
    except RuntimeError:  # A sandbox or a memory cap may allow no further thread.
        return None
    return jobs
