"""The inside of the sandbox: what a process does to itself before it runs an untrusted program.

The language can reach files only through `Files`, and no network or other program at all. The rest here is a second
layer, in case tfsh has a fault.
"""

from __future__ import annotations

import _thread
import contextlib
import json
import math
import os
import signal
import sys
import threading
import time
import tracemalloc
from collections.abc import Iterator
from typing import Any, Protocol

from tfsh import memory
from tfsh.errors import LimitError
from tfsh.tutor.sandbox.allowance import Allowance

OUT_OF_TIME, OUT_OF_MEMORY = 71, 72  # exit statuses of a process that could not be interrupted

_TICK_SECONDS = 0.02
_GRACE_SECONDS = 1
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_FORBIDDEN_EVENTS = (
    "os.chmod", "os.chown", "os.exec", "os.fork", "os.kill", "os.link", "os.mkdir", "os.posix_spawn", "os.remove",
    "os.rename", "os.rmdir", "os.spawn", "os.startfile", "os.symlink", "os.system", "os.truncate", "os.utime",
    "shutil.", "socket.", "subprocess.",
)  # fmt: skip


class Sender(Protocol):
    def send_bytes(self, data: bytes, /) -> None: ...


class Guard:
    """Making one confines the process for good."""

    def __init__(self, parent: Sender, allowance: Allowance) -> None:
        self.breach: LimitError | None = None  # the limit that the current program has passed
        self._parent = parent
        self.allowance = allowance
        self._deadline = math.inf
        self._is_sending = False
        self._is_interrupted = False
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends this process.
        signal.signal(signal.SIGTERM, self._interrupt)
        # Their memory and compilers lie outside these limits, and a grade should not depend on the machine.
        sys.modules.update(dict.fromkeys(("cupy", "jax")))  # type: ignore[arg-type]
        sys.dont_write_bytecode = True
        threading.Thread(target=self._watch, daemon=True).start()
        _set_limit("RLIMIT_FSIZE", 0)
        _set_limit("RLIMIT_CORE", 0)
        if not _cap_memory(allowance.bytes):
            tracemalloc.start()
        sys.addaudithook(_refuse_changes)

    def send(self, *message: Any) -> None:
        """Messages are JSON, since a pickle from this process could run code in the parent."""
        data = json.dumps(message).encode()
        self._is_sending = True
        try:
            self._parent.send_bytes(data)
        except OSError:  # The parent has gone.
            os._exit(1)
        finally:
            self._is_sending = False
        self._raise_if_interrupted()

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        """Gives the block one allowance. Past it, `breach` is set and raised, and the block must end soon."""
        self.breach = None
        self._deadline = time.process_time() + self.allowance.seconds
        _set_limit("RLIMIT_CPU", math.ceil(self._deadline) + 2 * _GRACE_SECONDS)
        try:
            yield
        finally:
            self._deadline = math.inf

    def _interrupt(self, number: int, frame: object) -> None:
        self._is_interrupted = True
        if not self._is_sending:  # Half a message would garble all later ones.
            self._raise_if_interrupted()

    def _raise_if_interrupted(self) -> None:
        was_interrupted, self._is_interrupted = self._is_interrupted, False
        if was_interrupted and self.breach and self._deadline < math.inf:
            raise self.breach

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            if self._deadline == math.inf:
                continue
            if time.process_time() > self._deadline:
                self._stop(self.allowance.out_of_time(), OUT_OF_TIME)
            elif tracemalloc.get_traced_memory()[0] > self.allowance.bytes:
                self._stop(self.allowance.out_of_memory(), OUT_OF_MEMORY)

    def _stop(self, breach: LimitError, status: int) -> None:
        """An interruption names the line that was running. One long call into NumPy does not hear it."""
        self.breach, last_moment = breach, time.process_time() + _GRACE_SECONDS
        _thread.interrupt_main(signal.SIGTERM)
        while self.breach is breach and self._deadline < math.inf:
            if time.process_time() > last_moment:
                os._exit(status)
            time.sleep(_TICK_SECONDS)


def _cap_memory(size: int) -> bool:
    """Only Linux both tells how large the process is and keeps it to a cap."""
    taken = memory.address_space()
    return taken > 0 and _set_limit("RLIMIT_AS", taken + size)


def _set_limit(name: str, value: int) -> bool:
    try:
        import resource

        kind = getattr(resource, name)
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (value if hard == resource.RLIM_INFINITY else min(value, hard), hard))
    except (ImportError, AttributeError, OSError, OverflowError, ValueError):
        return False
    return True


def _refuse_changes(event: str, details: tuple[Any, ...]) -> None:
    opens_to_write = event == "open" and details[2] & _WRITING  # The details are the path, the mode and the flags.
    if opens_to_write or event.startswith(_FORBIDDEN_EVENTS):
        raise PermissionError(f"the sandbox does not allow this ({event})")
