"""The errors for an input of the wrong dtype, each with the likeliest fix."""

from __future__ import annotations

from collections.abc import Sequence

from tfsh.errors import TfshError, TfshTypeError
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import Argument, OpDef
from tfsh.ops.core.conversion import spelling, suggest_cast


def listing(allowed: Sequence[DType]) -> str:
    *most, last = [dtype.short for dtype in allowed if dtype in dtypes.ALL] or [allowed[0].name]
    return f"{', '.join(most)} or {last}" if most else last


def not_allowed(op_def: OpDef, argument: str, tensor: Tensor, allowed: Sequence[DType]) -> TfshError:
    best = next((dtype for dtype in (dtypes.float32, dtypes.int32) if dtype in allowed), allowed[0])
    role = "" if argument in ("x", "y", "input", "features") else f" for `{argument}`"
    error = TfshTypeError(
        "dtype-not-allowed",
        f"{op_def.name} takes {listing(allowed)}{role}, and {tensor.label} is {_name(tensor)}",
        help=how_to_make(tensor, best),
    )
    return suggest_cast(error, tensor, best).about(tensor, f"is {_name(tensor)}")


def mismatch(op_def: OpDef, argument: Argument, tensor: Tensor, wanted: DType, earlier: Sequence[Tensor]) -> TfshError:
    """The message is TensorFlow's own, which students will meet in every tutorial."""
    message = f"Input '{argument.name}' of '{op_def.name}' Op has type {tensor.dtype.name} that does not match "
    twins = [pair for pair in zip(op_def.inputs, earlier, strict=False) if pair[0].dtype_attr == argument.dtype_attr]
    if argument.dtype or not twins:
        message += f"expected type of {wanted.name}."
        error = TfshTypeError("dtype-mismatch", message, help=how_to_make(tensor, wanted))
        return suggest_cast(error, tensor, wanted).about(tensor, f"is {_name(tensor)}")
    first, other = twins[0]
    keeps_fractions = tensor.dtype.is_floating and not wanted.is_floating and not first.is_ref
    odd, dtype = (other, tensor.dtype.base_dtype) if keeps_fractions else (tensor, wanted)
    advice = how_to_make(odd, dtype)
    error = TfshTypeError("dtype-mismatch", f"{message}type {wanted.name} of argument '{first.name}'.", help=advice)
    return suggest_cast(error, odd, dtype).about(other, f"is {_name(other)}").about(tensor, f"is {_name(tensor)}")


def mixed_list(op_def: OpDef, tensors: Sequence[Tensor], wanted: DType) -> TfshError:
    odd = next(tensor for tensor in tensors if tensor.dtype.base_dtype is not wanted)
    error = TfshTypeError(
        "dtype-mismatch",
        f"{op_def.name} needs all its tensors to be {wanted.name}, and {odd.label} is {_name(odd)}",
        help=how_to_make(odd, wanted),
    )
    return suggest_cast(error, odd, wanted).about(odd, f"is {_name(odd)}")


def how_to_make(tensor: Tensor, dtype: DType) -> str:
    """A line of help that gives the tensor another dtype."""
    if dtype.base_dtype is dtypes.string:
        return f"make text of it first: `as_string({spelling(tensor)})`"
    if tensor.dtype.base_dtype is dtypes.string:
        return "a string tensor holds text, not numbers; leave out the quotes"
    cast = f"`cast({spelling(tensor)}, {dtype.short})`"
    variable = tensor.variable
    start = variable.initial_value if variable and variable.initial_value is not None else tensor
    if start.is_written_out and start.dtype.is_integer and dtype.is_floating:
        first = start.op.attrs["value"].listed.ravel()[:1].tolist() or [1]
        return f"a number with no decimal point is a whole number: write {first[0]}.0 for {first[0]}, or use {cast}"
    if tensor.is_written_out and not tensor.alias and tensor.dtype.is_floating and dtype.is_integer:
        return f"write whole numbers (`/` always gives a float, and `//` does not), or use {cast}"
    return f"dtypes never mix by themselves; write {cast}"


def _name(tensor: Tensor) -> str:
    return tensor.dtype.base_dtype.name
