"""`case`: a choice between many branches, as a chain of `cond`s."""

from __future__ import annotations

import functools
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshTypeError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import shown
from tfsh.library.control_flow import checked_function, cond
from tfsh.library.run_checks import checked_in_run
from tfsh.ops.arrays import joins
from tfsh.ops.core import casts
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import logic, reductions

Pair = tuple[Tensor, Callable[[], Any]]
_FORM = "write `case([(x < 0, lambda: -x), (x > 9, lambda: x * 2)], default=lambda: x)`"


@function(
    "case",
    example="x = placeholder f32[]\ny = case([(x < 0, lambda: -x), (x > 9, lambda: x * 2)], default=lambda: x)\n"
    "run y feed x=-3\nrun y feed x=10",
)
def case(
    pred_fn_pairs: Any,
    default: Callable[[], Any] | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = "case",
) -> Any:
    """The result of the function in the first pair whose condition is true in a run, or else that of `default`.

    With no default, it is an error if none is true. With `exclusive`, it is an error if several are.
    """
    pairs = _checked_pairs(pred_fn_pairs)
    conditions = [condition for condition, _ in pairs]
    with name_scope(name, "case"):
        if default is None:
            rest = functools.partial(_last_resort, conditions, pairs.pop()[1])
        else:
            rest = functools.partial(checked_function("case", "default", default, "lambda: x * 2"))
        for condition, branch in reversed(pairs):
            rest = functools.partial(cond, condition, branch, rest, strict)
        checks = [_at_most(1, conditions[: len(pairs)], "several conditions of an exclusive case")] if exclusive else []
        with control_dependencies(checks):
            return rest()


def _checked_pairs(given: Any) -> list[Pair]:
    pairs = list(given.items()) if isinstance(given, dict) else given
    if not isinstance(pairs, list | tuple) or not pairs:
        raise TfshTypeError("bad-argument", f"case takes a list of pairs, not {shown(given)}", help=_FORM)
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            message = f"each choice of case is a (condition, function) in round brackets, not {shown(pair)}"
            raise TfshTypeError("bad-argument", message, help=_FORM)
        if not isinstance(pair[0], Tensor) or pair[0].dtype.base_dtype is not dtypes.bool_:
            message = f"a condition of case is a tensor that is true or false, not {shown(pair[0])}"
            raise TfshTypeError("bad-argument", message, help=_FORM).about(pair[0], "is given as a condition")
        checked_function("case", "pred_fn_pairs", pair[1], "lambda: x * 2")
    is_unordered = isinstance(given, dict) and not isinstance(given, OrderedDict)
    return sorted(pairs, key=lambda pair: pair[0].name) if is_unordered else list(pairs)


def _last_resort(conditions: list[Tensor], branch: Callable[[], Any]) -> Any:
    """With no default, the last branch stands in for it, once its own condition has been checked."""
    truths = joins.stack(conditions, name="preds_c")
    others = _at_most(0, conditions[:-1], "earlier conditions of a case")
    with control_dependencies([others, checked_in_run(conditions[-1], ["no condition of a case is true:", truths])]):
        return branch()


def _at_most(count: int, conditions: list[Tensor], which: str) -> Operation:
    truths = joins.stack(conditions, name="preds_c")
    total = reductions.reduce_sum(casts.cast(truths, dtypes.int32), name="num_true_conds")
    holds = logic.less_equal(total, constant(count, name="n_true_conds"))
    return checked_in_run(holds, [f"{which} are true:", truths])
