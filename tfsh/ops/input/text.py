"""From strings to numbers: lines of CSV, written numbers, raw bytes and words."""

from __future__ import annotations

import codecs
import re
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, type_attr
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import counted
from tfsh.ops.arrays.sparse import SparseTensor
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.shape_rules import unchanged
from tfsh.ops.input.handles import input_op, one

_READABLE = (dtypes.float32, dtypes.float64, dtypes.int32, dtypes.int64)
_LONGEST_INTEGER = 400


def sparse_rows(rows: list[Any], dtype: DType) -> SparseTensor:
    places = [(row, column) for row, items in enumerate(rows) for column in range(len(items))]
    values = np.array([item for items in rows for item in items], dtype.numpy)
    shape = np.array([len(rows), max(map(len, rows), default=0)], np.int64)
    return SparseTensor(np.array(places, np.int64).reshape(-1, 2), values, shape)


def _quoted(text: bytes) -> str:
    return repr(text[:60].decode(errors="replace") + "..." * (len(text) > 60))


def _number(text: bytes, dtype: DType) -> Any:
    """The number that is written there, or None."""
    try:
        if b"_" in text:
            return None
        if dtype.is_floating:
            return float(text)
        number, bound = int(text[:_LONGEST_INTEGER]), 1 << (8 * dtype.numpy.itemsize - 1)
        return number if -bound <= number < bound and len(text) <= _LONGEST_INTEGER else None
    except ValueError:
        return None


def _array(items: list[Any], dtype: DType, shape: tuple[int, ...]) -> Array:
    with np.errstate(over="ignore"):
        return np.array(items, dtype.numpy).reshape(shape)


def _bad_line(line: bytes, fault: str, advice: str) -> TfshError:
    if line.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        advice = "the file starts with a byte order mark: save it as plain UTF-8, or read it with `load`"
    return InvalidArgumentError("bad-record", f"the line {_quoted(line)} {fault}", help=advice)


def fields_of(line: bytes, delimiter: bytes, use_quotes: bool) -> list[bytes]:
    """The fields of one line. Inside quotes a delimiter is plain text, and two quotes stand for one."""
    line = line.lstrip(b"\r\n")
    if not (b"\n" in line or b"\r" in line or (use_quotes and b'"' in line)):
        return line.split(delimiter) if line else []
    mark = re.escape(delimiter)
    pattern = rb'"((?:[^"]|"")*+)"|([^"\r\n%s]*)' % mark if use_quotes else rb"(?!)()|([^\r\n%s]*)" % mark
    field, found, place = re.compile(rb"(?:%s)(%s|\Z)" % (pattern, mark)), list[bytes](), 0
    while match := field.match(line, place):
        found.append(match[2] if match[1] is None else match[1].replace(b'""', b'"'))
        if not match[3]:
            return found
        place = match.end()
    advice = "put a whole field in quotes and double each quote in it, or pass `use_quote_delim=false`"
    raise _bad_line(line, f"has a stray quote or line end in field {len(found)}", advice)


def _field_value(line: bytes, index: int, text: bytes, default: Array, dtype: DType, missing: bytes) -> Any:
    if not text or text == missing:
        if not default.size:
            raise _bad_line(line, f"has nothing in field {index}, which is required", "give that field a default: [0]")
        return default.item(0)
    value = text if dtype is dtypes.string else _number(text, dtype)
    if value is None:
        advice = 'a field has the dtype of its default: [0.0], [0] or [""]; pass over a header line with `.skip(1)`'
        raise _bad_line(line, f"has {_quoted(text)} in field {index}, which is not a valid {dtype.name}", advice)
    return value


