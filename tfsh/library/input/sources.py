"""The ways to start a dataset: from tensors, from a count, from the program's own code, and from files."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.graph.wording import shown
from tfsh.library.input.arguments import whole
from tfsh.library.input.dataset import Dataset, checked, counting, made_by, zipped
from tfsh.library.input.elements import ElementLayout, leaves
from tfsh.library.input.generators import Generator
from tfsh.library.input.iterator import Iterator
from tfsh.ops.arrays import shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.input import datasets, files
from tfsh.ops.input.recipes import first_of
from tfsh.ops.math import arithmetic, logic
from tfsh.ops.reporting.printing import ASSERT

AUTOTUNE = Constant("data.experimental.AUTOTUNE", datasets.AUTOTUNE)

_STRINGS = ElementLayout(dtypes.string, [SCALAR])
_BUFFER_BYTES = 256 * 1024


def _components(nested: Any) -> tuple[list[Tensor], ElementLayout]:
    with name_scope("tensors"):
        tensors = [convert(each, f"component_{index}") for index, each in enumerate(leaves(nested))]
    if not tensors:
        raise TfshValueError("bad-argument", "a dataset needs at least one tensor", help="pass (X, y), or X alone")
    return tensors, ElementLayout.of(nested, tensors)


@function("data.Dataset.from_tensors", example=datasets.TENSOR.example)
def from_tensors(tensors: Any) -> Dataset:
    """A dataset whose one element is this tensor, or this tuple or dict of tensors."""
    components, layout = _components(tensors)
    return made_by(datasets.TENSOR, layout, components)


@function("data.Dataset.from_tensor_slices", example=datasets.TENSOR_SLICE.example)
def from_tensor_slices(tensors: Any) -> Dataset:
    """A dataset of the rows of a tensor. Of a tuple or dict of tensors, each element has one row of each."""
    components, layout = _components(tensors)
    rows = Shape([None])
    for tensor in components:
        merged = rows.merge(Shape(tensor.shape.dims and tensor.shape.dims[:1]))
        if merged is None:
            found = layout.text
            message = f"from_tensor_slices cuts along the first axis, which must have one size, and this is {found}"
            advice = "give every part one row for each example; `from_tensors` makes a dataset of one element"
            raise TfshValueError("shape-mismatch", message, help=advice)
        rows = merged
    sliced = (Shape(each.dims and each.dims[1:]) for each in layout.shapes)
    return made_by(datasets.TENSOR_SLICE, layout.with_shapes(sliced), components)


@function("data.Dataset.range", example=datasets.RANGE.example)
def range_(*args: Any) -> Dataset:
    """A dataset of the whole numbers that `range` gives for these arguments, as i64."""
    if not 1 <= len(args) <= 3:
        message = f"Dataset.range takes 1, 2 or 3 numbers, and got {len(args)}"
        raise TfshValueError("bad-argument", message, help="write `range(stop)`, or `range(start, stop, step)`")
    return counting(*((0, *args, 1) if len(args) == 1 else (*args, 1)[:3]))


@function("data.Dataset.zip", example=datasets.ZIP.example)
def zip_(datasets: Any) -> Dataset:
    """A dataset of tuples, from a tuple of datasets. It ends with the shortest of them."""
    return zipped(datasets)


@function(
    "data.Dataset.from_generator",
    example=first_of("data.Dataset.from_generator(lambda: [[1], [2, 2]], i32, [none])"),
)
def from_generator(generator: Any, output_types: Any, output_shapes: Any = None, args: Any = None) -> Dataset:
    """A dataset of the items that `generator(*args)` gives. It is called anew for each pass."""
    if not callable(generator):
        message = f"from_generator takes a function that gives the items, not {shown(generator)}"
        raise TfshTypeError("bad-argument", message, help="leave out the () after its name, or write lambda: items")
    if not isinstance(args, list | tuple | None):
        message = f"`args` is a list of what the generator is called with, not {shown(args)}"
        raise TfshTypeError("bad-argument", message, help="put them in square brackets: `args=[n]`")
    layout = ElementLayout.stated(output_types, output_shapes)
    given = [convert(each, f"args_{index}") for index, each in enumerate(() if args is None else args)]
    return made_by(datasets.FLAT_MAP, layout, from_tensors(0), given, f=Generator(generator, layout))


@function("data.Dataset.list_files", example=files.WITH_TEXT + first_of('data.Dataset.list_files("*.csv")'))
def list_files(file_pattern: Any, shuffle: bool | None = None, seed: Any = None) -> Dataset:
    """A dataset of the names of the files that fit a pattern. They come in a random order unless `shuffle` is false."""
    with name_scope("list_files"):
        pattern = convert(file_pattern, "file_pattern", dtypes.string)
        names = files.matching_files(pattern)
        is_any = logic.greater(shapes.shape(names)[0], 0, name="match_not_empty")
        message = arithmetic.add("No files matched pattern: ", shapes.reshape(pattern, [-1]), name="message")
        with name_scope("assert_not_empty"):
            check = build(ASSERT, is_any, [message])
        with control_dependencies([check]):
            names = identity(names)
        dataset = made_by(datasets.TENSOR_SLICE, _STRINGS, [names])
        if shuffle is None or shuffle:
            return dataset.shuffle(arithmetic.maximum(shapes.shape(names, out_type=dtypes.int64)[0], 1), seed)
        return dataset


_SOURCES: list[Any] = [from_tensors, from_tensor_slices, range_, zip_, from_generator, list_files]
for _source in _SOURCES:
    setattr(Dataset, _source.__name__.rstrip("_"), staticmethod(_source))


class _OfFiles(Dataset):
    def _become(self, dataset: Dataset) -> None:
        vars(self).update(vars(dataset))


def _text(value: Any, name: str | None) -> Tensor:
    return convert("" if value is None else value, name, dtypes.string)


def _buffer(size: Any) -> Tensor:
    return whole(_BUFFER_BYTES if size is None else size, "buffer_size")


@function("data.TextLineDataset", example=files.TEXT_LINE.example)
class TextLineDataset(_OfFiles):
    """A dataset of the lines of a text file, or of a list of files, without their line ends.

    A line is read only when it is needed, so a file may be larger than the memory.
    """

    def __init__(self, filenames: Any, compression_type: Any = None, buffer_size: Any = None) -> None:
        inputs = _text(filenames, "filenames"), _text(compression_type, "compression_type"), _buffer(buffer_size)
        self._become(made_by(files.TEXT_LINE, _STRINGS, *inputs))


@function("data.TFRecordDataset", example=files.WITH_RECORDS + first_of('data.TFRecordDataset("words.tfrecord")'))
class TFRecordDataset(_OfFiles):
    """A dataset of the records of a TFRecord file, or of a list or a dataset of such files' names."""

    def __init__(
        self, filenames: Any, compression_type: Any = None, buffer_size: Any = None, num_parallel_reads: Any = None
    ) -> None:
        if not isinstance(filenames, Dataset):
            flat = shapes.reshape(_text(filenames, None), [-1], name="flat_filenames")
            filenames = made_by(datasets.TENSOR_SLICE, _STRINGS, [flat])

        def of_one(name: Tensor) -> Dataset:
            inputs = name, _text(compression_type, "compression_type"), _buffer(buffer_size)
            return made_by(files.TF_RECORD, _STRINGS, *inputs)

        if num_parallel_reads is None:
            self._become(filenames.flat_map(of_one))
        else:
            self._become(filenames.interleave(of_one, num_parallel_reads))


