"""The shape rules in words: what each kind of op does with each of its operands' axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tfsh.display.tracing.cells import abridged_name
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape, Size
from tfsh.ops.arrays.arranging import TRANSPOSE
from tfsh.ops.arrays.joins import CONCAT
from tfsh.ops.arrays.shapes import RESHAPE
from tfsh.ops.core.folding import static_sizes, static_value
from tfsh.ops.core.packing import PACK
from tfsh.ops.math.matrices import BATCH_MAT_MUL, BATCH_MAT_MUL_V2, MAT_MUL
from tfsh.ops.math.scans import ARG_MAX, ARG_MIN
from tfsh.ops.nn.convolution import CONV2D
from tfsh.ops.nn.pooling import AVG_POOL, MAX_POOL

_MOST_OPERANDS = 8


class Reason(NamedTuple):
    """`how` follows "is f32[3], ". Each of `operands` is a name, a shape and a remark. `axes` is a grid."""

    how: str
    operands: Sequence[Sequence[str]] = ()
    axes: Sequence[Sequence[str]] = ()


def shape_reason(tensor: Tensor) -> Reason:
    op = tensor.op
    if not op.inputs:
        hows = {"constant": "that of its value", "variable": "that of its initial value"}
        return Reason(hows.get(op.op_def.role, "as declared"))
    is_ranked = all(each.shape.dims is not None for each in (tensor, *op.inputs))
    if is_ranked and (rule := _rule_for(op)) and (reason := rule(op)):
        return reason
    if len(op.inputs) == 1 and op.inputs[0].shape == tensor.shape:
        return Reason("the same as its input's", [_row(op.inputs[0], op.op_def.summary)])
    arguments = op.op_def.input_arguments(op.attrs)
    rows = [
        _row(each, _as_argument(op, each, argument.name)) for each, argument in zip(op.inputs, arguments, strict=True)
    ]
    return Reason(f"by the rule of {op.type}", [*rows[:_MOST_OPERANDS], ["", "", op.op_def.summary]])


def _rule_for(op: Operation) -> Callable[[Operation], Reason | None] | None:
    if op.op_def.elementwise and len(op.inputs) == 2:
        return _broadcast
    if "keep_dims" in op.attrs or op.kind in (ARG_MAX, ARG_MIN):
        return _reduction
    return {
        **dict.fromkeys((MAT_MUL, BATCH_MAT_MUL, BATCH_MAT_MUL_V2), _matmul),
        **dict.fromkeys((CONV2D, MAX_POOL, AVG_POOL), _window),
        **dict.fromkeys((CONCAT, PACK), _join),
        RESHAPE: _reshape,
        TRANSPOSE: _transpose,
    }.get(op.kind)


def _row(tensor: Tensor, remark: str) -> list[str]:
    return [abridged_name(tensor), tensor.shape.text, remark]


def _as_argument(op: Operation, tensor: Tensor, name: str) -> str:
    value = static_value(tensor) if name in op.op_def.host_inputs else None
    return f"its {name}" if value is None or value.size > 12 else f"its {name}, which is {value.tolist()}"


def _size(size: Size) -> str:
    return "?" if size is None else str(size)


def _broadcast(op: Operation) -> Reason:
    result = op.outputs[0].shape.as_list()
    if op.inputs[0].shape == op.inputs[1].shape:
        return Reason("element by element", [_row(each, "") for each in op.inputs])
    grid = [["", *(f"axis {axis}" for axis in range(len(result)))]]
    rows = []
    for tensor in op.inputs:
        own = tensor.shape.as_list()
        added = len(result) - len(own)
        sizes = [1] * added + own
        repeated = [axis for axis, size in enumerate(sizes) if size == 1 and result[axis] != 1]
        remarks = [f"read as {Shape(sizes).text}"] if added and own else []
        remarks += [_repetition(axis, result) for axis in repeated] if own else ["one number, used for every element"]
        remarks += [f"its ? must be {n} or 1 in a run" for size, n in zip(sizes, result, strict=True) if not size and n]
        rows.append(_row(tensor, "; ".join(remarks) or "used as it is"))
        cells = [f"({size})" if axis < added else _size(size) for axis, size in enumerate(sizes)]
        cells = [f"{cell} → {_size(result[axis])}" if axis in repeated else cell for axis, cell in enumerate(cells)]
        grid.append([abridged_name(tensor), *cells])
    grid.append([abridged_name(op.outputs[0]), *map(_size, result)])
    return Reason("by broadcasting", rows, grid if all(each.shape.dims for each in op.inputs) else ())


def _repetition(axis: int, result: list[Size]) -> str:
    what = {1: ["1 element"], 2: ["row", "1 column"]}.get(len(result), [f"axis {axis}"] * len(result))[axis]
    return f"its {what} is repeated " + ("as often as needed" if result[axis] is None else f"{result[axis]} times")


def _matmul(op: Operation) -> Reason:
    flips = [op.attrs.get(a, op.attrs.get(b)) for a, b in (("transpose_a", "adj_x"), ("transpose_b", "adj_y"))]
    (rows, inner), (other, columns) = (
        [_size(size) for size in each.shape.as_list()[-2:][:: -1 if flip else 1]]
        for each, flip in zip(op.inputs, flips, strict=True)
    )
    remarks = [
        f"gives the rows, {rows}; its columns, {inner}, are summed away",
        f"gives the columns, {columns}; its rows, {other}, must match and are summed away",
    ]
    operands = [
        _row(each, ("transposed, it " if flip else "") + remark)
        for each, flip, remark in zip(op.inputs, flips, remarks, strict=True)
    ]
    return Reason("by the matrix product", operands)


def _reduction(op: Operation) -> Reason | None:
    source, axes = op.inputs[0], static_value(op.inputs[-1])
    if axes is None or not source.shape.dims:
        return None
    sizes = source.shape.dims
    reduced = {int(axis) % len(sizes) for axis in axes.ravel()}
    fate = "shrinks to 1" if op.attrs.get("keep_dims") else "goes"
    remarks = [
        f"axis {axis} (size {_size(size)}) {fate if axis in reduced else 'stays'}" for axis, size in enumerate(sizes)
    ]
    over = "every axis" if len(reduced) == len(sizes) else f"axis {' and '.join(map(str, sorted(reduced)))}"
    return Reason(
        f"by reducing {over if reduced else 'no axis'}",
        [_row(source, remarks[0]), *(["", "", each] for each in remarks[1:])],
    )


def _reshape(op: Operation) -> Reason:
    source, result = op.inputs[0], op.outputs[0].shape
    count, asked = source.shape.num_elements(), static_value(op.inputs[1])
    rows = [_row(source, f"its {'' if count is None else f'{count:,} '}elements keep their order")]
    if asked is None:
        rows.append(["asked for", static_sizes(op.inputs[1]).text, "sizes that another node computes"])
    else:
        sizes = asked.ravel().tolist()
        rest = f"-1 stands for what is left over: {_size(result.as_list()[sizes.index(-1)])}" if -1 in sizes else ""
        rows.append(["asked for", str(sizes), rest])
    return Reason("by reshaping", rows)


def _transpose(op: Operation) -> Reason | None:
    order = static_value(op.inputs[1])
    if order is None:
        return None
    moves = [f"axis {old} becomes axis {new}" for new, old in enumerate(order.tolist()) if old != new]
    return Reason("by reordering the axes", [_row(op.inputs[0], "; ".join(moves))])


def _join(op: Operation) -> Reason | None:
    rank = len(op.outputs[0].shape)
    if op.kind is PACK:
        how = f"by stacking {len(op.inputs)} on a new axis {op.attrs['axis'] % rank}"
        return Reason(how, [_row(each, "") for each in op.inputs[:_MOST_OPERANDS]])
    if (value := static_value(op.inputs[-1])) is None or not rank:
        return None
    axis = int(value.item()) % rank
    rows = [_row(each, f"adds {_size(each.shape.as_list()[axis])}") for each in op.inputs[:-1][:_MOST_OPERANDS]]
    return Reason(f"by joining along axis {axis}", rows)


def _window(op: Operation) -> Reason | None:
    if op.attrs.get("data_format", "NHWC") != "NHWC" or set(op.attrs.get("dilations", (1,))) != {1}:
        return None
    images, result, padding = op.inputs[0], op.outputs[0].shape.as_list(), op.attrs["padding"]
    window = op.attrs["ksize"][1:3] if "ksize" in op.attrs else op.inputs[1].shape.as_list()[:2]
    rows = [_row(images, "batch, height, width, channels")]
    rows += [_row(each, f"height, width, channels in, channels out: {_size(result[3])}") for each in op.inputs[1:]]
    for axis, name in ((1, "height"), (2, "width")):
        size, stride = _size(images.shape.as_list()[axis]), op.attrs["strides"][axis]
        places = size if padding == "SAME" else f"({size} - {_size(window[axis - 1])} + 1)"
        rows.append(["", "", f"{name}: {places} / stride {stride}, rounded up, is {_size(result[axis])}"])
    return Reason(f"by sliding a {'×'.join(map(_size, window))} window with {padding} padding", rows)
