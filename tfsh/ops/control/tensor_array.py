"""`TensorArray`: a list of tensors that exists during a run, from which a loop reads, or which it fills."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import builds, function
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape, as_shape
from tfsh.ops.arrays import ranges, shapes
from tfsh.ops.control import array_ops
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import name_scope


@dataclass
class _Elements:
    """What is known of an array's elements. A write inside a loop tells the array outside it too."""

    shape: Shape
    are_alike: bool


@function(
    "TensorArray",
    example="_, squares = while_loop(lambda i, items: i < 4, lambda i, items: (i + 1, items.write(i, i * i)), "
    "[0, TensorArray(i32, size=4)])\nrun squares.stack()",
)
class TensorArray:
    """A list of `size` tensors, for a loop to read or fill one place at a time.

    `write(i, x)` and `unstack(x)` give a new array, which the program must keep and use from then on.
    `read(i)` gives one element, and `stack()` all of them as one tensor. Each place is written once, and
    read once unless `clear_after_read` is false. With `dynamic_size`, a write may add places.
    """

    MEMBERS = ("dtype", "flow", "handle", "read", "write", "stack", "unstack", "gather", "scatter", "concat", "split",
               "size", "identity")  # fmt: skip

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: None = None,
        flow: None = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        refuse_options("TensorArray", handle=handle, flow=flow)
        if size is None:
            advice = "write `TensorArray(f32, size=10)`, or `size=0, dynamic_size=true` for one that grows"
            raise TfshValueError("missing-argument", "a TensorArray needs a `size`", help=advice)
        self.dtype = as_dtype(dtype).base_dtype
        self._elements = _Elements(as_shape(element_shape), bool(infer_shape) or element_shape is not None)
        self.handle, self.flow = build(
            array_ops.ARRAY,
            size,
            dtype=self.dtype,
            element_shape=self._elements.shape,
            identical_element_shapes=infer_shape,
            dynamic_size=dynamic_size,
            clear_after_read=clear_after_read,
            tensor_array_name=tensor_array_name,
            name="TensorArray" if name is None else name,
        )

    def after(self, flow: Tensor) -> TensorArray:
        """The same array, once `flow` has been computed."""
        later = copy.copy(self)
        later.flow = flow
        flow.graph.scope_name("TensorArray")  # TensorFlow uses up a name here.
        return later

    def _admitted(self, value: Any, *, as_rows: bool = False) -> Tensor:
        """The value as a tensor, which tells what the elements are like."""
        tensor, known = convert(value, "value", preferred=self.dtype), self._elements
        if tensor.dtype.base_dtype is not self.dtype:
            message = f"this TensorArray holds {self.dtype.name}, and {tensor.label} is {tensor.dtype.base_dtype.name}"
            advice = f"write `cast({spelling(tensor)}, {self.dtype.short})`, or give the array another `dtype`"
            raise TfshValueError("dtype-mismatch", message, help=advice).about(tensor, f"is {tensor.type_text}")
        shape = as_shape(tensor.shape[1:]) if as_rows else tensor.shape
        if known.are_alike:
            if (merged := known.shape.merge(shape)) is None:
                message = f"the elements of this TensorArray have the shape {known.shape.text}, not {shape.text}"
                advice = "for elements of different shapes, make it with `infer_shape=false`"
                raise TfshValueError("shape-mismatch", message, help=advice).about(tensor, f"is {tensor.type_text}")
            tensor.graph.journal.set_attribute(known, "shape", merged)
        return tensor

    @builds
    def read(self, index: Any, name: str | None = None) -> Tensor:
        """The element in one place."""
        value: Tensor = build(array_ops.READ, self.handle, index, self.flow, dtype=self.dtype, name=name)
        value.shape = self._elements.shape
        return value

    @builds
    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        """The array with `value` in one more place."""
        with name_scope(name, "TensorArrayWrite"):
            return self.after(build(array_ops.WRITE, self.handle, index, self._admitted(value), self.flow, name=name))

    @builds
    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        """The elements in these places, stacked."""
        attrs = {"dtype": self.dtype, "element_shape": self._elements.shape}
        return build(array_ops.GATHER, self.handle, indices, self.flow, name=name, **attrs)

    @builds
    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        """The array with the rows of `value` in these places."""
        with name_scope(name, "TensorArrayScatter"):
            rows = self._admitted(value, as_rows=True)
            return self.after(build(array_ops.SCATTER, self.handle, indices, rows, self.flow, name=name))

    @builds
    def stack(self, name: str | None = None) -> Tensor:
        """All the elements as one tensor, whose first axis counts them."""
        with name_scope(name, "TensorArrayStack"):
            return self.gather(ranges.range_(0, self.size()), name)

    @builds
    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        """The array with row i of `value` in place i."""
        with name_scope(name, "TensorArrayUnstack"):
            count = shapes.shape(value)[0]
            return self.scatter(ranges.range_(0, count), value, name)

    @builds
    def concat(self, name: str | None = None) -> Tensor:
        """All the elements, joined along their own first axis."""
        attrs = {"dtype": self.dtype, "element_shape_except0": self._elements.shape[1:]}
        return build(array_ops.CONCAT, self.handle, self.flow, name=name, **attrs)[0]

    @builds
    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        """The array with the pieces of `value`, which have these numbers of rows."""
        with name_scope(name, "TensorArraySplit"):
            whole, counts = convert(value, "value", self.dtype), casts.cast(lengths, dtypes.int64, "ToInt64")
            return self.after(build(array_ops.SPLIT, self.handle, whole, counts, self.flow, name=name))

    @builds
    def size(self, name: str | None = None) -> Tensor:
        """The number of places."""
        return build(array_ops.SIZE, self.handle, self.flow, name=name)

    def identity(self) -> TensorArray:
        """The same array from a new node, which can have control inputs."""
        return self.after(identity(self.flow))

    def __repr__(self) -> str:
        return f"<TensorArray {self.handle.op.name!r} of {self.dtype.short}{self._elements.shape.text}>"


def as_flow(value: Any) -> Tensor:
    """The tensor that passes through a branch or a loop for this value. For an array, that is its flow."""
    return value.flow if isinstance(value, TensorArray) else convert(value)


def like(value: Any, tensor: Tensor) -> Any:
    """What `tensor` stands for on the other side, if `as_flow(value)` went in."""
    return value.after(tensor) if isinstance(value, TensorArray) else tensor
