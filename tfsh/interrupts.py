"""Stops a program from outside: at Ctrl-C, and before it fills the memory a little at a time.

Both come as signals, at any instant. One that comes in the middle of a step that must be done whole waits for its end.
"""

from __future__ import annotations

import _thread
import contextvars
import functools
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, ParamSpec, TypeVar

from tfsh import limits, memory
from tfsh.errors import LimitError

# A scope that is half entered or left, or a module that is half imported, would stay so. A finalizer would swallow it.
_DONE_WHOLE = frozenset(("__enter__", "__exit__", "_find_and_load", "__del__"))
_MARKED_WHOLE: set[CodeType] = set()
_SOON_SECONDS = 0.01
_GLANCE_SECONDS = 0.1
_FASTEST_GROWTH = 5e9  # bytes a second
# The first and last operands' element counts, multiplied. Two matrices of 1,449 by 1,449 reach it.
_LONG_WORK = 1 << 42
_LONG_SLOW_WORK = 1 << 38  # Only float32 and float64 have fast routines.
_WORKER = "tfsh-long-call"
# A look at the memory is followed by a rest this many times as long.
_REST_AFTER_LOOK = 10

P = ParamSpec("P")
T = TypeVar("T")


class _PutOff(threading.local):
    handler: Callable[[int, FrameType], None] | None = None  # of a signal that came during a `done_whole` call


_put_off = _PutOff()


def done_whole(function: Callable[P, T]) -> Callable[P, T]:
    """A signal that comes during a call is handled at its end. A loop may be in such calls nearly all the time."""
    _MARKED_WHOLE.add(function.__code__)

    @functools.wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return function(*arguments, **options)
        finally:
            if handler := _put_off.handler:
                _put_off.handler = None
                handler(0, sys._getframe())

    return call


def stoppable(compute: Callable[..., Any]) -> Callable[..., Any]:
    """For NumPy's work that can take minutes in one call, where Python looks at no signal.

    Large work goes to a thread of its own, so that Ctrl-C can end the wait for it.
    """

    def call(*arrays: Any) -> Any:
        if arrays[0].size * arrays[-1].size < (_LONG_WORK if arrays[0].dtype.char in "fd" else _LONG_SLOW_WORK):
            return compute(*arrays)
        from concurrent.futures import Future, wait

        outcome: Future[Any] = Future()

        def work() -> None:
            try:
                outcome.set_result(compute(*arrays))
            except Exception as fault:
                outcome.set_exception(fault)

        try:
            threading.Thread(target=contextvars.copy_context().run, args=(work,), name=_WORKER, daemon=True).start()
        except RuntimeError:  # A browser has no threads, and a memory cap may allow no further one.
            work()
        while not wait([outcome], _GLANCE_SECONDS).done:  # On some systems an endless wait hears no signal.
            pass
        return outcome.result()

    return call


def has_abandoned_work() -> bool:
    return any(thread.name == _WORKER for thread in threading.enumerate())


def after_imports(number: int, frame: FrameType | None) -> None:
    """The `tfsh` process's answer to Ctrl-C while no program runs: KeyboardInterrupt, but never inside an import.

    There Python and NumPy turn it into other errors, or print it and go on.
    """
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    if frame is None:
        raise KeyboardInterrupt
    _thread.start_new_thread(_press_again, ())  # `threading` takes locks, which the interrupted code may hold.


def _press_again() -> None:
    time.sleep(_SOON_SECONDS)
    if hasattr(signal, "pthread_kill"):  # A real signal also ends a wait for input.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        _thread.interrupt_main()


