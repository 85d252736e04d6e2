"""What all cells share: a variable scope of their own, weights that are made at the first call, and a zero state."""

from __future__ import annotations

import re
from collections import namedtuple
from typing import Any

from tfsh.errors import TfshNotImplementedError, TfshTypeError
from tfsh.graph import dtypes
from tfsh.graph.calls import builds, function
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import as_shape
from tfsh.graph.structures import flatten, pack
from tfsh.graph.wording import shown
from tfsh.library.variable_scopes import VariableScope, get_variable, get_variable_scope, variable_scope
from tfsh.ops.arrays import fills, joins, shapes
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.state.storage import is_variable_initialized


def cell_paths(name: str) -> tuple[str, str]:
    return f"nn.rnn_cell.{name}", f"contrib.rnn.{name}"


def cell_example(cell: str) -> str:
    return f"cell = {cell}\noutputs, state = dynamic_rnn(cell, ones([1, 3, 2]), dtype=f32)\ninit\nrun outputs"


@function(*cell_paths("LSTMStateTuple"), example="state = LSTMStateTuple(zeros([1, 2]), ones([1, 2]))\nrun state.h")
class LSTMStateTuple(namedtuple("LSTMStateTuple", ("c", "h"))):
    """The state of an LSTM: its memory `c`, and its last output `h`."""

    __slots__ = ()

    def __init__(self, c: Any, h: Any) -> None:
        """A tuple is complete before this is called."""

    @property
    def dtype(self) -> DType:
        return as_dtype(self.c.dtype)


