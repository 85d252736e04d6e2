"""The attributes and methods that programs may use. They are a fixed list: nothing reaches Python's own objects."""

from __future__ import annotations

import functools
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from tfsh.errors import Span, TfshError
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import Dimension, Shape
from tfsh.lang.blame import blame
from tfsh.lang.functions import LibraryFunction
from tfsh.lang.host import members as host
from tfsh.lang.host.messages import for_programs
from tfsh.lang.host.templates import Template
from tfsh.lang.library import MISSING, Namespace, has_names_under, names_under
from tfsh.lang.machine import Machine
from tfsh.lang.names import bound_value
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node

_PYTHON_FUNCTIONS = (FunctionType, MethodType, BuiltinFunctionType, functools.partial)
_OF_ANY_TENSOR = ("name", "shape", "dtype", "op", "graph", "device", "get_shape", "eval")
_UPDATES = ("assign", "assign_add", "assign_sub")
_EDGES = ("inputs", "outputs", "control_inputs")
_FINDING = ("get_operations", "get_operation_by_name", "get_tensor_by_name")

# What programs may reach of the graph's objects. Any other class lists its own, as MEMBERS.
_REACHABLE: dict[type, tuple[str, ...]] = {
    Tensor: (*_OF_ANY_TENSOR, "value_index", "consumers", "set_shape", "assign"),
    Variable: (
        *_OF_ANY_TENSOR,
        *_UPDATES,
        "trainable",
        "initial_value",
        "initializer",
        "value",
        "initialized_value",
        "load",
        "read_value",
    ),
    Operation: ("name", "type", "device", "graph", *_EDGES, "node_def", "op_def", "get_attr", "run"),
    Graph: (*_FINDING, "finalize", "finalized", "as_default", "as_graph_def"),
    OpDef: ("name",),
    Shape: ("ndims", "as_list", "num_elements"),
    Dimension: ("value",),
    DType: ("name", "base_dtype"),
}


def attribute_names(value: object) -> list[str]:
    if path := _path_of(value):
        return names_under(path)
    return [*_own_names(value), *host.member_names(value), *["format"] * isinstance(value, str)]


def _has_attribute(machine: Machine, value: object, name: str) -> bool:
    if path := _path_of(value):
        return machine.library.get(f"{path}.{name}") is not MISSING
    return name in _own_names(value) or name in attribute_names(value)


def _path_of(value: object) -> str:
    """The path of a namespace, or of a class with functions under it, such as ``data.Dataset``."""
    if isinstance(value, LibraryFunction) and value.entry and has_names_under(f"tf.{value.name}"):
        return f"tf.{value.name}"
    return value.path if isinstance(value, Namespace) else ""


def _own_names(value: object) -> tuple[str, ...]:
    return _REACHABLE.get(type(value)) or getattr(value, "MEMBERS", ())


def get_attribute(machine: Machine, value: object, name: str, span: Span) -> Any:
    if name in _own_names(value):
        found = getattr(value, name)
        found = list(found) if name in _EDGES and isinstance(found, tuple) else for_programs(found)
    elif (path := _path_of(value)) or _own_names(value):
        found = machine.library.get(f"{path}.{name}") if path else MISSING
        if found is MISSING:
            from tfsh.lang.hints.attributes import unknown_attribute

            raise unknown_attribute(value, name, attribute_names(value), span)
    elif name == "format" and isinstance(value, str):
        found = _format_method(machine, value, span)
    else:
        found = host.member(value, name)
    return LibraryFunction(name, found) if isinstance(found, _PYTHON_FUNCTIONS) else found


def _format_method(machine: Machine, text: str, span: Span) -> host.Method:
    """Its fields reach just what a program's own dots do."""

    def fill(text: str, /, *values: Any, **named: Any) -> str:
        return Template(values, named, lambda value, name: get_attribute(machine, value, name, span)).fill(text)

    return host.Method("format", fill, text)


def _attribute(scope: Scope, node: Node) -> Code:
    base, name = node.children[0], node.children[1].text
    owner, span, machine = scope.compile(base), scope.span(node), scope.machine

    def of_value(frame: Frame) -> Any:
        value = owner(frame)
        try:
            return get_attribute(machine, value, name, span)
        except TfshError as error:
            blame(error, span, [(base, value)])
            raise

    def of_name(frame: Frame) -> Any:
        # `train.AdamOptimizer` reaches the library even while `train` is bound, to what has no such attribute.
        if base.text not in ("tf", "np") and _has_attribute(machine, bound(frame), name):
            return of_value(frame)
        found = machine.library.get(path)
        return of_value(frame) if found is MISSING else found

    path, bound = f"{base.text}.{name}", bound_value(scope, base.text)
    return of_name if base.type == "NAME" else of_value


RULES: dict[str, Rule] = {"attribute": _attribute}
