"""The way into NumPy: every array, shape and dtype that a program hands over is checked here first.

So an array holds only numbers, truth values or strings, and none is made that memory could not hold.
"""

from __future__ import annotations

import itertools
import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.alignment import aligned_copy
from tfsh.graph.dtypes import DType
from tfsh.lang.host.integers import FIXED_NAMES, array_of, as_counts
from tfsh.lang.host.kinds import SYMBOLIC, Type, builtin_name, describe, needs_a_value
from tfsh.lang.host.sequences import length_of

Array = NDArray[Any]

_BUILTIN_DTYPES = {"int": "int64", "float": "float64", "str": "str"}


class NumpyType(Type):
    """`np.float32` and its kin: a dtype that can also be called, to convert a value."""

    __slots__ = ("dtype",)

    def __init__(self, dtype: Any) -> None:
        self.dtype = np.dtype(dtype)
        super().__init__(self.dtype.type)

    def __call__(self, value: object = 0) -> Any:
        return cast(as_array(value, f"np.{self.dtype.name}"), self.dtype)[()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type | DType | np.dtype) and self.dtype == getattr(other, "numpy", other)

    __hash__ = Type.__hash__


def as_numpy_dtype(dtype: Any) -> np.dtype[Any]:
    """NumPy's dtype for `f32`, `np.float32`, `"float32"`, `float` or an array's `dtype`."""
    if isinstance(dtype, DType):
        return dtype.numpy
    if isinstance(dtype, np.dtype):
        return dtype
    if isinstance(dtype, NumpyType):
        return dtype.dtype
    name = dtype if isinstance(dtype, str) else _BUILTIN_DTYPES.get(builtin_name(dtype), "")
    name = "str" if name == "string" else FIXED_NAMES.get(name, name)
    if name.lstrip("<>=|").isalnum():
        try:
            found = quietly(np.dtype, name)
        except TypeError:
            pass
        else:
            if found.kind in "SU" or (found.kind in "biuf" and found.itemsize <= 8):
                return found
    raise TfshTypeError(
        "bad-argument",
        f"{repr(dtype) if isinstance(dtype, str) else describe(dtype)} is not a dtype",
        help="write a shape as one list: `np.zeros([2, 3])`"
        if isinstance(dtype, int)
        else "use one of f16 f32 f64 i8 i16 i32 i64 u8 bool string, or a long form such as np.float32",
    )


def as_array(value: Any, user: str, instead: str = "") -> Array:
    """The value as an array. `user` names who asks, and `instead` the graph function to suggest for a tensor."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, SYMBOLIC):
        raise needs_a_value(value, user, instead)
    _check_nested_size(value)
    limits.check_nesting(value)
    if isinstance(value, range) and value:
        value = as_counts(np.arange(value.start, value.stop, value.step))
    try:
        array = array_of(value)
    except ValueError:
        for item in value:
            if isinstance(item, SYMBOLIC):
                raise needs_a_value(item, user, instead) from None
        raise _ragged(user) from None
    return _from_objects(array, user, instead) if array.dtype == object else array


def _check_nested_size(value: Any) -> None:
    """`[[0] * n] * n` is small as a list, since its rows are one row, and may be vast as an array."""
    sizes: list[int] = []
    while isinstance(value, list | tuple | range) and value:
        sizes.append(length_of(value))
        value = value[0]
        if len(sizes) > limits.TENSOR_AXES:
            raise TfshValueError(
                "bad-shape",
                f"an array has at most {limits.TENSOR_AXES} axes",
                help="check that the list does not hold itself",
            )
    first = np.asarray(value if isinstance(value, np.ndarray | np.generic | str | bytes) else 0.0)
    limits.check_array([*sizes, *first.shape], first.itemsize)


def _ragged(user: str) -> TfshValueError:
    return TfshValueError(
        "bad-shape", f"{user} was given rows of different lengths", help="give every row the same length"
    )


def _from_objects(array: Array, user: str, instead: str) -> Array:
    if all(isinstance(item, str | bytes) for item in array.ravel()):
        return array
    for item in array.ravel():
        if isinstance(item, SYMBOLIC):
            raise needs_a_value(item, user, instead)
        if not isinstance(item, float | np.number) and not hasattr(item, "__index__"):
            raise TfshTypeError(
                "bad-argument",
                f"{user} works on numbers, truth values or strings, and was given {describe(item)}",
                help="keep other things in a list; for a missing number, write np.nan",
            )
    # What is left are the dimensions of a shape, and integers too long for int64.
    numbers = array_of([item if isinstance(item, float | np.number) else int(item) for item in array.ravel()])
    return (numbers.astype(np.float64) if numbers.dtype == object else numbers).reshape(array.shape)


def as_sizes(shape: Any, user: str) -> tuple[int, ...]:
    """A shape, given as one integer or several."""
    if isinstance(shape, list | tuple) and any(size is None for size in shape):
        raise TfshTypeError(
            "bad-shape", f"{user} needs every size now, so none can be `?`", help="write the size as a number"
        )
    sizes = as_array(shape, user)
    if sizes.ndim > 1 or (sizes.size and sizes.dtype.kind not in "iu"):
        raise TfshTypeError(
            "bad-shape",
            f"{user} needs a shape made of integers, and was given {describe(shape)} of {sizes.dtype}",
            help="write a shape as a list, such as [2, 3]; divide sizes with `//`",
        )
    return tuple(map(int, sizes.ravel()))


def as_integer(value: Any, user: str) -> int:
    if isinstance(value, SYMBOLIC):
        raise needs_a_value(value, user)
    return operator.index(value)


def as_axes(axis: Any) -> Any:
    """NumPy wants several axes as a tuple; TensorFlow's habit is a list."""
    return tuple(axis) if isinstance(axis, list) else axis


