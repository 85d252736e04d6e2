"""Nodes and graphs as TensorFlow's NodeDef and GraphDef messages, and any message as text."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from tfsh.errors import LimitError
from tfsh.formats.attr_values import Message, write_attr
from tfsh.formats.function_defs import add_function, function_keys, is_plain
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation
from tfsh.ops.control.flow import was_rewired

# The version of the GraphDef format that TensorFlow 1.13 writes.
PRODUCER = 27


def node_def(op: Operation) -> Message:
    from tfsh.graph.messages import NodeDef

    node = NodeDef()
    _write_node(node, op)
    for index, tensor in enumerate(op.inputs):
        if was_rewired(op, tensor):  # TensorFlow spells such an edge in full here, though not in a GraphDef.
            node.input[index] = tensor.name
    return node


def graph_def(graph: Graph, add_shapes: bool = False) -> Message:
    message = graph_def_of(graph.operations)
    if add_shapes:
        for op, node in zip(graph.operations, message.node, strict=True):
            if op.outputs:
                write_attr(node.attr["_output_shapes"], tuple(tensor.shape for tensor in op.outputs))
    return message


def graph_def_of(operations: Iterable[Operation]) -> Message:
    from tfsh.graph.messages import GraphDef

    message = GraphDef()
    message.versions.producer = PRODUCER
    for op in operations:
        _write_with_functions(message.node.add(), op, message.library)
    return message


def _write_with_functions(node: Message, op: Operation, library: Message) -> None:
    _write_node(node, op)
    for key in function_keys(op):
        if is_plain(op.attrs[key]):
            closed = key == "dataset_factory"
            node.attr[key].func.name = add_function(library, op.attrs[key], _write_with_functions, closed=closed)


def _write_node(node: Message, op: Operation) -> None:
    node.name, node.op, node.device = op.name, op.type, op.device
    node.input.extend([tensor.name if tensor.value_index else tensor.op.name for tensor in op.inputs])
    node.input.extend([f"^{other.name}" for other in op.control_inputs])
    for key, value in op.attrs.items():
        write_attr(node.attr[key], value, op.op_def.attrs.get(key))


def serialized(message: Message) -> bytes:
    """The binary form. The same graph always gives the same bytes."""
    from google.protobuf.message import EncodeError

    try:
        return message.SerializeToString(deterministic=True)
    except EncodeError:
        advice = "feed large data through a placeholder, and keep large weights with `save`"
        raise LimitError("too-large", "a GraphDef holds at most 2 GB", help=advice) from None


def proto_text(message: Message) -> str:
    """The message as TensorFlow prints it: attrs sorted, and a line end after each line."""
    from google.protobuf import text_format

    text = text_format.MessageToString(message, as_utf8=False)
    return re.sub(r"(?m)^( *(?:f|float_val|scomplex_val): )(\S+)$", _in_full, text)


def _in_full(field: re.Match[str]) -> str:
    """TensorFlow shows what a float32 really holds: 0.1 is 0.10000000149011612."""
    return field[1] + repr(float(np.float32(field[2])))
