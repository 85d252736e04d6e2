"""A node's attrs to and from AttrValue messages, tensors and shapes among them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.graph.dtypes import BY_ENUM, DType, string
from tfsh.graph.literal import Literal
from tfsh.graph.opdef import Attr
from tfsh.graph.shapes import UNKNOWN, Shape

# The message classes are made while the program runs, so they have no static type.
Message = Any

DATASET_FUNCTION = "tfsh_function_of_"

# The field of an AttrValue that holds each kind of attr.
FIELDS = {"type": "type", "int": "i", "float": "f", "bool": "b", "string": "s", "shape": "shape", "tensor": "tensor"}
_KINDS = {DType: "type", int: "int", float: "float", bool: "bool", str: "string", Shape: "shape", Literal: "tensor"}

# The field of a TensorProto that lists the elements of each dtype.
_LISTED_IN = {
    **dict.fromkeys(("int8", "int16", "int32", "uint8", "uint16"), "int_val"),
    **{name: f"{name}_val" for name in ("int64", "uint32", "uint64", "bool", "string")},
    "float16": "half_val",
    "float32": "float_val",
    "float64": "double_val",
    "complex64": "scomplex_val",
    "complex128": "dcomplex_val",
}
# TensorFlow lists every element of these, and packs the others into bytes.
_NEVER_PACKED = ("float16", "uint16", "bool", "string", "complex64", "complex128")


def kind_of(value: Any) -> str:
    """The kind of an attr's value, or of its items. It is empty if there are none, or for a kept message."""
    if isinstance(value, tuple):
        return kind_of(value[0]) if value else ""
    return _KINDS.get(type(value), "")


def write_attr(message: Message, value: Any, declared: Attr | None = None) -> None:
    if isinstance(value, type(message)):
        message.CopyFrom(value)
        return
    kind = declared.kind.removeprefix("list(").removesuffix(")") if declared else kind_of(value)
    if kind == "func":  # This stays only where `tfsh.formats.function_defs` cannot write the function.
        message.func.name = DATASET_FUNCTION + value.name
    elif isinstance(value, tuple | list):
        message.list.SetInParent()
        for item in value:
            items = getattr(message.list, FIELDS[kind])
            if kind in _WRITERS:
                _WRITERS[kind](items.add(), item)
            else:
                items.append(_plain(item))
    elif declared and kind == "tensor" and value is declared.default:
        _write_tensor(message.tensor, value, may_pack=False)
    elif kind in _WRITERS:
        _WRITERS[kind](getattr(message, kind), value)
    else:
        setattr(message, FIELDS[kind], _plain(value))


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    return value.enum if isinstance(value, DType) else value


def _write_shape(message: Message, shape: Shape) -> None:
    message.SetInParent()
    message.unknown_rank = shape.dims is None
    for size in shape.dims or ():
        message.dim.add(size=-1 if size is None else size)


def _write_tensor(message: Message, literal: Literal, may_pack: bool = True) -> None:
    name, listed = literal.dtype.name, literal.listed.ravel()
    message.dtype = literal.dtype.enum
    _write_shape(message.tensor_shape, Shape(literal.sizes))
    if may_pack and listed.size == math.prod(literal.sizes) > 1 and name not in _NEVER_PACKED:
        message.tensor_content = listed.astype(listed.dtype.newbyteorder("<"), copy=False).tobytes()
    else:
        getattr(message, _LISTED_IN[name]).extend(listed.view(_listed_as(literal.dtype)).tolist())


def _listed_as(dtype: DType) -> Any:
    """A float16 is listed as its bits, and a complex number as its two parts."""
    return {"float16": np.uint16, "complex64": np.float32, "complex128": np.float64}.get(dtype.name, dtype.numpy)


_WRITERS: dict[str, Any] = {"shape": _write_shape, "tensor": _write_tensor}


def read_attr(message: Message) -> Any:
    """The value as a node holds it. One that tfsh has no form for, such as a function, stays a message.

    Raises ValueError, with the reason, for a value that no program could have written.
    """
    field = message.WhichOneof("value")
    try:
        if field != "list":
            return _READERS[field](getattr(message, field))
        filled = message.list.ListFields()
        return tuple(_READERS[each.name](item) for each, items in filled[:1] for item in items)
    except KeyError:
        kept = type(message)()
        kept.CopyFrom(message)
        return kept


def _read_shape(message: Message) -> Shape:
    sizes = [dim.size for dim in message.dim]
    if any(size < -1 for size in sizes) or len(sizes) > limits.TENSOR_AXES:
        raise ValueError(f"{sizes!s:.60} is not a shape")
    return UNKNOWN if message.unknown_rank else Shape(None if size == -1 else size for size in sizes)


def _read_tensor(message: Message) -> Literal:
    dtype, sizes = BY_ENUM[message.dtype], _read_shape(message.tensor_shape).sizes
    values = getattr(message, _LISTED_IN[dtype.name])
    if sizes is None or math.prod(size or 1 for size in sizes) * dtype.numpy.itemsize >= 2**63:
        raise ValueError("its tensor has a size that is unknown or impossibly large")
    count, content = math.prod(sizes), message.tensor_content
    if content and dtype is string:
        raise KeyError(dtype)
    if content:
        if len(content) != count * dtype.numpy.itemsize:
            raise ValueError(f"{len(content)} bytes do not fill a tensor of {dtype.short}{list(sizes)}")
        listed = np.frombuffer(content, dtype.numpy.newbyteorder("<")).astype(dtype.numpy)
    elif dtype is string:
        listed = np.array(list(values), object)
    else:
        widest = {"u": np.uint64 if dtype.name == "uint64" else np.int64}.get(dtype.numpy.kind)
        listed = np.array(list(values), widest).astype(_listed_as(dtype)).view(dtype.numpy)[:count]
    return Literal(dtype, sizes, listed[:count].reshape(sizes) if listed.size >= count else listed)


_READERS: dict[str, Any] = {
    "s": lambda text: text.decode("utf-8", "surrogateescape"),
    "i": int,
    "f": float,
    "b": bool,
    "type": BY_ENUM.__getitem__,
    "shape": _read_shape,
    "tensor": _read_tensor,
}
