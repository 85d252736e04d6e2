"""Nodes made by their op type's name, with attrs as protocol messages. An exported program builds gradients so."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tfsh.catalog import in_python
from tfsh.errors import TfshError, TfshValueError
from tfsh.formats.attr_values import Message, read_attr, write_attr
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.graph import Graph
from tfsh.graph.later import later
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape, as_shape
from tfsh.ops.core.literals import to_literal


def _op_by_type(
    graph: Graph, op_type: str, inputs: Sequence[Tensor], name: str | None, attrs: Mapping[str, Message] | None
) -> Operation:
    from tfsh.formats.graphdef.nodes import FileNode
    from tfsh.formats.protos import PRODUCER
    from tfsh.graph.messages import NodeDef

    try:
        node = FileNode(NodeDef(op=op_type, input=[each.name for each in inputs], attr=attrs), PRODUCER)
        if node.op_def is None:
            message = f"tfsh has no op type {op_type}{f' with {node.lack}' if node.lack else ''}"
            raise TfshValueError("not-in-tfsh", message, help="build it from the ops that are there")
        node.check_inputs(node.op_def, inputs)
    except TfshError:
        raise
    except ValueError as fault:
        message = f"cannot make this {op_type} node: {fault}"
        raise TfshValueError("bad-argument", message, help="give it the inputs and attrs of its op type") from None
    return graph.create_op(node.op_def, inputs, node.attrs, name)


def _as_attr(value: object) -> Message:
    from tfsh.graph.messages import AttrValue

    write_attr(attr := AttrValue(), value)
    return attr


@in_python("make_tensor_proto", "contrib.util.make_tensor_proto")
def make_tensor_proto(values: Any, dtype: Any = None, shape: Any = None) -> Message:
    """A host value as the message that a Const node holds."""
    sizes = None if shape is None else as_shape(shape).sizes
    return _as_attr(to_literal(values, None if dtype is None else as_dtype(dtype).base_dtype, sizes)).tensor


@in_python("make_ndarray", "contrib.util.make_ndarray")
def make_ndarray(tensor: Message) -> np.ndarray[Any, Any]:
    """The array in such a message."""
    from tfsh.graph.messages import AttrValue

    return np.array(read_attr(AttrValue(tensor=tensor)).array)


def _shape_proto(shape: Shape) -> Message:
    return _as_attr(shape).shape


later.op_by_type, later.shape_proto = _op_by_type, _shape_proto
