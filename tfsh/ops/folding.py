"""Values that are known while building, which shape rules use: ``zeros([constant(2) + 1])`` has 3 elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import UNKNOWN, Shape

# What `Tensor.folded` holds once a value is known to be unknown.
NOT_CONSTANT = "not constant"
_MOST_ELEMENTS = 100_000


def static_value(tensor: Tensor) -> np.ndarray[Any, Any] | None:
    """The tensor's value, if it follows from constants and static shapes alone."""
    pending = [tensor]
    while pending:
        current = pending[-1]
        if current.folded is None:
            value = _value_without_inputs(current)
            waiting = [each for each in current.op.inputs if each.folded is None] if value is None else []
            if waiting:
                pending += waiting
                continue
            current.folded = _computed(current) if value is None else value
        pending.pop()
    return None if tensor.folded is NOT_CONSTANT else tensor.folded


def _value_without_inputs(tensor: Tensor) -> Any:
    op, count = tensor.op, tensor.shape.num_elements()
    if op.op_def.stateful or op.op_def.role not in ("compute", "constant", "forward"):
        return NOT_CONSTANT
    if op.type == "PlaceholderWithDefault" or (count or 0) > _MOST_ELEMENTS:
        return NOT_CONSTANT
    if op.op_def.role == "constant":
        return op.attrs["value"].array
    if op.type in ("Shape", "ShapeN", "Size", "Rank"):
        shape = op.inputs[tensor.value_index].shape
        known = shape.ndims if op.type == "Rank" else shape.num_elements() if op.type == "Size" else shape.sizes
        return NOT_CONSTANT if known is None else np.array(known).astype(tensor.dtype.numpy)
    return None


def _computed(tensor: Tensor) -> Any:
    op = tensor.op
    values = [each.folded for each in op.inputs]
    if any(value is NOT_CONSTANT for value in values):
        return NOT_CONSTANT
    if op.op_def.role == "forward":
        return values[0]
    if op.op_def.kernel is None and op.op_def.bind is None:
        return NOT_CONSTANT
    try:
        with np.errstate(all="ignore"):
            result = op.op_def.computation(np, op, {})(*values)
    except (TfshError, ArithmeticError, IndexError, TypeError, ValueError):
        return NOT_CONSTANT  # The run will report it, at the stage at which TensorFlow does.
    return np.asarray(result if op.op_def.has_one_output else result[tensor.value_index], tensor.dtype.numpy)


def static_list(tensor: Tensor) -> Any:
    """The static value as Python numbers: a list, or one number for a scalar. None if it is not known."""
    value = static_value(tensor)
    return None if value is None else value.tolist()


def static_sizes(tensor: Tensor) -> Shape:
    """Read a vector of sizes as a shape, as far as it is known. A size of -1 counts as unknown."""
    if tensor.shape.ndims == 0 and static_value(tensor) == -1:
        return UNKNOWN
    if tensor.shape.ndims not in (None, 1):
        raise TfshValueError(
            "bad-shape",
            f"a shape is a list of sizes, and {tensor.label} has the shape {tensor.shape.text}",
            help="put the sizes in one pair of square brackets, as in [2, 3] or [-1]",
        ).about(tensor, "is used as a shape")
    value = static_value(tensor)
    shape = _partly_known(tensor.op, tensor) if value is None else Shape(value.tolist())
    if shape.dims is None:
        return shape
    if any(size is not None and size < -1 for size in shape.dims):
        message = f"{shape.text} is no shape, because a size cannot be negative"
        raise TfshValueError("bad-shape", message, help="only reshape takes a negative size, and only -1")
    return Shape(None if size == -1 else size for size in shape.dims)


def _partly_known(op: Operation, tensor: Tensor) -> Shape:
    if op.type in ("Shape", "ShapeN"):
        return op.inputs[tensor.value_index].shape
    if op.type == "Pack":
        return Shape(None if (value := static_value(each)) is None else int(value) for each in op.inputs)
    if op.type in ("ConcatV2", "Concat"):
        parts = [static_sizes(each).dims for each in (op.inputs[:-1] if op.type == "ConcatV2" else op.inputs[1:])]
        return UNKNOWN if None in parts else Shape(size for part in parts for size in part or ())
    if op.type == "Cast" and op.inputs[0].dtype.is_integer:
        return static_sizes(op.inputs[0])
    if op.type == "StridedSlice" and (cut := _plain_slice(op)) and (whole := static_sizes(op.inputs[0]).dims):
        return Shape(whole[cut])
    length = tensor.shape.dims and tensor.shape.dims[0]
    return Shape.of_rank(length if isinstance(length, int) else None)


def _plain_slice(op: Operation) -> slice | None:
    begin, end, stride = bounds = [static_value(each) for each in op.inputs[1:]]
    if begin is None or end is None or stride is None or any(np.size(each) != 1 for each in bounds):  # type: ignore[arg-type]
        return None
    if op.inputs[0].shape.ndims != 1 or any(op.attrs[f"{key}_mask"] for key in ("ellipsis", "new_axis", "shrink_axis")):
        return None
    return slice(
        None if op.attrs["begin_mask"] else begin.item(), None if op.attrs["end_mask"] else end.item(), stride.item()
    )
