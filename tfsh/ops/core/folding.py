"""Values that are known while building, which shape rules use: ``zeros([constant(2) + 1])`` has 3 elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape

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
    if op.kind.measures:
        shape = op.inputs[tensor.value_index].shape
        known = shape.ndims if op.type == "Rank" else shape.num_elements() if op.type == "Size" else shape.sizes
        return None if known is None else np.array(known).astype(tensor.dtype.numpy)
    return None


def _computed(tensor: Tensor) -> Any:
    op = tensor.op
    values = [each.folded for each in op.inputs]
    if any(value is NOT_CONSTANT for value in values):
        return NOT_CONSTANT
    outputs = outputs_of(op, values)
    if outputs is None:
        return NOT_CONSTANT  # The run will report it, at the stage at which TensorFlow does.
    return np.asarray(outputs[tensor.value_index], tensor.dtype.numpy)


def outputs_of(op: Operation, inputs: Sequence[Any]) -> Sequence[Any] | None:
    """What a pure node gives for these inputs, apart from any run. None for any other node, or if it fails."""
    op_def = op.op_def
    if op_def.role == "constant":
        return [op.attrs["value"].array]
    if op_def.role == "forward":
        return inputs[: len(op.outputs)]
    if op_def.role != "compute" or op_def.stateful or not op.outputs:
        return None
    try:
        with np.errstate(all="ignore"):
            result = op_def.computation(np, op, {})(*inputs)
    except (TfshError, ArithmeticError, IndexError, TypeError, ValueError, MemoryError):
        return None
    return [result] if op_def.has_one_output else result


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
    if (tensor.shape.num_elements() or 0) > _MOST_ELEMENTS:
        return UNKNOWN
    # A run checks its real sizes on a stand-in for the tensor, which has its value and no history.
    is_stand_in = tensor.op.outputs[tensor.value_index] is not tensor
    shape = UNKNOWN if is_stand_in else _as_assembled(tensor)
    return _as_listed(tensor) if shape.dims is None else shape


def _as_listed(tensor: Tensor) -> Shape:
    sizes = static_list(tensor)
    if sizes is None:
        return Shape.of_rank(tensor.shape.dims[0] if tensor.shape.dims else None)
    if any(size < -1 for size in sizes):
        message = f"{sizes} is no shape, because a size cannot be negative"
        raise TfshValueError("bad-shape", message, help="only reshape takes a negative size, and only -1")
    return Shape(None if size == -1 else size for size in sizes)


def _as_assembled(tensor: Tensor) -> Shape:
    """Follow the sizes through the few ops that TensorFlow follows: Shape, Pack, Concat and plain slices."""
    found: dict[Tensor, Shape] = {}
    pending = [tensor]
    while pending:
        current = pending[-1]
        parts = _parts_of(current.op)
        if waiting := [part for part in parts if part not in found]:
            pending += waiting
        else:
            found[pending.pop()] = _assembled(current, [found[part] for part in parts])
    return found[tensor]


def _parts_of(op: Operation) -> tuple[Tensor, ...]:
    if op.type == "StridedSlice":
        return op.inputs[:1] if _plain_slice(op) else ()
    return {"ConcatV2": op.inputs[:-1], "Concat": op.inputs[1:]}.get(op.type, ())


def _assembled(tensor: Tensor, parts: list[Shape]) -> Shape:
    op = tensor.op
    if tensor.shape.dims == (0,):
        return SCALAR
    if tensor.shape.ndims not in (None, 1) or any(part.dims is None for part in parts):
        return UNKNOWN
    if op.type in ("Shape", "ShapeN"):
        return op.inputs[tensor.value_index].shape
    if op.type == "Pack":
        return Shape(
            None if size is None or size < 0 else size for size in map(static_list, map(_from_outside, op.inputs))
        )
    if op.type == "StridedSlice":
        cut = _plain_slice(op)
        return _cut_shape(tensor, parts[0], cut) if cut else UNKNOWN
    return Shape(size for part in parts for size in part.as_list()) if parts else _as_listed(_from_outside(tensor))


def _from_outside(tensor: Tensor) -> Tensor:
    """The constant that a loop's Enter node brings in, or else the tensor itself. Only a list of sizes sees it."""
    op = tensor.op
    is_constant = op.type == "Enter" and op.attrs["is_constant"] and static_value(op.inputs[0]) is not None
    return op.inputs[0] if is_constant else tensor


def _plain_slice(op: Operation) -> slice | None:
    """The slice, if the node is ``x[a:b:c]`` with known bounds."""
    bounds = [static_list(each) for each in op.inputs[1:]]
    if any(bound is None or len(bound) != 1 for bound in bounds):
        return None
    if any(op.attrs[f"{key}_mask"] for key in ("ellipsis", "new_axis", "shrink_axis")):
        return None
    (begin,), (end,), (stride,) = bounds
    return slice(None if op.attrs["begin_mask"] else begin, None if op.attrs["end_mask"] else end, stride)


def _cut_shape(tensor: Tensor, whole: Shape, cut: slice) -> Shape:
    sizes = whole.as_list()
    runs_back_to_the_start = cut.step < 0 and cut.stop is None
    if runs_back_to_the_start or min(cut.start or 0, cut.stop or 0) < -len(sizes):
        raise TfshValueError(
            "bad-shape",
            f"TensorFlow cannot read this slice of the sizes {whole.text} as a shape",
            help="keep both bounds within the list; to turn the sizes around, write `reverse(shape(x), [0])`",
        ).about(tensor, "is used as a shape")
    return Shape(sizes[cut])
