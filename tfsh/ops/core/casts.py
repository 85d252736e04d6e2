"""Changing a tensor's dtype, which never happens by itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import UnimplementedError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import unchanged


def _bind_cast(xp: Namespace, op: Operation) -> Callable[[Array], Array]:
    source, target = op.attrs["SrcT"], op.attrs["DstT"]
    if source is not target and dtypes.string in (source, target):
        return lambda x: _refuse_text(op)
    if xp is np and target.is_floating:
        return target.numpy.type  # It takes arrays too, and is much quicker than `astype` on a scalar.
    if source.is_floating and target.is_integer and not (xp is np and _casts_as_tensorflow()):
        return lambda x: _to_whole(xp, x, target.numpy)
    return lambda x: xp.asarray(x, source.numpy).astype(target.numpy)


@functools.cache
def _casts_as_tensorflow() -> bool:
    """NumPy leaves a float that does not fit to the processor, and only x86 does what TensorFlow's results show."""
    with np.errstate(all="ignore"):
        return bool(np.array(np.inf).astype(np.int32) < 0)


def _to_whole(xp: Namespace, x: Array, target: Any) -> Array:
    """As TensorFlow's CPU does it, where CUDA, XLA and other processors would give the nearest whole number that fits.

    What 32 or 64 bits cannot hold becomes their lowest number, and a narrower dtype then keeps the last bits.
    """
    bits = np.iinfo(np.int32 if np.can_cast(target, np.int32) else np.int64)
    x = xp.asarray(x).astype(np.promote_types(x.dtype, np.float32))
    fits = xp.abs(x) < -float(bits.min)
    return xp.where(fits, xp.where(fits, x, 0).astype(bits.dtype), bits.min).astype(target)


def _refuse_text(op: Operation) -> None:
    x, target = op.inputs[0], op.attrs["DstT"]
    advice = "turn the text into numbers before it enters the graph, as with `float(text)`"
    raise UnimplementedError(
        "not-supported",
        f"cast cannot turn {x.dtype.base_dtype.name} into {target.name}",
        help=f"`as_string({spelling(x)})` writes numbers as text" if target is dtypes.string else advice,
    ).about(x, f"is {x.type_text}")


def _cast_gradient(op: Operation, dy: Tensor) -> Tensor | None:
    source, target = op.attrs["SrcT"], op.attrs["DstT"]
    return cast(dy, source) if source.is_floating and target.is_floating else None


CAST = OpDef(
    "Cast",
    "x: SrcT -> y: DstT",
    {"SrcT": type_attr(), "DstT": type_attr(), "Truncate": Attr("bool", False)},
    summary="Converts each element to another dtype.",
    shape=unchanged,
    bind=_bind_cast,
    gradient=(_cast_gradient,),
    elementwise=True,
    example="run cast([1.8, -1.8], f64), cast([1.8, -1.8], i32), cast([true, false], f32)",
)


@function("cast", "dtypes.cast", example=CAST.example)
def cast(x: Any, dtype: Any, name: str | None = None) -> Tensor:
    """The tensor in another dtype. A float loses its fraction on the way to a whole number, and true becomes 1."""
    target = as_dtype(dtype).base_dtype
    if isinstance(x, Tensor) and x.dtype is target:
        return x
    with name_scope(name, "Cast") as scope:
        x = convert(x, "x")
        return x if x.dtype.base_dtype is target else build(CAST, x, DstT=target, name=scope)


@function("to_float", example="run to_float([1, 2])")
def to_float(x: Any, name: str | None = "ToFloat") -> Tensor:
    """Short for `cast(x, f32)`."""
    return cast(x, dtypes.float32, name)


@function("to_int32", example="run to_int32([1.8, -1.8])")
def to_int32(x: Any, name: str | None = "ToInt32") -> Tensor:
    """Short for `cast(x, i32)`, which drops the fraction."""
    return cast(x, dtypes.int32, name)


@function("to_int64", example="run to_int64([1.8, -1.8])")
def to_int64(x: Any, name: str | None = "ToInt64") -> Tensor:
    """Short for `cast(x, i64)`, which drops the fraction."""
    return cast(x, dtypes.int64, name)


@function("to_double", example="run to_double([1, 2])")
def to_double(x: Any, name: str | None = "ToDouble") -> Tensor:
    """Short for `cast(x, f64)`."""
    return cast(x, dtypes.float64, name)
