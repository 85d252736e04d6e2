"""Static shapes: what is known about a tensor's sizes before any run."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import TfshIndexError, TfshTypeError, TfshValueError
from tfsh.graph.later import later
from tfsh.graph.wording import shown

Size = int | None


def _lifted(combine: Callable[[int, int], int]) -> Callable[[Dimension, Any], Any]:
    def method(self: Dimension, other: Any) -> Any:
        if isinstance(other, Dimension | int | np.integer):
            size = other.value if isinstance(other, Dimension) else int(other)
            return Dimension(None if self.value is None or size is None else combine(self.value, size))
        return NotImplemented

    return method


def _compared(compare: Callable[[Any, Any], bool]) -> Callable[[Dimension, Any], Any]:
    def method(self: Dimension, other: Any) -> Any:
        size = other.value if isinstance(other, Dimension) else other
        if size is not None and not isinstance(size, int | float | np.number):
            return NotImplemented
        return None if self.value is None or size is None else compare(self.value, size)

    return method


class Dimension:
    """One size of a shape, as a program sees it. Arithmetic on an unknown size gives an unknown size."""

    __slots__ = ("value",)

    def __init__(self, value: Size) -> None:
        self.value = value if value is None or type(value) is int else _as_size(value)

    def is_compatible_with(self, other: Any) -> bool:
        return Shape([self.value]).is_compatible_with([other])

    def assert_is_compatible_with(self, other: Any) -> None:
        self.merge_with(other)

    def merge_with(self, other: Any) -> Dimension:
        return next(iter(Shape([self.value]).merge_with([other])))

    def __index__(self) -> int:
        if self.value is None:
            raise TfshTypeError(
                "needs-a-value",
                "this size is `?`: it is not known until a run",
                help="use -1 for it in reshape, or `shape(x)[0]`, which is a node that gives the size in each run",
            )
        return self.value

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__ = _lifted(operator.sub)
    __rsub__ = _lifted(lambda a, b: b - a)
    __floordiv__ = _lifted(operator.floordiv)
    __rfloordiv__ = _lifted(lambda a, b: b // a)
    __mod__ = _lifted(operator.mod)
    __rmod__ = _lifted(lambda a, b: b % a)
    __eq__ = _compared(operator.eq)
    __ne__ = _compared(operator.ne)
    __lt__ = _compared(operator.lt)
    __le__ = _compared(operator.le)
    __gt__ = _compared(operator.gt)
    __ge__ = _compared(operator.ge)

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"


class Shape:
    """`dims` holds a size or None for each axis, and is itself None when even the rank is unknown.

    The source works with `dims`. Indexing and iterating are for programs, and give `Dimension`s.
    """

    __slots__ = ("dims",)

    def __init__(self, dims: Iterable[Size] | None) -> None:
        self.dims = None if dims is None else tuple(dims)
        if self.dims and len(self.dims) > limits.TENSOR_AXES:
            raise _too_many_axes(len(self.dims))

    @staticmethod
    def of_rank(rank: int | None) -> Shape:
        if rank and rank > limits.TENSOR_AXES:
            raise _too_many_axes(rank)
        return UNKNOWN if rank is None else Shape((None,) * rank)

    @property
    def ndims(self) -> int | None:
        return None if self.dims is None else len(self.dims)

    @property
    def sizes(self) -> tuple[int, ...] | None:
        """The sizes, if every one is known."""
        return None if self.dims is None or None in self.dims else self.dims  # type: ignore[return-value]

    @property
    def text(self) -> str:
        """The shape as a TYPE writes it, for messages: ``[?, 3]``."""
        if self.dims is None:
            return "[...]"
        return "[" + ", ".join("?" if size is None else str(size) for size in self.dims) + "]"

    def num_elements(self) -> int | None:
        dims = self.dims
        return None if dims is None or None in dims else math.prod(dims)  # type: ignore[arg-type]

    def as_list(self) -> list[Size]:
        if self.dims is None:
            raise TfshValueError(
                "wrong-rank",
                "this shape's rank is unknown, so its sizes cannot be listed",
                help="give the placeholder a shape, as in `placeholder f32[?, 3]`",
            )
        return list(self.dims)

    def merge(self, other: Shape) -> Shape | None:
        """All that the two shapes know together, or None if they contradict each other."""
        if self.dims is None or other.dims is None:
            return other if self.dims is None else self
        if self.dims == other.dims:
            return self
        if len(self.dims) != len(other.dims):
            return None
        pairs = list(zip(self.dims, other.dims, strict=True))
        if any(a != b and a is not None and b is not None for a, b in pairs):
            return None
        return Shape(b if a is None else a for a, b in pairs)

    def fits(self, other: Shape) -> bool:
        return self.merge(other) is not None

    # The rest of TensorShape's methods. Each takes whatever a program may mean by a shape.

    rank = ndims

    def as_proto(self) -> Any:
        return later.shape_proto(self)

    def is_fully_defined(self) -> bool:
        return self.sizes is not None

    def is_compatible_with(self, other: Any) -> bool:
        return self.fits(as_shape(other))

    def merge_with(self, other: Any) -> Shape:
        if (merged := self.merge(as_shape(other))) is None:
            message = f"the shapes {self.text} and {as_shape(other).text} contradict each other"
            raise TfshValueError("shape-mismatch", message, help="they need the same rank, and the same known sizes")
        return merged

    def most_specific_compatible_shape(self, other: Any) -> Shape:
        theirs = as_shape(other).dims
        if self.dims is None or theirs is None or len(self.dims) != len(theirs):
            return UNKNOWN
        return Shape(a if a == b else None for a, b in zip(self.dims, theirs, strict=True))

    def concatenate(self, other: Any) -> Shape:
        theirs = as_shape(other).dims
        return UNKNOWN if self.dims is None or theirs is None else Shape(self.dims + theirs)

    def with_rank(self, rank: int | None) -> Shape:
        return self.merge_with(Shape.of_rank(rank))

    def with_rank_at_least(self, rank: int) -> Shape:
        return self.with_rank(None if self.ndims is None else max(self.ndims, rank))

    def with_rank_at_most(self, rank: int) -> Shape:
        return self.with_rank(None if self.ndims is None else min(self.ndims, rank))

    def assert_is_compatible_with(self, other: Any) -> None:
        self.merge_with(other)

    def assert_has_rank(self, rank: int) -> None:
        self.with_rank(rank)

    def assert_same_rank(self, other: Any) -> None:
        self.with_rank(as_shape(other).ndims)

    def assert_is_fully_defined(self) -> None:
        if self.sizes is None:
            message = f"the shape {self.text} is not fully known"
            raise TfshValueError("bad-shape", message, help="give the placeholder every size, or use `set_shape`")

    def __len__(self) -> int:
        return len(self.as_list())

    def __bool__(self) -> bool:
        return self.dims is not None

    def __iter__(self) -> Iterator[Dimension]:
        return map(Dimension, self.as_list())

    def __getitem__(self, key: Any) -> Dimension | Shape:
        if isinstance(key, slice):
            return UNKNOWN if self.dims is None else Shape(self.dims[key])
        if self.dims is None:
            return Dimension(None)
        if not -len(self.dims) <= operator.index(key) < len(self.dims):
            message = f"the shape {self.text} has no axis {key}"
            raise TfshIndexError("index-out-of-range", message, help=f"it has {len(self.dims)}, counted from 0")
        return Dimension(self.dims[key])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, list | tuple):
            return self.dims == tuple(size.value if isinstance(size, Dimension) else size for size in other)
        return isinstance(other, Shape) and self.dims == other.dims

    def __hash__(self) -> int:
        return hash(self.dims)

    def __str__(self) -> str:
        if self.dims is None:
            return "<unknown>"
        return f"({self.text[1:-1]}{',' if len(self.dims) == 1 else ''})"

    def __repr__(self) -> str:
        return f"TensorShape({None if self.dims is None else list(self)})"


def _too_many_axes(rank: int) -> TfshValueError:
    return TfshValueError(
        "wrong-rank",
        f"a tensor has at most {limits.TENSOR_AXES} axes, and this would have {rank:,}",
        help="a shape holds one size for each axis, as in [2, 3]; check that no data was given in its place",
    )


UNKNOWN = Shape(None)
SCALAR = Shape(())


class _StandsForShape(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Shape)


class TensorShape(metaclass=_StandsForShape):
    """A static shape, from a list with a size or `none` for each axis."""

    def __new__(cls, dims: Any) -> Any:
        return as_shape(dims)


def as_shape(value: Any) -> Shape:
    """The shape that a program means by `none`, a size, or a list of sizes."""
    if isinstance(value, Shape):
        return value
    if value is None:
        return UNKNOWN
    several = isinstance(value, list | tuple | range | Iterator) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return Shape(map(_as_size, value if several else [value]))


def _as_size(value: Any) -> Size:
    if value is None or isinstance(value, Dimension):
        return None if value is None else value.value
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, int | float | np.number):
        raise (TfshValueError if isinstance(value, str) else TfshTypeError)(
            "bad-shape",
            f"a static shape holds whole numbers and `?`, not {shown(value)}",
            help="write the sizes out, as in `[?, 784]`",
        )
    if not 0 <= value < 2**63 or int(value) != value:
        raise TfshValueError(
            "bad-shape",
            f"{value} cannot be a size",
            help="write ? for a size that is not known yet" if value == -1 else "a size is a whole number, 0 or more",
        )
    return int(value)
