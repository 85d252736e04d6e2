"""The op types of readers, which take the names of files from a queue and give those files' records."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef
from tfsh.ops.core.boxes import boxed
from tfsh.ops.input import reading, streams
from tfsh.ops.input.files import WITH_RECORDS, WITH_TEXT, files_of
from tfsh.ops.input.handles import SHARING, Element, Stream, input_op, one

# What frames each record of a TFRecord file: its length, and two checksums.
_FRAME_BYTES = 16

Keyed = Iterator[tuple[bytes, bytes]]


class Reader:
    """A reader in one session."""

    def __init__(self, read: Callable[[bytes], Keyed]) -> None:
        self.read = read
        self.records: Stream = iter(())  # the rest of the file that it is in

    def __repr__(self) -> str:
        return "<reader>"


def _lines(files: Any, name: bytes, attrs: dict[str, Any]) -> Keyed:
    numbered = itertools.islice(enumerate(reading.lines(files, name), 1), attrs["skip_header_lines"], None)
    return ((b"%s:%d" % (name, number), line) for number, line in numbered)


def _whole(files: Any, name: bytes, attrs: dict[str, Any]) -> Keyed:
    yield name, reading.whole(files, name)


def _tf_records(files: Any, name: bytes, attrs: dict[str, Any]) -> Keyed:
    offset = 0
    for record in reading.tf_records(files, name, attrs["compression_type"]):
        yield b"%s:%d" % (name, offset), record
        offset += len(record) + _FRAME_BYTES


def _fixed(files: Any, name: bytes, attrs: dict[str, Any]) -> Keyed:
    layout = (attrs[key] for key in ("header_bytes", "record_bytes", "footer_bytes", "encoding"))
    records = reading.fixed_records(files, name, *layout, exact=False)
    return ((b"%s:%d" % (name, number), record) for number, record in enumerate(records))


def _reader_op(kind: str, attrs: dict[str, Attr], read: Callable[..., Keyed], summary: str, example: str) -> OpDef:
    def kernel(xp: Namespace, *, op: Operation, state: dict[str, Any]) -> Array:
        if "handle" not in state:
            state["handle"] = boxed(Reader(lambda name: read(files_of(state), name, op.attrs)))
        return state["handle"]

    return input_op(f"{kind}V2", "-> reader_handle: resource", attrs | SHARING, kernel, summary, example)


def _example(reader: str, start: str = WITH_TEXT, file: str = "rows.csv") -> str:
    reads = f'key, value = {reader}.read(train.string_input_producer(["{file}"]))'
    return f"{start}{reads}\nthreads = train.start_queue_runners()\nrun key, value"


TEXT_LINE_READER = _reader_op(
    "TextLineReader",
    {"skip_header_lines": Attr("int", 0, minimum=0)},
    _lines,
    "Reads text files a line at a time.",
    _example("TextLineReader()"),
)
WHOLE_FILE_READER = _reader_op(
    "WholeFileReader", {}, _whole, "Reads each file as one record.", _example("WholeFileReader()")
)
TF_RECORD_READER = _reader_op(
    "TFRecordReader",
    {"compression_type": Attr("string", "")},
    _tf_records,
    "Reads TFRecord files a record at a time.",
    _example("TFRecordReader()", WITH_RECORDS, "words.tfrecord"),
)
FIXED_LENGTH_READER = _reader_op(
    "FixedLengthRecordReader",
    {
        "header_bytes": Attr("int", 0, minimum=0),
        "record_bytes": Attr("int", minimum=1),
        "footer_bytes": Attr("int", 0, minimum=0),
        "encoding": Attr("string", ""),
    },
    _fixed,
    "Reads files in records of one size.",
    _example("FixedLengthRecordReader(6)"),
)

# After so many files in a row with nothing in them, the queue is taken to be going round in circles.
_MOST_EMPTY_FILES = 10_000


def _read(xp: Namespace, reader_handle: Array, queue_handle: Array) -> Element:
    reader, queue = reader_handle.item(), queue_handle.item()
    if queue.op.attrs["component_types"] != (dtypes.string,):
        message = f"a reader needs a queue of the names of files, and {queue.op.name!r} holds something else"
        raise InvalidArgumentError("dtype-mismatch", message, help='make it with `string_input_producer(["a.csv"])`')
    for _ in range(_MOST_EMPTY_FILES):
        if (record := next(reader.records, None)) is not None:
            return [boxed(part) for part in record]
        reader.records = streams.unbroken(reader.read(one(queue.take(1)[0][0], "a file's name")))
    message = f"this run would wait for ever: the files in the queue {queue.op.name!r} hold no record"
    raise InvalidArgumentError("stuck-queue", message, help="check the files, and `skip_header_lines`")


READ = input_op(
    "ReaderReadV2",
    "reader_handle: resource, queue_handle: resource -> key: string, value: string",
    {},
    _read,
    "Gives a reader's next record, and a key that says where it came from.",
    TEXT_LINE_READER.example,
)