@function("data.FixedLengthRecordDataset", example=files.FIXED_LENGTH.example)
class FixedLengthRecordDataset(_OfFiles):
    """A dataset of the pieces of `record_bytes` bytes that lie between each file's header and its footer."""

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
    ) -> None:
        names, size = _text(filenames, "filenames"), whole(record_bytes, "record_bytes")
        header = whole(0 if header_bytes is None else header_bytes, "header_bytes")
        footer = whole(0 if footer_bytes is None else footer_bytes, "footer_bytes")
        rest = _buffer(buffer_size), _text(compression_type, "compression_type")
        self._become(made_by(files.FIXED_LENGTH, _STRINGS, names, header, size, footer, *rest))


@function("data.make_one_shot_iterator", example="run data.make_one_shot_iterator(data.Dataset.range(3)).get_next()")
def make_one_shot_iterator(dataset: Any) -> Iterator:
    """An iterator that needs no initializer, and goes through the dataset once in each session."""
    return checked(dataset, "an iterator").make_one_shot_iterator()


@function(
    "data.make_initializable_iterator",
    example="it = data.make_initializable_iterator(data.Dataset.range(3))\nrun it.initializer\nrun it.get_next()",
)
def make_initializable_iterator(dataset: Any) -> Iterator:
    """An iterator that starts from the beginning whenever its `initializer` is run."""
    return checked(dataset, "an iterator").make_initializable_iterator()


def _applied(transformation: str) -> str:
    return first_of(f"data.Dataset.range(6).apply(data.experimental.{transformation})")


@function(
    "data.experimental.shuffle_and_repeat", "contrib.data.shuffle_and_repeat", example=_applied("shuffle_and_repeat(6)")
)
def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Any:
    """For `apply`: `shuffle`, and then `repeat`."""
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)


@function(
    "data.experimental.map_and_batch", "contrib.data.map_and_batch", example=_applied("map_and_batch(lambda n: -n, 3)")
)
def map_and_batch(
    map_func: Any,
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    num_parallel_calls: Any = None,
) -> Any:
    """For `apply`: `map`, and then `batch`."""
    return lambda dataset: dataset.map(map_func, num_parallel_calls or 1).batch(batch_size, drop_remainder)


@function(
    "data.experimental.unbatch",
    "contrib.data.unbatch",
    example=first_of("data.Dataset.range(6).batch(3).apply(data.experimental.unbatch())"),
)
def unbatch() -> Any:
    """For `apply`: the rows of each element, one by one."""
    return lambda dataset: dataset.flat_map(
        lambda *parts: from_tensor_slices(parts if type(dataset.output_types) is tuple else parts[0])
    )
