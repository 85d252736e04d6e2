"""A queue in one session.

TensorFlow fills a queue from other threads, while a run waits. Here the run that needs an element runs the queue's
feeders itself, so nothing ever waits, and the order is the same each time.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tfsh.errors import CancelledError, InvalidArgumentError, OpError, OutOfRangeError
from tfsh.graph.nodes import Operation
from tfsh.graph.wording import counted
from tfsh.ops.input.handles import Element

QUEUE_RUNNERS = "queue_runners"
_MOST_IDLE_TURNS = 100_000


class Feeder(NamedTuple):
    """What one thread of a queue runner would do."""

    turn: Callable[[], bool]  # runs its enqueue operation once; false when its input has ended
    is_stopped: Callable[[], bool]


class Queue:
    def __init__(self, op: Operation, words: Iterator[int] | None) -> None:
        self.op = op
        self.words = words  # the random numbers of a queue that shuffles
        self.items: deque[Element] = deque()
        self.feeders: deque[Feeder] = deque()
        self.closed = False
        self._capacity: int = op.attrs["capacity"]
        self._filling = False

    def put(self, elements: Iterable[Element]) -> None:
        if self.closed:
            message = f"the queue {self.op.name!r} is closed, so nothing more goes in"
            raise CancelledError("end-of-input", message, help="close it after the last enqueue")
        elements = list(elements)
        for value, shape in zip(elements[0] if elements else (), self.op.attrs["shapes"], strict=False):
            if shape != np.shape(value):
                message = f"the queue {self.op.name!r} holds the shape {shape.text}, not {list(np.shape(value))}"
                advice = "`enqueue` puts one element in, and `enqueue_many` each row of its values"
                raise InvalidArgumentError("shape-mismatch", message, help=advice)
        # A feeder's thread would only have paused until there was room.
        if not self._filling and 0 <= self._capacity < len(self.items) + len(elements):
            message = f"has room for {self._capacity - len(self.items)} more, and it puts {len(elements)} in"
            raise self._stuck(message, "dequeue first, or raise the queue's `capacity`")
        self.items += elements

    def take(self, count: int, *, fewer: bool = False) -> list[Element]:
        """`count` elements. With `fewer`, a closed queue gives what it has left."""
        kept = self.op.attrs.get("min_after_dequeue", 0)
        # A queue that shuffles is kept full, as busy threads would keep it.
        self._fill(max(count + kept, self._capacity if self.words else 0))
        held = len(self.items)
        if not self.closed and held < count + kept:
            raise self._starved(count, kept)
        if held < (min(count, 1) if fewer else count):
            message = f"the queue {self.op.name!r} is closed and has insufficient elements"
            advice = "its input has ended: catch this error to end the loop, or raise `num_epochs`"
            raise OutOfRangeError("end-of-input", f"{message} (requested {count}, current size {held})", help=advice)
        return [self._next() for _ in range(min(count, held))]

    def _next(self) -> Element:
        items = self.items
        if self.words is None:
            return items.popleft()
        place = next(self.words) % len(items)
        items[place], items[-1] = items[-1], items[place]
        return items.pop()

    def _fill(self, wanted: int) -> None:
        if self._filling or self.closed or not self.feeders:
            return
        is_last = all(feeder.is_stopped() for feeder in self.feeders)
        if is_last:  # The threads would have filled the queue before they stopped.
            wanted = self._capacity
        self._filling, idle = True, 0
        try:
            while self.feeders and len(self.items) < wanted and idle < _MOST_IDLE_TURNS:
                before = len(self.items)
                if self.feeders[0].turn():
                    self.feeders.rotate(-1)
                else:
                    self.feeders.popleft()
                idle = idle + 1 if len(self.items) == before else 0
        finally:
            self._filling = False
        self.closed = self.closed or is_last or not self.feeders

    def _starved(self, count: int, kept: int) -> OpError:
        runners = self.op.graph.get_collection(QUEUE_RUNNERS)
        if self.feeders:
            advice = "its queue runner puts nothing in: check the operations that it was given"
        elif any(getattr(runner, "name", None) == self.op.name for runner in runners):
            advice = "start its queue runner first: `train.start_queue_runners()`"
        else:
            advice = "run an enqueue first, or start a QueueRunner for it"
        need = f"it needs {count}" + (f" with {kept} left over" if kept else "")
        return self._stuck(f"holds {counted(len(self.items), 'element')}, {need}, and nothing feeds the queue", advice)

    def _stuck(self, reason: str, advice: str) -> OpError:
        # Not an OutOfRangeError, which a training loop would take for its proper end.
        message = f"this run would wait for ever: the queue {self.op.name!r} {reason}"
        return OpError("stuck-queue", message, help=advice).at(self.op.site, "the queue was made here")

    def __repr__(self) -> str:
        return f"<queue of {len(self.items)}>"
