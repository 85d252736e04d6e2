"""The view that `explain X` gives: how a tensor got its shape and dtype, and what it was made from."""

from __future__ import annotations

from collections.abc import Iterator

from tfsh.display.brief import short_name, some_of
from tfsh.display.explain_shapes import shape_reason
from tfsh.display.learning.names import gradient_name
from tfsh.display.table import Cell, Column, Table
from tfsh.display.tracing.cells import abridged_name, tensor_name
from tfsh.display.view import NAME, OP, QUIET, TYPE, Line, View, clip, escape, wrap
from tfsh.graph.nodes import Tensor
from tfsh.graph.walks import ancestors
from tfsh.ops.core.casts import CAST
from tfsh.ops.math.arithmetic import REAL_DIV

_MOST_EARLIER = 8
_LONGEST_SOURCE = 44


class Explanation(View):
    is_paged = True

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = _stored(tensor)

    def lines(self, width: int) -> list[Line]:
        tensor = self.tensor
        reason = shape_reason(tensor)
        source = _source_text(tensor)
        name = tensor_name(tensor) if tensor.alias or not source else ""
        head: Line = [(" " + name, NAME), (" = " if name and source else "", ""), (source, ""), (" is ", "")]
        head += [(tensor.type_text, TYPE), (f", {reason.how}{':' if reason.operands else ''}", "")]
        if (slope := gradient_name(tensor)) and (tensor.alias or source):
            head[3:3] = [(", which is ", ""), (slope, NAME), (",", "")]
        lines = wrap(head, width, 3)
        operands = [Column("", NAME), Column("", TYPE, right=True, least=20), Column("")]
        lines += Table(operands, reason.operands, indent=3).lines(width)
        if reason.axes:
            titles, *rows = reason.axes
            columns = [Column("", NAME), *(Column(title, right=True) for title in titles[1:])]
            if len(titles) * 8 < width:
                lines += [[], *Table(columns, rows, indent=3).lines(width)]
        lines += [[]] if reason.operands else []
        for title, text in (("dtype", _dtype_reason(tensor)), ("?", _unknown_reason(tensor))):
            lines += wrap([(f" {title}: ", QUIET), (text, "")], width, 3) if text else []
        return [*lines, *self._earlier(width)]

    def _earlier(self, width: int) -> list[Line]:
        earlier = _nearest_inputs(self.tensor)
        if all(not tensor.op.inputs for tensor in earlier):
            return []
        rows: list[list[Cell]] = [
            [abridged_name(tensor), tensor.type_text, tensor.op.type, _made_from(tensor), shape_reason(tensor).how]
            for tensor in earlier
        ]
        columns = [Column("made from", NAME), Column("type", TYPE, least=16), Column("op", OP), Column("of")]
        return [[], *Table([*columns, Column("its shape is", least=12)], rows).lines(width)]


def _stored(tensor: Tensor) -> Tensor:
    return tensor.variable.ref if tensor.variable else tensor


def _source_text(tensor: Tensor) -> str:
    """The expression that made the tensor, unless it is only a part of what that expression made."""
    site = tensor.op.site
    if (
        site is None
        or tensor.op.is_gradient
        or not tensor.op.inputs
        or len(tensor.op.outputs) > 1
        or any(user.site == site for user in tensor.users)
    ):
        return ""
    return clip(escape(" ".join(site.text[: 4 * _LONGEST_SOURCE].split())), _LONGEST_SOURCE)


def _made_from(tensor: Tensor) -> str:
    return some_of(list(map(abridged_name, _operands(tensor))), 3)


def _operands(tensor: Tensor) -> Iterator[Tensor]:
    """The inputs that hold data, and not axes or sizes."""
    op = tensor.op
    for each, argument in zip(op.inputs, op.op_def.input_arguments(op.attrs), strict=True):
        if argument.name not in op.op_def.host_inputs:
            yield _stored(each)


def _nearest_inputs(tensor: Tensor) -> list[Tensor]:
    found = [tensor]
    for each in found:  # breadth first, as the list grows
        for operand in _operands(each):
            is_literal = operand.op.op_def.role == "constant" and not operand.alias and not operand.shape.dims
            if len(found) <= _MOST_EARLIER and operand not in found and not is_literal:
                found.append(operand)
    return sorted(found[1:], key=lambda each: each.op.id)


def _dtype_reason(tensor: Tensor) -> str:
    op, dtype = tensor.op, tensor.dtype.short
    op_def = op.op_def
    if op_def.role == "constant":
        usual = {"f32": "a number with a point", "i32": "a whole number"}.get(dtype)
        return (
            f"{dtype}, which {usual} gets unless another is asked for"
            if usual
            else f"{dtype}, from its value or as asked"
        )
    if not op.inputs:
        return f"{dtype}, {'like its initial value' if tensor.variable else 'as declared'}"
    output = [argument for argument in op_def.outputs for _ in op_def.dtypes_of(argument, op.attrs)][tensor.value_index]
    if output.dtype is not None:
        return f"{dtype}, as {op.type} always gives{'' if len(op.outputs) == 1 else ' for ' + output.name}"
    pairs = zip(op.inputs, op_def.input_arguments(op.attrs), strict=True)
    alike = [each for each, argument in pairs if argument.dtype_attr == output.dtype_attr]
    if not alike:
        return f"{dtype}, from the attribute {output.dtype_attr} of {op.type}, whatever its input's dtype"
    if op.kind is REAL_DIV and all(each.op.kind is CAST and each.op.site == op.site for each in alike):
        return f"{dtype}, because `/` first casts whole numbers to floats; `//` would keep them whole"
    names = _listed(list(dict.fromkeys(map(abridged_name, alike))))
    return f"{dtype}, like {names}" + (f"; {op.type} takes one dtype, and never converts" if len(alike) > 1 else "")


def _unknown_reason(tensor: Tensor) -> str:
    if tensor.shape.sizes is not None:
        return ""
    what = "the rank" if tensor.shape.dims is None else "a size"
    sources = [op.outputs[0] for op in ancestors([tensor.op]) if op.kind.is_placeholder]
    names = [short_name(source) for source in sources if source.shape.sizes is None]
    if names:
        return f"{what} that is known only in a run, once {_listed(names)} {'is' if len(names) == 1 else 'are'} fed"
    return f"{what} that depends on values, and so is known only in a run"


def _listed(names: list[str]) -> str:
    return " and ".join(names) if len(names) == 2 else some_of(names, 3)
