"""The functions of `train` that build a queue together with its runner, in TensorFlow's own nodes."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.library.collections import LOCAL_VARIABLES
from tfsh.library.input.queues import FIFOQueue, QueueBase, RandomShuffleQueue
from tfsh.library.input.runners import QueueRunner, add_queue_runner
from tfsh.ops.arrays import gathers, ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.casts import to_float
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.input import queues, readers
from tfsh.ops.math import arithmetic, logic
from tfsh.ops.random.distributions import random_shuffle
from tfsh.ops.reporting import summaries
from tfsh.ops.reporting.printing import ASSERT


def _started(tensors: str) -> str:
    return f"made = {tensors}\nthreads = train.start_queue_runners()\nrun made"


def _report_fullness(name: str, size: Tensor, room: int) -> None:
    summaries.scalar(name, to_float(size) * (1 / max(room, 1)))


@function("count_up_to", example=queues.COUNT_UP_TO.example)
def count_up_to(ref: Any, limit: int, name: str | None = None) -> Tensor:
    """A variable's value, after which it adds 1 to it. At `limit`, the run is an OutOfRangeError."""
    return build(queues.COUNT_UP_TO, ref, limit=limit, name=name)


def _limit_epochs(tensor: Tensor, num_epochs: int | None) -> Tensor:
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise TfshValueError("bad-argument", f"`num_epochs` cannot be {num_epochs}", help="use 1 or more, or `none`")
    with name_scope("limit_epochs") as scope:
        zero = convert(0, dtype=dtypes.int64)
        epochs = Variable(zero, name="epochs", trainable=False, collections=[LOCAL_VARIABLES.value])
        with control_dependencies([count_up_to(epochs, num_epochs)]):
            return identity(tensor, name=scope)


def _producer(
    rows: Tensor, scope: str, num_epochs: int | None, shuffle: bool, seed: Any, capacity: int, shared_name: str | None
) -> FIFOQueue:
    element_shape = Shape(rows.shape.dims[1:] if rows.shape.dims else ())
    rows = _limit_epochs(random_shuffle(rows, seed) if shuffle else rows, num_epochs)
    queue = FIFOQueue(capacity, [rows.dtype], [element_shape], shared_name=shared_name, name=scope)
    add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])]))
    _report_fullness(f"fraction_of_{capacity}_full", queue.size(), capacity)
    return queue


