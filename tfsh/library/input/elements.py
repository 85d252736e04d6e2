"""The structure of a dataset's elements: tuples and dicts of tensors. A list, unlike elsewhere, is one tensor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tfsh import limits
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import UNKNOWN, Shape, as_shape
from tfsh.graph.wording import shown
from tfsh.ops.input.handles import type_text


def leaves(value: Any) -> list[Any]:
    limits.check_nesting(value)
    return leaves_like(value, value)


def leaves_like(like: Any, value: Any) -> list[Any]:
    """The parts of `value` that stand where `like` has its leaves, with a dict's in the order of its keys."""
    if not isinstance(like, tuple | dict):
        return [value]
    if isinstance(like, dict) and isinstance(value, dict) and like.keys() == value.keys():
        return [leaf for key in sorted(like) for leaf in leaves_like(like[key], value[key])]
    if isinstance(like, tuple) and isinstance(value, tuple | list) and len(like) == len(value):
        return [leaf for pair in zip(like, value, strict=True) for leaf in leaves_like(*pair)]
    message = f"this needs the structure {outline(like)}, and is {shown(value)}"
    kind = TfshValueError if isinstance(value, type(like)) else TfshTypeError
    raise kind("structure-mismatch", message, help="give one item for each part of the dataset's elements")


def pack(like: Any, items: Iterable[Any]) -> Any:
    return _packed(like, iter(items))


def _packed(like: Any, items: Iterator[Any]) -> Any:
    if isinstance(like, dict):
        by_key = {key: _packed(like[key], items) for key in sorted(like)}
        return {key: by_key[key] for key in like}
    if isinstance(like, tuple):
        parts = [_packed(each, items) for each in like]
        return type(like)(*parts) if hasattr(like, "_fields") else tuple(parts)
    return next(items)


def outline(like: Any) -> str:
    return repr(pack(like, ["_"] * len(leaves(like)))).replace("'_'", "_")


class ElementLayout(NamedTuple):
    """What all the elements of a dataset have in common. `nested` has the dtypes in their structure."""

    nested: Any
    shapes: list[Shape]

    @staticmethod
    def of(like: Any, tensors: list[Tensor]) -> ElementLayout:
        return ElementLayout(pack(like, (each.dtype.base_dtype for each in tensors)), [each.shape for each in tensors])

    @staticmethod
    def stated(output_types: Any, output_shapes: Any) -> ElementLayout:
        nested = pack(output_types, map(as_dtype, leaves(output_types)))
        if output_shapes is None:
            return ElementLayout(nested, [UNKNOWN] * len(leaves(nested)))
        return ElementLayout(nested, [as_shape(each) for each in leaves_like(nested, output_shapes)])

    @property
    def types(self) -> list[DType]:
        return leaves(self.nested)

    @property
    def attrs(self) -> dict[str, Any]:
        return {"output_types": self.types, "output_shapes": self.shapes}

    @property
    def text(self) -> str:
        parts = [f"\0{type_text([dtype], [shape])}\0" for dtype, shape in zip(self.types, self.shapes, strict=True)]
        return repr(pack(self.nested, parts)).replace("'\\x00", "").replace("\\x00'", "")

    def with_shapes(self, shapes: Iterable[Shape]) -> ElementLayout:
        return ElementLayout(self.nested, list(shapes))

    def check_like(self, other: ElementLayout, message: str, *, shapes_too: bool) -> None:
        """The message has a ``{}`` for each of the two."""
        if self.nested != other.nested or (shapes_too and not all(map(Shape.fits, self.shapes, other.shapes))):
            advice = "batch both or neither, and use `map` with `cast` to make their dtypes agree"
            raise TfshTypeError("structure-mismatch", message.format(self.text, other.text), help=advice)


class Structured:
    """A dataset or an iterator."""

    layout: ElementLayout

    @property
    def output_types(self) -> Any:
        return pack(self.layout.nested, self.layout.types)

    @property
    def output_shapes(self) -> Any:
        return pack(self.layout.nested, self.layout.shapes)

    @property
    def output_classes(self) -> Any:
        return pack(self.layout.nested, [Tensor] * len(self.layout.shapes))
