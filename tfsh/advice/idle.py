"""The rules about variables that training should change, and has left as they were. The program's end settles them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from tfsh.advice.clues import code_for, is_update, mark, updated_variable
from tfsh.advice.plans import Watch
from tfsh.advice.training import rate_of
from tfsh.errors import Diagnostic, SetArgument, suggest, warning
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of
from tfsh.graph.walks import ancestors

_FEWEST_STEPS = 3
_STEPS_WITHOUT_DECAY = 20


def idle_variables(watches: Collection[Watch]) -> Iterator[Diagnostic | None]:
    """`watches` has the plans that one graph has run."""
    changed = {variable for watch in watches for variable in watch.changed}
    for watch in watches:
        if watch.follows_gradients and watch.runs >= _FEWEST_STEPS:
            step = next(iter(watch.trained.values()))
            yield _skipped_dependency(watch, step, changed)
            yield _skipped_collection(watches, step, changed)
            yield _step_never_counted(watch, step, changed)


def _idle(ops: list[Operation], changed: Collection[Variable]) -> Iterator[tuple[Operation, Variable]]:
    for op in filter(is_update, ancestors(ops)):
        variable = updated_variable(op)
        if variable is not None and variable not in changed and op is not variable.initializer:
            yield op, variable


def _skipped_dependency(watch: Watch, step: Operation, changed: Collection[Variable]) -> Diagnostic | None:
    for loss in {y for op in watch.ops if op.derivative for y in op.derivative.ys}:
        for update, variable in _idle([loss.op], changed):
            return warning(
                "update-never-run",
                f"a training step needs the gradient of {loss.label} and not its value, "
                f"so {update.label} never ran, and {variable.label} has not changed",
                step.site,
                labels=[*mark(step, "this does not wait for the update"), *mark(loss, "only this does")],
                help="put the line with `minimize` inside the `control_dependencies` block",
            )
    return None


def _skipped_collection(
    watches: Collection[Watch], step: Operation, changed: Collection[Variable]
) -> Diagnostic | None:
    listed = [
        operation_of(each) for each in step.graph.get_collection("update_ops") if isinstance(each, Tensor | Operation)
    ]
    idle = list(_idle(listed, changed))
    tests = [watch for watch in watches if not watch.updates and not watch.saves] if idle else []
    for update, variable in idle:
        if test := next((watch for watch in tests if variable.op in watch.ops), None):
            return warning(
                "update-never-run",
                f"training never ran the updates in UPDATE_OPS, so {variable.label} still has its starting value",
                step.site,
                labels=[
                    *mark(step, "this does not run them"),
                    *mark(update, "the update"),
                    *mark(test.site, "used here"),
                ],
                help="build the training step inside "
                "`with control_dependencies(get_collection(GraphKeys.UPDATE_OPS)) { ... }`",
            )
    return None


def _step_never_counted(watch: Watch, step: Operation, changed: Collection[Variable]) -> Diagnostic | None:
    rate = rate_of(step)
    if rate is None or watch.runs < _STEPS_WITHOUT_DECAY:
        return None
    behind = ancestors([rate.op], watch.fed)
    for op in behind:
        counter = op.outputs[0].variable if op.op_def.role == "variable" else None
        if counter is None or not counter.dtype.is_integer or counter in changed:
            continue
        if any(
            user.type == "AssignAdd" for user in counter.ref.users
        ):  # It counts epochs, and the first has not ended.
            continue
        return warning(
            "step-never-counted",
            f"the learning rate depends on {counter.label}, and nothing advanced that, so the rate never changed",
            step.site,
            labels=[*mark(step, "this counts no steps"), *mark(rate, "the rate")],
            help=f"give `minimize` the counter: `global_step={code_for(counter)}`",
            suggestion=suggest(SetArgument(step.site, "global_step", counter.alias)) if counter.alias else None,
        )
    return None
