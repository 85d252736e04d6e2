"""An op type in the text form of TensorFlow's OpDef message, for which tensorboardX has no class."""

from __future__ import annotations

from tfsh.formats.attr_values import write_attr
from tfsh.formats.protos import proto_text
from tfsh.graph.opdef import Argument, Attr, OpDef


def op_def_text(op_def: OpDef) -> str:
    return "".join(
        [
            f'name: "{op_def.name}"\n',
            *(_block("input_arg", _argument_text(op_def, argument)) for argument in op_def.inputs),
            *(_block("output_arg", _argument_text(op_def, argument)) for argument in op_def.outputs),
            *(_block("attr", _attr_text(name, attr)) for name, attr in op_def.attrs.items()),
            "is_stateful: true\n" * op_def.stateful,
        ]
    )


def _block(field: str, text: str) -> str:
    return f"{field} {{\n" + "".join(f"  {line}\n" for line in text.splitlines()) + "}\n"


def _value_text(value: object, declared: Attr | None = None) -> str:
    from tfsh.graph.messages import AttrValue

    message = AttrValue()
    write_attr(message, value, declared)
    return proto_text(message)


def _argument_text(op_def: OpDef, argument: Argument) -> str:
    text = f'name: "{argument.name}"\n'
    if argument.dtype is not None:
        text += _value_text(argument.dtype)
    else:
        field = "type_attr" if op_def.attrs[argument.dtype_attr].kind == "type" else "type_list_attr"
        text += f'{field}: "{argument.dtype_attr}"\n'
    if argument.count_attr:
        text += f'number_attr: "{argument.count_attr}"\n'
    return text + "is_ref: true\n" * argument.is_ref


def _attr_text(name: str, attr: Attr) -> str:
    text = f'name: "{name}"\ntype: "{attr.kind}"\n'
    if attr.default is not None:
        text += _block("default_value", _value_text(attr.default, attr))
    if attr.minimum is not None:
        text += "has_minimum: true\n" + (f"minimum: {attr.minimum}\n" if attr.minimum else "")
    return text + (_block("allowed_values", _value_text(attr.allowed)) if attr.allowed else "")
