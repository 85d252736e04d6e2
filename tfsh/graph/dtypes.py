"""The element types of tensors, and the groups of them that ops accept."""

from __future__ import annotations

from types import MappingProxyType
from typing import Any

import numpy as np

from tfsh.catalog import usual_path
from tfsh.errors import TfshTypeError
from tfsh.graph.wording import shown

_REF_OFFSET = 100


class DType:
    """An element type. Each exists once, so the source compares them with `is`.

    Each has a ``_ref`` twin, the dtype of a tensor that stands for a variable's storage.
    """

    __slots__ = ("base_dtype", "enum", "is_ref", "name", "numpy", "ref", "short")

    def __init__(self, name: str, short: str, enum: int, numpy: Any, base: DType | None = None) -> None:
        self.name = name
        self.short = short
        self.enum = enum  # its number in a GraphDef
        self.numpy: np.dtype[Any] = np.dtype(numpy)
        self.is_ref = base is not None
        self.base_dtype: DType = base or self
        self.ref: DType = self if base else DType(f"{name}_ref", short, enum + _REF_OFFSET, numpy, self)

    @property
    def is_floating(self) -> bool:
        return self.numpy.kind == "f"

    @property
    def is_integer(self) -> bool:
        return self.numpy.kind in "iu"

    @property
    def is_bool(self) -> bool:
        return self.numpy.kind == "b"

    @property
    def is_complex(self) -> bool:
        return self.numpy.kind == "c"

    @property
    def is_unsigned(self) -> bool:
        return self.numpy.kind == "u"

    @property
    def as_numpy_dtype(self) -> type:
        return {"b": bool, "O": object}.get(self.numpy.kind, self.numpy.type)

    @property
    def as_datatype_enum(self) -> int:
        return self.enum

    @property
    def size(self) -> int:
        """Of one element, in bytes."""
        return self.numpy.itemsize

    @property
    def min(self) -> Any:
        return self._range().min

    @property
    def max(self) -> Any:
        return self._range().max

    def _range(self) -> Any:
        if not (self.is_floating or self.is_integer):
            message = f"{self.name} has no smallest or largest value"
            raise TfshTypeError("bad-argument", message, help="ask a dtype of numbers, such as `f32` or `i32`")
        return np.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)

    def is_compatible_with(self, other: object) -> bool:
        """Whether a tensor of the other dtype can be used where this one is wanted."""
        return self in (as_dtype(other), as_dtype(other).base_dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)  # A copy must be the same object.

    def __eq__(self, other: object) -> bool:
        return self is other or (not isinstance(other, DType) and self is _find(other))

    def __hash__(self) -> int:
        return self.enum

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


float16 = DType("float16", "f16", 19, np.float16)
float32 = DType("float32", "f32", 1, np.float32)
float64 = DType("float64", "f64", 2, np.float64)
int8 = DType("int8", "i8", 6, np.int8)
int16 = DType("int16", "i16", 5, np.int16)
int32 = DType("int32", "i32", 3, np.int32)
int64 = DType("int64", "i64", 9, np.int64)
uint8 = DType("uint8", "u8", 4, np.uint8)
bool_ = DType("bool", "bool", 10, np.bool_)
string = DType("string", "string", 7, object)

FLOATS = (float16, float32, float64)
INDICES = (int32, int64)
INTEGERS = (uint8, int8, int16, int32, int64)
NUMBERS = FLOATS + INTEGERS
WIDE_NUMBERS = FLOATS + INDICES  # Many of TensorFlow's ops leave out the small integers.
ALL = (*NUMBERS, bool_, string)

# The language has no words for these, but an array or an imported graph may hold them.
_STORED = (
    DType("uint16", "u16", 17, np.uint16),
    DType("uint32", "u32", 22, np.uint32),
    DType("uint64", "u64", 23, np.uint64),
    DType("complex64", "c64", 8, np.complex64),
    DType("complex128", "c128", 18, np.complex128),
)
_OPAQUE = {11: "qint8", 12: "quint8", 13: "qint32", 14: "bfloat16", 15: "qint16", 16: "quint16"}
resource = DType("resource", "resource", 20, object)
variant = DType("variant", "variant", 21, object)
_KNOWN = (*ALL, *_STORED, resource, variant, *(DType(name, name, enum, object) for enum, name in _OPAQUE.items()))

BY_ENUM = MappingProxyType({each.enum: each for dtype in _KNOWN for each in (dtype, dtype.ref)})
_BY_NUMPY = {dtype.numpy: dtype for dtype in ALL + _STORED}
_C_NAMES = {float16: "half", float32: "float", float64: "double"}
_BY_NAME = {
    **{word: dtype for dtype in ALL + _STORED for word in (dtype.name, dtype.short)},
    **{dtype.ref.name: dtype.ref for dtype in ALL},
    **{name: dtype for dtype, name in _C_NAMES.items()},
}
_BY_CLASS: dict[type, DType] = {float: float32, bool: bool_, object: string}
_BY_PYTHON_TYPE = {"builtins.float": float32, "builtins.str": string, "builtins.int": int64}


def c_name(dtype: DType) -> str:
    """What TensorFlow's runtime and its files call a dtype."""
    return _C_NAMES.get(dtype, dtype.name)


def as_dtype(value: object) -> DType:
    """The dtype that a program means by `f32`, ``"float"``, `np.float32` or an array's dtype."""
    dtype = value if isinstance(value, DType) else _find(value)
    if dtype is None:
        raise TfshTypeError(
            "bad-argument",
            f"{shown(value)} is not a dtype",
            help="the dtypes are " + ", ".join(each.short for each in ALL),
        ).about(value, "is where the dtype belongs")
    return dtype


def _find(value: Any) -> DType | None:
    if isinstance(value, str):
        return _BY_NAME.get(value)
    if isinstance(value, type) and value in _BY_CLASS:
        return _BY_CLASS[value]
    if isinstance(value, type) and issubclass(value, np.generic):
        value = np.dtype(value)
    elif callable(value) and isinstance(getattr(value, "dtype", None), np.dtype):
        value = value.dtype
    if isinstance(value, np.dtype):
        return string if value.kind in "SU" else _BY_NUMPY.get(value.newbyteorder("="))
    if path := usual_path(value):
        return _BY_PYTHON_TYPE.get(path) or _BY_NAME.get(path.removeprefix("np."))
    return None
