"""Batches of sequences that differ in length, each padded to that of the longest."""

from __future__ import annotations

from typing import Any

from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.checking import any_outside
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.core.sizes import replaced
from tfsh.ops.core.sources import constant
from tfsh.ops.math import reductions


def _reversed_shape(op: Operation) -> Shape:
    x, lengths = op.inputs
    with_rank(op, lengths, 1, "give one length for each example, as in `[3, 1]`")
    time, batch, dims = op.attrs["seq_dim"], op.attrs["batch_dim"], x.shape.dims
    if time == batch or min(time, batch) < 0 or (dims is not None and max(time, batch) >= len(dims)):
        message = f"`seq_axis` and `batch_axis` are two different axes of {x.label}, not {time} and {batch}"
        error = TfshValueError("bad-axis", message, help="for [batch, time, ...], write `seq_axis=1, batch_axis=0`")
        raise error.about(x, f"is {x.type_text}")
    if dims is not None and not lengths.shape.fits(Shape([dims[batch]])):
        message = f"{x.label} has {dims[batch]} examples, and {lengths.label} has the shape {lengths.shape.text}"
        raise TfshValueError("shape-mismatch", message, help="give one length for each example")
    if dims is None or dims[batch] is not None:
        return x.shape
    return Shape(replaced(dims, batch, lengths.shape.num_elements()))


def _reverse_each(xp: Namespace, x: Array, lengths: Array, *, seq_dim: int, batch_dim: int) -> Array:
    count = x.shape[seq_dim]
    if any_outside(xp, lengths, count + 1):
        message = f"the sequences have {count} steps, and a length is not between 0 and that"
        raise InvalidArgumentError("index-out-of-range", message, help="count only the steps before the padding")
    times, ends = xp.arange(count), lengths[:, None]
    rows = xp.moveaxis(x, (batch_dim, seq_dim), (0, 1))
    turned = rows[xp.arange(len(rows))[:, None], xp.where(times < ends, ends - 1 - times, times)]
    return xp.moveaxis(turned, (0, 1), (batch_dim, seq_dim))


REVERSE_SEQUENCE = OpDef(
    "ReverseSequence",
    "input: T, seq_lengths: Tlen -> output: T",
    {
        "seq_dim": Attr("int"),
        "batch_dim": Attr("int", 0),
        "T": type_attr(),
        "Tlen": type_attr(dtypes.INDICES, dtypes.int64),
    },
    summary="Reverses each sequence of a batch within its own length.",
    shape=_reversed_shape,
    kernel=_reverse_each,
    gradient=(lambda op, dy: reverse_sequence(dy, op.inputs[1], op.attrs["seq_dim"], op.attrs["batch_dim"]), None),
    example="run reverse_sequence([[1.0, 2.0, 3.0], [4.0, 5.0, 0.0]], [3, 2], seq_axis=1)",
)


@function("reverse_sequence", example=REVERSE_SEQUENCE.example)
def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Each example read backwards along `seq_axis`, as far as its own length. The padding stays at the end."""
    time, batch = seq_dim if seq_axis is None else seq_axis, batch_dim if batch_axis is None else batch_axis
    if time is None:
        message = "reverse_sequence must be told which axis is the time"
        raise TfshTypeError("missing-argument", message, help="for [batch, time, ...], write `seq_axis=1`")
    return build(REVERSE_SEQUENCE, input, seq_lengths, seq_dim=time, batch_dim=batch, name=name)


@function("sequence_mask", example="run sequence_mask([1, 3, 2], 4)")
def sequence_mask(lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool_, name: str | None = None) -> Tensor:
    """A row for each length, which is true in that many places and false in the padding. `maxlen` is its width."""
    with name_scope(name, "SequenceMask"):
        lengths = convert(lengths)
        width = reductions.reduce_max(lengths) if maxlen is None else convert(maxlen)
        if width.shape.ndims not in (None, 0):
            message = f"`maxlen` is one number, and {width.label} has the shape {width.shape.text}"
            raise TfshValueError("wrong-rank", message, help="leave it out to use the greatest length")
        places = build(ranges.RANGE, constant(0, width.dtype), width, constant(1, width.dtype))
        mask: Tensor = places < build(CAST, shapes.expand_dims(lengths, -1), DstT=width.dtype.base_dtype)
        return mask if dtype is None or as_dtype(dtype) is dtypes.bool_ else build(CAST, mask, DstT=as_dtype(dtype))
