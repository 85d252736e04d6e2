"""The operators that tensors and variables share. Each adds a node, except `==`, which tests identity."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from tfsh.errors import TfshTypeError
from tfsh.graph.later import later

if TYPE_CHECKING:
    from tfsh.graph.nodes import Tensor


def _left(symbol: str) -> Callable[[TensorLike, Any], Tensor]:
    return lambda self, other: later.binary(symbol, self, other)


def _right(symbol: str) -> Callable[[TensorLike, Any], Tensor]:
    return lambda self, other: later.binary(symbol, other, self)


def _alone(symbol: str) -> Callable[[TensorLike], Tensor]:
    return lambda self: later.unary(symbol, self)


class TensorLike:
    __slots__ = ("__dict__", "__weakref__")  # A Python program may add attributes of its own.
    __array_priority__ = 100  # NumPy then leaves `array * tensor` to the tensor.

    __add__, __radd__ = _left("+"), _right("+")
    __sub__, __rsub__ = _left("-"), _right("-")
    __mul__, __rmul__ = _left("*"), _right("*")
    __truediv__, __rtruediv__ = _left("/"), _right("/")
    __floordiv__, __rfloordiv__ = _left("//"), _right("//")
    __mod__, __rmod__ = _left("%"), _right("%")
    __pow__, __rpow__ = _left("**"), _right("**")
    __matmul__, __rmatmul__ = _left("@"), _right("@")
    __and__, __rand__ = _left("&"), _right("&")
    __or__, __ror__ = _left("|"), _right("|")
    __lt__, __le__, __gt__, __ge__ = _left("<"), _left("<="), _left(">"), _left(">=")
    __neg__, __invert__, __abs__ = _alone("-"), _alone("~"), _alone("abs")

    @property
    def label(self) -> str:
        raise NotImplementedError

    def __getitem__(self, key: Any) -> Tensor:
        return later.subscript(self, key)

    def __iter__(self) -> NoReturn:
        # Python would otherwise index it for ever.
        message = f"a loop needs the items now, but {self.label} has a value only during a run"
        advice = f"run it first and use the result; or stay in the graph with `unstack({self.label.strip('`')})`"
        raise TfshTypeError("needs-a-value", message, help=advice).about(self, "has no value yet")
