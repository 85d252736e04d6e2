"""What a GPU does in a way of its own."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace
from tfsh.ops.random.distributions import RANDOM_UNIFORM
from tfsh.ops.random.generators import Unseeded, generator_of
from tfsh.ops.state.row_updates import FOR_ROWS
from tfsh.runtime.devices import Kernel

# These write rows in place, which CuPy can and JAX cannot.
ROW_UPDATES = frozenset(FOR_ROWS.values())

# The host draws fewer numbers, and copies them, in the time that it takes to start the card's dozen kernels.
_WORTH_DRAWING = 1 << 14


def kernel(xp: Namespace, op: Operation, state: dict[str, Any], general: Kernel) -> Kernel:
    """The GPU's version of this node, in the usual cases. The op's `general` kernel does, or refuses, the rest."""

    def uniform(shape: Array) -> Array:
        generator, sizes = generator_of(op, state), shape.tolist()
        is_free = isinstance(generator, Unseeded) and not generator.must_repeat
        if not is_free or math.prod(sizes) < _WORTH_DRAWING or min(sizes) < 0:
            return general(shape)
        limits.check_array(sizes, 16)
        start = int.from_bytes(generator.words(2, 0).tobytes())
        return _unit_floats(xp, start, math.prod(sizes), op.attrs["dtype"].numpy).reshape(sizes)

    return uniform if op.kind is RANDOM_UNIFORM else general


def _unit_floats(xp: Namespace, start: int, count: int, dtype: np.dtype[Any]) -> Array:
    """Numbers from 0 up to 1: a counter, scrambled by SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = xp.arange(count, dtype=np.uint64)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits += np.uint64(start)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(multiplier)
    digits = np.finfo(dtype).nmant
    return (bits >> np.uint64(64 - digits)).astype(dtype) * dtype.type(2.0**-digits)
