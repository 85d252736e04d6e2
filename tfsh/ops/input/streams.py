"""How each transformation of a dataset goes through its elements, taking no more of them than it must.

None of these is a generator, which would end for good at the first error. After a bad line has failed one run,
the next run gets the next line.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import FailedPreconditionError, InvalidArgumentError, TfshError
from tfsh.graph.opdef import Array
from tfsh.ops.input.handles import Element, Stream, stacked
from tfsh.ops.random.generators import Unseeded
from tfsh.ops.random.philox import Philox

_WORDS_AT_ONCE = 1024


def _stream(step: Callable[[], Element | None]) -> Stream:
    """What `step` gives, until that is None."""
    return iter(step, None)


def unbroken(generator: Stream) -> Stream:
    """A generator's elements. If it fails it goes on failing, so that nobody takes its early end for the real one."""
    failure: TfshError | None = None

    def step() -> Element | None:
        nonlocal failure
        if failure:
            raise failure.with_traceback(None)
        try:
            return next(generator, None)
        except BaseException as fault:
            message = "this input was interrupted while it read, so it has lost its place"
            lost = FailedPreconditionError("uninitialized-iterator", message, help="start it again from its beginning")
            failure = fault if isinstance(fault, TfshError) else lost
            raise

    return _stream(step)


def taken(source: Stream, count: int) -> Stream:
    def step() -> Element | None:
        nonlocal count
        element = next(source, None) if count else None
        count -= 1
        return element

    return _stream(step)


def skipped(source: Stream, count: int) -> Stream:
    def step() -> Element | None:
        nonlocal count
        while count and next(source, None) is not None:
            count -= 1
        return next(source, None)

    return _stream(step)


def repeated(start: Callable[[], Stream], count: int) -> Stream:
    """`count` passes, or passes without end if that is negative. Those stop after one that gives nothing."""
    source: Stream = iter(())
    was_empty = False

    def step() -> Element | None:
        nonlocal source, count, was_empty
        while (element := next(source, None)) is None:
            if count == 0 or (was_empty and count < 0):
                return None
            source, count, was_empty = start(), count - 1, True
        was_empty = False
        return element

    return _stream(step)


def words_of(generator: Philox | Unseeded) -> Iterator[int]:
    blocks = (generator.words(_WORDS_AT_ONCE, _WORDS_AT_ONCE // 4).tolist() for _ in itertools.count())
    return itertools.chain.from_iterable(blocks)


def shuffled(source: Stream, size: int, words: Iterator[int]) -> Stream:
    """Keep `size` elements in a buffer, and give a random one of them each time."""
    buffer: list[Element | None] = []
    first = 0  # The places before this one are spent. Indexing into the middle of a deque would be slow.

    def step() -> Element | None:
        nonlocal first
        while len(buffer) - first < size and (element := next(source, None)) is not None:
            buffer.append(element)
        if first == len(buffer):
            return None
        place = first + next(words) % (len(buffer) - first)
        chosen, buffer[place] = buffer[place], buffer[first]
        buffer[first] = None
        first += 1
        if 2 * first > len(buffer):
            del buffer[:first]
            first = 0
        return chosen

    return _stream(step)


def batched(source: Stream, size: int, drop_remainder: bool, join: Callable[..., Element] = stacked) -> Stream:
    def step() -> Element | None:
        elements = [element for _, element in zip(range(size), source, strict=False)]
        return join(elements) if len(elements) >= (size if drop_remainder else 1) else None

    return _stream(step)


def padded(column: tuple[Array, ...], wanted: list[int], filler: Array) -> Array:
    """One component of a batch, with each item filled up to the wanted sizes. A size of -1 means the longest."""
    for each in column:
        if each.ndim != len(wanted) or any(0 <= most < size for size, most in zip(each.shape, wanted, strict=True)):
            sizes = ", ".join("?" if size < 0 else str(size) for size in wanted)
            message = f"an element of the shape {list(each.shape)} cannot be padded to [{sizes}]"
            raise InvalidArgumentError("shape-mismatch", message, help="write `none` for a size, to fit the longest")
    shape = [max(most, *(each.shape[axis] for each in column)) for axis, most in enumerate(wanted)]
    limits.check_array([len(column), *shape], filler.dtype.itemsize)
    batch = np.empty([len(column), *shape], filler.dtype)
    batch[...] = filler
    for row, each in enumerate(column):
        corner: Any = (row, *map(slice, each.shape), ...)
        batch[corner] = each
    return batch


def interleaved(source: Stream, start: Callable[[Element], Stream], cycle: int, block: int) -> Stream:
    """Keep `cycle` inner streams open, and take `block` elements from each in turn."""
    turns: deque[Stream | None] = deque()  # the first is the one whose turn it is; None is a free place
    unused, owed = cycle, 0  # the places not yet opened, and what is left of this turn's block

    def step() -> Element | None:
        nonlocal unused, owed
        while True:
            if unused and not owed:
                turns.appendleft(None)
                unused -= 1
            if not turns:
                return None
            if (inner := turns[0]) is None:
                if (seed := next(source, None)) is None:
                    turns.popleft()
                    unused = 0
                    continue
                owed = owed or block
                inner = turns[0] = start(seed)
            owed = owed or block
            element = next(inner, None)
            turns[0], owed = (None, 0) if element is None else (inner, owed - 1)
            if not owed:
                turns.rotate(-1)
            if element is not None:
                return element

    return _stream(step)


class Cache:
    """The elements of a dataset, once one pass has seen them all."""

    def __init__(self) -> None:
        self._whole: list[Element] | None = None

    def through(self, start: Callable[[], Stream]) -> Stream:
        if self._whole is not None:
            return iter(self._whole)
        source, seen = start(), list[Element]()

        def step() -> Element | None:
            if (element := next(source, None)) is None:
                self._whole = seen
            else:
                seen.append(element)
            return element

        return _stream(step)
