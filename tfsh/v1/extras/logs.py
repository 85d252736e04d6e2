"""`tf.logging`: a program's own lines on standard error, from the level that `set_verbosity` has chosen."""

from __future__ import annotations

import collections
import functools
from typing import Any

from tfsh.runtime.context import current_context

__all__ = [
    "debug", "error", "fatal", "get_verbosity", "info", "log", "log_every_n", "log_first_n", "log_if", "vlog", "warn",
    "warning",
]  # fmt: skip

_NAMES = {10: "DEBUG", 20: "INFO", 30: "WARNING", 40: "ERROR", 50: "CRITICAL"}
_calls: collections.Counter[object] = collections.Counter()


def get_verbosity() -> int:
    return current_context().verbosity


def log(level: int, msg: object, *args: Any) -> None:
    if level >= get_verbosity():
        text = str(msg) % args if args else msg
        current_context().output.log(f"{_NAMES.get(level, f'Level {level}')}:tensorflow:{text}")


debug, info, warning, error, fatal = (functools.partial(log, level) for level in _NAMES)
warn, vlog = warning, log


def log_if(level: int, msg: object, condition: object, *args: Any) -> None:
    if condition:
        log(level, msg, *args)


def log_every_n(level: int, msg: object, n: int, *args: Any) -> None:
    log_if(level, msg, _earlier_calls() % n == 0, *args)


def log_first_n(level: int, msg: object, n: int, *args: Any) -> None:
    log_if(level, msg, _earlier_calls() < n, *args)


def _earlier_calls() -> int:
    """From this place in the program."""
    site = current_context().site
    _calls[site] += 1
    return _calls[site] - 1
