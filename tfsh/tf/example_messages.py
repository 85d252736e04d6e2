"""`train.Example` and its parts: the messages that a TFRecord file usually holds."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError
from tfsh.graph.calls import function
from tfsh.graph.wording import shown
from tfsh.ops.input.examples import WITH_EXAMPLE, decoded


def _message(kind: str, advice: str, **fields: Any) -> Any:
    from tfsh.graph import messages

    def plain(value: Any) -> Any:
        """The language holds each message in a wrapper."""
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        return getattr(value, "message", value)

    try:
        return getattr(messages, kind)(**plain(fields))
    except (TypeError, ValueError, OverflowError):
        given = ", ".join(shown(value) for value in fields.values() if value is not None)
        raise TfshTypeError("bad-argument", f"`{kind}` cannot hold {given}", help=advice) from None


def _items(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


_EXAMPLE = WITH_EXAMPLE + "train.Example.FromString(record)"


@function("train.Example", example=_EXAMPLE)
def example(*, features: Any = None) -> Any:
    """A message that holds one example's `Features`. Its `SerializeToString()` gives a record for a file."""
    return _message("Example", "write `features=train.Features(feature={...})`", features=features)


@function("train.Example.FromString", example=_EXAMPLE)
def example_from_string(serialized: Any) -> Any:
    """The Example that a record holds."""
    if not isinstance(serialized, bytes | bytearray | memoryview):
        advice = "pass a record, such as `tf_record_iterator` or a run gives"
        raise TfshTypeError("bad-argument", f"a record is a string of bytes, not {shown(serialized)}", help=advice)
    return decoded(bytes(serialized))


example.FromString = example_from_string  # type: ignore[attr-defined]


@function("train.Features", example=_EXAMPLE)
def features(*, feature: Any = None) -> Any:
    """A message that holds a dict, with a `Feature` for each name."""
    return _message("Features", 'write `feature={"age": train.Feature(...)}`', feature=feature)


@function("train.Feature", example=_EXAMPLE)
def feature(*, bytes_list: Any = None, float_list: Any = None, int64_list: Any = None) -> Any:
    """A message that holds a `BytesList`, a `FloatList` or an `Int64List`."""
    lists = {"bytes_list": bytes_list, "float_list": float_list, "int64_list": int64_list}
    return _message("Feature", "match the keyword to the list: `int64_list=train.Int64List(value=[7])`", **lists)


@function("train.Int64List", example="train.Int64List(value=[1, 2])")
def int64_list(*, value: Any = None) -> Any:
    """A message that holds a flat list of whole numbers."""
    return _message("Int64List", "give a flat list of whole numbers: `value=[7]`", value=_items(value))


@function("train.FloatList", example="train.FloatList(value=[0.5, 2.0])")
def float_list(*, value: Any = None) -> Any:
    """A message that holds a flat list of numbers, as f32."""
    return _message("FloatList", "give a flat list of numbers: `value=[0.5]`", value=_items(value))


@function("train.BytesList", example='train.BytesList(value=["cat"])')
def bytes_list(*, value: Any = None) -> Any:
    """A message that holds a list of strings."""
    if isinstance(value := _items(value), list | tuple):
        value = [each.encode() if isinstance(each, str) else each for each in value]
    return _message("BytesList", "give a list of strings: `value=[array.tobytes()]`", value=value)