class Interrupts:
    """Watches over a program inside a `with` block. Outside the main thread, or without SIGPROF, it does less.

    In a browser there is no timer to set: the worker sends SIGPROF by itself, at a steady pace.
    """

    def __init__(self) -> None:
        self.held = False  # Set directly, since a signal could slip in at the start of a call.
        self._waiting = False
        self._depth = 0
        self._thread = 0  # that runs the program
        self._programs = 0  # how many have begun
        self._growth: _Growth | None = None
        self._earlier: dict[int, Any] = {}

    def release(self) -> None:
        """Let interrupts through again, and first one that has been waiting."""
        self.held = False
        if self._waiting:
            self._waiting = False
            raise KeyboardInterrupt

    def ask(self) -> None:
        """Stop the program that is running, as Ctrl-C does. Any thread may ask, and any may be running it."""
        import ctypes

        program = self._programs
        if self._depth and self._thread == threading.get_ident():
            return self._on_ctrl_c(0, sys._getframe())
        while self._depth and program == self._programs:
            # Only the main thread takes signals. After a sleep the other one stands still for the next few lines.
            time.sleep(_SOON_SECONDS)
            must_wait, _put_off.handler = self._must_wait(sys._current_frames().get(self._thread)), None
            if self._depth and program == self._programs and not must_wait:
                stop = ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), stop)
                break
        return None

    def __enter__(self) -> None:
        if not self._depth:
            self._thread, self._programs = threading.get_ident(), self._programs + 1
        self._depth += 1
        if self._depth == 1:
            self._growth = None
            self._take(signal.SIGINT, (signal.default_int_handler, after_imports), self._on_ctrl_c)
            if hasattr(signal, "SIGPROF") and self._take(signal.SIGPROF, (signal.SIG_DFL,), self._on_timer):
                signal.siginterrupt(signal.SIGPROF, False)
                self._wake_in(_SOON_SECONDS)

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._wake_in(0)
            while self._earlier:
                signal.signal(*self._earlier.popitem())
            self.release()

    def _take(self, number: int, usual: tuple[Any, ...], handler: Any) -> bool:
        """Handle a signal, unless the program around tfsh has its own use for it."""
        try:
            if signal.getsignal(number) in usual:
                self._earlier[number] = signal.signal(number, handler)
        except ValueError:  # This is not the main thread.
            pass
        return number in self._earlier

    def _wake_in(self, seconds: float) -> None:
        """The timer counts the time spent computing, so it costs a waiting shell nothing."""
        if hasattr(signal, "setitimer") and signal.SIGPROF in self._earlier and (self._depth or not seconds):
            signal.setitimer(signal.ITIMER_PROF, seconds)

    def _on_ctrl_c(self, number: int, frame: FrameType | None) -> None:
        self._waiting = True
        if self._must_wait(frame):
            self._wake_in(_SOON_SECONDS)
        else:
            self.release()

    def _on_timer(self, number: int, frame: FrameType | None) -> None:
        pause = _SOON_SECONDS
        try:
            if not self._must_wait(frame):
                self.release()
                self._growth = self._growth or _Growth()
                pause = max(pause, self._growth.spare() / _FASTEST_GROWTH)
        finally:
            self._wake_in(pause)

    def _must_wait(self, frame: FrameType | None) -> bool:
        while frame and frame.f_code.co_name not in _DONE_WHOLE:
            if frame.f_code in _MARKED_WHOLE:
                _put_off.handler = self._on_timer
                return True
            if frame.f_code.co_qualname == "Workspace.execute":
                return self.held
            frame = frame.f_back
        return frame is not None


class _Growth:
    """How a program's memory has grown since the first look."""

    def __init__(self) -> None:
        # Where memory is short already, a small statement must still work.
        self._floor = min(limits.RESERVED_BYTES, memory.at_hand() // 8)
        self._first = self._last = memory.in_use()
        self._next_look = 0.0

    def spare(self) -> int:
        """The bytes that it may still take. It is not stopped for what other programs have taken."""
        if (start := time.monotonic()) < self._next_look:
            return 0
        free, used = memory.at_hand(), memory.in_use()
        self._next_look = start + (1 + _REST_AFTER_LOOK) * (time.monotonic() - start)
        step, self._last = used - self._last, used
        if free < max(self._floor, step) and used - self._first > self._floor // 2:
            self._first = used
            raise LimitError(
                "too-large",
                f"this keeps taking memory, and was stopped with {limits.in_units(free)} left",
                help="look for a list or a tensor that grows on every turn; `name = none` frees what a name holds",
            )
        return free - self._floor
