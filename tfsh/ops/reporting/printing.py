"""Ops that report on values during a run: Print and Assert."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import no_outputs, unchanged

_ESCAPES = {9: "\\t", 10: "\\n", 13: "\\r", 34: '\\"', 39: "\\'", 92: "\\\\"}


def _element_text(element: Any) -> str:
    if isinstance(element, bytes):
        return "".join(_ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}") for byte in element)
    if not isinstance(element, np.floating):
        return str(int(element))
    short, exact, kind = (".15g", ".17g", np.float64) if element.dtype == np.float64 else (".6g", ".9g", np.float32)
    text = format(float(element), short)
    return text if kind(text) == element else format(float(element), exact)


def _summary(value: Array, limit: int) -> str:
    """The first `limit` elements in square brackets, or all of them if it is negative."""
    array = np.asarray(value)
    limit = array.size if limit < 0 else limit
    return f"[{_leading(np.atleast_1d(array), limit, True)}{'...' if array.size > limit else ''}]"


def _leading(array: Array, limit: int, outermost: bool = False) -> str:
    if array.ndim == 1:
        return " ".join(map(_element_text, array[:limit])) + ("..." if len(array) > limit and not outermost else "")
    if not array.size:
        return ""
    starts = range(0, limit, array[0].size)
    return "".join(f"[{_leading(row, limit - start)}]" for row, start in zip(array, starts, strict=False))


def _print(
    xp: Namespace, value: Array, *data: Array, message: str, first_n: int, summarize: int, state: dict[str, Any]
) -> Array:
    state["runs"] = state.get("runs", 0) + 1
    if first_n < 0 or state["runs"] <= first_n:
        state["log"](message + "".join(_summary(each, summarize) for each in data))
    return value


PRINT = OpDef(
    "Print",
    "input: T, data: U -> output: T",
    {
        "T": type_attr(),
        "U": Attr("list(type)"),
        "message": Attr("string", ""),
        "first_n": Attr("int", -1),
        "summarize": Attr("int", 3),
    },
    summary="Passes its first input on, and writes the others to standard error.",
    shape=unchanged,
    kernel=_print,
    gradient=(lambda op, dy: dy,),
    host_only=True,
    stateful=True,
    example='x = const [1.0, 2.0]\nseen = Print(x, [x], "x is ")\nrun seen * 2',
)


@function("Print", example=PRINT.example)
def print_(
    input_: Any,
    data: Any,
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The same value as `input_`, from a node that writes the list `data` to standard error whenever it runs.

    It runs only if its result is used. `summarize` is how many elements of each tensor to show, and
    `first_n` in how many runs.
    """
    return build(PRINT, input_, data, message=message, first_n=first_n, summarize=summarize, name=name)


def _assert(xp: Namespace, condition: Array, *data: Array, op: Operation, summarize: int) -> tuple[()]:
    if np.size(condition) != 1:
        message = f"Assert checks one truth value, and was given the shape {list(np.shape(condition))}"
        raise InvalidArgumentError("wrong-rank", message, help="combine them with reduce_all first")
    if not condition:
        raise InvalidArgumentError(
            "assert-failed",
            f"the graph's own check {op.label} failed: " + " ".join(_summary(each, summarize) for each in data),
            help=f'`draw "{op.inputs[0].name}"` shows the condition; check the values that you feed',
        )
    return ()


ASSERT = OpDef(
    "Assert",
    "condition: bool, data: T ->",
    {"T": Attr("list(type)"), "summarize": Attr("int", 3)},
    summary="Stops the run if its condition is false, and shows its data.",
    shape=no_outputs,
    kernel=_assert,
    gradient=NO_GRADIENT,
    host_only=True,
    stateful=True,
    sample=((True, [1.0]), {}),
)
