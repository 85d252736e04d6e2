"""Cells that are made of other cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import builds, function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import as_shape
from tfsh.graph.structures import check_alike, flatten, is_nested, pack
from tfsh.graph.wording import counted, shown
from tfsh.library import networks
from tfsh.library.initializers import ConstantInitializer
from tfsh.library.layers.arguments import whole_number
from tfsh.library.recurrent.base import LSTMStateTuple, RNNCell, cell_example, cell_paths, checked_cell
from tfsh.library.variable_scopes import get_variable, get_variable_scope, variable_scope
from tfsh.ops.arrays import indexing, joins
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_list
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, matrices, unary
from tfsh.ops.nn import biases
from tfsh.ops.random import distributions


@function(*cell_paths("MultiRNNCell"), example=cell_example("MultiRNNCell([GRUCell(4), GRUCell(2)])"))
class MultiRNNCell(RNNCell):
    """Cells in layers: the output of each is the input of the next. Its state is a tuple of theirs."""

    def __init__(self, cells: Any, state_is_tuple: bool = True) -> None:
        if not isinstance(cells, list | tuple) or not cells:
            kind = TfshValueError if isinstance(cells, list | tuple) else TfshTypeError
            advice = "write `MultiRNNCell([GRUCell(8) for _ in range(2)])`"
            raise kind("bad-argument", f"MultiRNNCell takes a list of cells, not {shown(cells)}", help=advice)
        self._cells, self._is_tuple = [checked_cell("cells", cell) for cell in cells], state_is_tuple
        if not state_is_tuple and any(is_nested(cell.state_size) for cell in cells):
            message = "the state of one of these cells is a tuple, so theirs cannot be joined in one tensor"
            raise TfshValueError("structure-mismatch", message, help="leave out `state_is_tuple`")

    def _inner_cells(self) -> list[Any]:
        return self._cells

    @property
    def state_size(self) -> Any:
        sizes = tuple(cell.state_size for cell in self._cells)
        return sizes if self._is_tuple else sum(sizes)

    @property
    def output_size(self) -> Any:
        return self._cells[-1].output_size

    def _zero_state(self, batch_size: Any, dtype: Any) -> Any:
        if self._is_tuple:
            return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)
        with name_scope(f"{type(self).__name__}ZeroState"):
            return super()._zero_state(batch_size, dtype)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        if self._is_tuple and (not isinstance(state, list | tuple) or len(state) != len(self._cells)):
            message = f"this MultiRNNCell has {counted(len(self._cells), 'layer')}, and needs a state for each"
            raise TfshValueError("structure-mismatch", message, help="start from `cell.zero_state(batch_size, f32)`")
        states, column = [], 0
        for layer, cell in enumerate(self._cells):
            with variable_scope(f"cell_{layer}"):
                own = state[layer] if self._is_tuple else indexing.slice_(state, [0, column], [-1, cell.state_size])
                column += 0 if self._is_tuple else cell.state_size
                inputs, own = cell(inputs, own)
                states.append(own)
        return inputs, tuple(states) if self._is_tuple else joins.concat(states, 1)


class _Wrapper(RNNCell):
    """A cell with the state of the one inside it."""

    def __init__(self, cell: Any, reuse: Any = None) -> None:
        super().__init__(_reuse=reuse)
        self._cell = checked_cell("cell", cell)
        if isinstance(cell, RNNCell):
            cell.is_wrapped = True

    def _inner_cells(self) -> list[Any]:
        return [self._cell]

    @property
    def wrapped_cell(self) -> Any:
        return self._cell

    @property
    def state_size(self) -> Any:
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        return self._cell.output_size

    def _zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return self._cell.zero_state(batch_size, dtype)


@function(*cell_paths("DropoutWrapper"), example=cell_example("DropoutWrapper(GRUCell(2), output_keep_prob=0.5)"))
class DropoutWrapper(_Wrapper):
    """A cell with dropout on its input, its output or its state. Each `keep_prob` may be a placeholder.

    The memory `c` of an LSTM is never dropped. With `variational_recurrent`, all steps of a run drop the same units.
    """

    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: None = None,
    ) -> None:
        refuse_options("DropoutWrapper", dropout_state_filter_visitor=dropout_state_filter_visitor)
        super().__init__(cell)
        self._seed = seed
        given = {"input": input_keep_prob, "state": state_keep_prob, "output": output_keep_prob}
        with name_scope("DropoutWrapperInit"):
            chances = {part: _chance(part, value) for part, value in given.items()}
        self._keep = {part: chance for part, chance in chances.items() if isinstance(chance, Tensor) or chance < 1}
        self._noise: dict[str, list[Tensor]] = {}
        if variational_recurrent:
            if dtype is None or (input_size is None and "input" in self._keep):
                message = "`variational_recurrent` draws its masks now, so it must know their dtype and sizes"
                advice = "pass `dtype=f32`, and `input_size=...` if the input is dropped too"
                raise TfshValueError("missing-argument", message, help=advice)
            sizes = {"input": input_size} if "input" in self._keep else {}
            for part, size in (sizes | {"state": cell.state_size, "output": cell.output_size}).items():
                self._noise[part] = [self._draw(part, *each, dtype) for each in enumerate(flatten(size))]

    def _draw(self, part: str, index: int, size: Any, dtype: Any) -> Tensor:
        shape = joins.concat([[1], as_shape(size).as_list()], 0)
        return distributions.random_uniform(shape, dtype=dtype, seed=self._seed_for(part, index))

    def _seed_for(self, part: str, index: int) -> int | None:
        """Each mask has a seed of its own, and the same one as in TensorFlow."""
        import hashlib

        digest = hashlib.md5(f"{self._seed}{part}_{index}".encode(), usedforsecurity=False).digest()
        return None if self._seed is None else int.from_bytes(digest[:4], "big") % 2**31

    def _dropped(self, part: str, values: Any) -> Any:
        if part not in self._keep:
            return values
        keep, results = self._keep[part], flatten(values)
        for index, is_memory in enumerate(_memories(values)):
            if is_memory and part == "state":
                continue
            if self._noise:
                mask = unary.floor(keep + self._noise[part][index])
                results[index] = arithmetic.div(results[index], keep) * mask
            else:
                results[index] = networks.dropout(results[index], keep, seed=self._seed_for(part, index))
        return pack(values, results)

    @builds
    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        output, state = self._cell(self._dropped("input", inputs), state, scope=scope)
        state = self._dropped("state", state)
        return self._dropped("output", output), state


def _chance(part: str, value: Any) -> Tensor | float:
    tensor = convert(value)
    known = static_list(tensor)
    if known is not None and not (isinstance(known, int | float) and 0 <= known <= 1):
        message = f"`{part}_keep_prob` is the chance that a unit is kept, from 0 to 1, not {shown(known)}"
        raise TfshValueError("bad-argument", message, help=f"write `{part}_keep_prob=0.8` to keep four in five")
    return tensor if known is None else float(known)


def _memories(state: Any) -> list[bool]:
    """For each tensor of a state, whether it is the memory of an LSTM."""
    if isinstance(state, LSTMStateTuple):
        return [True, False]
    if isinstance(state, list | tuple):
        return [each for part in state for each in _memories(part)]
    return [False] * len(flatten(state))


@function(*cell_paths("ResidualWrapper"), example=cell_example("ResidualWrapper(GRUCell(2))"))
class ResidualWrapper(_Wrapper):
    """A cell whose input is added to its output, or joined with it by `residual_fn(inputs, outputs)`."""

    def __init__(self, cell: Any, residual_fn: Callable[[Any, Any], Any] | None = None) -> None:
        super().__init__(cell)
        self._join = residual_fn or _added

    @builds
    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        output, state = self._cell(inputs, state, scope=scope)
        return self._join(inputs, output), state


def _added(inputs: Any, outputs: Any) -> Any:
    advice = "give the cell as many units as its input has columns"
    check_alike(inputs, outputs, "a ResidualWrapper adds its input {} to its output {}", advice)
    pairs = list(zip(flatten(inputs), flatten(outputs), strict=True))
    for x, y in pairs:
        if not x.shape.fits(y.shape):
            message = f"a ResidualWrapper adds its input to its output, and they are {x.shape.text} and {y.shape.text}"
            raise TfshValueError("shape-mismatch", message, help=advice)
    return pack(inputs, [x + y for x, y in pairs])


@function("contrib.rnn.OutputProjectionWrapper", example=cell_example("OutputProjectionWrapper(GRUCell(8), 1)"))
class OutputProjectionWrapper(_Wrapper):
    """A cell with a dense layer after it, which gives outputs of the width `output_size`."""

    def __init__(self, cell: Any, output_size: Any, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(cell, reuse)
        self._activation = activation
        self._width = whole_number("output_size", output_size)
        self._weights: tuple[Variable, Variable] | None = None

    @property
    def output_size(self) -> Any:
        return self._width

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        output, state = self._cell(inputs, state)
        if self._weights is None:
            default_graph().journal.set_attribute(self, "_weights", self._made_for(output))
        assert self._weights is not None
        output = biases.bias_add(matrices.matmul(output, self._weights[0]), self._weights[1])
        return output if self._activation is None else self._activation(output), state

    def _made_for(self, output: Tensor) -> tuple[Variable, Variable]:
        with variable_scope(get_variable_scope()):
            kernel = get_variable("kernel", [output.shape[1], self._width], output.dtype)
            return kernel, get_variable("bias", [self._width], output.dtype, ConstantInitializer(0.0, output.dtype))
