"""`FIFOQueue` and `RandomShuffleQueue`."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.structures import as_list
from tfsh.graph.wording import counted, shown
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.input import queues
from tfsh.ops.input.handles import type_text
from tfsh.ops.random.seeds import seed_attrs


def _shapes(given: Any, count: int) -> list[Shape] | None:
    if given is None:
        return None
    is_one = not any(isinstance(each, list | tuple | Shape) for each in as_list(given)) or isinstance(given, Shape)
    shapes = [as_shape(each) for each in ([given] if is_one else given)]
    if len(shapes) != count or any(each.sizes is None for each in shapes):
        message = f"`shapes` has a fully known shape for each of the queue's dtypes, and this is {shown(given)}"
        raise TfshValueError("bad-shape", message, help="write [[4], []] for a vector and a number; or use set_shape")
    return shapes


class QueueBase:
    MEMBERS = (
        "enqueue", "enqueue_many", "dequeue", "dequeue_many", "dequeue_up_to", "size", "close", "is_closed", "name",
        "dtypes", "shapes", "names", "queue_ref",
    )  # fmt: skip

    def __init__(self, op_def: OpDef, dtypes: Any, shapes: Any, names: Any, **attrs: Any) -> None:
        self.dtypes = [as_dtype(each).base_dtype for each in as_list(dtypes)]
        self.shapes = _shapes(shapes, len(self.dtypes))
        self.names = None if names is None else as_list(names)
        if self.names is not None and len(self.names) != len(self.dtypes):
            raise TfshValueError("bad-argument", "`names` has one name for each dtype", help="or leave it out")
        self.queue_ref: Tensor = build(op_def, component_types=self.dtypes, shapes=self.shapes, **attrs)

    @property
    def name(self) -> str:
        return self.queue_ref.op.name

    def _name(self, name: str | None, suffix: str) -> str:
        return f"{self.name.rpartition('/')[2]}_{suffix}" if name is None else name

    def _build(self, op_def: OpDef, *inputs: Any, **attrs: Any) -> Any:
        return builds(build)(op_def, self.queue_ref, *inputs, **attrs)

    def _enqueue(self, op_def: OpDef, given: Any, name: str, outer_axes: int) -> Operation:
        if self.names is not None and isinstance(given, dict) and given.keys() == set(self.names):
            values = [given[key] for key in self.names]
        else:
            values = [] if self.names is not None or isinstance(given, dict) else as_list(given)
        if len(values) != len(self.dtypes):
            wanted = f"a dict with the keys {self.names}" if self.names else counted(len(self.dtypes), "tensor")
            message = f"an element of this queue is {wanted}, and this is {shown(given)}"
            advice = "pass a list with a value for each dtype; a single vector goes in brackets again: [[1, 2, 3]]"
            raise TfshValueError("structure-mismatch", message, help=advice)
        graph = self.queue_ref.graph
        with graph.as_default(), graph.name_scope(name) as scope:
            tensors = [convert(value, f"component_{n}", self.dtypes[n]) for n, value in enumerate(values)]
            for tensor, shape in zip(tensors, self.shapes or (), strict=False):
                if not tensor.shape.fits(wanted_shape := Shape([None] * outer_axes + shape.as_list())):
                    message = f"this needs the shape {wanted_shape.text}, and {tensor.label} is {tensor.type_text}"
                    advice = "`enqueue` puts one element in, and `enqueue_many` each row of its values"
                    raise TfshValueError("shape-mismatch", message, help=advice)
            return self._build(op_def, tensors, name=scope)

    def _dequeue(self, op_def: OpDef, name: str, *count: Any) -> Any:
        tensors = self._build(op_def, *count, component_types=self.dtypes, name=name)
        if self.names is not None:
            return dict(zip(self.names, tensors, strict=True))
        return tensors[0] if len(tensors) == 1 else tensors

    @builds
    def enqueue(self, vals: Any, name: str | None = None) -> Operation:
        """The operation that puts one element in."""
        return self._enqueue(queues.ENQUEUE, vals, self._name(name, "enqueue"), 0)

    @builds
    def enqueue_many(self, vals: Any, name: str | None = None) -> Operation:
        """The operation that puts in an element for each row of the values."""
        return self._enqueue(queues.ENQUEUE_MANY, vals, self._name(name, "EnqueueMany"), 1)

    @builds
    def dequeue(self, name: str | None = None) -> Any:
        """The tensors of one element, which each run takes out."""
        return self._dequeue(queues.DEQUEUE, self._name(name, "Dequeue"))

    @builds
    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        """The same for a stack of `n` elements."""
        return self._dequeue(queues.DEQUEUE_MANY, self._name(name, "DequeueMany"), n)

    @builds
    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        """As `dequeue_many`, but a closed queue gives what it has left."""
        return self._dequeue(queues.DEQUEUE_UP_TO, self._name(name, "DequeueUpTo"), n)

    @builds
    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Operation:
        """The operation after which nothing more goes in."""
        return self._build(
            queues.CLOSE, cancel_pending_enqueues=cancel_pending_enqueues, name=self._name(name, "Close")
        )

    @builds
    def is_closed(self, name: str | None = None) -> Tensor:
        return self._build(queues.IS_CLOSED, name=self._name(name, "Is_Closed"))

    @builds
    def size(self, name: str | None = None) -> Tensor:
        return self._build(queues.SIZE, name=self._name(name, "Size"))

    def __repr__(self) -> str:
        held = type_text(self.dtypes, self.shapes or [Shape(None)] * len(self.dtypes))
        return f"<{type(self).__name__} {self.name!r} of {held}>"


@function("FIFOQueue", "queue.FIFOQueue", "io.FIFOQueue", example=queues.FIFO_QUEUE.example)
class FIFOQueue(QueueBase):
    """A queue that gives its elements out in the order in which they came. Each session has its own.

    `enqueue`, `enqueue_many`, `dequeue`, `dequeue_many`, `size` and `close` build nodes, which work when they are run.
    A run that would wait for ever, on an empty queue or a full one, is an error.
    """

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "fifo_queue",
    ) -> None:
        attrs = {"capacity": capacity, "shared_name": shared_name, "name": name}
        super().__init__(queues.FIFO_QUEUE, dtypes, shapes, names, **attrs)


@function(
    "RandomShuffleQueue",
    "queue.RandomShuffleQueue",
    "io.RandomShuffleQueue",
    example=queues.RANDOM_SHUFFLE_QUEUE.example,
)
class RandomShuffleQueue(QueueBase):
    """As `FIFOQueue`, but it gives a random element, and keeps `min_after_dequeue` back until it is closed."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str | None = "random_shuffle_queue",
    ) -> None:
        if 0 <= capacity <= min_after_dequeue:
            message = f"a queue that holds at most {capacity} and keeps {min_after_dequeue} back can give nothing"
            raise TfshValueError("bad-argument", message, help="make `capacity` larger than `min_after_dequeue`")
        attrs = {"capacity": capacity, "min_after_dequeue": min_after_dequeue, "shared_name": shared_name, "name": name}
        super().__init__(queues.RANDOM_SHUFFLE_QUEUE, dtypes, shapes, names, **attrs, **seed_attrs(seed))
