"""Add a node of any op type: convert its inputs, infer its attrs, and check both against its `OpDef`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Argument, Attr, OpDef
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.wording import shown
from tfsh.ops import dtype_errors
from tfsh.ops.conversion import convert


def build(g: Graph, op_def: OpDef, *inputs: Any, name: str | None = None, **attrs: Any) -> Any:
    """Add the node, and give its tensor, a list if it has several or a list of them, or else the operation.

    A host value among the inputs becomes a Const named after the argument, such as ``Sum/input``.
    An attr that is None gets its default.
    """
    op = build_op(g, op_def, inputs, name, attrs)
    if op_def.has_one_output:
        return op.outputs[0]
    return list(op.outputs) if op_def.outputs else op


def build_op(g: Graph, op_def: OpDef, inputs: tuple[Any, ...], name: str | None, given: dict[str, Any]) -> Operation:
    scopes, outer = g.scopes, g.scopes.name
    scopes.name = scope = g.scope_name(op_def.name if name is None else name)
    try:
        attrs = {key: _checked(op_def, key, value) for key, value in given.items() if value is not None}
        tensors: list[Tensor] = []
        variables: list[Tensor] = []
        for argument, value in zip(op_def.inputs, inputs, strict=True):
            if op_def.is_list(argument):
                tensors += _list_input(g, op_def, argument, value, attrs)
            else:
                tensors.append(_input(g, op_def, argument, value, attrs, tensors))
                if argument.is_ref:
                    variables.append(tensors[-1])
        attrs = {**op_def.defaults, **attrs}
        if len(attrs) < len(op_def.attrs):
            missing = next(key for key in op_def.attrs if key not in attrs)
            message = f"{op_def.name} needs a value for `{missing}`"
            raise TfshTypeError("missing-argument", message, help=f"pass {missing}=...")
        if not variables:
            return g.create_op(op_def, tensors, attrs, scope)
        with g.colocate_with(variables[0]):
            scopes.colocation += tuple(tensor.op for tensor in variables[1:])
            return g.create_op(op_def, tensors, attrs, scope)
    finally:
        scopes.name = outer


def _input(
    g: Graph, op_def: OpDef, argument: Argument, value: Any, attrs: dict[str, Any], earlier: list[Tensor]
) -> Tensor:
    """Convert one input. The first input of a dtype attr fixes that attr for the rest."""
    key = argument.dtype_attr
    wanted = argument.dtype or attrs.get(key)
    if isinstance(value, Variable):
        value = value.ref if argument.is_ref else value.read
    if not isinstance(value, Tensor):
        value = _converted(g, op_def, argument, value, wanted)
    dtype = value.dtype.base_dtype
    if wanted is None:
        allowed = op_def.attrs[key].allowed
        if allowed and dtype not in allowed:
            raise dtype_errors.not_allowed(op_def, argument.name, value, allowed)
        attrs[key] = dtype
    elif dtype is not wanted:
        raise dtype_errors.mismatch(op_def, argument, value, wanted, earlier)
    if argument.is_ref and not value.dtype.is_ref:
        raise TfshTypeError(
            "not-a-variable",
            f"{op_def.name} works on a variable, and {value.label} is a plain tensor",
            help="only a variable keeps a value between runs; make one with `var`",
        ).about(value, "is not a variable")
    return value


def _converted(g: Graph, op_def: OpDef, argument: Argument, value: Any, wanted: DType | None) -> Tensor:
    preferred = None if wanted else op_def.attrs[argument.dtype_attr].default
    try:
        return convert(g, value, argument.name, wanted, preferred)
    except TfshError as error:
        if value is None:
            error.message = f"the input `{argument.name}` of {op_def.name} is `none`, which cannot become a tensor"
        raise


def _list_input(g: Graph, op_def: OpDef, argument: Argument, values: Any, attrs: dict[str, Any]) -> list[Tensor]:
    if not isinstance(values, list | tuple):
        message = f"`{argument.name}` of {op_def.name} is a list of tensors"
        raise TfshTypeError("bad-argument", message, help="put the tensors in square brackets: [a, b]")
    key = argument.dtype_attr
    if not argument.count_attr:
        tensors = [convert(g, value, f"{argument.name}_{index}") for index, value in enumerate(values)]
        attrs[key] = tuple(tensor.dtype.base_dtype for tensor in tensors)
        return tensors
    stated = (value.dtype.base_dtype for value in values if isinstance(value, Tensor))
    wanted = argument.dtype or attrs.get(key) or next(stated, None)
    tensors = [
        value.ref
        if argument.is_ref and isinstance(value, Variable)
        else convert(g, value, f"{argument.name}_{index}", None, wanted or op_def.attrs[key].default)
        for index, value in enumerate(values)
    ]
    least = op_def.attrs[argument.count_attr].minimum or 0
    if len(tensors) < least or attrs.setdefault(argument.count_attr, len(tensors)) != len(tensors):
        needed = attrs.get(argument.count_attr, f"at least {least}")
        message = f"{op_def.name} needs {needed} tensors in `{argument.name}`, and got {len(tensors)}"
        raise TfshValueError("bad-argument", message, help="check how the list was made")
    if tensors:
        wanted = wanted or tensors[0].dtype.base_dtype
        if any(tensor.dtype.base_dtype is not wanted for tensor in tensors):
            raise dtype_errors.mixed_list(op_def, tensors, wanted)
        _input(g, op_def, argument, tensors[0], attrs, [])
    return tensors


def _checked(op_def: OpDef, key: str, value: Any) -> Any:
    """An attr's value in the form that a node holds."""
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
    return f"give a number for the batch, the height, the width and the channels: {key}={[1, sizes[0], sizes[-1], 1]}"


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
