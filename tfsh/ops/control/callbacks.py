"""`py_func`: a node whose kernel is one of the program's own functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, NotFoundError, OutOfRangeError, TfshError, TfshTypeError, UnknownError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef
from tfsh.graph.shapes import UNKNOWN
from tfsh.graph.wording import counted, shown
from tfsh.ops.core.building import build_op
from tfsh.ops.core.literals import to_strings


class _Callbacks(dict[str, Callable[..., Any]]):
    """A graph's functions by their tokens. A node holds only the token, so an exported one runs nowhere else."""


def _call(xp: Namespace, *inputs: Array, op: Operation, token: str, Tout: tuple[DType, ...]) -> list[Array]:
    callback = op.graph.store(_Callbacks).get(token)
    if callback is None:
        message = f"{op.label} calls a function of the program that built it, and a file does not hold that"
        raise NotFoundError("unknown-op", message, help="feed its output, or build it again with `py_func`")
    try:
        # Copies, because the function may change them, and they may be a variable's or a constant's own.
        result = callback(*(np.array(each)[()] for each in inputs))
    except TfshError:
        raise
    except StopIteration as fault:
        message = f"the function of {op.label} has no more items"
        raise OutOfRangeError("bad-py-func", message, help="catch `errors.OutOfRangeError` to end the loop") from fault
    except Exception as fault:
        kind = InvalidArgumentError if isinstance(fault, ValueError | TypeError) else UnknownError
        message = f"the function of {op.label} raised {type(fault).__name__}: {fault}"
        raise kind("bad-py-func", message, help="call it by itself, on arrays, to find the fault") from fault
    values = list(result) if isinstance(result, list | tuple) else [] if result is None else [result]
    if len(values) != len(Tout):
        raise InvalidArgumentError(
            "bad-py-func",
            f"the function of {op.label} gave {counted(len(values), 'value')}, and `Tout` lists {len(Tout)}",
            help="a list counts as several values; for one tensor, return an array: `np.array(values)`",
        )
    return [_checked(op, value, dtype) for value, dtype in zip(values, Tout, strict=True)]


def _checked(op: Operation, value: Any, wanted: DType) -> Array:
    array = np.array(value, object if isinstance(value, str | bytes) else None)
    if array.dtype.kind in "OSU" and wanted is dtypes.string and (strings := to_strings(array)) is not None:
        return strings
    if array.dtype != wanted.numpy or wanted is dtypes.string:
        found = shown(value) if array.dtype.kind in "OSU" else array.dtype.name
        raise InvalidArgumentError(
            "bad-py-func",
            f"the function of {op.label} gave {found}, and `Tout` promises {wanted.name}",
            help=f"nothing is converted by itself: return `np.array(result, np.{wanted.numpy.name})`"
            if wanted is not dtypes.string
            else "return text, or change `Tout`",
        )
    return array[()]


def _calling_op(name: str, example: str) -> OpDef:
    return OpDef(
        name,
        "input: Tin -> output: Tout",
        {"token": Attr("string"), "Tin": Attr("list(type)"), "Tout": Attr("list(type)")},
        summary="Calls a function of the program with the values of its inputs.",
        shape=lambda op: [UNKNOWN] * len(op.attrs["Tout"]),
        kernel=_call,
        gradient=NO_GRADIENT,
        host_only=True,
        stateful=True,  # Even the stateless one must not be called while the graph is being built.
        example=example,
    )


PY_FUNC = _calling_op("PyFunc", "x = const [1.0, 4.0]\nrun py_func(lambda a: np.sqrt(a), [x], f32)")
PY_FUNC_STATELESS = _calling_op("PyFuncStateless", "run py_func(lambda a: a * 2, [[1.0]], f32, stateful=false)")


@function("py_func", example=PY_FUNC.example)
def py_func(func: Any, inp: Any, Tout: Any, stateful: bool = True, name: str | None = None) -> Any:
    """A node that calls `func` in each run, with the values of the tensors `inp` as arrays.

    `Tout` is the dtype of the result, or a list of them. The result has no static shape and no
    gradient: `set_shape` and `custom_gradient` supply those.
    """
    if not callable(func):
        message = f"py_func calls a function in each run, and {shown(func)} is not one"
        raise TfshTypeError("bad-argument", message, help="pass its name, with no brackets: `py_func(f, [x], f32)`")
    graph, is_list = default_graph(), isinstance(Tout, list | tuple)
    callbacks = graph.store(_Callbacks)
    # An imported node may hold any token, and must not find this function by it.
    token = f"pyfunc_{len(callbacks)}_{id(callbacks):x}"
    graph.journal.set_item(callbacks, token, func)
    attrs = {"token": token, "Tout": tuple(as_dtype(each).base_dtype for each in (Tout if is_list else [Tout]))}
    op = build_op(PY_FUNC if stateful else PY_FUNC_STATELESS, (inp,), name, attrs)
    return list(op.outputs) if is_list and op.outputs else op if is_list else op.outputs[0]
