"""A function of a dataset, such as that of `map`. It is called once, and builds a small graph of its own."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.scopes import Within
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import counted, shown
from tfsh.ops.core.sources import placeholder
from tfsh.ops.input.handles import Element, Host


class FunctionGraph(Graph):
    """A tensor of an enclosing graph may be used in here. It is captured: it becomes one more input."""

    def __init__(self, name: str) -> None:
        outer = default_graph()
        super().__init__()
        self.name = name
        self.enclosing = (outer, *outer.enclosing)
        self.arguments: list[Tensor] = []
        self.captured: dict[Tensor, Tensor] = {}  # for each tensor from outside, its stand-in
        self.results: list[Tensor] = []

    def argument(self, dtype: DType, shape: Shape) -> Tensor:
        self.arguments.append(self._input(dtype, shape, f"arg{len(self.arguments)}"))
        return self.arguments[-1]

    def _input(self, dtype: DType, shape: Shape, name: str) -> Tensor:
        outermost = Within(self.scopes, None, name="", device="", colocation=(), dependencies=(), flow=None)
        with self.as_default(), outermost:
            return placeholder(dtype.base_dtype, shape, name)

    def inside(self, tensor: Tensor) -> Tensor:
        if tensor.graph not in self.enclosing:
            return tensor
        if tensor not in self.captured:
            tensor.graph.check_member(tensor)
            stand_in = self._input(tensor.dtype, tensor.shape, "captured")
            stand_in.alias = tensor.label.strip("`")
            self.journal.set_item(self.captured, tensor, stand_in)
        return self.captured[tensor]

    def create_op(self, op_def: OpDef | str, inputs: Sequence[Tensor], /, *rest: Any, **options: Any) -> Operation:
        if isinstance(op_def, OpDef) and (op_def.role == "variable" or op_def.takes_ref):
            raise TfshValueError(
                "not-supported",
                f"the function of `{self.name}` runs apart from the session, so it cannot make or change a variable",
                help="do that with the tensors that `get_next()` gives; the function may read a variable made outside",
            )
        return super().create_op(op_def, [self.inside(tensor) for tensor in inputs], *rest, **options)

    def give(self, results: Sequence[Tensor]) -> None:
        self.results = [self.inside(tensor) for tensor in results]
        for tensor in self.results:
            self.check_member(tensor)

    def bind(self, session: Host) -> Callable[..., Element]:
        return session.inner_run(self, [*self.arguments, *self.captured.values()], self.results)

    def __repr__(self) -> str:
        return f"<function of {self.name}, with {counted(len(self.operations), 'operation')}>"


def call_with(owner: str, function: Any, element: Any) -> Any:
    """Call a function on an element. The parts of a plain tuple are its arguments."""
    if not callable(function):
        message = f"`{owner}` takes a function, not {shown(function)}"
        raise TfshTypeError(
            "bad-argument", message, help=f"pass the function itself, uncalled: `{owner}(lambda x: ...)`"
        )
    arguments = element if type(element) is tuple else (element,)
    if inspect.isfunction(function):
        try:
            inspect.signature(function, follow_wrapped=False).bind(*arguments)
        except TypeError:
            message = f"the function of `{owner}` is called with {counted(len(arguments), 'argument')}, and cannot be"
            advice = "give it a parameter for each part of the dataset's tuple, or one for a tensor or a dict"
            raise TfshTypeError("bad-argument", message, help=advice) from None
    return function(*arguments)
