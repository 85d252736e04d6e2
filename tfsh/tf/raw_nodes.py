"""Nodes made by their op type's name, with attrs as protocol messages. An exported program builds gradients so."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tfsh.catalog import PythonName, in_python
from tfsh.errors import TfshError, TfshValueError
from tfsh.formats.attr_values import Message, read_attr, write_attr
from tfsh.graph.calls import builds
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import Shape, as_shape
from tfsh.ops.arrays import fills, strided
from tfsh.ops.core.building import build
from tfsh.ops.core.literals import to_literal
from tfsh.ops.math import arithmetic


def op_by_type(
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


def _public(op_def: OpDef) -> Callable[..., Tensor]:
    return builds(lambda x, y, name=None: build(op_def, x, y, name=name), op_def.name)


# An exported program calls these ops by name. People write them as `/`, `//`, `%` and `x[...]`.
REALDIV = PythonName(("realdiv",), _public(arithmetic.REAL_DIV))
FLOOR_DIV = PythonName(("floor_div",), _public(arithmetic.FLOOR_DIV))
FLOORMOD = PythonName(("floormod",), _public(arithmetic.FLOOR_MOD))


@in_python("strided_slice")
@builds
def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: None = None,
    name: str | None = None,
) -> Tensor:
    """From `begin` to `end` on each axis. Bit n of a mask speaks of the nth part of the index."""
    masks = zip(strided.MASKS, (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask), strict=True)
    strides = fills.ones_like(begin) if strides is None else strides
    return build(strided.STRIDED_SLICE, input_, begin, end, strides, name=name, **dict(masks))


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


def shape_proto(shape: Shape) -> Message:
    return _as_attr(shape).shape
