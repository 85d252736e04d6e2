"""`data.Dataset` and its transformations. `sources` has the functions that start one.

As in TensorFlow, a transformation builds only its constants at once. The dataset's own nodes come with an iterator.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import builds, function
from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.graph.walks import ancestors
from tfsh.graph.wording import shown
from tfsh.library.input import arguments
from tfsh.library.input.arguments import whole
from tfsh.library.input.elements import ElementLayout, Structured, leaves, pack
from tfsh.library.input.functions import FunctionGraph, call_with
from tfsh.library.input.iterator import Iterator, new_resource
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.input import datasets, iterators
from tfsh.ops.math import logic

_OPTIMIZATIONS = ["map_and_batch_fusion", "noop_elimination", "shuffle_and_repeat_fusion"]


@function(
    "data.Dataset",
    example="rows = data.Dataset.from_tensor_slices(([[1.0], [2.0], [3.0]], [0, 1, 0]))\n"
    "x, y = rows.shuffle(3).repeat().batch(2).make_one_shot_iterator().get_next()\nrun x, y",
)
class Dataset(Structured):
    """A series of elements, each a tensor or a tuple or dict of tensors. `data.Dataset.from_tensor_slices` makes one.

    Each of these gives a new dataset: `map(f)`, `filter(f)`, `flat_map(f)`, `interleave(f, cycle_length)`,
    `batch(size)`, `padded_batch(size, shapes)`, `shuffle(buffer_size)`, `repeat(count)`, `take(count)`,
    `skip(count)`, `concatenate(other)`, `shard(count, index)`, `cache()`, `prefetch(size)` and `apply(f)`.
    To read it, call `make_one_shot_iterator()` or `make_initializable_iterator()`.
    """

    MEMBERS = (
        "map", "filter", "flat_map", "interleave", "batch", "padded_batch", "shuffle", "repeat", "take", "skip",
        "concatenate", "shard", "cache", "prefetch", "apply", "make_one_shot_iterator", "make_initializable_iterator",
        "output_types", "output_shapes",
    )  # fmt: skip

    as_variant: Callable[[], Tensor]  # builds the dataset's nodes
    reads_variable: bool  # whether one of its functions does

    def __init__(self) -> None:
        message = "a dataset is made from its data, and not by `Dataset()`"
        raise TfshTypeError("bad-argument", message, help="write `data.Dataset.from_tensor_slices((X, y))`")

    def _then(self, op_def: OpDef, *inputs: Any, layout: ElementLayout | None = None, **attrs: Any) -> Dataset:
        return made_by(op_def, layout or self.layout, self, *inputs, **attrs)

    def _traced(self, owner: str, call: Any) -> tuple[FunctionGraph, Any]:
        graph = FunctionGraph(owner)
        element = pack(self.layout.nested, map(graph.argument, self.layout.types, self.layout.shapes))
        with graph.as_default():
            return graph, call_with(owner, call, element)

    @builds
    def map(self, map_func: Any, num_parallel_calls: Any = None) -> Dataset:
        """What the function makes of each element."""
        graph, result = self._traced("map", map_func)
        result = tuple(result) if isinstance(result, list) else result
        if not leaves(result) or any(each is None or isinstance(each, Dataset) for each in leaves(result)):
            advice = "use flat_map for a dataset" if isinstance(result, Dataset) else "return the new element"
            raise TfshValueError("bad-argument", f"the function of `map` gave {shown(result)}", help=advice)
        with graph.as_default():
            graph.give([convert(each) for each in leaves(result)])
        layout, captured = ElementLayout.of(result, graph.results), list(graph.captured)
        if num_parallel_calls is None:
            return self._then(datasets.MAP, captured, layout=layout, f=graph)
        calls = whole(num_parallel_calls, "num_parallel_calls", dtypes.int32)
        return self._then(datasets.PARALLEL_MAP, captured, calls, layout=layout, f=graph)

    @builds
    def filter(self, predicate: Any) -> Dataset:
        """The elements for which the function's tensor is true."""
        graph, result = self._traced("filter", predicate)
        with graph.as_default():
            graph.give([answer := convert(result)])
        if answer.dtype.base_dtype is not dtypes.bool_ or not answer.shape.fits(SCALAR):
            message = f"the function of `filter` must give one true or false, and gave {answer.type_text}"
            raise TfshValueError("bad-argument", message, help="use reduce_all or reduce_any; filter before `batch`")
        return self._then(datasets.FILTER, list(graph.captured), predicate=graph)

    def _nested(self, owner: str, call: Any) -> tuple[FunctionGraph, ElementLayout]:
        graph, inner = self._traced(owner, call)
        if not isinstance(inner, Dataset):
            message = f"the function of `{owner}` must give a dataset, and gave {shown(inner)}"
            raise TfshTypeError("bad-argument", message, help="use `map`, or data.Dataset.from_tensor_slices")
        with graph.as_default():
            graph.give([inner.as_variant()])
        return graph, inner.layout

    @builds
    def flat_map(self, map_func: Any) -> Dataset:
        """All the elements of the dataset that the function makes of each element."""
        graph, layout = self._nested("flat_map", map_func)
        return self._then(datasets.FLAT_MAP, list(graph.captured), layout=layout, f=graph)

    @builds
    def interleave(
        self, map_func: Any, cycle_length: Any, block_length: Any = 1, num_parallel_calls: Any = None
    ) -> Dataset:
        """As `flat_map`, but it takes `block_length` elements in turn from each of `cycle_length` datasets."""
        graph, layout = self._nested("interleave", map_func)
        lengths = whole(cycle_length, "cycle_length"), whole(block_length, "block_length")
        if num_parallel_calls is not None:
            whole(num_parallel_calls, "num_parallel_calls")
        return self._then(datasets.INTERLEAVE, list(graph.captured), *lengths, layout=layout, f=graph)

    @builds
    def batch(self, batch_size: Any, drop_remainder: Any = False) -> Dataset:
        """Stacks of `batch_size` elements. The last may be smaller, unless `drop_remainder` leaves it out."""
        size, drop = whole(batch_size, "batch_size"), convert(drop_remainder, "drop_remainder", dtypes.bool_)
        return self._then(datasets.BATCH, size, drop, layout=self._batched(self.layout.shapes, size, drop))

    @builds
    def padded_batch(
        self, batch_size: Any, padded_shapes: Any, padding_values: Any = None, drop_remainder: Any = False
    ) -> Dataset:
        """As `batch`, with each element filled up to `padded_shapes`. A size of `none` there means the longest."""
        size = whole(batch_size, "batch_size")
        tensors, shapes = arguments.padded_shapes(self.layout, padded_shapes)
        fillers = arguments.padding_values(self.layout, padding_values)
        drop = convert(drop_remainder, "drop_remainder", dtypes.bool_)
        return self._then(datasets.PADDED_BATCH, size, tensors, fillers, drop, layout=self._batched(shapes, size, drop))

    def _batched(self, shapes: list[Shape], size: Tensor, drop: Tensor) -> ElementLayout:
        known = static_value(size) if static_value(drop) else None
        rows = None if known is None or known < 0 else int(known)
        return self.layout.with_shapes(each if each.dims is None else Shape((rows, *each.dims)) for each in shapes)

    @builds
    def shuffle(self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: Any = None) -> Dataset:
        """The elements in a random order, each drawn from among the next `buffer_size`."""
        inputs = whole(buffer_size, "buffer_size"), *arguments.seeds(seed)
        return self._then(datasets.SHUFFLE, *inputs, reshuffle_each_iteration=reshuffle_each_iteration)

    @builds
    def repeat(self, count: Any = None) -> Dataset:
        """The elements `count` times over, or without end."""
        return self._then(datasets.REPEAT, whole(-1 if count is None else count, "count"))

    @builds
    def take(self, count: Any) -> Dataset:
        """The first `count` elements."""
        return self._then(datasets.TAKE, whole(count, "count"))

    @builds
    def skip(self, count: Any) -> Dataset:
        """All but the first `count` elements."""
        return self._then(datasets.SKIP, whole(count, "count"))

    @builds
    def prefetch(self, buffer_size: Any) -> Dataset:
        """The same elements. TensorFlow reads ahead here, and tfsh reads each when it is needed."""
        return self._then(datasets.PREFETCH, whole(-1 if buffer_size is None else buffer_size, "buffer_size"))

    @builds
    def cache(self, filename: Any = "") -> Dataset:
        """The same elements, kept in memory after the first pass. With a file's name, nothing is kept."""
        return self._then(datasets.CACHE, convert(filename, "filename", dtypes.string))

    @builds
    def concatenate(self, dataset: Any) -> Dataset:
        """These elements, and then those of another dataset."""
        other = checked(dataset, "concatenate").layout
        self.layout.check_like(other, "a dataset of {} cannot be followed by one of {}", shapes_too=False)
        layout = self.layout.with_shapes(map(arguments.common_shape, self.layout.shapes, other.shapes))
        return self._then(datasets.CONCATENATE, dataset, layout=layout)

    @builds
    def shard(self, num_shards: Any, index: Any) -> Dataset:
        """One element in every `num_shards`, starting from the one with this index."""
        count, own = whole(num_shards, "num_shards"), whole(index, "shard_index")
        known_count, known_own = static_value(count), static_value(own)
        if known_count is not None and not 0 <= (0 if known_own is None else known_own) < known_count:
            message = f"there is no shard {index} of {num_shards}"
            raise TfshValueError("bad-argument", message, help="the index is from 0 to one less than `num_shards`")
        numbered = zipped((counting(0, np.iinfo(np.int64).max, 1), self))
        return numbered.filter(lambda n, _: logic.equal(n % count, own)).map(lambda _, element: element)

    @builds
    def apply(self, transformation_func: Any) -> Dataset:
        """What the function makes of this whole dataset."""
        return checked(call_with("apply", transformation_func, self), "the result of `apply`")

    @builds
    def make_one_shot_iterator(self) -> Iterator:
        """An iterator that needs no initializer, and goes through the dataset once in each session."""
        factory = FunctionGraph("make_one_shot_iterator")
        with factory.as_default():
            factory.give([self._optimized().as_variant()])
        for op in ancestors(tensor.op for tensor in factory.captured):
            if op.op_def.role in ("placeholder", "variable"):
                message = f"a one-shot iterator starts by itself, and this dataset needs the value of {op.label}"
                advice = "use `make_initializable_iterator()`, and run its `initializer` with any feeds"
                raise TfshValueError("needs-a-value", message, help=advice).about(op, f"is a {op.op_def.role}")
        resource = build(iterators.ONE_SHOT, dataset_factory=factory, **self.layout.attrs)
        return Iterator(resource, None, self.output_types, self.output_shapes)

    @builds
    def make_initializable_iterator(self, shared_name: str | None = None) -> Iterator:
        """An iterator that starts from the beginning whenever its `initializer` is run."""
        optimized = self._optimized()
        resource = new_resource(self.layout, shared_name)
        initializer = build(iterators.MAKE_ITERATOR, optimized.as_variant(), resource)
        return Iterator(resource, initializer, self.output_types, self.output_shapes)

    def _optimized(self) -> Dataset:
        if self.reads_variable:  # TensorFlow then rewrites nothing.
            return self._then(datasets.MODEL)
        return self._then(datasets.OPTIMIZE, convert(_OPTIMIZATIONS, "optimizations"))._then(datasets.MODEL)

    def __iter__(self) -> Any:
        message = "a dataset has no values until a run, so a `for` cannot go through it"
        advice = "build `x = dataset.make_one_shot_iterator().get_next()` once, and run `x` in a loop"
        raise TfshTypeError("needs-a-value", message, help=advice)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.layout.text}>"


