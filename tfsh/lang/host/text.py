"""Values as text, exactly as `print` showed them under TensorFlow 1.13 and its NumPy."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.nodes import Operation
from tfsh.lang.host.kinds import SYMBOLIC, describe, needs_a_value

_PERCENT_FIELD = r"%(?:\(([^)]*)\))?[-+ #0]*(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)"


def to_str(value: object) -> str:
    if type(value) is str:
        return value
    return _written(str, value)


def to_repr(value: object) -> str:
    return _written(repr, value)


def _written(write: Callable[[Any], str], value: object) -> str:
    if type(value) in (int, float, bool):
        return write(value)
    limits.check_nesting(value)
    with _old_style():
        return write(value)


def _old_style() -> Any:
    """NumPy 1's way of printing, for this block and thread only, whatever a program around us has set."""
    return np.printoptions(
        legacy="1.25",
        precision=8,
        threshold=1000,
        edgeitems=3,
        linewidth=75,
        suppress=False,
        nanstr="nan",
        infstr="inf",
        sign="-",
        floatmode="maxprec",
    )


def format_value(value: object, spec: str) -> str:
    """The text of `{value:spec}` in an f-string."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if not spec:
        return to_str(value)
    if isinstance(value, SYMBOLIC):
        raise needs_a_value(value, f"the format `:{spec}`")
    if not isinstance(value, int | float | str):
        raise TfshTypeError(
            "bad-format",
            f"the format `:{spec}` is for one number or string, and this is {describe(value)}",
            help="format one element, as in `{a[0]:.3f}`, or round them all: `{np.round(a, 3)}`"
            if isinstance(value, np.ndarray | list | tuple)
            else "running an operation gives none; fetch the tensor too: l = run loss do train"
            if value is None
            else "leave the format out, or make text first: `{str(x):>10}`",
        )
    for width in re.findall(r"\d{8,}", spec):
        _check_width(width)
    try:
        return format(value, spec)
    except ValueError:
        raise TfshValueError(
            "bad-format",
            f"`:{spec}` is no format for {describe(value)}",
            help="use `:.3f` for a float, `:5d` for an integer, `:.1%` for a share, or `:>10` for any of them",
        ) from None


def percent_format(text: str | bytes, values: object) -> str | bytes:
    """`text % values`."""
    limits.check_nesting(values)
    pattern = text if isinstance(text, str) else text.decode("latin-1")
    given = list(values) if isinstance(values, tuple) else [values]
    by_name = dict(values) if isinstance(values, dict) else None
    position = 0
    for key, width, precision, letter in re.findall(_PERCENT_FIELD, pattern):
        for size in (width, precision):
            if size == "*" and position < len(given):
                _check_width(str(given[position]).lstrip("-"))
                position += 1
            else:
                _check_width(size)
        if key and by_name is not None and key in by_name:
            by_name[key] = _for_letter(by_name[key], letter)
        elif letter != "%" and position < len(given):
            given[position] = _for_letter(given[position], letter)
            position += 1
    limits.check_allocation(sum(len(each) for each in given if isinstance(each, str | bytes)), "a string this long")
    try:
        with _old_style():
            return text % (tuple(given) if by_name is None else by_name)
    except (TypeError, ValueError) as error:
        kind = TfshTypeError if isinstance(error, TypeError) else TfshValueError
        raise kind(
            "bad-format",
            f"cannot fill in {text[:60]!r}: {error}",
            help='give one value for each field, in a tuple: "step %d, loss %.3f" % (i, loss); write %% for a % sign',
        ) from None


def _for_letter(value: object, letter: str) -> object:
    if letter == "s":
        return to_str(value) if isinstance(value, Operation) else value
    if letter in "ra":
        return value
    if isinstance(value, SYMBOLIC):
        raise needs_a_value(value, f"`%{letter}`")
    return only_element(value)


def only_element(value: Any) -> Any:
    """An array of one element stands for that element where a number is wanted, as it did in NumPy 1."""
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _check_width(digits: str) -> None:
    if digits.isdecimal():
        limits.check_allocation(int(digits[:30]), "text this wide")
