"""Check the value that a function gives for an attr, and put it in the form that a node holds."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Attr, OpDef
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.wording import shown
from tfsh.ops.core import dtype_errors


def checked_attr(op_def: OpDef, key: str, value: Any) -> Any:
    attr = op_def.attrs[key]
    if not attr.kind.startswith("list("):
        return _checked_item(op_def, key, attr, attr.kind, value)
    if not isinstance(value, list | tuple | range | np.ndarray | Shape):
        message = f"`{key}` of {op_def.name} is a list, not {_shown(value)}"
        advice = _window_advice(key, [value]) or "put the values in square brackets"
        raise TfshTypeError("bad-argument", message, help=advice).about(value, "is not a list")
    if attr.minimum is not None and len(value) < attr.minimum:
        message = f"`{key}` of {op_def.name} needs at least {attr.minimum} items, and got {len(value)}"
        advice = _window_advice(key, list(value)) or f"`help {op_def.name}` describes its attrs"
        raise TfshValueError("bad-argument", message, help=advice).about(value, "is too short")
    return tuple(_checked_item(op_def, key, attr._replace(minimum=None), attr.kind[5:-1], item) for item in value)


def _window_advice(key: str, sizes: list[Any]) -> str:
    if key not in ("ksize", "strides") or not sizes or not all(type(size) is int for size in sizes):
        return ""
    return f"give a number for the batch, the height, the width and the channels: `{key}={[1, sizes[0], sizes[-1], 1]}`"


def _checked_item(op_def: OpDef, key: str, attr: Attr, kind: str, value: Any) -> Any:
    if kind == "type":
        dtype = as_dtype(value).base_dtype
        if attr.allowed and dtype not in attr.allowed:
            message = f"`{key}` of {op_def.name} cannot be {dtype.name}"
            raise TfshTypeError("dtype-not-allowed", message, help=f"use {dtype_errors.listing(attr.allowed)}")
        return dtype
    result = _as_kind(kind, value)
    if result is None:
        words = {"int": "a whole number", "float": "a number", "bool": "true or false", "string": "a string"}[kind]
        message = f"`{key}` of {op_def.name} is {words}, not {_shown(value)}"
        raise TfshTypeError("bad-argument", message, help=f"it is fixed when the node is built, so pass {words}")
    if attr.allowed and result not in attr.allowed:
        choices = " or ".join(f'"{choice}"' for choice in attr.allowed)
        raise TfshValueError("bad-argument", f"`{key}` of {op_def.name} cannot be {result!r}", help=f"use {choices}")
    if attr.minimum is not None and result < attr.minimum:
        message = f"`{key}` of {op_def.name} cannot be {result}"
        raise TfshValueError("bad-argument", message, help=f"use {attr.minimum} or more")
    return result


def _as_kind(kind: str, value: Any) -> Any:
    match kind:
        case "shape":
            return as_shape(value)
        case "bool":
            return bool(value) if isinstance(value, bool | np.bool_) else None
        case "string":
            text = value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value
            return text if isinstance(text, str) else None
        case "float":
            number = isinstance(value, int | float | np.integer | np.floating)
            return float(dtypes.float32.numpy.type(value)) if number else None
        case "int" if isinstance(value, float | np.floating):
            return int(value) if np.isfinite(value) else None
        case "int":
            return operator.index(value) if hasattr(value, "__index__") and np.ndim(value) == 0 else None
    return value


def _shown(value: Any) -> str:
    return f"the node {value.label}" if isinstance(value, Tensor | Variable | Operation) else shown(value)
