"""Learning rates that change as training goes on. Each is a tensor, computed from the count of steps."""

from __future__ import annotations

import itertools
import math
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.cases import case
from tfsh.library.control_flow import cond
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, logic, unary


def _example(call: str) -> str:
    return f"steps = placeholder i32[]\nrate = {call}\nrun rate feed steps=200"


def _alike(learning_rate: Any, global_step: Any, *settings: Any) -> list[Tensor]:
    """The rate, and then the settings and the count of steps in its dtype."""
    if global_step is None:
        advice = "count them in `steps = var 0 trainable=false`, and pass that to minimize as global_step too"
        raise TfshValueError("missing-argument", "a decaying rate needs the number of steps so far", help=advice)
    rate = convert(learning_rate, "learning_rate")
    return [rate, *(casts.cast(each, rate.dtype.base_dtype) for each in (*settings, global_step))]


def _periods(steps: Tensor, period: Tensor, staircase: bool) -> Tensor:
    passed = steps / period
    return unary.floor(passed) if staircase else passed


@function("train.exponential_decay", example=_example("exponential_decay(0.1, steps, 100, 0.5)"))
def exponential_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate * decay_rate ** (global_step / decay_steps). With `staircase`, the exponent is rounded down."""
    with name_scope(name, "ExponentialDecay") as scope:
        rate, period, factor, steps = _alike(learning_rate, global_step, decay_steps, decay_rate)
        return arithmetic.multiply(rate, arithmetic.pow_(factor, _periods(steps, period, staircase)), name=scope)


@function("train.natural_exp_decay", example=_example("natural_exp_decay(0.1, steps, 100, 0.5)"))
def natural_exp_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate * exp(-decay_rate * global_step / decay_steps). With `staircase`, the quotient is rounded down."""
    with name_scope(name, "NaturalExpDecay") as scope:
        rate, period, speed, steps = _alike(learning_rate, global_step, decay_steps, decay_rate)
        periods = _periods(steps, period, staircase)
        return arithmetic.multiply(rate, unary.exp(arithmetic.multiply(-speed, periods)), name=scope)


