"""The op types of queues, and the counter that ends an input after some epochs."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, OutOfRangeError
from tfsh.graph import dtypes
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.core.boxes import boxed
from tfsh.ops.core.folding import static_value
from tfsh.ops.input.handles import SHARING, Element, at_least, input_op, rows_of, stacked
from tfsh.ops.input.queue_state import Queue
from tfsh.ops.input.streams import words_of
from tfsh.ops.random.generators import generator_of
from tfsh.ops.random.seeds import SEEDS


def queue_of(op: Operation, state: dict[str, Any]) -> Queue:
    """The queue that a session keeps for a node."""
    if "queue" not in state:
        state["queue"] = Queue(op, words_of(generator_of(op, state)) if "seed" in op.attrs else None)
    return state["queue"]


def _queue(xp: Namespace, *, op: Operation, state: dict[str, Any]) -> Array:
    return boxed(queue_of(op, state))


def _enqueue(xp: Namespace, handle: Array, *components: Array, op: Operation) -> tuple[()]:
    own = [each.copy() for each in components]  # The program may change an array that it fed.
    handle.item().put([own] if op.op_def is ENQUEUE else rows_of(own))
    return ()


def _dequeue_several(xp: Namespace, handle: Array, n: Array, *, op: Operation) -> Element:
    queue = handle.item()
    types, shapes = queue.op.attrs["component_types"], queue.op.attrs["shapes"]
    if not shapes:
        message = f"the queue {queue.op.name!r} was given no `shapes`, so its elements cannot be stacked"
        raise InvalidArgumentError("bad-shape", message, help="pass `shapes=[[]]` for a queue of single numbers")
    if elements := queue.take(at_least(0, n, "the size of a batch"), fewer=op.op_def is DEQUEUE_UP_TO):
        return stacked(elements)
    return [np.empty((0, *shape.sizes), dtype.numpy) for dtype, shape in zip(types, shapes, strict=True)]


def _close(xp: Namespace, handle: Array) -> tuple[()]:
    handle.item().closed = True
    return ()


def _element_shapes(op: Operation) -> list[Shape]:
    return list(op.inputs[0].op.attrs.get("shapes") or [UNKNOWN] * len(op.attrs["component_types"]))


def _batch_shapes(op: Operation) -> list[Shape]:
    n = static_value(op.inputs[1]) if op.op_def is DEQUEUE_MANY else None
    count = None if n is None or n.ndim or n < 0 else int(n)
    return [shape if shape.dims is None else Shape((count, *shape.dims)) for shape in _element_shapes(op)]


_TYPES = {"component_types": Attr("list(type)", minimum=1)}
_HOLDING = {**_TYPES, "shapes": Attr("list(shape)", ()), "capacity": Attr("int", -1), **SHARING}
_WAITING = {"timeout_ms": Attr("int", -1)}
_FILLED = "q = FIFOQueue(10, i32, shapes=[[]])\nrun q.enqueue_many([[1, 2, 3]])\n"


def _enqueue_op(name: str, summary: str, example: str) -> OpDef:
    attrs = {"Tcomponents": Attr("list(type)", minimum=1), **_WAITING}
    return input_op(name, "handle: resource, components: Tcomponents ->", attrs, _enqueue, summary, example)


def _dequeue_op(name: str, summary: str, example: str) -> OpDef:
    signature = "handle: resource, n: int32 -> components: component_types"
    return input_op(name, signature, _TYPES | _WAITING, _dequeue_several, summary, example, _batch_shapes)


FIFO_QUEUE = input_op(
    "FIFOQueueV2",
    "-> handle: resource",
    _HOLDING,
    _queue,
    "Keeps elements, and gives them out in the order in which they came.",
    _FILLED + "run q.dequeue()",
)
RANDOM_SHUFFLE_QUEUE = input_op(
    "RandomShuffleQueueV2",
    "-> handle: resource",
    {**_HOLDING, "min_after_dequeue": Attr("int", 0, minimum=0), **SEEDS},
    _queue,
    "Keeps elements, and gives them out in a random order.",
    "q = RandomShuffleQueue(10, 0, i32, shapes=[[]], seed=1)\nrun q.enqueue_many([[1, 2, 3]])\nrun q.dequeue_many(3)",
)
ENQUEUE = _enqueue_op("QueueEnqueueV2", "Puts one element into a queue.", _FILLED + "run q.enqueue(4)\nrun q.size()")
ENQUEUE_MANY = _enqueue_op("QueueEnqueueManyV2", "Puts each row of its inputs into a queue.", FIFO_QUEUE.example)
DEQUEUE = input_op(
    "QueueDequeueV2",
    "handle: resource -> components: component_types",
    _TYPES | _WAITING,
    lambda xp, handle: handle.item().take(1)[0],
    "Takes one element out of a queue.",
    FIFO_QUEUE.example,
    _element_shapes,
)
DEQUEUE_MANY = _dequeue_op("QueueDequeueManyV2", "Takes a batch out of a queue.", _FILLED + "run q.dequeue_many(2)")
DEQUEUE_UP_TO = _dequeue_op(
    "QueueDequeueUpToV2",
    "Takes a batch out of a queue, or what is left in a closed one.",
    _FILLED + "run q.close()\nrun q.dequeue_up_to(5)",
)
CLOSE = input_op(
    "QueueCloseV2",
    "handle: resource ->",
    {"cancel_pending_enqueues": Attr("bool", False)},
    _close,
    "Closes a queue, so that nothing more goes in.",
    DEQUEUE_UP_TO.example,
)
IS_CLOSED = input_op(
    "QueueIsClosedV2",
    "handle: resource -> is_closed: bool",
    {},
    lambda xp, handle: np.bool_(handle.item().closed),
    "Says whether a queue is closed.",
    _FILLED + "run q.is_closed()",
)
SIZE = input_op(
    "QueueSizeV2",
    "handle: resource -> size: int32",
    {},
    lambda xp, handle: np.int32(len(handle.item().items)),
    "Counts the elements in a queue.",
    ENQUEUE.example,
)


def _count_up_to(xp: Namespace, ref: Cell, *, limit: int) -> Array:
    count = ref.value.dtype.type(ref.value)
    if count >= limit:
        advice = "catch this error to end the loop, or raise the limit"
        raise OutOfRangeError("end-of-input", f"Reached limit of {limit}", help=advice)
    ref.value = np.asarray(count + 1)
    return count


COUNT_UP_TO = input_op(
    "CountUpTo",
    "ref: ref T -> output: T",
    {"limit": Attr("int"), "T": type_attr(dtypes.INDICES)},
    _count_up_to,
    "Gives a variable's value and adds 1 to it, until it reaches a limit.",
    "n = var 0\ninit\nrun count_up_to(n, 2)\nrun n",
)
