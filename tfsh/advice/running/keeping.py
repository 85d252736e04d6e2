"""The rules about values that were meant to be kept: restored ones, moving averages, and a variable's old value."""

from __future__ import annotations

from collections.abc import Collection

from tfsh.advice.clues import is_optimizer, listing, mark, updated_variable
from tfsh.advice.running.plans import Watch
from tfsh.diagnosis.reading import arguments
from tfsh.errors import Diagnostic, Replace, Span, suggest, warning
from tfsh.graph.graph import GLOBAL_VARIABLES
from tfsh.graph.nodes import Operation, Variable
from tfsh.graph.walks import ancestors
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.state.saving import SAVE
from tfsh.ops.state.storage import ASSIGN_SUB

_MOST_RUNS_FOLLOWED = 20
_MOST_COPIES = 16


class Restored:
    """Variables that have been restored, and that no run has touched since."""

    def __init__(self, variables: Collection[Variable], site: Span | None, session: object) -> None:
        self._variables, self._site, self._session = set(variables), site, id(session)
        self.runs_left = _MOST_RUNS_FOLLOWED

    def before_run(self, session: object, watch: Watch) -> Diagnostic | None:
        self.runs_left -= 1
        if id(session) != self._session or not any(op.outputs[0].variable in self._variables for op in watch.storages):
            return None
        self.runs_left = 0
        lost = [variable for variable in watch.initialized if variable in self._variables]
        # Whoever starts only some of them afresh, such as a last layer, has chosen those.
        if len(lost) < len(self._variables):
            return None
        is_command = watch.site is not None and watch.site.text == "init"
        return warning(
            "init-after-restore",
            f"this put {listing(lost)} back to the start, and what was restored is gone",
            watch.site,
            labels=[*mark(watch.site, "initialized here"), *mark(self._site, "restored here")],
            help="a restored variable needs no initializer: leave this out, or put it before the restore",
            suggestion=suggest(Replace(watch.site, "init new=true"), certain=True) if is_command else None,
        )


def averages_not_saved(saved: Collection[Variable], watches: Collection[Watch], site: Span | None) -> Diagnostic | None:
    """Whoever leaves out some weights too has chosen a part of the model, and one who saves the rest has it all."""
    averages = {
        variable: None
        for watch in watches
        for op, variable in watch.updates.items()
        if op.kind is ASSIGN_SUB and not variable.trainable and variable.dtype.is_floating
    }
    if not averages or not saved:
        return None
    graph = next(iter(saved)).graph
    everything = graph.get_collection(GLOBAL_VARIABLES)
    elsewhere = {each for each in averages if any(user.kind is SAVE for user in each.ref.users)}
    lost = [each for each in everything if each in averages and each not in saved and each not in elsewhere]
    if not lost or set(saved) != {each for each in everything if each.trainable}:
        return None
    saver = next((user.site for each in saved for user in each.ref.users if user.kind is SAVE), None)
    listed = next(iter(arguments(saver) or ()), None) if saver else None
    return warning(
        "averages-not-saved",
        f"this saves only the trainable variables, and leaves out the moving averages {listing(lost)}",
        site,
        labels=[*mark(site, "saved here"), *mark(lost[0], "these are learned too, but not by the optimizer")],
        help="give no list of variables, so that all are saved",
        suggestion=suggest(Replace(listed.value, "global_variables()")) if listed else None,
    )


def identity_is_no_copy(watch: Watch) -> Diagnostic | None:
    """An Identity that an update waits for was meant to hold the value from before."""
    awaited = {other for op in watch.ops for other in op.control_inputs}
    copies = [op for op in watch.ops if op.kind is IDENTITY and op.flow is None and _is_of_variable(op)]
    for copy in copies[:_MOST_COPIES]:
        result, variable = copy.outputs[0], copy.inputs[0].variable
        for update in (op for op, each in watch.updates.items() if each is variable and op.id > copy.id):
            is_meant = copy in awaited and copy in ancestors([update])
            if result in watch.fetches and (is_meant or not is_optimizer(update)):
                return _no_copy(copy, update, watch.site)
            later = (user for user in result.users if user.id > update.id and user in watch.ops)
            if is_meant and any(update in ancestors([user]) for user in later):
                return _no_copy(copy, update, watch.site)
    return None


def _is_of_variable(op: Operation) -> bool:
    return op.call is not None and op.call.function == "identity" and op.inputs[0].variable is not None


def _no_copy(copy: Operation, update: Operation, run: Span | None) -> Diagnostic:
    variable = updated_variable(update) or copy.inputs[0]
    code = f"{spelling(variable)} + 0"
    return warning(
        "identity-is-no-copy",
        f"`identity` makes no copy: {copy.label} shares the storage of {variable.label}, and so shows its new value",
        copy.site,
        labels=[*mark(copy, "this is no copy"), *mark(update, "this changes it"), *mark(run, "in this run")],
        help=f"compute a new tensor, as `{code}` does, and let the update wait for that; or use two runs",
        suggestion=suggest(Replace(copy.site, code)) if variable.alias else None,
    )
