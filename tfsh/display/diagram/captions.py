"""The words in a box and on an edge."""

from __future__ import annotations

import math

from tfsh.display.brief import brief_value, shell_name
from tfsh.display.diagram import summaries
from tfsh.display.diagram.groups import Group
from tfsh.display.learning.names import gradient_name
from tfsh.display.view import NAME, OP, QUIET, VARIABLE, Line, escape, width_of
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import counted

MOST_RESULTS = 3  # outputs that are labelled although nothing takes them
_MOST_CONSTANTS = 6
_VALUE_WIDTH = 18
_LONGEST_SLIM_LINE = 50


def main_op(group: Group) -> Operation:
    return next(op for op in group.ops if op.name == group.name)


def title(group: Group) -> str:
    """What other boxes call this one."""
    return summaries.title(group) if group.is_folded else _name(main_op(group)) or escape(group.name)


def _name(op: Operation) -> str:
    """A function's local name, such as `net`, says less than a scope does."""
    if name := summaries.global_name(op):
        return name
    return "".join(map(gradient_name, op.outputs[:1])) or ("" if "/" in op.name else shell_name(op))


def caption(group: Group) -> list[Line]:
    if group.is_folded:
        return summaries.caption(group)
    op = main_op(group)
    lines: list[Line] = [[(name, NAME)]] if (name := _name(op)) else []
    if op.outputs and (slope := gradient_name(op.outputs[0])) not in ("", name):
        lines.append([(slope, NAME)])
    if group.kind == "variable":
        return [*lines, _type_and_name("Variable", op.name, VARIABLE), *_start(group, op)]
    lines.append(_type_and_name(op.type, op.name, OP))
    if op.op_def.role == "constant":
        lines[-1].append((f" = {constant_text(op)}", ""))
    for index, tensor in enumerate(op.inputs if len(group.ops) > 1 else ()):
        if tensor.op in group.ops and index < _MOST_CONSTANTS:
            lines.append([(f"{argument_name(op, index)} = ", QUIET), (constant_text(tensor.op), "")])
    if hidden := sum(tensor.op in group.ops for tensor in op.inputs[_MOST_CONSTANTS:]):
        lines.append([(f"and {counted(hidden, 'constant')}", QUIET)])
    if len(op.outputs) > MOST_RESULTS:
        lines.append([(counted(len(op.outputs), "output"), QUIET)])
    return lines


def _type_and_name(op_type: str, name: str, style: str) -> Line:
    """``Mul mul``, or just ``while/Merge_1`` where the name already says the type."""
    scope, slash, last = name.rpartition("/")
    number = last.removeprefix(op_type)
    if last.startswith(op_type) and not number.strip("_0123456789"):
        return [(escape(scope + slash), ""), (op_type, style), (number, "")]
    return [(op_type, style), (" " + escape(name), "")]


def _start(group: Group, op: Operation) -> list[Line]:
    variable = op.outputs[0].variable
    if variable is None or variable.initial_value is None or variable.initial_value.op not in group.ops:
        return []
    source = variable.initial_value.op
    text = constant_text(source) if source.op_def.role == "constant" else source.name.rpartition("/")[2]
    return [[("init ", QUIET), (escape(text), QUIET)]]


def packed(lines: list[Line]) -> list[Line]:
    """The same words on as few lines as hold them."""
    result = lines[:1]
    for line in lines[1:]:
        longer = [*result[-1], ("  ", ""), *line]
        result[-1:] = [longer] if width_of(longer) <= _LONGEST_SLIM_LINE else [result[-1], line]
    return result


def constant_text(op: Operation) -> str:
    """A constant's value, without filling in a large one that lists only a few elements."""
    literal = op.attrs["value"]
    count = math.prod(literal.sizes)
    if literal.listed.size == 1 and count > 4:
        return "all " + brief_value(literal.listed.reshape(()), _VALUE_WIDTH)
    if count > max(literal.listed.size, _VALUE_WIDTH):
        literal = Literal(literal.dtype, (_VALUE_WIDTH,), literal.listed.ravel()[:_VALUE_WIDTH])
    return brief_value(literal.array, _VALUE_WIDTH)


def argument_name(op: Operation, index: int) -> str:
    """The name of an input in its op's signature, numbered if it is one of a list."""
    arguments = op.op_def.input_arguments(op.attrs)
    argument = arguments[index]
    return f"{argument.name}[{index - arguments.index(argument)}]" if op.op_def.is_list(argument) else argument.name


def edge_label(tensor: Tensor) -> str:
    """A tensor's type, after a word on which output it is where there are several."""
    text = summaries.type_label(tensor)
    if tensor.op.op_def.role == "switch":
        return ("false", "true")[tensor.value_index]
    if len(tensor.op.outputs) == 1 or (tensor.op.op_def.role == "merge" and not tensor.value_index):
        return text
    return f":{tensor.value_index} {text}"
