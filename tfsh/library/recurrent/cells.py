"""The plain recurrent cell, the GRU and the LSTM."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import builds, function
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.structures import flatten, is_nested
from tfsh.graph.wording import shown
from tfsh.library.initializers import ConstantInitializer, Zeros
from tfsh.library.layers.arguments import whole_number
from tfsh.library.recurrent.base import LayerRNNCell, LSTMStateTuple, cell_example, cell_paths
from tfsh.ops.arrays import indexing, joins, splits
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.sources import constant
from tfsh.ops.math import clipping, matrices
from tfsh.ops.math.arithmetic import add, multiply
from tfsh.ops.math.unary import sigmoid, tanh
from tfsh.ops.nn import activations, biases

Weights = tuple[Variable, Variable]
_NAMED = {"tanh": tanh, "sigmoid": sigmoid, "relu": activations.relu, "linear": lambda x: x}


class _Units(LayerRNNCell):
    """A cell that joins its input to its last output, and passes both through dense layers."""

    _width: int  # of the input that its weights were made for

    def _set_up(self, num_units: Any, activation: Any, reuse: Any, name: Any, dtype: Any, trainable: bool) -> None:
        super().__init__(trainable, name, dtype, reuse)
        self._units = whole_number("num_units", num_units)
        chosen = _NAMED.get(activation) if isinstance(activation, str) else tanh if activation is None else activation
        if not callable(chosen):
            message = f"`activation` is a function, not {shown(activation)}"
            raise TfshTypeError("bad-argument", message, help="write `activation=nn.relu`, with no brackets")
        self._activation: Callable[[Tensor], Tensor] = chosen

    @property
    def state_size(self) -> Any:
        return self._units

    @property
    def output_size(self) -> Any:
        return self._units

    @builds
    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        x, kind = convert(inputs, "inputs"), type(self).__name__
        width = x.shape.dims[1] if x.shape.dims and x.shape.ndims == 2 else None
        if width is None:
            message = f"a {kind} takes one step, of the shape [batch, features], and {x.label} is {x.shape.text}"
            advice = "only the batch size may be `?`; for a whole sequence, write `dynamic_rnn(cell, x, dtype=f32)`"
            raise TfshValueError("wrong-rank", message, help=advice).about(x, f"is {x.type_text}")
        if self.built and width != self._width:
            message = f"this {kind} made its weights for inputs of width {self._width}, and is given {width}"
            advice = "each layer needs a cell of its own: `MultiRNNCell([GRUCell(8) for _ in range(2)])`"
            error = TfshValueError("shape-mismatch", message, help=advice)
            raise error.note("the same cell is used twice, as in `[cell] * 2`, and its weights fit only one input")
        self._width = width
        self._check_state(state)
        _check_dtypes(x, flatten(state)[0])
        return self._step(x, state, scope)

    def _check_state(self, state: Any) -> None:
        sizes, parts = flatten(self.state_size), flatten(state) if is_nested(self.state_size) else [state]
        shapes = [part.shape.dims if isinstance(part, Tensor | Variable) else None for part in parts]
        fits = (dims is None or dims[1:] in ((size,), (None,)) for dims, size in zip(shapes, sizes, strict=False))
        is_tuple = isinstance(state, tuple) and not is_nested(self.state_size)
        if is_tuple or len(parts) != len(sizes) or not all(fits):
            wanted = " and ".join(f"[batch, {size}]" for size in sizes)
            given = " and ".join(getattr(part, "type_text", "") or shown(part) for part in flatten(state))
            message = f"the state of this {type(self).__name__} is {wanted}, not {given}"
            advice = "start from `cell.zero_state(batch_size, f32)`, and pass on the state that each step gives"
            raise TfshValueError("shape-mismatch", message, help=advice)

    def _layer(self, prefix: str, count: int, kernel_initializer: Any = None, bias_initializer: Any = None) -> Weights:
        """The weights of `count` layers side by side."""
        shape = [self._width + self.output_size, count * self._units]
        kernel = self.add_variable(f"{prefix}kernel", shape, initializer=kernel_initializer)
        start = Zeros(self.dtype) if bias_initializer is None else bias_initializer
        return kernel, self.add_variable(f"{prefix}bias", shape[1:], initializer=start)


def _check_dtypes(x: Tensor, state: Any) -> None:
    given = x.dtype.base_dtype
    if not given.is_floating:
        advice = "for ids, use `one_hot` or `embedding_lookup` first; for amounts, `cast(..., f32)`"
        raise TfshTypeError("dtype-not-allowed", f"a cell's inputs are floats, not {given.name}", help=advice)
    if isinstance(state, Tensor) and state.dtype.base_dtype is not given:
        message = f"a cell's inputs are {given.name}, and its state is {state.dtype.base_dtype.name}"
        advice = f"start the state with `dtype={given.short}`, or write `cast(..., {state.dtype.short})` for the inputs"
        raise TfshTypeError("dtype-mismatch", message, help=advice)


def _dense(inputs: Tensor, state: Any, weights: Weights) -> Tensor:
    return biases.bias_add(matrices.matmul(joins.concat([inputs, state], 1), weights[0]), weights[1])


@function(*cell_paths("BasicRNNCell"), example=cell_example("BasicRNNCell(2)"))
class BasicRNNCell(_Units):
    """The plainest cell: a dense layer over the input and the last output. That output is also its state."""

    def __init__(
        self,
        num_units: Any,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        trainable: bool = True,
    ) -> None:
        self._set_up(num_units, activation, reuse, name, dtype, trainable)

    def build(self, inputs_shape: Any) -> None:
        self._kernel, self._bias = self._layer("", 1)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        output = self._activation(_dense(inputs, state, (self._kernel, self._bias)))
        return output, output


@function(*cell_paths("GRUCell"), example=cell_example("GRUCell(2)"))
class GRUCell(_Units):
    """A gated recurrent unit. One gate says how much of the state to keep, and one how much of it to look at."""

    def __init__(
        self,
        num_units: Any,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: Any = None,
        trainable: bool = True,
    ) -> None:
        self._set_up(num_units, activation, reuse, name, dtype, trainable)
        self._initializers = kernel_initializer, bias_initializer

    def build(self, inputs_shape: Any) -> None:
        kernel, bias = self._initializers
        # The gates start more open than shut, so that a new cell remembers.
        self._gates = self._layer("gates/", 2, kernel, ConstantInitializer(1.0, self.dtype) if bias is None else bias)
        self._candidate = self._layer("candidate/", 1, kernel, bias)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        look, keep = splits.split(sigmoid(_dense(inputs, state, self._gates)), 2, 1)
        fresh = self._activation(_dense(inputs, look * state, self._candidate))
        output = keep * state + (1 - keep) * fresh
        return output, output


class _Memory(_Units):
    """The state of an LSTM is a pair, or else that pair side by side in one tensor."""

    _is_tuple: bool

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._units, self.output_size) if self._is_tuple else self._units + self.output_size

    def _result(self, c: Tensor, h: Tensor) -> tuple[Any, Any]:
        return h, LSTMStateTuple(c, h) if self._is_tuple else joins.concat([c, h], 1)


@function(*cell_paths("BasicLSTMCell"), example=cell_example("BasicLSTMCell(2)"))
class BasicLSTMCell(_Memory):
    """A long short-term memory. Three gates say what its memory `c` forgets, takes in, and shows as the output `h`.

    Its state is an LSTMStateTuple. `forget_bias` makes a new cell lean toward remembering.
    """

    def __init__(
        self,
        num_units: Any,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        trainable: bool = True,
    ) -> None:
        self._set_up(num_units, activation, reuse, name, dtype, trainable)
        self._forget_bias, self._is_tuple = forget_bias, state_is_tuple

    def build(self, inputs_shape: Any) -> None:
        self._kernel, self._bias = self._layer("", 4)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        columns = constant(1)
        c, h = state if self._is_tuple else splits.split(state, 2, columns)
        take, fresh, keep, show = splits.split(_dense(inputs, h, (self._kernel, self._bias)), 4, columns)
        kept = multiply(c, sigmoid(add(keep, constant(self._forget_bias, keep.dtype))))
        c = add(kept, multiply(sigmoid(take), self._activation(fresh)))
        return self._result(c, multiply(self._activation(c), sigmoid(show)))


@function(*cell_paths("LSTMCell"), example=cell_example("LSTMCell(4, use_peepholes=true, num_proj=2)"))
class LSTMCell(_Memory):
    """As BasicLSTMCell, with more options.

    `use_peepholes` lets the gates see the memory. `num_proj` narrows the output to that width.
    `cell_clip` and `proj_clip` bound the memory and the narrowed output.
    """

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: None = None,
        num_proj_shards: None = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        trainable: bool = True,
    ) -> None:
        refuse_options("LSTMCell", num_unit_shards=num_unit_shards, num_proj_shards=num_proj_shards)
        self._set_up(num_units, activation, reuse, name, dtype, trainable)
        self._forget_bias, self._is_tuple, self._initializer = forget_bias, state_is_tuple, initializer
        self._peeps, self._cell_clip, self._proj_clip = use_peepholes, cell_clip, proj_clip
        self._narrowed = None if num_proj is None else whole_number("num_proj", num_proj)

    @property
    def output_size(self) -> Any:
        return self._narrowed or self._units

    def build(self, inputs_shape: Any) -> None:
        start = self._initializer
        self._kernel, self._bias = self._layer("", 4, start)
        gates = "fio" if self._peeps else ""
        self._peepholes = {gate: self.add_variable(f"w_{gate}_diag", [self._units], None, start) for gate in gates}
        if self._narrowed:
            self._projection = self.add_variable("projection/kernel", [self._units, self._narrowed], None, start)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        if self._is_tuple:
            c, h = state
        else:
            c = indexing.slice_(state, [0, 0], [-1, self._units])
            h = indexing.slice_(state, [0, self._units], [-1, self.output_size])
        take, fresh, keep, show = splits.split(_dense(inputs, h, (self._kernel, self._bias)), 4, 1)
        c = self._gate("f", keep + self._forget_bias, c) * c + self._gate("i", take, c) * self._activation(fresh)
        c = _clipped(c, self._cell_clip)
        h = self._gate("o", show, c) * self._activation(c)
        if self._narrowed:
            h = _clipped(matrices.matmul(h, self._projection), self._proj_clip)
        return self._result(c, h)

    def _gate(self, letter: str, logits: Tensor, memory: Tensor) -> Tensor:
        return sigmoid(logits + self._peepholes[letter] * memory if self._peeps else logits)


def _clipped(x: Tensor, bound: float | None) -> Tensor:
    return x if bound is None else clipping.clip_by_value(x, -bound, bound)
