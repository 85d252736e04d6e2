"""The outside of the sandbox: starts a guarded process, reads its messages, and ends it."""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any

from tfsh.errors import InternalError, TfshError
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.sandbox.guard import OUT_OF_MEMORY, OUT_OF_TIME, Guard, Sender

_LONGEST_MESSAGE = 1 << 24
_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Confined:
    """A process that calls `job(guard)`. The job must be picklable, and answers through `guard.send`."""

    def __init__(self, job: Callable[[Guard], None], allowance: Allowance, *, one_of_many: bool = False) -> None:
        self._allowance = allowance
        context: Any = multiprocessing.get_context("spawn")
        if one_of_many and "forkserver" in multiprocessing.get_all_start_methods():
            # Each process is then a copy of one that has loaded tfsh, and has seen no program.
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload([f"{__package__}.preload", job.__module__])
        self.connection, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_begin, args=(job, sender, allowance), daemon=True)
        # A process that dies before it has taken its job breaks the pipe. `receive` then tells of a crash.
        with sender, _environment(), contextlib.suppress(BrokenPipeError):
            self._process.start()
        self._heard_at = time.monotonic()

    @property
    def patience(self) -> float:
        """The seconds left until a silent process counts as stuck. It is ample, since the machine may be busy."""
        return self._heard_at + 30 + 10 * self._allowance.seconds - time.monotonic()

    def receive(self) -> list[Any]:
        """The next message. If none can come, this raises the reason."""
        try:
            # On Windows, even asking a pipe whose other end has gone is an error.
            if not self.connection.poll(max(0, self.patience)):
                raise self._allowance.out_of_time()
            message: list[Any] = json.loads(self.connection.recv_bytes(_LONGEST_MESSAGE))
        except (EOFError, OSError, ValueError):
            raise self._cause_of_death() from None
        self._heard_at = time.monotonic()
        return message

    def close(self) -> None:
        if self._process.is_alive():
            self._process.kill()
        self._wait_for_end(None)
        self._process.close()
        self.connection.close()

    def _wait_for_end(self, seconds: float | None) -> None:
        if self._process.pid is not None:
            self._process.join(seconds)

    def _cause_of_death(self) -> TfshError:
        self._wait_for_end(5)
        status = self._process.exitcode
        if status in (OUT_OF_TIME, -getattr(signal, "SIGXCPU", OUT_OF_TIME)):
            return self._allowance.out_of_time()
        if status == OUT_OF_MEMORY:
            return self._allowance.out_of_memory()
        advice = "it may have run out of memory: check the sizes, or allow more with --memory"
        return InternalError("internal", f"the program's process crashed (status {status})", help=advice)


def ready(processes: Sequence[Confined]) -> list[Confined]:
    """Wait for those whose `receive` will answer at once."""
    heard = wait([each.connection for each in processes], max(0, min(each.patience for each in processes)))
    return [each for each in processes if each.connection in heard or each.patience <= 0]


def _begin(job: Callable[[Guard], None], parent: Sender, allowance: Allowance) -> None:
    import tfsh.tutor.sandbox.preload  # noqa: F401

    try:
        job(Guard(parent, allowance))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    os._exit(0)


@contextlib.contextmanager
def _environment() -> Iterator[None]:
    # Idle threads of the matrix library spin, which would count as the program's time.
    settings = dict.fromkeys(_THREAD_SETTINGS, "1")
    # A new Python would import from the working directory, where a submission may be called numpy.py.
    settings |= {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    earlier = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(earlier)