@function(*cell_paths("RNNCell"), example=cell_example("BasicRNNCell(2)"))
class RNNCell:
    """One step of a recurrent network: `output, state = cell(inputs, state)`, each with a row for every example.

    A cell makes its weights when it is first called, and uses the same ones ever after. In Python, a
    subclass defines `state_size`, `output_size` and `call`, and may make its weights in `build`.
    """

    MEMBERS = ("state_size", "output_size", "zero_state", "name", "variables", "trainable_variables", "weights")

    # These serve a subclass that never calls `__init__`.
    built = False
    trainable = True
    dtype: Any = None
    is_wrapped = False
    _given_name: str | None = None
    _reuse: Any = None
    _scope: VariableScope | None = None

    def __init__(self, trainable: bool = True, name: str | None = None, dtype: Any = None, _reuse: Any = None) -> None:
        self.trainable, self._given_name, self.dtype, self._reuse = trainable, name, dtype, _reuse

    @property
    def state_size(self) -> Any:
        """The width of the state, or a tuple of them."""
        raise self._lacks("state_size")

    @property
    def output_size(self) -> Any:
        """The width of the output."""
        raise self._lacks("output_size")

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Build one step: the output, and the next state."""
        raise self._lacks("call")

    def build(self, inputs_shape: Any) -> None:
        """Make the weights. It is called once, before the first step."""

    def _lacks(self, member: str) -> TfshNotImplementedError:
        advice = "use a cell such as `BasicRNNCell(8)`, or define `state_size`, `output_size` and `call` in a subclass"
        return TfshNotImplementedError("bad-argument", f"{type(self).__name__} does not define `{member}`", help=advice)

    @property
    def name(self) -> str:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z0-9])", "_", type(self).__name__)
        return self._given_name or words.lower()

    @builds
    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        with variable_scope(get_variable_scope() if scope is None else scope) as opened:
            return self._step(inputs, state, None if scope is None else opened)

    def _step(self, inputs: Any, state: Any, scope: Any) -> tuple[Any, Any]:
        journal = default_graph().journal
        if self._scope is None:
            with variable_scope(scope or (self.name if self._reuse else None), self.name) as own:
                journal.set_attribute(self, "_scope", own)
        reusing = variable_scope(self._scope, reuse=self.built or self._reuse, auxiliary_name_scope=False)
        with reusing as own, name_scope(own.original_name_scope):
            if not self.built:
                leaves = flatten(inputs)
                if self.dtype is None and isinstance(leaves[0], Tensor | Variable):
                    journal.set_attribute(self, "dtype", leaves[0].dtype.base_dtype)
                journal.set_attribute(self, "built", False)  # A subclass's `build` may set it.
                self.build(pack(inputs, [getattr(leaf, "shape", None) for leaf in leaves]))
                self.built = True
            return self.call(inputs, state)

    def add_variable(
        self, name: str, shape: Any, dtype: Any = None, initializer: Any = None, regularizer: Any = None, **more: Any
    ) -> Variable:
        """A weight in the cell's own scope, for `build` to make."""
        more["trainable"] = self.trainable and more.get("trainable") is not False
        first = len(default_graph().operations)
        made = get_variable(name, shape, dtype or self.dtype, initializer, regularizer, **more)
        if self.is_wrapped and made.op.id >= first:
            # For a cell in a wrapper, TensorFlow makes a kind of variable with two more nodes. Later seeds count them.
            with control_dependencies(None), name_scope(f"{made.op.name}/"):
                is_variable_initialized(made)
                identity(made)
        return made

    add_weight = add_variable

    def _inner_cells(self) -> list[Any]:
        return []

    @property
    def variables(self) -> list[Variable]:
        """Its weights, and those of the cells inside it. It has none until it is first called."""
        inner = [weight for cell in self._inner_cells() for weight in getattr(cell, "variables", ())]
        own = default_graph().get_collection("variables", re.escape(self._scope.name) + "/") if self._scope else []
        # An optimizer names its slots after the weight that they belong to.
        names = {each.op.name for each in own}
        return list(dict.fromkeys(inner + [each for each in own if each.op.name.rpartition("/")[0] not in names]))

    @property
    def trainable_variables(self) -> list[Variable]:
        return [each for each in self.variables if each.trainable]

    weights, trainable_weights = variables, trainable_variables

    @builds
    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        """A state of zeros, for this many examples."""
        with name_scope(f"{type(self).__name__}ZeroState"):
            return self._zero_state(batch_size, dtype)

    def _zero_state(self, batch_size: Any, dtype: Any) -> Any:
        parts = []
        for size in flatten(self.state_size):
            parts.append(fills.zeros(batch_shape(batch_size, size), dtype))
            size_vectors(batch_size, size)
        return pack(self.state_size, parts)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class LayerRNNCell(RNNCell):
    """A cell with weights of its own, and no cell inside."""

    @builds
    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        return self._step(inputs, state, scope)


def size_vectors(*parts: Any) -> list[Tensor]:
    """A vector for each part of a shape that is a tensor or fully known.

    TensorFlow builds these even where it only wants the static shape, and later names and seeds count them.
    """
    vectors = []
    for part in parts:
        if isinstance(part, Tensor | Variable):
            vectors.append(shapes.expand_dims(part, 0) if part.shape.ndims == 0 else convert(part))
        elif (sizes := as_shape(part).sizes) is not None:
            vectors.append(constant(sizes, dtypes.int32))
    return vectors


def batch_shape(batch_size: Any, size: Any) -> Tensor:
    vectors = size_vectors(batch_size, size)
    if len(vectors) < 2:
        advice = "for a batch size that is `?`, pass `shape(x)[0]`, which gives it in each run"
        raise TfshTypeError("needs-a-value", "a state of zeros needs the size of the batch", help=advice)
    return joins.concat(vectors, 0)


def checked_cell(parameter: str, cell: Any) -> Any:
    if (
        not callable(cell)
        or not all(key in dir(cell) for key in ("state_size", "output_size"))
        or isinstance(cell, type)
    ):
        advice = "make one first: `BasicLSTMCell(64)`; for several layers, `MultiRNNCell([first, second])`"
        message = f"`{parameter}` is a recurrent cell, not {shown(cell)}"
        raise TfshTypeError("bad-argument", message, help=advice).about(cell, "is not a cell")
    return cell