def made_by(op_def: OpDef, layout: ElementLayout, *inputs: Any, **attrs: Any) -> Dataset:
    """The dataset that a node of this type gives. Its inputs may be datasets, or lists of them."""

    def built(value: Any) -> Any:
        if isinstance(value, list):
            return [built(each) for each in value]
        return value.as_variant() if isinstance(value, Dataset) else value

    attrs |= {key: value for key, value in layout.attrs.items() if key in op_def.attrs}
    dataset = object.__new__(Dataset)
    dataset.layout, dataset.as_variant = layout, lambda: build(op_def, *map(built, inputs), **attrs)
    sources = (each for value in inputs for each in (value if isinstance(value, list) else [value]))
    captured = (tensor for each in attrs.values() if isinstance(each, FunctionGraph) for tensor in each.captured)
    dataset.reads_variable = any(tensor.variable is not None for tensor in captured) or any(
        isinstance(each, Dataset) and each.reads_variable for each in sources
    )
    return dataset


def checked(value: Any, owner: str) -> Dataset:
    if not isinstance(value, Dataset):
        message = f"{owner} needs a dataset, not {shown(value)}"
        raise TfshTypeError("bad-argument", message, help="make one with data.Dataset.from_tensor_slices")
    return value


def counting(start: Any, stop: Any, step: Any) -> Dataset:
    bounds = whole(start, "start"), whole(stop, "stop"), whole(step, "step")
    return made_by(datasets.RANGE, ElementLayout(dtypes.int64, [SCALAR]), *bounds)


def zipped(nested: Any) -> Dataset:
    parts = [checked(each, "each part of the tuple that `zip` takes") for each in leaves(nested)]
    types = pack(nested, (each.layout.nested for each in parts))
    return made_by(datasets.ZIP, ElementLayout(types, [shape for each in parts for shape in each.layout.shapes]), parts)
