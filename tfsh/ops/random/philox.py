"""TensorFlow's seeded random numbers.

Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) scrambles a counter into a block of four random
32-bit words. Any block can be had without the ones before it, so NumPy computes them all at once.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.graph.opdef import Array

_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_ROUNDS = 10
_WORD = 0xFFFFFFFF
_BLOCKS_AT_ONCE = 8192  # few enough to stay in the processor's cache
_SMALLEST_RADIUS_DRAW = 1e-7

# A run sets this many blocks aside for each element, since a truncated normal may need many tries.
BLOCKS_PER_ELEMENT = 256
# `truncated_normal` keeps values within this many standard deviations.
TRUNCATION = 2


class Philox:
    """The series of numbers of one node in one session."""

    __slots__ = ("position", "seed", "seed2")

    def __init__(self, seed: int, seed2: int) -> None:
        self.seed = seed % 2**64
        self.seed2 = seed2 % 2**64
        self.position = 0

    def words(self, count: int, reserve: int) -> Array:
        """The next `count` words. The series then moves on by `reserve` blocks."""
        counters = self.position + np.arange(-(-count // 4), dtype=np.uint64)
        self.position += reserve
        return self._blocks(counters).ravel()[:count]

    def uniform(self, count: int, dtype: np.dtype[Any]) -> Array:
        return unit_floats(self.words(count * _words_for(dtype), count * BLOCKS_PER_ELEMENT), dtype)

    def integers(self, count: int, low: int, high: int, dtype: np.dtype[Any]) -> Array:
        words = self.words(count * _words_for(dtype), count * BLOCKS_PER_ELEMENT)
        if dtype.itemsize == 8:
            words = _joined(words[1::2], words[0::2])
        return (words % words.dtype.type(high - low)).astype(dtype) + dtype.type(low)

    def normal(self, count: int, dtype: np.dtype[Any]) -> Array:
        words = self.words((count + count % 2) * _words_for(dtype), count * BLOCKS_PER_ELEMENT)
        return _normal_floats(words, dtype)[:count].astype(dtype)

    def truncated_normal(self, count: int, dtype: np.dtype[Any]) -> Array:
        """Each group of results has its own stretch of the series, and draws from it until it is full."""
        width = 4 // _words_for(dtype)
        groups = -(-count // width)
        starts = self.position + np.arange(groups, dtype=np.uint64) * (width * BLOCKS_PER_ELEMENT // 4)
        self.position += count * BLOCKS_PER_ELEMENT
        results, filled = np.empty((groups, width), dtype), np.zeros(groups, np.intp)
        waiting, attempt = np.arange(groups), 0
        while waiting.size:
            draws = _normal_floats(self._blocks(starts[waiting] + attempt).ravel(), dtype).reshape(-1, width)
            for column in draws.T:
                kept = (np.abs(column) < TRUNCATION) & (filled[waiting] < width)
                rows = waiting[kept]
                results[rows, filled[rows]] = column[kept]
                filled[rows] += 1
            waiting, attempt = waiting[filled[waiting] < width], attempt + 1
        return results.ravel()[:count]

    def permutation(self, count: int) -> Array:
        """Fisher and Yates's shuffle: swap each place with a random one from there on."""
        words = self.words(count - 1, reserve=(count + 2) // 4)
        order = list(range(count))
        for place, word in enumerate(words.tolist()):
            other = place + word % (count - place)
            order[place], order[other] = order[other], order[place]
        return np.array(order)

    def _blocks(self, counters: Array) -> Array:
        blocks = np.empty((len(counters), 4), np.uint32)
        for start in range(0, len(counters), _BLOCKS_AT_ONCE):
            part = slice(start, start + _BLOCKS_AT_ONCE)
            blocks[part] = np.stack(self._scrambled(counters[part]), axis=1)
        return blocks

    def _scrambled(self, counters: Array) -> tuple[Array, Array, Array, Array]:
        a, b = counters & _WORD, counters >> 32
        c, d = np.uint64(self.seed2 & _WORD), np.uint64(self.seed2 >> 32)
        for turn in range(_ROUNDS):
            low_key = (self.seed + turn * _KEY_STEPS[0]) & _WORD
            high_key = ((self.seed >> 32) + turn * _KEY_STEPS[1]) & _WORD
            left, right = a * _MULTIPLIERS[0], c * _MULTIPLIERS[1]
            a, b, c, d = (right >> 32) ^ b ^ low_key, right & _WORD, (left >> 32) ^ d ^ high_key, left & _WORD
        return a, b, c, d


def _words_for(dtype: np.dtype[Any]) -> int:
    return 2 if dtype.itemsize == 8 else 1


def _joined(high: Array, low: Array) -> Array:
    return high.astype(np.uint64) << 32 | low


def unit_floats(words: Array, dtype: np.dtype[Any]) -> Array:
    """Numbers in [0, 1), whose binary digits are the low bits of the words."""
    bits = _joined(words[0::2], words[1::2]) if dtype.itemsize == 8 else words
    steps = 1 << np.finfo(dtype).nmant
    return (bits & (steps - 1)).astype(dtype) / dtype.type(steps)


def _normal_floats(words: Array, dtype: np.dtype[Any]) -> Array:
    """Box and Muller's method: two uniform numbers give a radius and an angle, and so two normal ones."""
    working = np.promote_types(dtype, np.float32)

    def rounded(function: Callable[[Array], Array], x: Array) -> Array:
        # NumPy's own float32 functions are quicker, but their last digit is not always the C library's.
        return function(x.astype(np.float64)).astype(working)

    draws = unit_floats(words, working)
    radius = np.sqrt(-2 * rounded(np.log, np.maximum(draws[0::2], _SMALLEST_RADIUS_DRAW)))
    angle = rounded(lambda turns: 2 * np.pi * turns, draws[1::2])
    return np.stack([rounded(np.sin, angle) * radius, rounded(np.cos, angle) * radius], axis=1).ravel()
