"""What `static_rnn` and `dynamic_rnn` share: the first state, and what a step gives once a sequence has ended."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Tensor
from tfsh.graph.structures import check_alike, flatten
from tfsh.library.recurrent.base import batch_shape
from tfsh.ops.arrays import fills
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import colocate_with
from tfsh.ops.math import logic


def first_state(owner: str, cell: Any, given: Any, batch_size: Any, dtype: Any) -> Any:
    if given is not None:
        return given
    if dtype is None:
        message = f"{owner} starts from a state of zeros, and must be told their dtype"
        raise TfshValueError("missing-argument", message, help="pass `dtype=f32`, or an `initial_state`")
    return cell.zero_state(batch_size, dtype)


def state_dtype(dtype: Any, state: Any) -> Any:
    if dtype is not None:
        return dtype
    first = flatten(state)[0]
    return first.dtype if hasattr(first, "dtype") else convert(first).dtype


def zero_output(batch_size: Any, size: Any, dtype: Any) -> Tensor:
    return fills.zeros(batch_shape(batch_size, size), dtype)


def check_lengths(lengths: Tensor) -> None:
    if lengths.shape.ndims not in (None, 1):
        message = f"`sequence_length` has one length for each example, and {lengths.label} is {lengths.shape.text}"
        error = TfshValueError("wrong-rank", message, help="pass a vector, such as `[5, 3, 4]` for three examples")
        raise error.about(lengths, f"is {lengths.type_text}")


def check_next_state(state: Any, following: Any) -> None:
    advice = "start from `cell.zero_state(batch_size, f32)`; an LSTM's own state is an `LSTMStateTuple(c, h)`"
    check_alike(state, following, "the cell is given the state {}, and returns {}", advice)


def unless_ended(ended: Tensor, old: list[Any], new: list[Any]) -> list[Any]:
    """For each example, the new rows while its sequence lasts, and then the old ones."""

    def chosen(before: Any, after: Any) -> Any:
        if not isinstance(before, Tensor) or before.shape.ndims == 0:
            return after
        with colocate_with(after):
            return logic.where(ended, before, after)

    return list(map(chosen, old, new))
