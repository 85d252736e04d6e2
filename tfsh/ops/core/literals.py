"""Turn a host value into the value of a Const, by TensorFlow's rules.

Written numbers must suit the dtype (2.0 is no int32), while a NumPy array is cast without a word.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import TfshError, TfshOverflowError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Node
from tfsh.graph.shapes import Dimension, Shape
from tfsh.graph.wording import shown

_NESTED = (list, tuple, range, Shape)
# The kinds of written value that each kind of dtype takes.
_TAKES = {"f": "fib", "c": "fib", "i": "ib", "u": "ib", "b": "b", "O": "O"}


def to_literal(value: Any, dtype: DType | None = None, sizes: tuple[int, ...] | None = None) -> Literal:
    if sizes is None:
        # Nearly every constant is a number written beside an operator.
        is_float = dtype is dtypes.float32
        if type(value) is float and (is_float or dtype is None) and -1e38 < value < 1e38:
            return Literal(dtypes.float32, (), np.array(value, np.float32))
        if type(value) is int and (is_float or dtype is None or dtype is dtypes.int32) and -(2**31) <= value < 2**31:
            return Literal(dtype or dtypes.int32, (), np.array(value, dtype.numpy if dtype else np.int32))
    with np.errstate(all="ignore"):
        if hasattr(value, "__array__"):
            array = _from_array(np.asarray(value), dtype)
        elif sizes is not None and 0 in sizes and value is not None:
            array = np.empty(sizes, (dtype or dtypes.float32).numpy)
        else:
            array = _from_written(value, dtype)
    if sizes is not None and array.size > math.prod(sizes):
        raise TfshValueError(
            "bad-constant",
            f"{array.size} values do not fit the shape {list(sizes)}, which holds {math.prod(sizes)}",
            help=f"leave the shape out, and it will be {list(array.shape)}",
        )
    return Literal(as_dtype(array.dtype), array.shape if sizes is None else sizes, array)


def to_strings(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any] | None:
    """The array as a string tensor holds it, `bytes` in an object array. None if it is not all text."""
    items = array.ravel().tolist()
    if not all(isinstance(item, str | bytes) for item in items):
        return None
    strings = np.empty(len(items), object)
    strings[:] = [item.encode("utf-8", "surrogateescape") if isinstance(item, str) else item for item in items]
    return strings.reshape(array.shape)


def _from_array(array: np.ndarray[Any, Any], dtype: DType | None) -> np.ndarray[Any, Any]:
    wanted = dtype or as_dtype(array.dtype)
    if wanted is dtypes.string:
        strings = to_strings(array)
        if strings is None:
            raise TfshTypeError(
                "bad-constant",
                "this array holds numbers and text together" if dtype is None else "this array does not hold text",
                help="a tensor has one dtype; pick columns of one kind, or convert them: `table.astype(np.float32)`",
            )
        return strings
    limits.check_array(array.shape, wanted.numpy.itemsize)
    try:
        return array.astype(wanted.numpy, order="C")
    except (TypeError, ValueError):
        message = f"this array holds text, which cannot become {wanted.name}"
        raise TfshValueError("bad-constant", message, help="pick the columns that hold numbers") from None


def _from_written(value: Any, dtype: DType | None) -> np.ndarray[Any, Any]:
    if value is None:
        message = "`none` cannot become a tensor"
        advice = "a function with no `return` gives `none`, and so does `gradients` where there is no gradient"
        raise TfshValueError("bad-constant", message, help=advice).about(None, "holds nothing")
    limits.check_nesting(value)
    kinds = {_kind_of(leaf): leaf for leaf in _leaves(value)}
    wanted = dtype or _natural_dtype(kinds)
    for kind, leaf in kinds.items():
        if kind not in _TAKES[wanted.numpy.kind]:
            raise _unsuited(leaf, kind, wanted, chosen=dtype is not None)
    try:
        array = np.array(value, np.int64 if wanted.is_integer else wanted.numpy)
    except OverflowError:
        message = "this number is too large for any tensor of whole numbers"
        raise TfshOverflowError("bad-constant", message, help="write it as a float, such as 1e20") from None
    except ValueError:
        raise _ragged() from None
    if wanted is dtypes.string:
        strings = to_strings(array)
        if strings is None:
            raise _ragged()
        return strings
    narrowed = array.astype(wanted.numpy, copy=False)
    return array if dtype is None and wanted.is_integer and (narrowed != array).any() else narrowed


def _leaves(value: Any) -> Iterator[Any]:
    pending = [(value, 0)]
    while pending:
        item, depth = pending.pop()
        if depth > limits.TENSOR_AXES:
            message = f"a tensor has at most {limits.TENSOR_AXES} axes"
            raise TfshValueError("bad-constant", message, help="check for a list that holds itself")
        if isinstance(item, range):
            limits.check_array([max(0, (item.stop - item.start) // item.step)], 48)
            yield from item[:1]
        elif isinstance(item, _NESTED):
            pending.extend((inner, depth + 1) for inner in item)
        else:
            yield item


def _kind_of(leaf: Any) -> str:
    if isinstance(leaf, np.ndarray | np.generic):
        return "O" if leaf.dtype.kind in "SU" else leaf.dtype.kind.replace("u", "i")
    if isinstance(leaf, Dimension):
        return "?" if leaf.value is None else "i"
    return {bool: "b", int: "i", float: "f", str: "O", bytes: "O"}.get(type(leaf), "?")


def _natural_dtype(kinds: dict[str, Any]) -> DType:
    for kind, dtype in (("O", dtypes.string), ("f", dtypes.float32), ("i", dtypes.int32), ("b", dtypes.bool_)):
        if kind in kinds:
            own = getattr(kinds[kind], "dtype", None)
            keeps_own = own is not None and len(kinds) == 1 and kind != "O" and own.itemsize < 8
            return as_dtype(own) if keeps_own else dtype
    return dtypes.float32


def _unsuited(leaf: Any, kind: str, dtype: DType, chosen: bool) -> TfshError:
    if isinstance(leaf, Node):
        return TfshTypeError(
            "needs-a-value",
            f"a constant is made from values that exist now, and {leaf.label} is a node",
            help="use the node as it is; `stack([a, b])` joins several into one tensor",
        ).about(leaf, "has no value until a run")
    if leaf is None or isinstance(leaf, Dimension):
        advice = "in reshape, write -1 for the size to work out; `shape(x)[0]` gives a size during the run"
        if isinstance(leaf, Dimension):
            advice = "this size is not known until a run: `shape(x)[0]` gives it then; a variable needs fixed sizes"
        return TfshTypeError("bad-constant", "a tensor cannot hold `?` or `none`", help=advice)
    if kind == "?":
        advice = "call it, with its arguments in brackets" if callable(leaf) else "use numbers, text or lists of them"
        return TfshTypeError("bad-constant", f"{shown(leaf)} cannot become a tensor", help=advice)
    if not chosen:
        message = f"a tensor has one dtype, and this mixes text with {shown(leaf)}"
        return TfshTypeError("bad-constant", message, help="keep the text and the numbers in separate tensors")
    advice = {
        "f": "write a whole number here, or make the tensor a float where it is built: 1.0 for 1, `f32` for `i32`",
        "O": "leave out the quotes, or use the dtype string",
    }.get(kind, "write `true` or `false`" if dtype is dtypes.bool_ else "put it in quotes, or use as_string")
    return TfshTypeError(
        "dtype-mismatch", f"{shown(leaf)} cannot become {dtype.name}, the dtype needed here", help=advice
    )


def _ragged() -> TfshError:
    return TfshValueError(
        "bad-constant",
        "these rows differ in length, and a tensor is a full grid",
        help="give every row the same number of items",
    )
