"""How likely each class is to be sampled, and how two random words pick one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph.opdef import Array
from tfsh.ops.random.philox import unit_floats


class Chances(Protocol):
    size: int
    possible: int  # how many classes have any chance

    def of(self, classes: Array) -> Array: ...

    def pick(self, words: Array) -> Array: ...


class Even:
    def __init__(self, size: int) -> None:
        self.size = self.possible = size

    def of(self, classes: Array) -> Array:
        return np.full(classes.shape, 1 / self.size)

    def pick(self, words: Array) -> Array:
        return ((words[1::2].astype(np.uint64) << 32 | words[0::2]) % np.uint64(self.size)).astype(np.int64)


class Zipf:
    """The logarithm of the class's number is spread evenly."""

    def __init__(self, size: int) -> None:
        self.size = self.possible = size
        self._span = math.log1p(size)

    def of(self, classes: Array) -> Array:
        return np.log((classes + 2.0) / (classes + 1.0)) / self._span

    def pick(self, words: Array) -> Array:
        return (np.exp(unit_floats(words, np.dtype(np.float64)) * self._span).astype(np.int64) - 1) % self.size


class Listed:
    """Walker's alias method: pick a class evenly, and then either keep it or take its stand-in."""

    def __init__(self, attrs: Mapping[str, Any]) -> None:
        self.size = size = attrs["range_max"]
        counts, reserved = np.array(attrs["unigrams"], np.float32), attrs["num_reserved_ids"]
        if (
            not 0 <= reserved == size - len(counts)
            or attrs["num_shards"] != 1
            or (counts < 0).any()
            or not counts.any()
        ):
            message = f"range_max is {size}, and `unigrams` has {len(counts)} counts, after {reserved} reserved ids"
            raise InvalidArgumentError(
                "bad-argument", message, help="give each class a count of 0 or more, and not all 0"
            )
        weights = np.concatenate([np.zeros(reserved, np.float32), counts ** np.float32(attrs["distortion"])])
        self.possible = int(np.count_nonzero(weights))
        self._chances = weights / weights.sum(dtype=np.float64)
        shares = ((weights * np.float32(size)) / weights.sum(dtype=np.float64)).tolist()
        self._kept, self._stand_ins = np.ones(size, np.float32), np.arange(size)
        poor, rich = ([each for each in range(size) if (shares[each] < 1) == side] for side in (True, False))
        while poor and rich:
            taker, giver = poor.pop(), rich.pop()
            self._kept[taker], self._stand_ins[taker] = shares[taker], giver
            shares[giver] -= 1 - shares[taker]
            (poor if shares[giver] < 1 else rich).append(giver)

    def of(self, classes: Array) -> Array:
        return self._chances[classes]

    def pick(self, words: Array) -> Array:
        first = words[1::2].astype(np.int64) % self.size
        is_kept = unit_floats(words[0::2], np.dtype(np.float32)) < self._kept[first]
        return np.where(is_kept, first, self._stand_ins[first])