def _decode_csv(xp: Namespace, records: Array, *defaults: Array, op: Operation) -> list[Array]:
    types, chosen = op.attrs["OUT_TYPE"], op.attrs["select_cols"]
    delimiter, missing = (op.attrs[key].encode("utf-8", "surrogateescape") for key in ("field_delim", "na_value"))
    columns: list[list[Any]] = [[] for _ in types]
    for line in records.flat:
        fields = fields_of(line, delimiter, op.attrs["use_quote_delim"])
        if chosen:
            fields = [fields[index] for index in chosen if index < len(fields)]
        if len(fields) != len(types):
            fault = f"has {counted(len(fields), 'field')}, and `record_defaults` has {len(types)}"
            advice = "give a default for each column, and check `field_delim`" if line else "filter out empty lines"
            raise _bad_line(line, fault, advice)
        for index, text in enumerate(fields):
            columns[index].append(_field_value(line, index, text, defaults[index], types[index], missing))
    return [_array(column, dtype, records.shape) for column, dtype in zip(columns, types, strict=True)]


def _csv_shapes(op: Operation) -> list[Shape]:
    chosen, defaults = list(op.attrs["select_cols"]), op.inputs[1:]
    for tensor in defaults:
        if (tensor.shape.ndims or 0) > 1 or (tensor.shape.num_elements() or 0) > 1:
            message = f"a column's default is one value, or none, and {tensor.label} is {tensor.type_text}"
            raise TfshValueError("bad-shape", message, help="write a list for each column: [[0.0], [0]]")
        if tensor.dtype.base_dtype not in (*_READABLE, dtypes.string):
            message = f"a column of a CSV line cannot be {tensor.dtype.name}"
            raise TfshValueError("dtype-not-allowed", message, help="read it as `f32`, `f64`, `i32`, `i64` or string")
    if len(op.attrs["field_delim"].encode("utf-8", "surrogateescape")) != 1:
        raise TfshValueError("bad-argument", "`field_delim` is one character", help='use "," or ";" or "\\t"')
    if chosen and (chosen != sorted(set(chosen)) or chosen[0] < 0 or len(chosen) != len(defaults)):
        message = "`select_cols` has the number of a column for each default, counted from 0 and rising"
        raise TfshValueError("bad-argument", message, help="write `select_cols=[0, 2]` for two defaults")
    return [op.inputs[0].shape] * len(defaults)


DECODE_CSV = input_op(
    "DecodeCSV",
    "records: string, record_defaults: OUT_TYPE -> output: OUT_TYPE",
    {
        "OUT_TYPE": Attr("list(type)", minimum=1),
        "field_delim": Attr("string", ","),
        "use_quote_delim": Attr("bool", True),
        "na_value": Attr("string", ""),
        "select_cols": Attr("list(int)", ()),
    },
    _decode_csv,
    "Cuts lines of CSV into a tensor for each column.",
    'run decode_csv(["1.5,cat", ",dog"], [[0.0], [""]])',
    shape=_csv_shapes,
    stateful=False,
)


@function("decode_csv", "io.decode_csv", example=DECODE_CSV.example)
def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """A tensor for each column of a line of CSV, or of a batch of lines.

    `record_defaults` has a list for each column, such as `[0.0]`. It gives the column's dtype, and stands in for an
    empty field. A column whose default is an empty list must not be empty.
    """
    layout = {"field_delim": field_delim, "use_quote_delim": use_quote_delim, "na_value": na_value}
    return build(DECODE_CSV, records, record_defaults, select_cols=select_cols, name=name, **layout)


def _to_number(xp: Namespace, strings: Array, *, out_type: DType) -> Array:
    numbers = [_number(text, out_type) for text in strings.flat]
    if None in numbers:
        message = f"{_quoted(strings.flat[numbers.index(None)])} is not a valid {out_type.name}"
        raise InvalidArgumentError("bad-record", message, help="check the text, and `out_type`")
    return _array(numbers, out_type, strings.shape)


STRING_TO_NUMBER = input_op(
    "StringToNumber",
    "string_tensor: string -> output: out_type",
    {"out_type": type_attr(_READABLE, dtypes.float32)},
    _to_number,
    "Reads each string as a number.",
    'run string_to_number(["1.5", "-2"])',
    shape=unchanged,
    stateful=False,
)


