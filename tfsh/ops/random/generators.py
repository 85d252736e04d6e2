"""The source of a random node's numbers: Philox if it has a seed, and else NumPy's quicker generator."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.ops.random.philox import TRUNCATION, Philox


class Unseeded:
    """Offers what `Philox` does, with numbers that are not TensorFlow's."""

    __slots__ = ("_generator", "must_repeat")

    def __init__(self, seed: tuple[int, int] | None) -> None:
        self._generator = np.random.default_rng(seed)
        self.must_repeat = seed is not None  # as when work is replayed, on whichever device

    def words(self, count: int, reserve: int) -> Array:
        return self._generator.integers(2**32, size=count, dtype=np.uint32)

    def uniform(self, count: int, dtype: np.dtype[Any]) -> Array:
        if dtype == np.float16:  # Rounding a wider number could give 1.
            steps = 1 << np.finfo(np.float16).nmant
            return (self._generator.integers(steps, size=count) / steps).astype(dtype)
        return self._generator.random(count, dtype)

    def integers(self, count: int, low: int, high: int, dtype: np.dtype[Any]) -> Array:
        return self._generator.integers(low, high, count, dtype)

    def normal(self, count: int, dtype: np.dtype[Any]) -> Array:
        return self._generator.standard_normal(count, np.promote_types(dtype, np.float32)).astype(dtype, copy=False)

    def truncated_normal(self, count: int, dtype: np.dtype[Any]) -> Array:
        values = self.normal(count, dtype)
        outside = np.flatnonzero(np.abs(values) >= TRUNCATION)
        while outside.size:
            values[outside] = self.normal(outside.size, dtype)
            outside = outside[np.abs(values[outside]) >= TRUNCATION]
        return values

    def permutation(self, count: int) -> Array:
        return self._generator.permutation(count)


def generator_of(op: Operation, state: dict[str, Any]) -> Philox | Unseeded:
    """The node's generator. The session keeps it, so a series goes on from run to run and restarts in a new session."""
    if "generator" not in state:
        seeds = op.attrs["seed"], op.attrs["seed2"]
        state["generator"] = Philox(*seeds) if any(seeds) else Unseeded(state["next_seed"]())
    return state["generator"]
