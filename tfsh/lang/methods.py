"""The methods of graph objects that need a session, the library or protobuf, which `tfsh.graph` knows nothing of."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.formats import op_defs
from tfsh.graph.graph import Graph
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Node, Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.lang.library import table
from tfsh.runtime.context import Context
from tfsh.runtime.session import Session


def _run(context: Context, node: Node, feed_dict: Any, session: Any) -> Any:
    if session is not None and not isinstance(session, Session):
        message = f"`session` must be a session, not {shown(session)}"
        raise TfshValueError("bad-argument", message, help="open one with `s = Session()`, or leave it out")
    return (session or context.session).run(node, feed_dict)


class OfTensor:
    MEMBERS = ("eval",)

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def eval(self, context: Context, feed_dict: Any = None, session: Any = None) -> Any:
        return _run(context, self._tensor, feed_dict, session)


class OfVariable:
    MEMBERS = ("eval", "initialized_value", "assign", "assign_add", "assign_sub")

    def __init__(self, variable: Variable) -> None:
        self._variable = variable

    def eval(self, context: Context, session: Any = None) -> Any:
        return _run(context, self._variable, None, session)

    def initialized_value(self, context: Context) -> Tensor:
        from tfsh.library.variables import initialized_value

        return initialized_value(self._graph(context), self._variable)

    def assign(self, context: Context, value: Any, use_locking: bool = False, name: str | None = None) -> Any:
        return self._update(context, "tf.assign", value, use_locking, name)

    def assign_add(self, context: Context, delta: Any, use_locking: bool = False, name: str | None = None) -> Any:
        return self._update(context, "tf.assign_add", delta, use_locking, name)

    def assign_sub(self, context: Context, delta: Any, use_locking: bool = False, name: str | None = None) -> Any:
        return self._update(context, "tf.assign_sub", delta, use_locking, name)

    def _update(self, context: Context, path: str, value: Any, use_locking: bool, name: str | None) -> Any:
        function: Any = table()[path]
        return function.call(self._graph(context), self._variable, value, use_locking=use_locking, name=name)

    def _graph(self, context: Context) -> Graph:
        self._variable.graph.site = context.site
        return self._variable.graph


class OfOperation:
    MEMBERS = ("inputs", "outputs", "control_inputs", "node_def", "op_def", "get_attr", "run")

    def __init__(self, op: Operation) -> None:
        self._op = op
        self.inputs, self.outputs, self.control_inputs = list(op.inputs), list(op.outputs), list(op.control_inputs)
        self.op_def = Definition(op.op_def)

    @property
    def node_def(self) -> Proto:
        from tfsh.formats import protos

        return Proto(protos.node_def(self._op))

    def get_attr(self, name: str) -> Any:
        op = self._op
        if name not in op.attrs:
            advice = f"its attrs are: {', '.join(sorted(op.attrs))}" if op.attrs else "it has no attrs"
            raise TfshValueError("unknown-attribute", f"{op.label} has no attr {name!r}", help=advice)
        value = op.attrs[name]
        if isinstance(value, Literal):
            return Proto(self.node_def.message.attr[name].tensor)
        if isinstance(value, Shape):
            return Proto(self.node_def.message.attr[name].shape)
        return list(map(_as_stored, value)) if isinstance(value, tuple | list) else _as_stored(value)

    def run(self, context: Context, feed_dict: Any = None, session: Any = None) -> None:
        _run(context, self._op, feed_dict, session)


def _as_stored(value: object) -> object:
    """A NodeDef holds its strings as bytes."""
    return value.encode() if isinstance(value, str) else value


class OfGraph:
    MEMBERS = ("as_default", "as_graph_def")

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def as_default(self, context: Context) -> AbstractContextManager[Any]:
        return context.using_graph(self._graph)

    def as_graph_def(self) -> Proto:
        from tfsh.formats import protos

        return Proto(protos.graph_def(self._graph))


class Definition:
    """An op type's OpDef, which prints in protobuf's text format."""

    MEMBERS = ("name",)

    def __init__(self, op_def: OpDef) -> None:
        self._op_def = op_def
        self.name = op_def.name

    def __repr__(self) -> str:

        return op_defs.op_def_text(self._op_def)


class Proto:
    """A protobuf message. It prints in text format; a GraphDef offers its nodes, and a NodeDef its plain fields."""

    _FIELDS = (("GraphDef", ("node",)), ("NodeDef", ("name", "op", "input", "device")))

    def __init__(self, message: Any) -> None:
        self.message = message
        self.MEMBERS = dict(self._FIELDS).get(message.DESCRIPTOR.name, ())

    def __getattr__(self, name: str) -> Any:
        if name not in self.MEMBERS:
            raise AttributeError(name)
        field = getattr(self.message, name)
        if name == "node":
            return [Proto(node) for node in field]
        return list(field) if name == "input" else field

    def __repr__(self) -> str:
        from tfsh.formats import protos

        return protos.proto_text(self.message)