@function("string_to_number", "strings.to_number", example=STRING_TO_NUMBER.example)
def string_to_number(string_tensor: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """The number that is written in each string."""
    return build(STRING_TO_NUMBER, string_tensor, out_type=out_type, name=name)


def _decode_raw(xp: Namespace, strings: Array, *, out_type: DType, little_endian: bool) -> Array:
    lengths, width = sorted({len(text) for text in strings.flat}) or [0], out_type.numpy.itemsize
    if len(lengths) > 1:
        message = f"the strings of decode_raw need one length, and these have {lengths[0]} and {lengths[-1]} bytes"
        raise InvalidArgumentError("bad-record", message, help="decode each record before the batch is made")
    if lengths[0] % width:
        message = f"{counted(lengths[0], 'byte')} cannot be cut into numbers of {out_type.name}, which take {width}"
        raise InvalidArgumentError("bad-record", message, help="use the dtype of the array that was written")
    numbers = np.frombuffer(b"".join(strings.flat), out_type.numpy.newbyteorder("<" if little_endian else ">"))
    return numbers.astype(out_type.numpy).reshape(*strings.shape, lengths[0] // width)


DECODE_RAW = input_op(
    "DecodeRaw",
    "bytes: string -> output: out_type",
    {"out_type": type_attr((*dtypes.NUMBERS, dtypes.as_dtype("uint16"))), "little_endian": Attr("bool", True)},
    _decode_raw,
    "Reads the bytes of each string as a vector of numbers.",
    'run decode_raw("ABC", u8)',
    shape=lambda op: Shape(None if (dims := op.inputs[0].shape.dims) is None else (*dims, None)),
    stateful=False,
)


@function("decode_raw", "io.decode_raw", example=DECODE_RAW.example)
def decode_raw(bytes: Any, out_type: Any, little_endian: bool = True, name: str | None = None) -> Tensor:
    """The bytes of each string as a vector of numbers, as an array's `tobytes` wrote them."""
    return build(DECODE_RAW, bytes, out_type=out_type, little_endian=little_endian, name=name)


def _split(xp: Namespace, strings: Array, delimiter: Array, *, skip_empty: bool) -> SparseTensor:
    marks = one(delimiter, "a delimiter")
    cut = re.compile(b"[%s]" % re.escape(marks)).split if marks else re.compile(b"(?s).").findall
    rows = [[word for word in cut(text) if word or not skip_empty] if text else [] for text in strings]
    return sparse_rows(rows, dtypes.string)


def _split_shapes(op: Operation) -> list[Shape]:
    source = op.inputs[0]
    if source.shape.ndims not in (None, 1):
        message = f"string_split takes a vector of strings, and {source.label} is {source.type_text}"
        raise TfshValueError("wrong-rank", message, help="put one string in square brackets: `string_split([line])`")
    return [Shape([None, 2]), Shape([None]), Shape([2])]


STRING_SPLIT = input_op(
    "StringSplit",
    "input: string, delimiter: string -> indices: int64, values: string, shape: int64",
    {"skip_empty": Attr("bool", True)},
    _split,
    "Cuts each string of a vector into words.",
    'run string_split(["to be or", "not"]).values',
    shape=_split_shapes,
    stateful=False,
)


@function("string_split", example=STRING_SPLIT.example)
def string_split(source: Any, delimiter: Any = " ", skip_empty: bool = True) -> SparseTensor:
    """The words of a vector of strings, as `.values`, with the row and column of each in `.indices`.

    Each character of `delimiter` cuts. An empty one cuts the strings into single bytes.
    """
    marks = convert(delimiter, dtype=dtypes.string)
    return SparseTensor(*build(STRING_SPLIT, convert(source, dtype=dtypes.string), marks, skip_empty=skip_empty))