@function("train.string_input_producer", example=readers.TEXT_LINE_READER.example)
def string_input_producer(
    string_tensor: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """A queue of these strings, such as the names of files for a reader, again and again or `num_epochs` times.

    It needs `start_queue_runners`. The epochs are counted in a local variable, which needs its initializer.
    """
    if isinstance(string_tensor, str | bytes) or (isinstance(string_tensor, list | tuple) and not string_tensor):
        message = f"string_input_producer takes a list of one or more strings, not {shown(string_tensor)}"
        raise TfshValueError("bad-argument", message, help='write ["a.csv"]; if the list is empty, check the folder')
    with name_scope(name, "input_producer") as scope:
        strings = convert(string_tensor, dtype=dtypes.string)
        is_any, complaint = logic.greater(shapes.size(strings), 0), "string_input_producer was given no strings"
        with name_scope("Assert"):
            convert(complaint)  # TensorFlow makes this constant twice, and later seeds count both.
            check = build(ASSERT, is_any, [complaint])
        with control_dependencies([check]):
            strings = identity(strings)
        return _producer(strings, scope, num_epochs, shuffle, seed, capacity, shared_name)


@function("train.range_input_producer", example=_started("train.range_input_producer(5).dequeue_many(5)"))
def range_input_producer(
    limit: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """A queue of the numbers from 0 up to `limit`, as `string_input_producer` makes one of strings."""
    with name_scope(name, "input_producer") as scope:
        return _producer(ranges.range_(limit), scope, num_epochs, shuffle, seed, capacity, shared_name)


@function("train.slice_input_producer", example=_started("train.slice_input_producer([[1.0, 2.0], [0, 1]])"))
def slice_input_producer(
    tensor_list: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """One row of each tensor of a list, and the next row in the next run. It needs `start_queue_runners`."""
    with name_scope(name, "input_producer"):
        tensors = _tensors(tensor_list)
        count = shapes.shape(tensors[0])[0]
        index = range_input_producer(count, num_epochs, shuffle, seed, capacity, shared_name).dequeue()
        return [gathers.gather(tensor, index) for tensor in tensors]


def _tensors(given: Any) -> list[Tensor]:
    if not isinstance(given, list | tuple | dict) or not given:
        message = f"this takes a list of one or more tensors, not {shown(given)}"
        raise TfshValueError("bad-argument", message, help="put them in square brackets: [x, y]")
    return [convert(each) for each in ([given[key] for key in sorted(given)] if isinstance(given, dict) else given)]


def _to_batch(given: Any, stated: Any, enqueue_many: bool) -> tuple[list[Tensor], list[Any], Any]:
    tensors = _tensors(given)
    convert(True)  # TensorFlow's `keep_input`, which later seeds count.
    found = [Shape(each.shape.dims and each.shape.dims[int(enqueue_many) :]) for each in tensors]
    for tensor, shape in zip(tensors, found if stated is None else (), strict=False):
        if shape.sizes is None:
            message = f"a batch needs the whole shape of its elements, and {tensor.label} is {tensor.type_text}"
            advice = f"state it with `{spelling(tensor)}.set_shape([...])`, or use reshape"
            raise TfshValueError("bad-shape", message, help=advice).about(tensor, f"is {tensor.type_text}")
    return tensors, [each.dtype for each in tensors], found if stated is None else stated


def _feed(queue: QueueBase, tensors: list[Tensor], enqueue_many: bool, num_threads: int) -> None:
    enqueue = (queue.enqueue_many if enqueue_many else queue.enqueue)(tensors)
    add_queue_runner(QueueRunner(queue, [enqueue] * num_threads))


def _batch_from(queue: QueueBase, given: Any, size: Any, may_be_smaller: bool, scope: str) -> Any:
    found = (queue.dequeue_up_to if may_be_smaller else queue.dequeue_many)(size, name=scope)
    if not isinstance(given, dict):
        return found
    return dict(zip(sorted(given), found if isinstance(found, list) else [found], strict=True))


@function("train.batch", example=_started("train.batch(train.slice_input_producer([[1, 2, 3]], shuffle=false), 2)"))
def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Stacks of the values that some tensors take in `batch_size` runs. It needs `start_queue_runners`."""
    refuse_options("train.batch", dynamic_pad=dynamic_pad)
    with name_scope(name, "batch") as scope:
        parts, types, sizes = _to_batch(tensors, shapes, enqueue_many)
        queue = FIFOQueue(capacity, types, sizes, shared_name=shared_name)
        _feed(queue, parts, enqueue_many, num_threads)
        _report_fullness(f"fraction_of_{capacity}_full", queue.size(), capacity)
        return _batch_from(queue, tensors, batch_size, allow_smaller_final_batch, scope)


@function("train.shuffle_batch", example=_started("train.shuffle_batch([[1, 2, 3]], 2, 10, 4, enqueue_many=true)"))
def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `train.batch`, with each element drawn at random from among `capacity` of them."""
    with name_scope(name, "shuffle_batch") as scope:
        parts, types, sizes = _to_batch(tensors, shapes, enqueue_many)
        queue = RandomShuffleQueue(capacity, min_after_dequeue, types, sizes, seed=seed, shared_name=shared_name)
        _feed(queue, parts, enqueue_many, num_threads)
        spare, room = arithmetic.maximum(0, queue.size() - min_after_dequeue), capacity - min_after_dequeue
        _report_fullness(f"fraction_over_{min_after_dequeue}_of_{room}_full", spare, room)
        return _batch_from(queue, tensors, batch_size, allow_smaller_final_batch, scope)
