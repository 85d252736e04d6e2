"""`dynamic_rnn`: one copy of a cell's nodes, in a `while_loop` that takes a turn for each step of the sequence."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.structures import flatten, pack
from tfsh.library.loops import while_loop
from tfsh.library.recurrent import steps
from tfsh.library.recurrent.base import cell_example, checked_cell, size_vectors
from tfsh.library.run_checks import checked_in_run
from tfsh.library.variable_scopes import variable_scope
from tfsh.ops.arrays import arranging, joins, ranges, shapes
from tfsh.ops.arrays.sequences import reverse_sequence
from tfsh.ops.control.tensor_array import TensorArray
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import control_dependencies
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, logic, reductions


@function("nn.dynamic_rnn", example=cell_example("BasicLSTMCell(2)"))
def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Run a cell along `inputs`, of the shape [batch, time, features]. Gives the outputs, and the last state.

    The number of steps may differ from run to run. `sequence_length` has the true length of each example:
    after it, the outputs are zeros and the state stays as it is. With `time_major`, time is the first axis.
    """
    checked_cell("cell", cell)
    with variable_scope(scope or "rnn"):
        sequences = [_checked_sequence(each) for each in flatten(inputs)]
        if not time_major:
            sequences = list(map(_swapped, sequences))
        lengths = None
        if sequence_length is not None:
            steps.check_lengths(lengths := casts.to_int32(sequence_length))
            lengths = identity(lengths, "sequence_length")
        batch_size = _batch_size(sequences)
        state = steps.first_state("dynamic_rnn", cell, initial_state, batch_size, dtype)
        if lengths is not None:
            lengths = _one_for_each(lengths, batch_size)
        outputs, state = _loop(cell, pack(inputs, sequences), state, lengths, dtype, parallel_iterations or 32)
        return pack(cell.output_size, outputs if time_major else map(_swapped, outputs)), state


def _checked_sequence(value: Any) -> Tensor:
    x = convert(value)
    if x.shape.dims is None or len(x.shape.dims) < 3 or None in x.shape.dims[2:]:
        message = f"dynamic_rnn takes [batch, time, features], with known features, and {x.label} is {x.shape.text}"
        advice = "only the batch and the time may be `?`; for a list with a tensor for each step, use `static_rnn`"
        if x.shape.ndims == 2:
            advice = (
                f"for ids, write `one_hot({spelling(x)}, count)` or use `embedding_lookup`"
                if x.dtype.is_integer
                else f"for one feature in each step, write `expand_dims({spelling(x)}, -1)`"
            )
        raise TfshValueError("wrong-rank", message, help=advice).about(x, f"is {x.type_text}")
    return x


def _swapped(x: Tensor) -> Tensor:
    """With the first two axes, batch and time, the other way around."""
    dims = x.shape.as_list()
    swapped = arranging.transpose(x, joins.concat([[1, 0], ranges.range_(2, shapes.rank(x))], 0))
    swapped.set_shape([dims[1], dims[0], *dims[2:]])
    return swapped


def _batch_size(sequences: list[Tensor]) -> Any:
    known = [size for x in sequences if (size := x.shape.as_list()[1]) is not None]
    return known[0] if known else shapes.shape(sequences[0])[1]


def _one_for_each(lengths: Tensor, batch_size: Any) -> Tensor:
    found, wanted = shapes.shape(lengths), joins.stack([batch_size])
    report = ["sequence_length needs a length for each example, so the shape ", wanted, ", and has ", found]
    with control_dependencies([checked_in_run(reductions.reduce_all(logic.equal(found, wanted)), report)]):
        return identity(lengths, "CheckSeqLen")


def _loop(cell: Any, inputs: Any, state: Any, lengths: Tensor | None, dtype: Any, parallel: int) -> tuple[Any, Any]:
    sequences, sizes, dtype = flatten(inputs), flatten(cell.output_size), steps.state_dtype(dtype, state)
    count = shapes.shape(sequences[0])[0]
    batch_size = _batch_size(sequences)
    known_count, known_batch = sequences[0].shape.as_list()[:2]
    zeros = [steps.zero_output(batch_size, size, dtype) for size in sizes]
    longest = count
    if lengths is not None:
        reductions.reduce_min(lengths)  # TensorFlow builds it, and later names and seeds count it.
        longest = reductions.reduce_max(lengths)
    start = constant(0, name="time")
    prefix = default_graph().scope_name("dynamic_rnn")

    def array(name: str, dtype: Any, shape: Any) -> TensorArray:
        return TensorArray(dtype, count, element_shape=shape, tensor_array_name=prefix + name)

    rows = [Shape([known_batch, *as_shape(size).as_list()]) for size in sizes]
    written = tuple(array(f"output_{n}", dtype, shape) for n, shape in enumerate(rows))
    read = [array(f"input_{n}", x.dtype, x.shape[1:]) for n, x in enumerate(sequences)]
    read = [each.unstack(x) for each, x in zip(read, sequences, strict=True)]

    def turn(time: Tensor, written: tuple[TensorArray, ...], state: Any) -> Any:
        step = pack(inputs, [each.read(time) for each in read])
        ended = None if lengths is None else time >= lengths
        output, following = cell(step, state)
        steps.check_next_state(state, following)
        outputs = flatten(output)
        if ended is not None:
            outputs = steps.unless_ended(ended, zeros, outputs)
            following = pack(state, steps.unless_ended(ended, flatten(state), flatten(following)))
            for before, after in zip([*zeros, *flatten(state)], [*outputs, *flatten(following)], strict=True):
                if isinstance(after, Tensor):
                    after.set_shape(before.shape)
        written = tuple(each.write(time, value) for each, value in zip(written, outputs, strict=True))
        return time + 1, written, following

    end = arithmetic.minimum(count, arithmetic.maximum(1, longest))
    starts = (start, written, state)
    _, written, state = while_loop(lambda time, *_: time < end, turn, starts, None, parallel, maximum_iterations=count)
    outputs = [each.stack() for each in written]
    for output, size, row in zip(outputs, sizes, rows, strict=True):
        size_vectors([known_count, known_batch], size)
        output.set_shape([known_count, *row.as_list()])
    return outputs, state


@function(
    "nn.bidirectional_dynamic_rnn",
    example="outputs, states = bidirectional_dynamic_rnn(GRUCell(2), GRUCell(2), ones([1, 3, 2]), dtype=f32)\n"
    "init\nrun concat(outputs, 2)",
)
def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    """Run one cell forward along `inputs`, and one backward. Gives a pair of outputs, and a pair of last states."""
    checked_cell("cell_fw", cell_fw)
    checked_cell("cell_bw", cell_bw)
    time_axis = 0 if time_major else 1

    def turned(x: Any) -> Tensor:
        if sequence_length is None:
            return arranging.reverse(x, [time_axis])
        return reverse_sequence(x, sequence_length, time_axis, 1 - time_axis)

    def along(cell: Any, x: Any, state: Any, scope: Any) -> tuple[Any, Any]:
        return dynamic_rnn(cell, x, sequence_length, state, dtype, parallel_iterations, swap_memory, time_major, scope)

    with variable_scope(scope or "bidirectional_rnn"):
        with variable_scope("fw") as inner:
            forward, forward_state = along(cell_fw, inputs, initial_state_fw, inner)
        with variable_scope("bw") as inner:
            backward, backward_state = along(
                cell_bw, pack(inputs, map(turned, flatten(inputs))), initial_state_bw, inner
            )
    return (forward, pack(backward, map(turned, flatten(backward)))), (forward_state, backward_state)