@function("train.inverse_time_decay", example=_example("inverse_time_decay(0.1, steps, 100, 0.5)"))
def inverse_time_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate / (1 + decay_rate * global_step / decay_steps). With `staircase`, it falls in jumps."""
    with name_scope(name, "InverseTimeDecay") as scope:
        rate, period, speed, steps = _alike(learning_rate, global_step, decay_steps, decay_rate)
        periods, one = _periods(steps, period, staircase), casts.cast(constant(1), rate.dtype.base_dtype)
        return arithmetic.div(rate, arithmetic.add(one, arithmetic.multiply(speed, periods)), name=scope)


@function("train.polynomial_decay", example=_example("polynomial_decay(0.1, steps, 1000, 0.01)"))
def polynomial_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    end_learning_rate: Any = 0.0001,
    power: Any = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    """A rate that falls to `end_learning_rate` in `decay_steps` steps, in a straight line if `power` is 1.

    It then stays there. With `cycle` it jumps up again, each time less far.
    """
    with name_scope(name, "PolynomialDecay") as scope:
        rate, last, exponent, steps = _alike(learning_rate, global_step, end_learning_rate, power)
        dtype = rate.dtype.base_dtype
        period = casts.cast(decay_steps, dtype)
        if cycle:
            begun = cond(logic.equal(steps, 0), lambda: constant(1, dtype), lambda: unary.ceil(steps / decay_steps))
            period = arithmetic.multiply(period, begun)
        else:
            steps = arithmetic.minimum(steps, decay_steps)
        done = arithmetic.div(steps, period)
        return arithmetic.add(arithmetic.multiply(rate - last, arithmetic.pow_(1 - done, exponent)), last, name=scope)


def _half_wave(done: Tensor) -> Tensor:
    """From 2 down to 0, as `done` goes from 0 to 1."""
    return 1.0 + unary.cos(constant(math.pi, done.dtype) * done)


@function("train.cosine_decay", example=_example("cosine_decay(0.1, steps, 1000)"))
def cosine_decay(
    learning_rate: Any, global_step: Any, decay_steps: Any, alpha: float = 0.0, name: str | None = None
) -> Tensor:
    """A rate that falls along half a cosine wave for `decay_steps` steps, and then stays at the share `alpha`."""
    with name_scope(name, "CosineDecay"):
        rate, period, steps = _alike(learning_rate, global_step, decay_steps)
        left = 0.5 * _half_wave(arithmetic.minimum(steps, period) / period)
        return arithmetic.multiply(rate, (1 - alpha) * left + alpha)


@function("train.cosine_decay_restarts", example=_example("cosine_decay_restarts(0.1, steps, 150)"))
def cosine_decay_restarts(
    learning_rate: Any,
    global_step: Any,
    first_decay_steps: Any,
    t_mul: Any = 2.0,
    m_mul: Any = 1.0,
    alpha: Any = 0.0,
    name: str | None = None,
) -> Tensor:
    """`cosine_decay` over and over. Each wave is `t_mul` times as long as the last, and `m_mul` times as high."""
    with name_scope(name, "SGDRDecay") as scope:
        learning_rate = convert(learning_rate, "initial_learning_rate")
        rate, period, least, longer, higher, steps = _alike(
            learning_rate, global_step, first_decay_steps, alpha, t_mul, m_mul
        )
        periods = steps / period

        def of_equal_waves() -> tuple[Tensor, Tensor]:
            waves = unary.floor(periods)
            return waves, periods - waves

        def of_growing_waves() -> tuple[Tensor, Tensor]:  # Their lengths are a geometric series.
            waves = unary.floor(unary.log(1.0 - periods * (1.0 - longer)) / unary.log(longer))
            return waves, (periods - (1.0 - longer**waves) / (1.0 - longer)) / longer**waves

        waves, done = cond(logic.equal(longer, 1.0), of_equal_waves, of_growing_waves)
        left = 0.5 * higher**waves * _half_wave(done)
        return arithmetic.multiply(rate, (1 - least) * left + least, name=scope)


@function(
    "train.piecewise_constant",
    "train.piecewise_constant_decay",
    example=_example("piecewise_constant(steps, [100, 1000], [0.1, 0.05, 0.01])"),
)
def piecewise_constant(x: Any, boundaries: Any, values: Any, name: str | None = None) -> Tensor:
    """values[0] up to and at boundaries[0], then values[1] up to and at boundaries[1], and so on."""
    if not all(isinstance(each, list | tuple | range) or getattr(each, "ndim", 0) for each in (boundaries, values)):
        advice = "put each in square brackets: `piecewise_constant(steps, [100], [0.1, 0.01])`"
        raise TfshValueError("bad-argument", "the boundaries and the values are lists", help=advice)
    if not len(boundaries) or len(values) != len(boundaries) + 1:
        message = f"there are {len(boundaries)} boundaries and {len(values)} values"
        advice = "give a value for before the first boundary, and one for after each"
        raise TfshValueError("bad-argument", message, help=advice)
    with name_scope(name, "PiecewiseConstant"):
        ends, levels = [convert(each) for each in boundaries], [convert(each) for each in values]
        x = convert(x)
        if x.dtype.base_dtype is dtypes.int64:  # as the global step is, while a plain whole number becomes int32
            ends = [casts.cast(end, dtypes.int64) if end.dtype is dtypes.int32 else end for end in ends]
        for each, like in [*((end, x) for end in ends), *((level, levels[0]) for level in levels)]:
            convert(each, dtype=like.dtype.base_dtype)
        tests = [
            x <= ends[0],
            x > ends[-1],
            *((x > low) & (x <= high) for low, high in itertools.pairwise(ends)),
        ]
        choices = [lambda level=level: level for level in (levels[0], levels[-1], *levels[1:-1])]
        return case(list(zip(tests, choices, strict=True)), choices[0], exclusive=True)
