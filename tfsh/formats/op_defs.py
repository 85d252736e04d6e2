"""An op type as TensorFlow's OpDef message."""

from __future__ import annotations

from tfsh.formats.attr_values import Message, write_attr
from tfsh.formats.protos import proto_text
from tfsh.graph.opdef import Argument, Attr, OpDef


def op_def_text(op_def: OpDef) -> str:
    from tfsh.graph import messages

    message = messages.OpDef(name=op_def.name, is_stateful=op_def.stateful)
    for argument in op_def.inputs:
        _write_argument(message.input_arg.add(), op_def, argument)
    for argument in op_def.outputs:
        _write_argument(message.output_arg.add(), op_def, argument)
    for name, attr in op_def.attrs.items():
        _write_declaration(message.attr.add(name=name), attr)
    return proto_text(message)


def _write_argument(message: Message, op_def: OpDef, argument: Argument) -> None:
    message.name, message.number_attr, message.is_ref = argument.name, argument.count_attr, argument.is_ref
    if argument.dtype is not None:
        message.type = argument.dtype.enum
    elif op_def.attrs[argument.dtype_attr].kind == "type":
        message.type_attr = argument.dtype_attr
    else:
        message.type_list_attr = argument.dtype_attr


def _write_declaration(message: Message, attr: Attr) -> None:
    message.type = attr.kind
    if attr.default is not None:
        write_attr(message.default_value, attr.default, attr)
    if attr.minimum is not None:
        message.has_minimum, message.minimum = True, attr.minimum
    if attr.allowed:
        write_attr(message.allowed_values, attr.allowed)
