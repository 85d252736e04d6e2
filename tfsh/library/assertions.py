"""Operations that stop a run in which a condition is false. Like any node, one runs only if something needs it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import InvalidArgumentError, TfshTypeError
from tfsh.graph.calls import function, named
from tfsh.graph.nodes import Operation, Tensor
from tfsh.library.run_checks import checked_in_run
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope
from tfsh.ops.core.sources import CONST
from tfsh.ops.math import logic
from tfsh.ops.math.reductions import reduce_all

Assertion = Callable[..., Operation]
_USE = "Run it, or name it in `control_dependencies`: one that nothing waits for checks nothing."


def _example(check: str) -> str:
    return f"x = placeholder f32[]\nwith control_dependencies([{check}]) {{ y = x * 2 }}\nrun y feed x=1"


@function("Assert", "debugging.Assert", example=_example("Assert(x > 0, [x])"))
def assert_(condition: Any, data: Any, summarize: int | None = None, name: str | None = None) -> Operation:
    """An operation that fails if `condition` is false, and then shows the list `data`.

    Run it, or name it in `control_dependencies`: one that nothing waits for checks nothing.
    """
    if not isinstance(data, list | tuple):
        message = "`data` of Assert is a list of the tensors to show if it fails"
        raise TfshTypeError("bad-argument", message, help="use square brackets: `Assert(x > 0, [x])`")
    return checked_in_run(condition, list(data), name, summarize)


def after(checks: list[Operation], x: Tensor) -> Tensor:
    """The same value, which a run gets only once the checks have passed."""
    with name_scope("control_dependency") as scope, colocate_with(x), control_dependencies(checks):
        return identity(x, scope)


def _offered(call: Assertion, word: str, claim: str, arguments: str) -> Assertion:
    help = f"An operation that fails unless {claim} holds for every element.\n\n{_USE}"
    return function(word, f"debugging.{word}", example=_example(f"{word}({arguments})"))(named(call, word, help))


def _comparison(compare: Callable[..., Tensor], symbol: str, bound: float) -> Assertion:
    word = f"assert_{compare.__name__}"

    def call(
        x: Any, y: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
    ) -> Operation:
        with name_scope(name, word):
            x, y = convert(x, "x"), convert(y, "y")
            claim, first = f"x {symbol} y is false somewhere:", f"x ({x.name}) ="
            # Each string becomes a node, and TensorFlow has one more for these two.
            opening = [claim, first] if symbol in ("==", "<") else [f"{claim} {first}"]
            holds = reduce_all(compare(x, y))
            if symbol == "==" and x.op.kind is y.op.kind is CONST and not static_value(holds):
                advice = "both are constants, so no run could pass this check"
                raise InvalidArgumentError("assert-failed", f"{x.label} and {y.label} are not equal", help=advice)
            shown = [message or "", *opening, x, f"y ({y.name}) =", y] if data is None else data
            return assert_(holds, shown, summarize)

    return _offered(call, word, f"`x {symbol} y`", f"x, {bound}")


assert_equal = _comparison(logic.equal, "==", 1.0)
assert_less = _comparison(logic.less, "<", 5.0)
assert_less_equal = _comparison(logic.less_equal, "<=", 5.0)
assert_greater = _comparison(logic.greater, ">", 0.0)
assert_greater_equal = _comparison(logic.greater_equal, ">=", 0.0)


def _sign(word: str, symbol: str, compare: Assertion) -> Assertion:
    def call(
        x: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
    ) -> Operation:
        with name_scope(name, word):
            x = convert(x, "x")
            words = [f"x {symbol} 0 is false somewhere:", f"x ({x.name}) ="]
            shown = [message or "", *([" ".join(words)] if symbol == "<=" else words), x] if data is None else data
            zero = convert(0, dtype=x.dtype.base_dtype)
            return compare(*((zero, x) if ">" in symbol else (x, zero)), shown, summarize)

    return _offered(call, word, f"`x {symbol} 0`", "x" if ">" in symbol else "-x")


assert_positive = _sign("assert_positive", ">", assert_less)
assert_non_negative = _sign("assert_non_negative", ">=", assert_less_equal)
assert_negative = _sign("assert_negative", "<", assert_less)
assert_non_positive = _sign("assert_non_positive", "<=", assert_less_equal)
