"""`data.Iterator`, which brings the elements of a dataset into the graph."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import shown
from tfsh.library.input.elements import ElementLayout, Structured, pack
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.input import iterators


def new_resource(layout: ElementLayout, shared_name: str | None) -> Tensor:
    return build(iterators.ITERATOR, shared_name=shared_name or "", container="", **layout.attrs)


@function(
    "data.Iterator",
    example="it = data.Iterator.from_structure(i64)\nn = it.get_next()\n"
    "run it.make_initializer(data.Dataset.range(5, 9))\nrun n\nrun n",
)
class Iterator(Structured):
    """A place in a dataset. A dataset's `make_one_shot_iterator()` or `make_initializable_iterator()` makes one.

    Call `get_next()` once. Each run that needs its tensors gets the next element, and an OutOfRangeError after the
    last. Running `initializer`, or what `make_initializer(dataset)` gives, starts from the beginning.
    """

    MEMBERS = ("get_next", "initializer", "make_initializer", "string_handle", "output_types", "output_shapes")

    def __init__(
        self,
        iterator_resource: Any,
        initializer: Any,
        output_types: Any,
        output_shapes: Any,
        output_classes: Any = None,
    ) -> None:
        self.layout = ElementLayout.stated(output_types, output_shapes)
        self._resource = convert(iterator_resource)
        self._initializer = initializer
        self._handle = build(iterators.TO_STRING_HANDLE, self._resource)

    @staticmethod
    @function("data.Iterator.from_structure", example="it = data.Iterator.from_structure(i64, [])\nit.get_next()")
    def from_structure(
        output_types: Any, output_shapes: Any = None, shared_name: str | None = None, output_classes: Any = None
    ) -> Iterator:
        """An iterator for any dataset with these dtypes and shapes. Its `make_initializer(dataset)` picks one."""
        resource = new_resource(ElementLayout.stated(output_types, output_shapes), shared_name)
        return Iterator(resource, None, output_types, output_shapes)

    @staticmethod
    @function("data.Iterator.from_string_handle", example=iterators.FROM_STRING_HANDLE.example)
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        """An iterator that stands for another, whose `string_handle()` is fed. Each of those keeps its own place."""
        attrs = ElementLayout.stated(output_types, output_shapes).attrs
        resource = build(iterators.FROM_STRING_HANDLE, convert(string_handle), **attrs)
        return Iterator(resource, None, output_types, output_shapes)

    @property
    def initializer(self) -> Operation:
        if self._initializer is None:
            advice = "run what `make_initializer(dataset)` gives"
            if self._resource.op.op_def is not iterators.ITERATOR:
                advice = "it needs none; for an iterator that can start again, use `make_initializable_iterator()`"
            raise TfshValueError("uninitialized-iterator", "this iterator has no initializer", help=advice)
        return self._initializer

    @builds
    def make_initializer(self, dataset: Any, name: str | None = None) -> Operation:
        """The operation that puts this iterator at the start of a dataset."""
        if not hasattr(dataset, "as_variant"):
            message = f"make_initializer takes a dataset, not {shown(dataset)}"
            raise TfshTypeError("bad-argument", message, help="make one with data.Dataset.from_tensor_slices")
        self.layout.check_like(dataset.layout, "this iterator gives {}, and the dataset holds {}", shapes_too=True)
        graph = self._resource.graph
        with graph.as_default():
            with name_scope(name, "make_initializer") as scope:
                pass
            return build(iterators.MAKE_ITERATOR, dataset.as_variant(), self._resource, name=scope)

    @builds
    def get_next(self, name: str | None = None) -> Any:
        """The tensors of the next element, in the dataset's structure."""
        return pack(self.layout.nested, _on(iterators.GET_NEXT, self._resource, name=name, **self.layout.attrs))

    @builds
    def string_handle(self, name: str | None = None) -> Tensor:
        """A tensor whose value stands for this iterator, for `from_string_handle`."""
        return self._handle if name is None else _on(iterators.TO_STRING_HANDLE, self._resource, name=name)

    def __repr__(self) -> str:
        return f"<Iterator of {self.layout.text}>"


_on = builds(build)
# The tables of names are gathered from modules, and not from classes.
from_structure, from_string_handle = Iterator.from_structure, Iterator.from_string_handle
