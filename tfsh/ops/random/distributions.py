"""Random numbers. A random node gives new ones in every run, and the same ones to all its users within a run."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_sizes, static_value
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import unchanged, with_rank
from tfsh.ops.math import arithmetic
from tfsh.ops.random import philox
from tfsh.ops.random.generators import generator_of
from tfsh.ops.random.seeds import SEEDS, seed_attrs

_WORKING_BYTES = 16  # for each element, with the words that it is made from


def _requested_shape(op: Operation) -> Shape:
    with_rank(op, op.inputs[0], 1, "the first argument is the shape, a list of sizes such as [3] or [2, 3]")
    for bound in op.inputs[1:]:
        with_rank(op, bound, 0, "for whole numbers, minval and maxval are single numbers")
    return static_sizes(op.inputs[0])


def _filled(xp: Namespace, shape: Array, draw: Callable[[int], Array]) -> Array:
    sizes = shape.tolist()
    if min(sizes, default=0) < 0:
        message = f"cannot make random numbers in the shape {sizes}"
        raise InvalidArgumentError("bad-shape", message, help="give every size; `shape(x)` gives those of a tensor")
    limits.check_array(sizes, _WORKING_BYTES)
    return xp.asarray(draw(math.prod(sizes)).reshape(sizes))


def _distribution(name: str, method: str, summary: str, example: str) -> OpDef:
    def kernel(xp: Namespace, shape: Array, *, op: Operation, state: dict[str, Any]) -> Array:
        draw = getattr(generator_of(op, state), method)
        return _filled(xp, shape, lambda count: draw(count, op.attrs["dtype"].numpy))

    return OpDef(
        name,
        "shape: T -> output: dtype",
        {**SEEDS, "dtype": type_attr(dtypes.FLOATS), "T": type_attr(dtypes.INDICES)},
        summary=summary,
        shape=_requested_shape,
        kernel=kernel,
        gradient=NO_GRADIENT,
        example=example,
        host_inputs=("shape",),
        stateful=True,
    )


RANDOM_UNIFORM = _distribution(
    "RandomUniform", "uniform", "Draws numbers evenly from 0 up to 1.", "run random_uniform([2, 3], -1, 1, seed=1)"
)
RANDOM_STANDARD_NORMAL = _distribution(
    "RandomStandardNormal",
    "normal",
    "Draws numbers from the bell curve with mean 0 and standard deviation 1.",
    "run random_normal([2, 3], mean=5, stddev=2, seed=1)",
)
TRUNCATED_NORMAL = _distribution(
    "TruncatedNormal",
    "truncated_normal",
    "Draws numbers from the standard bell curve, and draws again for any that is 2 or more from 0.",
    "run truncated_normal([2, 3], stddev=0.1, seed=1)",
)


def _uniform_integers(
    xp: Namespace, shape: Array, minval: Array, maxval: Array, *, op: Operation, state: dict[str, Any]
) -> Array:
    low, high, dtype = int(minval), int(maxval), op.attrs["Tout"].numpy

    def draw(count: int) -> Array:
        if count and low >= high:
            message = f"there is no whole number from {low} up to {high}"
            raise InvalidArgumentError("bad-argument", message, help="maxval is left out, so it must exceed minval")
        return generator_of(op, state).integers(count, low, high, dtype) if count else np.empty(0, dtype)

    return _filled(xp, shape, draw)


RANDOM_UNIFORM_INT = OpDef(
    "RandomUniformInt",
    "shape: T, minval: Tout, maxval: Tout -> output: Tout",
    {**SEEDS, "Tout": type_attr(dtypes.INDICES), "T": type_attr(dtypes.INDICES)},
    summary="Draws whole numbers evenly from minval up to, but not including, maxval.",
    shape=_requested_shape,
    kernel=_uniform_integers,
    gradient=NO_GRADIENT,
    example="run random_uniform([10], 1, 7, i32, seed=1)",
    host_inputs=("shape", "minval", "maxval"),
    stateful=True,
)


def _shape_input(shape: Any) -> Tensor:
    if isinstance(shape, list | tuple) and any(size is None for size in shape):
        message = "a random tensor needs every size, so its shape cannot hold `?`"
        raise TfshTypeError("bad-shape", message, help="take the sizes from a tensor in each run: `shape(x)`")
    return convert(shape, "shape", dtypes.int32 if isinstance(shape, list | tuple) and not shape else None)


@function("random_uniform", "random.uniform", example=RANDOM_UNIFORM.example)
def random_uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Random numbers spread evenly from `minval` up to, but not including, `maxval` (1 if left out)."""
    dtype = as_dtype(dtype)
    if dtype not in dtypes.WIDE_NUMBERS:
        message = f"random_uniform cannot give {dtype.name}"
        raise TfshValueError("dtype-not-allowed", message, help=f"draw `f32` or `i32`, then `cast(..., {dtype.short})`")
    if maxval is None and dtype.is_integer:
        message = "random whole numbers need a `maxval`"
        raise TfshValueError("missing-argument", message, help="a die is `random_uniform([], 1, 7, i32)`")
    with name_scope(name, "random_uniform") as scope:
        shape = _shape_input(shape)
        low, high = convert(minval, "min", dtype), convert(1 if maxval is None else maxval, "max", dtype)
        if dtype.is_integer:
            return build(RANDOM_UNIFORM_INT, shape, low, high, **seed_attrs(seed), name=scope)
        unit = build(RANDOM_UNIFORM, shape, dtype=dtype, name=None, **seed_attrs(seed))
        return arithmetic.add(unit * (high - low), low, scope)


