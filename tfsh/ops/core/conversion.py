"""Make a tensor of whatever a program passes where one is needed."""

from __future__ import annotations

from typing import Any

from tfsh import limits
from tfsh.errors import Replace, TfshError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.current import CALL, default_graph
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.later import later
from tfsh.graph.nodes import Node, Operation, Tensor, Variable
from tfsh.graph.shapes import Dimension, Shape
from tfsh.graph.slices import IndexedSlices
from tfsh.ops.core.literals import to_literal
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import add_constant, constant

# Every input passes these tests, and `a | b` would make a new type each time.
_OPERANDS, _LISTS, _SIZES = (Tensor, Variable), (list, tuple), (Shape, Dimension)
_NUMBERS = (float, int)


def convert(value: Any, name: str | None = None, dtype: DType | None = None, preferred: DType | None = None) -> Tensor:
    """A tensor as it is, a variable's ``read``, a Pack of a list that holds tensors, or else a new Const.

    It must have `dtype`, and gets `preferred` if it can.
    """
    if type(value) in _NUMBERS and preferred is None and CALL.get():  # Inside a call, a number needs no door.
        return add_constant(to_literal(value, dtype and dtype.base_dtype), name)
    if isinstance(value, _OPERANDS):
        tensor = value.read if isinstance(value, Variable) else value
        if dtype is not None and tensor.dtype.base_dtype is not dtype.base_dtype:
            error = TfshValueError(
                "dtype-mismatch",
                f"{tensor.label} is {tensor.dtype.base_dtype.name}, and {dtype.base_dtype.name} is needed here",
                help=f"a tensor never changes dtype by itself; write `cast({spelling(tensor)}, {dtype.short})`",
            )
            raise suggest_cast(error, tensor, dtype).about(tensor, f"is {tensor.type_text}")
        return tensor
    if isinstance(value, IndexedSlices):
        return convert(later.densified(value, name), name, dtype)
    if dtype is None and preferred is not None:
        try:
            return convert(value, name, preferred)
        except (TfshTypeError, TfshValueError):
            pass
    if isinstance(value, _LISTS) and (first := first_tensor(value)) is not None:
        if dtype is not None and dtype.base_dtype is not first.dtype.base_dtype:
            value = _cast_tensors(value, dtype)
        return _pack(value, (dtype or first.dtype).base_dtype, name or "packed")
    if isinstance(value, _SIZES):
        return _from_static_shape(value, dtype, name)
    if isinstance(value, Operation):
        raise _not_a_tensor(value)
    return constant(value, dtype, name=name)


@function("convert_to_tensor", example="run convert_to_tensor([1, const 2])")
def convert_to_tensor(value: Any, dtype: Any = None, name: str | None = None, preferred_dtype: Any = None) -> Tensor:
    """The value as a tensor, as every graph function makes one of its arguments. A tensor stays as it is."""
    wanted, preferred = (None if each is None else as_dtype(each) for each in (dtype, preferred_dtype))
    return convert(value, name, wanted, preferred)


def first_tensor(value: Any) -> Tensor | Variable | None:
    """The first tensor or variable in a value or its nested lists."""
    pending = [iter((value,))]
    while pending and len(pending) <= limits.TENSOR_AXES:
        for item in pending[-1]:
            if isinstance(item, Tensor | Variable):
                return item
            if isinstance(item, list | tuple):
                pending.append(iter(item))
                break
        else:
            pending.pop()
    return None


def suggest_cast(error: TfshError, tensor: Tensor | Variable, dtype: DType) -> TfshError:
    """A cast is certain if it keeps fractions, and does not hide a variable of whole numbers, which cannot learn."""
    given, dtype = tensor.dtype.base_dtype, dtype.base_dtype
    if "O" in (given.numpy.kind, dtype.numpy.kind):
        return error
    is_stored = isinstance(tensor, Variable) or tensor.variable is not None
    certain = dtype.is_floating and (given.is_floating or not is_stored)
    return error.suggest(Replace(tensor, f"cast({{}}, {dtype.short})"), certain=certain)


def spelling(node: Node) -> str:
    """How a line of help writes the node inside code."""
    return node.label.strip("`")


def _cast_tensors(value: Any, dtype: DType) -> Any:
    """Only inside a list does TensorFlow cast a tensor to the dtype that is needed."""
    from tfsh.ops.core import casts  # It converts its own input with this module.

    if isinstance(value, list | tuple):
        return [_cast_tensors(item, dtype) for item in value]
    return casts.cast(value, dtype) if isinstance(value, Tensor | Variable) else value


def _pack(items: list[Any] | tuple[Any, ...], dtype: DType, name: str) -> Tensor:
    from tfsh.ops.core import building, packing  # They convert their own inputs with this module.

    with name_scope(name) as scope:
        parts = [_pack_item(item, dtype, str(index)) for index, item in enumerate(items)]
        tensors = [convert(part, str(index), dtype) for index, part in enumerate(parts)]
        return building.build(packing.PACK, tensors, name=scope)


def _pack_item(item: Any, dtype: DType, name: str) -> Any:
    if isinstance(item, Tensor | Variable) and item.dtype.base_dtype is not dtype:
        error = TfshTypeError(
            "dtype-mismatch",
            f"this list makes one {dtype.name} tensor, and {item.label} is {item.dtype.base_dtype.name}",
            help=f"write `cast({spelling(item)}, {dtype.short})`",
        )
        raise suggest_cast(error, item, dtype).about(item, f"is {item.type_text}")
    if isinstance(item, list | tuple):
        if first_tensor(item) is not None:
            return _pack(item, dtype, name)
        default_graph().scope_name(name)  # TensorFlow opens a scope for every inner list, which uses up its name.
    return item


def _from_static_shape(value: Shape | Dimension, dtype: DType | None, name: str | None) -> Tensor:
    sizes = value.sizes if isinstance(value, Shape) else value.value
    if sizes is None:
        raise TfshValueError(
            "needs-a-value",
            f"the static shape {value} is not fully known, so it cannot become a tensor",
            help="use `shape(x)`, a node that gives the real sizes in each run, in place of x.shape",
        )
    if dtype is not None and dtype not in dtypes.INDICES:
        message = f"a size is a whole number, and {dtype.name} is needed here"
        raise TfshTypeError("dtype-mismatch", message, help="take the number itself: `x.shape[0].value`")
    is_large = max(sizes if isinstance(sizes, tuple) else [sizes], default=0) >= 2**31
    return constant(sizes, dtype or (dtypes.int64 if is_large else dtypes.int32), name=name or "shape_as_tensor")


def _not_a_tensor(op: Operation) -> TfshError:
    advice = "use its output: `.outputs[0]`" if op.outputs else "it gives no value; run it with `run`"
    message = f"{op.label} is an operation, and a tensor is needed here"
    return TfshTypeError("bad-argument", message, help=advice).about(op, "is an operation")
