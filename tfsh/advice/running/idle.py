"""The rules about variables that training should change, and has left as they were. The program's end settles them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from tfsh.advice.clues import code_or_gap, is_update, mark, updated_variable
from tfsh.advice.running import dropout
from tfsh.advice.running.plans import Watch
from tfsh.advice.running.training import rate_of
from tfsh.errors import Diagnostic, SetArgument, Span, suggest, warning
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of, variables_among
from tfsh.graph.walks import ancestors
from tfsh.ops.core.conversion import spelling
from tfsh.ops.state.storage import ASSIGN_ADD

_FEWEST_STEPS = 3
_STEPS_WITHOUT_DECAY = 20


def idle_variables(watches: Collection[Watch]) -> Iterator[Diagnostic | None]:
    """`watches` has the plans that one graph has run."""
    changed = {variable for watch in watches for variable in watch.changed}
    fed = {tensor for watch in watches for tensor in watch.fed}
    for watch in watches:
        yield _metric_never_updated(watch, changed)
        if watch.follows_gradients and watch.runs >= _FEWEST_STEPS:
            step = next(iter(watch.trained.values()))
            yield _skipped_dependency(watch, step, changed)
            yield _skipped_collection(watches, step, changed)
            yield _step_never_counted(watch, step, changed)
            yield from map(dropout.left_off, watch.ops)
            yield from (dropout.never_switched_on(mask, fed, watch.site) for mask in watch.masks)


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
    for counter in variables_among(ancestors([rate.op], watch.fed)):
        if not counter.dtype.is_integer or counter in changed:
            continue
        if any(user.kind is ASSIGN_ADD for user in counter.ref.users):  # It counts epochs, and the first has not ended.
            continue
        return warning(
            "step-never-counted",
            f"the learning rate depends on {counter.label}, and nothing advanced that, so the rate never changed",
            step.site,
            labels=[*mark(step, "this counts no steps"), *mark(rate, "the rate")],
            help=f"give `minimize` the counter: `global_step={spelling(counter)}`",
            suggestion=suggest(SetArgument(step.site, "global_step", counter.alias)) if counter.alias else None,
        )
    return None


def _metric_never_updated(watch: Watch, changed: Collection[Variable]) -> Diagnostic | None:
    if watch.updates or not watch.storages:
        return None
    counts = [each for each in watch.storages[0].graph.get_collection("metric_variables") if each.op in watch.storages]
    idle = {each.op for each in counts if each not in changed}
    results = (each for each in watch.fetches if idle and isinstance(each, Tensor) and each.op not in idle)
    result = next((each for each in results if each.variable is None and idle & {*ancestors([each.op])}), None)
    if result is None:
        return None
    return warning(
        "metric-never-updated",
        f"{result.label} only reads a metric's counts, and the update that adds to them was never run",
        watch.site,
        labels=[*mark(watch.site, "this reads counts of 0"), *mark(result, "this gives the value, and its update")],
        help="keep both results, `score, update = metrics.accuracy(y, guess)`, and run `update` on each batch first",
    )


def summary_never_written(graph: Graph, watches: Collection[Watch], writer: Span) -> Diagnostic | None:
    """The writer opened at `writer` has been given no summary. One that the program would give it later is let pass."""
    summary = next(iter(graph.get_collection("summaries")), None)
    has_worked = any(watch.runs >= _FEWEST_STEPS for watch in watches)
    if not isinstance(summary, Tensor) or not has_worked or "add_summary" in writer.source.text:
        return None
    return warning(
        "summary-never-written",
        f"no value of {summary.label} was given to this writer, so TensorBoard will show no curve",
        writer,
        labels=[*mark(writer, "this got no summary"), *mark(summary, "this only builds a node")],
        help=f"run it in the loop, and hand on the result: `writer.add_summary((run {code_or_gap(summary)}), step)`",
    )