def _bell_curve(op_def: OpDef, shape: Any, mean: Any, stddev: Any, dtype: Any, seed: int | None) -> Tensor:
    """Stretch and shift standard numbers. The result takes the name of the scope that is open."""
    dtype, shape = as_dtype(dtype), _shape_input(shape)
    if not dtype.is_floating:
        message = f"a bell curve gives floats, not {dtype.name}"
        raise TfshTypeError("dtype-not-allowed", message, help="random_uniform can draw whole numbers")
    mean, stddev = convert(mean, "mean", dtype), convert(stddev, "stddev", dtype)
    standard = build(op_def, shape, dtype=dtype, name=None, **seed_attrs(seed))
    return arithmetic.add(standard * stddev, mean, default_graph().scopes.name or None)


@function("random_normal", "random.normal", example=RANDOM_STANDARD_NORMAL.example)
def random_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Random numbers from the bell curve with this mean and standard deviation."""
    with name_scope(name, "random_normal"):
        return _bell_curve(RANDOM_STANDARD_NORMAL, shape, mean, stddev, dtype, seed)


@function("truncated_normal", "random.truncated_normal", example=TRUNCATED_NORMAL.example)
def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """As random_normal, but never two standard deviations from the mean or more: a good start for weights."""
    with name_scope(name, "truncated_normal"):
        return _bell_curve(TRUNCATED_NORMAL, shape, mean, stddev, dtype, seed)


def _shuffle(xp: Namespace, value: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    if not getattr(value, "ndim", 0) or value.size <= 1 or len(value) <= 1:
        return value
    return value[xp.asarray(generator_of(op, state).permutation(len(value)))]


RANDOM_SHUFFLE = OpDef(
    "RandomShuffle",
    "value: T -> output: T",
    {**SEEDS, "T": type_attr()},
    summary="Puts the rows of a tensor in a random order.",
    shape=unchanged,
    kernel=_shuffle,
    example="run random_shuffle([[1, 2], [3, 4], [5, 6]], seed=1)",
    stateful=True,
)


@function("random_shuffle", "random.shuffle", example=RANDOM_SHUFFLE.example)
def random_shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """The rows of `value` in a random order. Each row stays whole."""
    return build(RANDOM_SHUFFLE, value, **seed_attrs(seed), name=name)


def _multinomial_shape(op: Operation) -> Shape:
    logits, count = op.inputs
    rows, _ = with_rank(op, logits, 2, "give a row of logits for each distribution: [[0.0, 1.0]]")
    with_rank(op, count, 0, "num_samples is one number")
    samples = static_value(count)
    if samples is not None and samples < 0:
        raise TfshValueError("bad-argument", f"cannot draw {samples} samples", help="num_samples is 0 or more")
    return Shape((rows, None if samples is None else int(samples)))


def _multinomial(xp: Namespace, logits: Array, num_samples: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    (rows, classes), samples = logits.shape, int(num_samples)
    limits.check_array((rows, samples), _WORKING_BYTES)
    chosen = np.zeros((rows, samples), op.attrs["output_dtype"].numpy)
    if not chosen.size:
        return chosen
    if not classes:
        raise InvalidArgumentError("bad-shape", "there is no class to draw", help="give each row at least one logit")
    # Each draw takes two words, and each row's share is rounded up to four draws.
    reserve = rows * -(-samples // 4) * 4 * 2 * philox.BLOCKS_PER_ELEMENT
    draws = philox.unit_floats(generator_of(op, state).words(2 * chosen.size, reserve), np.dtype(np.float64))
    scores = np.where(np.isfinite(logits), logits.astype(np.float64), -np.inf)
    top = np.maximum(scores.max(axis=1, keepdims=True), np.finfo(np.float64).min)
    # Lay the classes' chances end to end, and see where each draw falls.
    for row, (edges, spots) in enumerate(zip(np.exp(scores - top).cumsum(1), draws.reshape(rows, -1), strict=True)):
        chosen[row] = np.searchsorted(edges, spots * edges[-1], side="right")
    return chosen


MULTINOMIAL = OpDef(
    "Multinomial",
    "logits: T, num_samples: int32 -> output: output_dtype",
    {**SEEDS, "T": type_attr(dtypes.NUMBERS), "output_dtype": type_attr(dtypes.INDICES, dtypes.int64)},
    summary="Draws class numbers, with the chances that softmax gives each row of logits.",
    shape=_multinomial_shape,
    kernel=_multinomial,
    kernel_dtypes=dtypes.FLOATS,
    gradient=NO_GRADIENT,
    example="run multinomial(log([[0.1, 0.2, 0.7]]), 10, seed=1)",
    host_inputs=("num_samples",),
    host_only=True,
    stateful=True,
)


@function("multinomial", "random.multinomial", example=MULTINOMIAL.example)
def multinomial(
    logits: Any, num_samples: Any, seed: int | None = None, name: str | None = None, output_dtype: Any = None
) -> Tensor:
    """For each row of logits (logarithms of chances), draw `num_samples` class numbers."""
    with name_scope(name, "multinomial"):
        logits = convert(logits, "logits")
        return build(MULTINOMIAL, logits, num_samples, output_dtype=output_dtype, name=None, **seed_attrs(seed))
