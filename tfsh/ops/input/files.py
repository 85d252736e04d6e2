"""The op types that read and write files: whole, or as datasets of lines and records."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace
from tfsh.graph.shapes import Shape
from tfsh.ops.core.boxes import boxed
from tfsh.ops.core.building import build
from tfsh.ops.input import reading, streams
from tfsh.ops.input.handles import at_least, input_op, one
from tfsh.ops.input.recipes import RunningNode, Start, dataset_op, first_of

# The beginnings of examples, which make a file to read.
WITH_TEXT = 'run write_file("rows.csv", "1.5,0\\n2.5,1\\n")\n'
WITH_RECORDS = 'with python_io.TFRecordWriter("words.tfrecord") as writer { writer.write("hello") }\n'


def files_of(state: dict[str, Any]) -> Any:
    return state["session"].context.files


def _read_file(xp: Namespace, filename: Array, *, state: dict[str, Any]) -> Array:
    return boxed(reading.whole(files_of(state), one(filename, "a file's name")))


READ_FILE = input_op(
    "ReadFile",
    "filename: string -> contents: string",
    {},
    _read_file,
    "Gives all that a file holds, as one string.",
    WITH_TEXT + 'run read_file("rows.csv")',
)


@function("read_file", "io.read_file", example=READ_FILE.example)
def read_file(filename: Any, name: str | None = None) -> Tensor:
    """The bytes of a whole file, as one string. The file is read in each run that needs it."""
    return build(READ_FILE, filename, name=name)


def _write_file(xp: Namespace, filename: Array, contents: Array, *, state: dict[str, Any]) -> tuple[()]:
    with files_of(state).replacing(os.fsdecode(one(filename, "a file's name"))) as file:
        file.write(one(contents, "what a file holds"))
    return ()


WRITE_FILE = input_op(
    "WriteFile",
    "filename: string, contents: string ->",
    {},
    _write_file,
    "Writes one string as a file.",
    READ_FILE.example,
)


@function("write_file", "io.write_file", example=WRITE_FILE.example)
def write_file(filename: Any, contents: Any, name: str | None = None) -> Operation:
    """An operation that writes one string as a file. It replaces only a file that it wrote itself."""
    return build(WRITE_FILE, filename, contents, name=name)


def _matching_files(xp: Namespace, pattern: Array, *, state: dict[str, Any]) -> Array:
    found = (name for each in pattern.flat for name in files_of(state).matching(os.fsdecode(each)))
    return np.array(sorted(map(os.fsencode, found)), object)


MATCHING_FILES = input_op(
    "MatchingFiles",
    "pattern: string -> filenames: string",
    {},
    _matching_files,
    "Lists the files whose names fit a pattern.",
    WITH_TEXT + 'run matching_files("*.csv")',
    shape=lambda op: Shape([None]),
)


@function("matching_files", "io.matching_files", example=MATCHING_FILES.example)
def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """The sorted names of the files that fit a pattern such as "data/*.csv", or any of a list of patterns."""
    return build(MATCHING_FILES, pattern, name=name)


def _through(filenames: Array, read: Callable[[bytes], Iterator[bytes]]) -> Start:
    def start(fuse: bool) -> Any:
        records = itertools.chain.from_iterable(map(read, filenames.flat))
        return streams.unbroken((boxed(record),) for record in records)

    return start


def _compression(value: Array) -> str:
    text: str = one(value, "`compression_type`").decode(errors="replace")
    reading.check_compression(text)
    return text


def _lines(node: RunningNode, filenames: Array, compression_type: Array, buffer_size: Array) -> Start:
    compression = _compression(compression_type)
    return _through(filenames, lambda name: reading.lines(files_of(node.state), name, compression))


def _records(node: RunningNode, filenames: Array, compression_type: Array, buffer_size: Array) -> Start:
    compression = _compression(compression_type)
    return _through(filenames, lambda name: reading.tf_records(files_of(node.state), name, compression))


def _fixed(
    node: RunningNode, filenames: Array, header: Array, record: Array, footer: Array, _: Array, kind: Array
) -> Start:
    layout = (
        at_least(0, header, "`header_bytes`"),
        at_least(1, record, "`record_bytes`"),
        at_least(0, footer, "`footer_bytes`"),
        _compression(kind),
    )
    return _through(filenames, lambda name: reading.fixed_records(files_of(node.state), name, *layout, exact=True))


TEXT_LINE = dataset_op(
    "TextLineDataset",
    "filenames: string, compression_type: string, buffer_size: int64",
    {},
    _lines,
    "Makes a dataset of the lines of text files.",
    WITH_TEXT + first_of('data.TextLineDataset("rows.csv")'),
)
TF_RECORD = dataset_op(
    "TFRecordDataset",
    "filenames: string, compression_type: string, buffer_size: int64",
    {},
    _records,
    "Makes a dataset of the records of TFRecord files.",
    "",
)
TF_RECORD.sample = (("words.tfrecord", "", 0), {})  # `data.TFRecordDataset` builds it only inside a function.
FIXED_LENGTH = dataset_op(
    "FixedLengthRecordDatasetV2",
    "filenames: string, header_bytes: int64, record_bytes: int64, footer_bytes: int64, buffer_size: int64, "
    "compression_type: string",
    {},
    _fixed,
    "Makes a dataset by cutting files into records of one size.",
    WITH_TEXT + first_of('data.FixedLengthRecordDataset("rows.csv", 6)'),
)
