"""The op types that take the features out of serialized `train.Example` messages."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import counted
from tfsh.ops.input.handles import input_op
from tfsh.ops.input.text import sparse_rows

# The field of a Feature that holds each dtype.
LISTS = {dtypes.float32: "float_list", dtypes.int64: "int64_list", dtypes.string: "bytes_list"}


def decoded(serialized: bytes) -> Any:
    from google.protobuf.message import DecodeError

    from tfsh.graph.messages import Example

    try:
        return Example.FromString(serialized)
    except (DecodeError, UnicodeDecodeError):
        message = f"this record is not a serialized Example: it starts with {serialized[:20]!r}"
        raise InvalidArgumentError("bad-record", message, help="write `example.SerializeToString()`") from None


def _values(features: Any, key: str, dtype: DType) -> list[Any] | None:
    kind = features[key].WhichOneof("kind") if key in features else None
    if kind and kind != LISTS.get(dtype):
        held = next(each for each in LISTS if LISTS[each] == kind)
        message = f"the feature {key!r} holds {held.name}, and is read as {dtype.name}"
        raise InvalidArgumentError("bad-record", message, help=f"read it as {held.short}, and cast it afterwards")
    return list(getattr(features[key], kind).value) if kind else None


def _dense(features: Any, key: str, dtype: DType, sizes: tuple[int, ...], default: Array) -> Any:
    values, count = _values(features, key, dtype), math.prod(sizes)
    if values is None and not default.size and count:
        message = f"the feature {key!r} is required, and this Example lacks it"
        advice = f"its features are {sorted(features)!s:.200}; check the name, or give a `default_value`"
        raise InvalidArgumentError("bad-record", message, help=advice)
    values = default.ravel().tolist() if values is None else values
    if len(values) != count:
        message = f"the feature {key!r} holds {counted(len(values), 'value')}, and is read as the shape {list(sizes)}"
        advice = f"give it the shape [{len(values)}], or use VarLenFeature if its length varies"
        raise InvalidArgumentError("bad-record", message, help=advice)
    return values


def _parsed(op: Operation, serialized: Array, keys: Sequence[str], defaults: Sequence[Array]) -> list[Array]:
    """`keys` has those of the sparse features, and then those of the dense ones."""
    examples, attrs = [decoded(each).features.feature for each in serialized.flat], op.attrs
    sparse = [
        sparse_rows([_values(each, key, dtype) or [] for each in examples], dtype)
        for key, dtype in zip(keys, attrs["sparse_types"], strict=False)
    ]
    if not serialized.ndim:
        sparse = [each._replace(indices=each.indices[:, 1:], dense_shape=each.dense_shape[1:]) for each in sparse]
    results = [each[part] for part in range(3) for each in sparse]
    for key, dtype, shape, default in zip(
        keys[len(sparse) :], attrs["Tdense"], attrs["dense_shapes"], defaults, strict=True
    ):
        rows = [_dense(each, key, dtype, shape.sizes, default) for each in examples]
        results.append(np.array(rows, dtype.numpy).reshape(serialized.shape + shape.sizes))
    return results


def _parse_one(xp: Namespace, serialized: Array, *defaults: Array, op: Operation) -> list[Array]:
    return _parsed(op, serialized, op.attrs["sparse_keys"] + op.attrs["dense_keys"], defaults)


def _parse_batch(xp: Namespace, serialized: Array, names: Array, *rest: Array, op: Operation) -> list[Array]:
    count = op.attrs["Nsparse"] + op.attrs["Ndense"]
    return _parsed(op, serialized, [key.item().decode() for key in rest[:count]], rest[count:])


def _shapes(op: Operation, rank: int, advice: str) -> list[Shape]:
    serialized, count = op.inputs[0], len(op.attrs["sparse_types"])
    known = serialized.shape.merge(Shape.of_rank(rank))
    if known is None:
        wanted = "a vector of records" if rank else "one record"
        message = f"{op.type} takes {wanted}, and {serialized.label} is {serialized.type_text}"
        raise TfshValueError("wrong-rank", message, help=advice)
    if any(shape.sizes is None for shape in op.attrs["dense_shapes"]):
        message = "the shape of a FixedLenFeature has no unknown size"
        raise TfshValueError("bad-shape", message, help="use VarLenFeature for one whose length varies")
    sparse = (Shape([None, rank + 1]), Shape([None]), Shape([rank + 1]))
    dense = [Shape(known.dims + shape.dims) for shape in op.attrs["dense_shapes"]]
    return [shape for shape in sparse for _ in range(count)] + dense


def _outputs(count: str) -> str:
    return (
        f"sparse_indices: {count} * int64, sparse_values: sparse_types, sparse_shapes: {count} * int64, "
        "dense_values: Tdense"
    )


_TYPES = {"sparse_types": Attr("list(type)"), "Tdense": Attr("list(type)"), "dense_shapes": Attr("list(shape)")}
WITH_EXAMPLE = (
    "age = train.Feature(int64_list=train.Int64List(value=[7]))\n"
    'record = train.Example(features=train.Features(feature={"age": age})).SerializeToString()\n'
)

PARSE_SINGLE_EXAMPLE = input_op(
    "ParseSingleExample",
    f"serialized: string, dense_defaults: Tdense -> {_outputs('num_sparse')}",
    {"num_sparse": Attr("int"), "sparse_keys": Attr("list(string)"), "dense_keys": Attr("list(string)"), **_TYPES},
    _parse_one,
    "Takes the features out of one serialized Example.",
    WITH_EXAMPLE + 'run parse_single_example(record, {"age": FixedLenFeature([], i64)})',
    shape=lambda op: _shapes(op, 0, "use parse_example for a batch"),
    stateful=False,
)
PARSE_EXAMPLE = input_op(
    "ParseExample",
    "serialized: string, names: string, sparse_keys: Nsparse * string, dense_keys: Ndense * string, "
    f"dense_defaults: Tdense -> {_outputs('Nsparse')}",
    {"Nsparse": Attr("int"), "Ndense": Attr("int"), **_TYPES},
    _parse_batch,
    "Takes the features out of a batch of serialized Examples.",
    WITH_EXAMPLE + 'run parse_example([record, record], {"age": FixedLenFeature([], i64)})',
    shape=lambda op: _shapes(op, 1, "use parse_single_example for one record"),
    stateful=False,
)
