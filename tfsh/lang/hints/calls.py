"""Better help for a failed call, from how its arguments were written: swapped, or spread out and not in a list."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfsh.errors import HERE, Replace, TfshError
from tfsh.graph.arguments import usage_of
from tfsh.graph.dtypes import DType
from tfsh.lang.functions import LibraryFunction
from tfsh.lang.host.kinds import SYMBOLIC

_OF_MISPLACED_ARGUMENTS = ("bad-argument", "bad-node-name", "bad-shape", "wrong-rank", "dtype-mismatch")
_TAKE_LISTS = ("shape", "newshape", "value", "perm", "multiples", "object")


def advise(error: TfshError, function: LibraryFunction, written: Sequence[str], values: Sequence[Any]) -> None:
    """`written` is the text of the callee, and then of each argument."""
    signature, named = function.signature, [each.partition("=")[0].strip() for each in written[1:]]
    if error.name == "unknown-argument" and written[0] in ("min", "max", "sum") and "axis" in named:
        is_node = bool(values) and isinstance(values[0], SYMBOLIC)
        meant = f"{'reduce_' if is_node else 'np.'}{written[0]}"
        error.help = f"`{written[0]}` is Python's, and knows no axes: `{meant}({', '.join(written[1:])})`"
        error.suggest(Replace(HERE, f"{meant}({', '.join(written[1:])})"), certain=True)
    if error.span is not None or error.name not in _OF_MISPLACED_ARGUMENTS or signature is None:
        return
    callee, *arguments = written
    parameters = list(signature.parameters)
    if len(arguments) < len(values) or any(each.startswith("*") for each in arguments):
        return
    if mended := _gathered(parameters, arguments, values) or _dtype_moved(parameters, arguments, values):
        error.help = f"{mended[0]}: `{callee}({', '.join(mended[1])})`"
        error.suggest(Replace(HERE, f"{callee}({', '.join(mended[1])})"))
    elif "np.random.rand" in function.name and "int" not in function.name and values and _is_list(values[0]):
        error.help = f"it takes each size as an argument of its own: `{callee}(*{arguments[0]})`"
        error.suggest(Replace(HERE, f"{callee}(*{arguments[0]})"), certain=len(arguments) == 1)
    elif error.name == "bad-node-name" and "name" in parameters[: len(values)]:
        error.note(usage_of(callee, signature))


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _gathered(parameters: list[str], arguments: list[str], values: Sequence[Any]) -> tuple[str, list[str]] | None:
    """`reshape(x, 3, 1)`, `const(1, 2, 3)`."""
    for start, name in enumerate(parameters[: len(values) - 1]):
        kinds = (int, float) if name in ("value", "object") else (int,)
        if name in _TAKE_LISTS and all(type(value) in kinds for value in values[start:]):
            gathered = f"[{', '.join(arguments[start : len(values)])}]"
            return "these numbers go in one list", [*arguments[:start], gathered, *arguments[len(values) :]]
    return None


def _dtype_moved(parameters: list[str], arguments: list[str], values: Sequence[Any]) -> tuple[str, list[str]] | None:
    """`cast(f32, x)`, `placeholder([?, 3])`."""
    wanted = parameters.index("dtype") if "dtype" in parameters else len(values)
    if wanted >= len(values) or isinstance(values[wanted], DType | str):
        return None
    given = next((index for index, value in enumerate(values) if isinstance(value, DType)), None)
    if given is None:
        return ("the dtype comes first", ["f32", *arguments]) if wanted == 0 and _is_list(values[0]) else None
    swapped = list(arguments)
    swapped[wanted], swapped[given] = arguments[given], arguments[wanted]
    return "these two arguments are swapped", swapped
