"""The op types that make and transform datasets."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph.opdef import Array, Attr
from tfsh.ops.input import streams
from tfsh.ops.input.handles import OUTPUTS, Element, Stream, at_least, one, rows_of
from tfsh.ops.input.recipes import Recipe, RunningNode, Start, dataset_op, first_of
from tfsh.ops.random.generators import Unseeded
from tfsh.ops.random.philox import Philox

# What `prefetch` and its kin take in place of a size, to leave the choice to the session.
AUTOTUNE = -1


def _slices(node: RunningNode, *components: Array) -> Start:
    rows_of(components)
    return lambda fuse: rows_of(components)


def _range(node: RunningNode, start: Array, stop: Array, step: Array) -> Start:
    bounds = [one(each, "a bound of a range") for each in (start, stop, step)]
    if not bounds[2]:
        raise InvalidArgumentError("bad-argument", "the step of a range cannot be 0", help="leave it out for 1")
    return lambda fuse: zip(map(np.int64, range(*bounds)), strict=True)


def _zip(node: RunningNode, *sources: Recipe) -> Start:
    def joined(*elements: Element) -> Element:
        return [value for element in elements for value in element]

    return lambda fuse: map(joined, *[source.start(fuse) for source in sources])


def _repeat(node: RunningNode, source: Recipe, count: Array) -> Start:
    passes = one(count, "the count of `repeat`")

    def start(fuse: bool) -> Stream:
        again = source.fused() if fuse and source.fused else source.start
        return streams.repeated(lambda: again(fuse), passes)

    return start


def _shuffle(node: RunningNode, source: Recipe, buffer_size: Array, seed: Array, seed2: Array) -> Recipe:
    size, seeds = at_least(1, buffer_size, "the buffer size of `shuffle`"), [one(seed, "a seed"), one(seed2, "a seed")]
    if not any(seeds):
        seeds = Unseeded(node.state["next_seed"]()).words(2, 0).tolist()
    seeds_of_passes = streams.words_of(Philox(*seeds))

    def drawing_on(words: Iterator[int]) -> Start:
        return lambda fuse: streams.shuffled(source.start(fuse), size, words)

    def start(fuse: bool) -> Stream:
        own = itertools.islice(seeds_of_passes, 2) if node.op.attrs["reshuffle_each_iteration"] else seeds
        return drawing_on(streams.words_of(Philox(*own)))(fuse)

    # TensorFlow makes one node of `shuffle(...).repeat()`, whose passes all draw on one series.
    return Recipe(start, lambda: drawing_on(streams.words_of(Philox(*seeds))))


def _batch(node: RunningNode, source: Recipe, batch_size: Array, drop_remainder: Array) -> Start:
    size, drop = at_least(1, batch_size, "the size of a batch"), one(drop_remainder, "`drop_remainder`")
    return lambda fuse: streams.batched(source.start(fuse), size, drop)


def _padded_batch(node: RunningNode, source: Recipe, batch_size: Array, *rest: Array) -> Start:
    size, drop = at_least(1, batch_size, "the size of a batch"), one(rest[-1], "`drop_remainder`")
    count = node.op.attrs["N"]
    shapes, fillers = [each.tolist() for each in rest[:count]], rest[count:-1]

    def join(elements: list[Element]) -> Element:
        return list(map(streams.padded, zip(*elements, strict=True), shapes, fillers))

    return lambda fuse: streams.batched(source.start(fuse), size, drop, join)


def _prefetch(node: RunningNode, source: Recipe, buffer_size: Array) -> Start:
    at_least(AUTOTUNE, buffer_size, "the buffer size of `prefetch`")
    return source.start


def _cache(node: RunningNode, source: Recipe, filename: Array) -> Start:
    if one(filename, "the name of a cache"):  # A file is asked for when memory is short, so the source is read again.
        return source.start
    cache = streams.Cache()
    return lambda fuse: cache.through(lambda: source.start(fuse))


def _map(node: RunningNode, source: Recipe, *captured: Array) -> Start:
    call = node.function("f", captured[: len(node.op.attrs["Targuments"])])
    return lambda fuse: map(call, source.start(fuse))


def _filter(node: RunningNode, source: Recipe, *captured: Array) -> Start:
    call = node.function("predicate", captured)
    return lambda fuse: filter(lambda element: one(call(element)[0], "the answer of a filter"), source.start(fuse))


def _interleave(node: RunningNode, source: Recipe, *rest: Array) -> Start:
    call = node.function("f", rest[:-2])
    cycle, block = at_least(1, rest[-2], "`cycle_length`"), at_least(1, rest[-1], "`block_length`")
    return lambda fuse: streams.interleaved(source.start(fuse), lambda e: call(e)[0].item().start(fuse), cycle, block)


_FOUR = "data.Dataset.range(4)"
_COMPONENTS = {"Toutput_types": Attr("list(type)", minimum=1), "output_shapes": OUTPUTS["output_shapes"]}
_CALLING = {"Targuments": Attr("list(type)"), **OUTPUTS}
_CALLS = "input_dataset: variant, other_arguments: Targuments"
_MAPPING = {
    "f": Attr("func"),
    **_CALLING,
    "use_inter_op_parallelism": Attr("bool", True),
    "preserve_cardinality": Attr("bool", False),
}

TENSOR = dataset_op(
    "TensorDataset",
    "components: Toutput_types",
    _COMPONENTS,
    lambda node, *components: lambda fuse: iter([components]),
    "Makes a dataset of one element.",
    first_of("data.Dataset.from_tensors([1, 2, 3])"),
)
TENSOR_SLICE = dataset_op(
    "TensorSliceDataset",
    "components: Toutput_types",
    _COMPONENTS,
    _slices,
    "Makes a dataset of the rows of some tensors.",
    first_of("data.Dataset.from_tensor_slices(([[1.0, 2.0], [3.0, 4.0]], [0, 1]))"),
)
RANGE = dataset_op(
    "RangeDataset",
    "start: int64, stop: int64, step: int64",
    OUTPUTS,
    _range,
    "Makes a dataset that counts.",
    first_of("data.Dataset.range(5, 10)"),
)
ZIP = dataset_op(
    "ZipDataset",
    "input_datasets: N * variant",
    {**OUTPUTS, "N": Attr("int", minimum=1)},
    _zip,
    "Pairs up the elements of several datasets.",
    first_of(f"data.Dataset.zip(({_FOUR}, data.Dataset.range(5, 9)))"),
)
CONCATENATE = dataset_op(
    "ConcatenateDataset",
    "input_dataset: variant, another_dataset: variant",
    OUTPUTS,
    lambda node, first, second: lambda fuse: itertools.chain(first.start(fuse), second.start(fuse)),
    "Gives the elements of one dataset, and then those of another.",
    first_of(f"{_FOUR}.concatenate(data.Dataset.range(2)).batch(6)"),
)
REPEAT = dataset_op(
    "RepeatDataset",
    "input_dataset: variant, count: int64",
    OUTPUTS,
    _repeat,
    "Goes through a dataset several times, or without end.",
    first_of(f"{_FOUR}.repeat().batch(6)"),
)
TAKE = dataset_op(
    "TakeDataset",
    "input_dataset: variant, count: int64",
    OUTPUTS,
    lambda node, source, count: lambda fuse: streams.taken(source.start(fuse), one(count, "the count of `take`")),
    "Keeps the first elements of a dataset.",
    first_of(f"{_FOUR}.take(2).batch(4)"),
)
SKIP = dataset_op(
    "SkipDataset",
    "input_dataset: variant, count: int64",
    OUTPUTS,
    lambda node, source, count: lambda fuse: streams.skipped(source.start(fuse), one(count, "the count of `skip`")),
    "Leaves out the first elements of a dataset.",
    first_of(f"{_FOUR}.skip(2)"),
)
SHUFFLE = dataset_op(
    "ShuffleDataset",
    "input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64",
    {"reshuffle_each_iteration": Attr("bool", True), **OUTPUTS},
    _shuffle,
    "Draws the elements of a dataset at random from a buffer.",
    first_of(f"{_FOUR}.shuffle(4, seed=1).batch(4)"),
)
BATCH = dataset_op(
    "BatchDatasetV2",
    "input_dataset: variant, batch_size: int64, drop_remainder: bool",
    OUTPUTS,
    _batch,
    "Stacks consecutive elements of a dataset.",
    first_of(f"{_FOUR}.batch(3)"),
)
PADDED_BATCH = dataset_op(
    "PaddedBatchDatasetV2",
    "input_dataset: variant, batch_size: int64, padded_shapes: N * int64, padding_values: Toutput_types, "
    "drop_remainder: bool",
    {**_COMPONENTS, "N": Attr("int", minimum=1)},
    _padded_batch,
    "Stacks consecutive elements of a dataset, and fills up the shorter ones.",
    first_of(f"{_FOUR}.map(lambda n: fill([n], n)).padded_batch(4, [none])"),
)
PREFETCH = dataset_op(
    "PrefetchDataset",
    "input_dataset: variant, buffer_size: int64",
    OUTPUTS,
    _prefetch,
    "Lets TensorFlow read ahead. In tfsh it passes its dataset on.",
    first_of(f"{_FOUR}.prefetch(1)"),
)
CACHE = dataset_op(
    "CacheDataset",
    "input_dataset: variant, filename: string",
    OUTPUTS,
    _cache,
    "Keeps the elements of a dataset's first pass for the later ones.",
    first_of(f"{_FOUR}.cache().repeat(2).batch(8)"),
)
MAP = dataset_op(
    "MapDataset",
    _CALLS,
    _MAPPING,
    _map,
    "Runs a function's nodes on each element of a dataset.",
    first_of(f"{_FOUR}.map(lambda n: n * n).batch(4)"),
)
PARALLEL_MAP = dataset_op(
    "ParallelMapDataset",
    f"{_CALLS}, num_parallel_calls: int32",
    {**_MAPPING, "sloppy": Attr("bool", False)},
    _map,
    "Runs a function's nodes on each element of a dataset. tfsh takes one element at a time.",
    first_of(f"{_FOUR}.map(lambda n: n * n, num_parallel_calls=2).batch(4)"),
)
FILTER = dataset_op(
    "FilterDataset",
    _CALLS,
    {"predicate": Attr("func"), **_CALLING},
    _filter,
    "Keeps the elements of a dataset for which a function gives true.",
    first_of(f"{_FOUR}.filter(lambda n: n > 1).batch(4)"),
)
FLAT_MAP = dataset_op(
    "FlatMapDataset",
    _CALLS,
    {"f": Attr("func"), **_CALLING},
    lambda node, source, *captured: _interleave(node, source, *captured, np.int64(1), np.int64(1)),
    "Makes a dataset of each element of another, and goes through them one after the other.",
    first_of(f"{_FOUR}.flat_map(lambda n: data.Dataset.range(n)).batch(6)"),
)
INTERLEAVE = dataset_op(
    "InterleaveDataset",
    f"{_CALLS}, cycle_length: int64, block_length: int64",
    {"f": Attr("func"), **_CALLING},
    _interleave,
    "Makes a dataset of each element of another, and takes from several of them in turn.",
    first_of(f"{_FOUR}.interleave(lambda n: data.Dataset.from_tensors(n).repeat(2), 2).batch(8)"),
)
OPTIMIZE = dataset_op(
    "OptimizeDataset",
    "input_dataset: variant, optimizations: string",
    OUTPUTS,
    lambda node, source, optimizations: lambda fuse: source.start(b"shuffle_and_repeat_fusion" in optimizations),
    "Lets a `shuffle` and the `repeat` after it work as one, which decides their seeded order.",
    first_of(_FOUR),
)
MODEL = dataset_op(
    "ModelDataset",
    "input_dataset: variant",
    OUTPUTS,
    lambda node, source: source,
    "Lets TensorFlow tune its buffers. In tfsh it passes its dataset on.",
    first_of(_FOUR),
)
