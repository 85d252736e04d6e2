"""`static_rnn`: a copy of a cell's nodes for each step of a sequence, all with the same weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.structures import flatten, pack
from tfsh.graph.wording import shown
from tfsh.library.control_flow import cond
from tfsh.library.recurrent import steps
from tfsh.library.recurrent.base import checked_cell, size_vectors
from tfsh.library.variable_scopes import get_variable_scope, variable_scope
from tfsh.ops.arrays import joins, sequences, shapes, splits
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.math import reductions

_STEPS = "steps = unstack(ones([1, 3, 2]), axis=1)\n"


def _check_steps(owner: str, inputs: Any) -> None:
    if not isinstance(inputs, list | tuple) or not inputs:
        kind = TfshValueError if isinstance(inputs, list | tuple) else TfshTypeError
        message = f"{owner} takes a list with a tensor for each step, not {shown(inputs)}"
        advice = "for a tensor of [batch, time, features], pass `unstack(x, axis=1)`, or use `dynamic_rnn`"
        raise kind("bad-argument", message, help=advice).about(inputs, "is not a list of steps")


@function(
    "nn.static_rnn",
    "contrib.rnn.static_rnn",
    example=_STEPS + "outputs, state = static_rnn(BasicRNNCell(2), steps, dtype=f32)\ninit\nrun outputs[-1]",
)
def static_rnn(
    cell: Any, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
) -> tuple[list[Any], Any]:
    """Call a cell on each of a list of steps, of the shape [batch, features]. Gives the outputs, and the last state.

    The graph grows with the list, and has no loop. `sequence_length` is as for `dynamic_rnn`.
    """
    checked_cell("cell", cell)
    _check_steps("static_rnn", inputs)
    with variable_scope(scope or "rnn") as opened:
        first = convert(flatten(inputs)[0])
        known_batch = first.shape.dims[0] if first.shape.dims else None
        batch_size = known_batch or shapes.shape(first)[0]
        state = steps.first_state("static_rnn", cell, initial_state, batch_size, dtype)
        ending = None
        if sequence_length is not None:
            ending = _Ending(cell, sequence_length, batch_size, known_batch, steps.state_dtype(dtype, state))
        outputs = []
        for time, step in enumerate(inputs):
            if time:
                opened.reuse_variables()
            output, state = ending.step(time, step, state) if ending else cell(step, state)
            outputs.append(output)
        return outputs, state


class _Ending:
    """The steps of sequences that differ in length. A run skips the cell once all of them have ended."""

    def __init__(self, cell: Any, lengths: Any, batch_size: Any, known_batch: int | None, dtype: Any) -> None:
        self.cell, self.zeros = cell, []
        steps.check_lengths(lengths := convert(lengths, "sequence_length"))
        for size in flatten(cell.output_size):
            self.zeros.append(steps.zero_output(batch_size, size, dtype))
            size_vectors(known_batch, size)
        self.lengths = casts.to_int32(lengths)
        self.shortest, self.longest = reductions.reduce_min(self.lengths), reductions.reduce_max(self.lengths)

    def step(self, time: int, inputs: Any, state: Any) -> tuple[Any, Any]:
        old, ended = [*self.zeros, *flatten(state)], time >= self.lengths

        def some_go_on() -> Any:
            output, following = self.cell(inputs, state)
            steps.check_next_state(state, following)
            new = [*flatten(output), *flatten(following)]
            return cond(time < self.shortest, lambda: new, lambda: steps.unless_ended(ended, old, new))

        results = cond(time >= self.longest, lambda: old, some_go_on)
        for before, after in zip(old, results, strict=True):
            after.set_shape(before.shape)
        return pack(self.cell.output_size, results), pack(state, results[len(self.zeros) :])


@function(
    "nn.static_bidirectional_rnn",
    "contrib.rnn.static_bidirectional_rnn",
    example=_STEPS + "outputs, _, _ = static_bidirectional_rnn(GRUCell(2), GRUCell(2), steps, dtype=f32)\n"
    "init\nrun outputs[-1]",
)
def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Call one cell on a list of steps, and one on them backward. Gives their outputs side by side, and two states."""
    checked_cell("cell_fw", cell_fw)
    checked_cell("cell_bw", cell_bw)
    _check_steps("static_bidirectional_rnn", inputs)
    with variable_scope(scope or "bidirectional_rnn"):
        with variable_scope("fw") as inner:
            forward, forward_state = static_rnn(cell_fw, inputs, initial_state_fw, dtype, sequence_length, inner)
        with variable_scope("bw") as inner:
            turned = _turned(inputs, sequence_length)
            backward, backward_state = static_rnn(cell_bw, turned, initial_state_bw, dtype, sequence_length, inner)
    pairs = zip(flatten(forward), flatten(_turned(backward, sequence_length)), strict=True)
    return pack(forward, [joins.concat(pair, 1) for pair in pairs]), forward_state, backward_state


def _turned(items: Any, lengths: Any) -> list[Any]:
    """The steps from the last to the first, each example within its own length."""
    if lengths is None:
        return list(reversed(items))
    parts = [
        splits.unstack(sequences.reverse_sequence(joins.stack(part), lengths, 0, 1))
        for part in zip(*map(flatten, items), strict=True)
    ]
    return list(map(pack, items, zip(*parts, strict=True)))


@function(
    "contrib.legacy_seq2seq.rnn_decoder",
    example=_STEPS + "outputs, state = rnn_decoder(steps, zeros([1, 2]), GRUCell(2), lambda last, i: last)\n"
    "init\nrun outputs[-1]",
)
def rnn_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    cell: Any,
    loop_function: Callable[[Tensor, int], Any] | None = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """As `static_rnn`, but `loop_function(last_output, i)` may make each input after the first from the last output."""
    checked_cell("cell", cell)
    _check_steps("rnn_decoder", decoder_inputs)
    outputs: list[Any] = []
    state = initial_state
    with variable_scope(scope or "rnn_decoder"):
        for time, step in enumerate(decoder_inputs):
            if time and loop_function is not None:
                with variable_scope("loop_function", reuse=True):
                    step = loop_function(outputs[-1], time)
            if time:
                get_variable_scope().reuse_variables()
            output, state = cell(step, state)
            outputs.append(output)
    return outputs, state
