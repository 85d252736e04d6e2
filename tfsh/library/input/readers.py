"""The readers, which go through the files whose names come out of a queue."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfsh.errors import TfshTypeError
from tfsh.graph.calls import builds, function
from tfsh.graph.nodes import Tensor
from tfsh.graph.wording import shown
from tfsh.library.input.queues import QueueBase
from tfsh.ops.core.building import build
from tfsh.ops.input import readers


class ReaderResult(NamedTuple):
    key: Tensor
    value: Tensor


class ReaderBase:
    MEMBERS = ("read",)
    reader_ref: Tensor

    @builds
    def read(self, queue: Any, name: str | None = None) -> ReaderResult:
        """Two strings: where the next record came from, and the record."""
        if not isinstance(queue, QueueBase):
            message = f"a reader takes a queue of the names of files, not {shown(queue)}"
            raise TfshTypeError("bad-argument", message, help='make one: `train.string_input_producer(["a.csv"])`')
        return ReaderResult(*builds(build)(readers.READ, self.reader_ref, queue.queue_ref, name=name))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


@function("TextLineReader", example=readers.TEXT_LINE_READER.example)
class TextLineReader(ReaderBase):
    """A reader whose `read(queue)` gives a key and the next line, after each file's `skip_header_lines`."""

    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        self.reader_ref = build(readers.TEXT_LINE_READER, skip_header_lines=skip_header_lines, name=name)


@function("WholeFileReader", example=readers.WHOLE_FILE_READER.example)
class WholeFileReader(ReaderBase):
    """A reader whose `read(queue)` gives the name of the next file, and all that it holds."""

    def __init__(self, name: str | None = None) -> None:
        self.reader_ref = build(readers.WHOLE_FILE_READER, name=name)


@function("TFRecordReader", example=readers.TF_RECORD_READER.example)
class TFRecordReader(ReaderBase):
    """A reader whose `read(queue)` gives a key and the next record of a TFRecord file."""

    def __init__(self, name: str | None = None, options: Any = None) -> None:
        compression = getattr(options, "compression_type", options)
        self.reader_ref = build(readers.TF_RECORD_READER, compression_type=compression, name=name)


@function("FixedLengthRecordReader", example=readers.FIXED_LENGTH_READER.example)
class FixedLengthRecordReader(ReaderBase):
    """A reader whose `read(queue)` gives a key and the next `record_bytes` bytes, after each file's header."""

    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        *,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        sizes = {"record_bytes": record_bytes, "header_bytes": header_bytes, "footer_bytes": footer_bytes}
        self.reader_ref = build(readers.FIXED_LENGTH_READER, encoding=encoding, name=name, **sizes)
