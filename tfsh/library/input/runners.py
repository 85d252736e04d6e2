"""`QueueRunner` and `Coordinator`. They start no thread: a run that needs an element runs the enqueues itself."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from tfsh.catalog import Constant
from tfsh.errors import CancelledError, OutOfRangeError, TfshTypeError, TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.current import current, default_graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import shown
from tfsh.library.input.queues import QueueBase
from tfsh.ops.input import queue_state
from tfsh.ops.input.queues import queue_of

QUEUE_RUNNERS = Constant("GraphKeys.QUEUE_RUNNERS", queue_state.QUEUE_RUNNERS)

_EXAMPLE = (
    "q = FIFOQueue(10, f32)\ntrain.add_queue_runner(train.QueueRunner(q, [q.enqueue(random_normal([]))]))\n"
    "coord = train.Coordinator()\nthreads = train.start_queue_runners(coord=coord)\nrun q.dequeue()\n"
    "coord.request_stop()\ncoord.join(threads)"
)


def _kinds(given: Any) -> tuple[type[BaseException], ...]:
    """The classes of the errors that mean a proper end."""
    if given is None:
        return (OutOfRangeError,)
    if not isinstance(given, list | tuple) or not all(isinstance(each, type) for each in given):
        message = f"this is a tuple of the classes of errors, not {shown(given)}"
        raise TfshTypeError("bad-argument", message, help="leave it out, and an OutOfRangeError is the proper end")
    return tuple(given)


@function("train.Coordinator", example=_EXAMPLE)
class Coordinator:
    """Tells the queue runners to stop, at `request_stop()`. `should_stop()` says whether that has been asked for.

    `join(threads)` raises any error that `request_stop` was given.
    """

    MEMBERS = ("request_stop", "should_stop", "clear_stop", "join", "joined")

    def __init__(self, clean_stop_exception_types: Any = None) -> None:
        self._clean = _kinds(clean_stop_exception_types)
        self._stop = threading.Event()  # A Python program may coordinate threads of its own.
        self._error: BaseException | None = None
        self._threads: list[Any] = []
        self.joined = False

    def request_stop(self, ex: Any = None) -> None:
        error = ex[1] if isinstance(ex, tuple) and len(ex) == 3 else ex
        if not self.should_stop() and isinstance(error, BaseException) and not isinstance(error, self._clean):
            self._error = error
        self._stop.set()

    def should_stop(self) -> bool:
        return self._stop.is_set()

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        return self._stop.wait(timeout)

    def clear_stop(self) -> None:
        self._error, self.joined = None, False
        self._stop.clear()

    def register_thread(self, thread: Any) -> None:
        self._threads.append(thread)

    @contextlib.contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.request_stop(error)

    def raise_requested_exception(self) -> None:
        if self._error:
            raise self._error

    @builds
    def join(self, threads: Any = None, stop_grace_period_secs: float = 120, ignore_live_threads: bool = False) -> None:
        for thread in [*self._threads, *(threads if isinstance(threads, list | tuple) else ())]:
            if isinstance(thread, threading.Thread):
                while thread.is_alive() and not self.should_stop():
                    thread.join(0.1)
                thread.join(stop_grace_period_secs)
        self.joined = True
        self.raise_requested_exception()

    def __repr__(self) -> str:
        return f"<Coordinator{', stopped' if self.should_stop() else ''}>"


class Worker:
    """What stands in for a thread. Once it is started, its queue runs its operation whenever an element is needed."""

    MEMBERS = ("start", "join", "is_alive")
    daemon = True

    def __init__(self, runner: QueueRunner, op: Operation | Tensor, session: Any, coord: Coordinator | None) -> None:
        self.name = f"QueueRunnerThread-{runner.name}-{op.name}"
        self._ending: tuple[type[BaseException], ...] = (*runner.queue_closed_exception_types, CancelledError)
        self._op, self._session = op, session
        self._queue = queue_of(runner.queue.queue_ref.op, session.state(runner.queue.queue_ref.op))
        self._feeder = queue_state.Feeder(self._turn, coord.should_stop if coord else lambda: False)
        self._run: Any = None

    def _turn(self) -> bool:
        self._run = self._run or self._session.inner_run(self._op.graph, (), [self._op])
        try:
            self._run()
        except self._ending:
            return False
        return True

    def start(self) -> None:
        if self._feeder not in self._queue.feeders:
            self._queue.feeders.append(self._feeder)

    def is_alive(self) -> bool:
        return self._feeder in self._queue.feeders and not self._feeder.is_stopped()

    def join(self, timeout: float | None = None) -> None:
        """There is nothing to wait for."""

    def __repr__(self) -> str:
        return f"<{self.name}>"


def _session(given: Any) -> Any:
    session = current().session if given is None else given  # type: ignore[attr-defined]
    if not hasattr(session, "inner_run"):
        message = f"`sess` is the session in which the queues are filled, not {shown(given)}"
        raise TfshTypeError("bad-argument", message, help="pass a coordinator by its keyword: `coord=coord`")
    return session


@function("train.QueueRunner", "train.queue_runner.QueueRunner", example=_EXAMPLE)
class QueueRunner:
    """Keeps a queue filled by running `enqueue_ops`, once `create_threads(sess, start=true)` has been called."""

    MEMBERS = ("create_threads", "queue", "enqueue_ops", "name")

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Any = None,
        close_op: Any = None,
        cancel_op: Any = None,
        queue_closed_exception_types: Any = None,
    ) -> None:
        if not isinstance(queue, QueueBase) or not isinstance(enqueue_ops, list | tuple) or not enqueue_ops:
            message = "a QueueRunner takes a queue, and a list of the operations that fill it"
            raise TfshValueError("bad-argument", message, help="write `QueueRunner(q, [q.enqueue(x)])`")
        self.queue = queue
        self.name = queue.name
        self.enqueue_ops = [queue.queue_ref.graph.element(each) for each in enqueue_ops]
        self.queue_closed_exception_types = _kinds(queue_closed_exception_types)
        self.close_op = queue.close() if close_op is None else close_op
        self.cancel_op = queue.close(cancel_pending_enqueues=True) if cancel_op is None else cancel_op

    @builds
    def create_threads(self, sess: Any, coord: Any = None, daemon: bool = False, start: bool = False) -> list[Worker]:
        session = _session(sess)
        session.graph.check_member(self.queue.queue_ref)
        if not isinstance(coord, Coordinator | None):
            message = f"`coord` is a Coordinator, not {shown(coord)}"
            raise TfshTypeError("bad-argument", message, help="make one with `train.Coordinator()`")
        workers = [Worker(self, op, session, coord) for op in self.enqueue_ops]
        for worker in workers if start else ():
            worker.start()
        return workers

    def __repr__(self) -> str:
        return f"<QueueRunner for {self.name!r}>"


@function("train.add_queue_runner", "train.queue_runner.add_queue_runner", example=_EXAMPLE)
def add_queue_runner(qr: Any, collection: str = queue_state.QUEUE_RUNNERS) -> None:
    """List a QueueRunner in the graph, for `start_queue_runners` to find."""
    if not isinstance(qr, QueueRunner):
        message = f"add_queue_runner takes a QueueRunner, not {shown(qr)}"
        raise TfshTypeError("bad-argument", message, help="make one with `QueueRunner(q, [q.enqueue(x)])`")
    default_graph().add_to_collection(collection, qr)


@function("train.start_queue_runners", "train.queue_runner.start_queue_runners", example=_EXAMPLE)
def start_queue_runners(
    sess: Any = None,
    coord: Any = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = queue_state.QUEUE_RUNNERS,
) -> list[Worker]:
    """Let the graph's queue runners fill their queues in this session, whenever a run needs an element."""
    session = _session(sess)
    runners = (each for each in session.graph.get_collection(collection) if isinstance(each, QueueRunner))
    return [worker for runner in runners for worker in runner.create_threads(session, coord, daemon, start)]