def cast(array: Array, dtype: Any) -> Array:
    """A copy of the array with another dtype, or with its own if `dtype` is none."""
    wanted = array.dtype if dtype is None else as_numpy_dtype(dtype)
    limits.check_array(array.shape, wanted.itemsize)
    if wanted.kind != "O" or array.dtype == object:
        return quietly(aligned_copy, array, wanted)
    # A string tensor's value is an object array of bytes.
    texts = [item if isinstance(item, bytes) else str(item).encode() for item in array.ravel().tolist()]
    return np.array(texts, dtype=object).reshape(array.shape)


def broadcast_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """NumPy's own function for this stops at 32 axes, where its arithmetic goes on to 64."""
    if len(set(shapes)) == 1:
        return shapes[0]
    axes = [set(sizes) - {1} or {1} for sizes in itertools.zip_longest(*map(reversed, shapes), fillvalue=1)]
    if any(len(sizes) > 1 for sizes in axes):
        raise TfshValueError(
            "broadcast-mismatch",
            f"arrays of shapes {' and '.join(str(list(shape)) for shape in shapes)} do not broadcast",
            help="counted from the right, sizes must be equal or 1; `a[:, none]` adds an axis of size 1",
        )
    return tuple(sizes.pop() for sizes in reversed(axes))


def check_broadcast(*operands: Any) -> None:
    arrays = [operand for operand in operands if isinstance(operand, np.ndarray) and operand.ndim]
    if len(arrays) > 1:
        limits.check_array(broadcast_shape(*(each.shape for each in arrays)), max(each.itemsize for each in arrays))


def as_operands(user: str, *values: Any) -> list[Array]:
    """Arrays that broadcast, and to a size that memory can hold."""
    arrays = [as_array(value, user) for value in values]
    check_broadcast(*arrays)
    return arrays


def check_joined(parts: list[Array]) -> None:
    """In one array, every element is as wide as the widest, and a number among strings is written out."""
    widest = max((part.itemsize for part in parts), default=0)
    is_text = any(part.dtype.kind in "SU" for part in parts)
    limits.check_allocation(
        sum(part.size for part in parts) * (max(widest, 128) if is_text else widest), "the joined array"
    )


def check_product(a: Array, b: Array) -> None:
    """Check the sizes of `a @ b`."""
    if not (a.ndim and b.ndim):
        return
    inner = b.shape[-2] if b.ndim > 1 else b.shape[0]
    if a.shape[-1] != inner:
        raise TfshValueError(
            "matmul-sizes",
            f"cannot multiply arrays of shapes {list(a.shape)} and {list(b.shape)}",
            help=f"the inner sizes must agree, and they are {a.shape[-1]} and {inner}; `.T` transposes an array",
        )
    batch = broadcast_shape(a.shape[:-2], b.shape[:-2])
    limits.check_array((*batch, *a.shape[-2:-1], *b.shape[1:][-1:]), max(a.itemsize, b.itemsize))


def promoted(a: Any, b: Any) -> tuple[Any, Any]:
    """Two operands, converted so that the result has the dtype that NumPy 1 gave it.

    There, two scalars met as their dtypes, so `np.float32(0.1) + 1` was a float64. A scalar that
    met an array counted by its value, so `a * np.float64(0.5)` kept a's float32.
    """
    a_is_array, b_is_array = getattr(a, "ndim", 0) > 0, getattr(b, "ndim", 0) > 0
    if a_is_array == b_is_array:
        return _strong(a), _strong(b)
    return (a, _by_value(b, a)) if a_is_array else (_by_value(a, b), b)


def _strong(scalar: Any) -> Any:
    if type(scalar) is int:
        return np.int64(scalar) if scalar.bit_length() < 64 else np.float64(scalar)
    return np.float64(scalar) if type(scalar) is float else scalar


def _by_value(scalar: Any, array: Array) -> Any:
    value = scalar.item() if isinstance(scalar, np.generic | np.ndarray) else scalar
    kind = array.dtype.kind
    if type(value) is int and kind in "iu":
        bounds = np.iinfo(array.dtype)
        if bounds.min <= value <= bounds.max:
            return value
        narrowest = np.min_scalar_type(value if kind == "u" or value < 0 else -value - 1)
        return np.float64(value) if narrowest.kind == "O" else narrowest.type(value)
    return value if kind == "f" else _strong(scalar) if kind == "b" and type(scalar) is int else scalar


def quietly(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Call NumPy without its warnings, which would point into tfsh's source: nan and inf speak for themselves."""
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        return call(*arguments, **options)
