"""The limits on a program, all far above real use, and the checks of one allocation and one nested value."""

from __future__ import annotations

import gc
import math
import sys
from collections.abc import Iterable
from typing import Any

from tfsh import memory
from tfsh.errors import LimitError

# There nothing can be installed, and no other program started.
IN_BROWSER = sys.platform == "emscripten"

SOURCE_CHARACTERS = 10_000_000
NESTING_DEPTH = 100
CALL_DEPTH = 1_000
GRAPH_NODES = 1_000_000
UNPACKED_FILE_BYTES = 1 << 30
TENSOR_AXES = 64
INTEGER_BITS = 1_000_000
UNDO_STATEMENTS = 1_000
VALUE_DEPTH = 1_000
NESTED_ITEMS = 100_000_000
RESERVED_BYTES = 200_000_000
# A result is seldom alone: its kernel needs room to work, and a fetch makes a copy.
HEADROOM = 2

NESTED = frozenset((list, tuple, dict))

# Smaller requests are not worth a system call.
_ALWAYS_ALLOWED_BYTES = 1 << 26


def check_allocation(size: int, what: str) -> None:
    """Refuse `size` bytes, before they are asked for, if the memory at hand cannot hold them."""
    if size <= _ALWAYS_ALLOWED_BYTES or HEADROOM * size <= memory.at_hand():
        return
    gc.collect()
    if HEADROOM * size > (free := memory.at_hand()):
        room = "" if size > free else " and as much again to work in"
        raise LimitError(
            "too-large",
            f"{what} needs {in_units(size)}{room}, and {in_units(free)} of memory is at hand",
            help="check the sizes, or work on a part of the data at a time",
        )


def check_array(shape: Iterable[int], itemsize: int) -> None:
    sizes = list(map(int, shape))
    size = math.prod(sizes) * itemsize
    if size > _ALWAYS_ALLOWED_BYTES:
        check_allocation(size, f"an array of shape {sizes}")


def check_nesting(value: Any) -> None:
    """Refuse lists, tuples and dicts that are too vast or too deep to go through.

    After `a = [a, a]` sixty times, `a` takes up little memory, and printing or comparing it would never end.
    """
    if type(value) not in NESTED or NESTED.isdisjoint(map(type, value.values() if type(value) is dict else value)):
        return
    level, items, seen = {id(value): (value, 1)}, 0, set[int]()
    for _ in range(VALUE_DEPTH):
        seen.update(level)
        below: dict[int, tuple[Any, int]] = {}
        for outer, times in level.values():
            items += len(outer) * times
            parts = outer.values() if type(outer) is dict else outer
            if not NESTED.isdisjoint(map(type, parts)):
                for inner in (part for part in parts if type(part) in NESTED):
                    below[id(inner)] = inner, times + below.get(id(inner), (inner, 0))[1]
        if items > NESTED_ITEMS:
            message = f"with all that is nested in it, this holds more than {NESTED_ITEMS:,} items"
            raise LimitError("too-large", message, help="check for a list that is put inside itself again and again")
        if not (level := below):
            return
    if len(seen) >= VALUE_DEPTH:  # Otherwise a list holds itself, which Python notices.
        message = f"this value is nested more than {VALUE_DEPTH:,} deep"
        raise LimitError("too-deep", message, help="add to a list with `items.append(x)`, not `items = [items, x]`")


def in_units(size: float) -> str:
    if size >= 10**18:
        return "more than 1,000 PB"
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"
