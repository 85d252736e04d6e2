"""Help and a mend for the two commonest failures of a run, fitted to its session."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from tfsh.diagnosis.reading import latest_before, may_repeat, method_call, names_bound, tokens
from tfsh.errors import HERE, AddFeed, InsertBefore, Replace, SetArgument, Span, TfshError
from tfsh.graph import dtypes
from tfsh.graph.graph import LOCAL_VARIABLES
from tfsh.graph.nodes import Operation, Tensor
from tfsh.ops.core.conversion import spelling

if TYPE_CHECKING:
    from tfsh.runtime.session import Session

_NO_FEEDS = "`init` feeds nothing, so start each variable from a constant or a random op, not from a placeholder"


def explain_missing_feeds(error: TfshError, missing: Sequence[Tensor], site: Span | None) -> None:
    is_call = site is not None and method_call(site)[1] in ("run", "eval")
    if site and not is_call and next(tokens(site), site).text == "init":
        error.help = _NO_FEEDS
        return
    feeds = [AddFeed(HERE, tensor.alias or f'"{tensor.name}"', _sample(tensor)) for tensor in missing]
    entries = ", ".join(f"{feed.key}{': ' if is_call else '='}{feed.code}" for feed in feeds)
    code = f"feed_dict={{{entries}}}" if is_call else f"feed {entries}"
    error.help = f"a feed lasts for one run only, so give this one its own values, as in `{code}`"
    error.suggest(*feeds)


def explain_unexpected_need(error: TfshError, path: Sequence[Operation], fed: Collection[Tensor]) -> None:
    """`path` leads from a fetch to a placeholder with no feed, perhaps by an edge that the program never thought of."""
    missing = path[-1].outputs[0]
    for user, op in pairwise(path):
        given = next((tensor for tensor in op.outputs if tensor in fed), None)
        if given is not None and op in user.control_inputs:
            error.at(user.site, f"this waits for the node of {spelling(given)}")
            error.note(f"a feed replaces the value of {given.label}, but a control dependency still runs its node")
            error.help = f"wait for its value instead: `control_dependencies([identity({spelling(given)})])`"
            listed = latest_before(rf"control_dependencies\([^\n]*?\b({re.escape(given.alias)})\b", user.site)
            error.suggest(*[Replace(listed, "identity({})")] if listed and given.alias else ())
            return
        if user.type == "MergeSummary" and user.call and user.call.function == "summary.merge_all":
            error.at(user.site, "merge_all takes in every summary of the graph")
            if any(_is_remade(missing, tensor) for tensor in fed):
                error.suggest().help = (
                    f"merge_all took in a summary of the earlier {missing.label} too; "
                    "`reset` and build once, since the same lines again only add more nodes"
                )
            else:
                error.help += "; or, in place of merge_all, pick the summaries for this run: `summary.merge([a, b])`"
            return


def _is_remade(old: Tensor, new: Tensor) -> bool:
    """Whether the same code made both."""
    first, second = old.op.site, new.op.site
    return bool(first and second and first.line_text.strip() == second.line_text.strip() and first.text == second.text)


def _sample(tensor: Tensor) -> str:
    one = {dtypes.string: '"text"', dtypes.bool_: "true"}.get(tensor.dtype, "1.0" if tensor.dtype.is_floating else "1")
    if not tensor.shape.dims:
        return one
    sizes = [1 if size is None else size for size in tensor.shape.dims]
    return f"np.full({sizes}, {one})" if tensor.dtype is dtypes.string else f"np.zeros({sizes})"


def explain_uninitialized(error: TfshError, session: Session) -> None:
    """`init` is the cure only in the default session, and it wipes the variables that have values."""
    storage = error.remarks[0].subject if error.remarks else None
    if not isinstance(storage, Tensor):
        return
    variable, site, made = storage.variable, session.context.site, storage.op.site
    is_default = session is session.context.default_session
    owner, method = method_call(site) if site else ("", "")
    if variable and not variable.initializer:
        error.help = "it was imported without an initializer, so give it a value with `restore` or assign"
        return
    if variable in storage.graph.get_collection(LOCAL_VARIABLES):
        error.note("it is a local variable, as a metric's counts are, and the global initializer leaves those out")
        start = (
            f"{owner}.run(local_variables_initializer())" if method == "run" else "run local_variables_initializer()"
        )
        error.help = f"start the local variables too: `{start}`"
        if site and not may_repeat(site) and method != "eval":
            error.suggest(InsertBefore(HERE, start), certain=True)
        return
    if _explain_other_session(error, storage.op, session) or _explain_import(error, storage.op):
        return
    name = owner if method == "run" else "session"
    start = "init" if is_default else f"{name}.run(global_variables_initializer())"
    others_have_values = any(cell.initialized for cell in session.cells.values())
    if others_have_values:
        start = "init new=true" if is_default else f"with {name}.as_default() {{ init new=true }}"
    if made and method_call(made)[1] in ("minimize", "apply_gradients"):
        error.note("the optimizer made this variable for itself, and an initializer covers only those made before it")
        error.help = f"initialize after the optimizer's line: `{start}`"
    elif others_have_values:
        error.note("other variables have values, so this one was made or left out when they were initialized")
        error.help = f"`{start}` starts only the variables that have no value, and the others keep theirs"
        if variable and variable.alias:
            alone = f"{variable.alias}.initializer"
            error.help += f"; for this one alone, `{f'run {alone}' if is_default else f'{name}.run({alone})'}`"
    elif not is_default:
        error.note("each session has values of its own")
        error.help = f"run the initializers in this session first: `{start}`"
    # In a loop it would start afresh on each turn. A new session may have been meant to go on from another's values.
    if site and variable and not may_repeat(site) and (is_default or method == "run"):
        error.suggest(InsertBefore(HERE, start), certain=not session.places_all)


def _explain_other_session(error: TfshError, storage: Operation, session: Session) -> bool:
    """A run that names no session has gone to the default one, while the values are in one of the program's."""
    site = session.context.site
    owner, method = method_call(site) if site else ("", "")
    if session is not session.context.default_session or (method == "run" and owner == _name_of(session)):
        return False
    holders = (each for each in session.siblings if storage in each.cells and each.cells[storage].initialized)
    holder = next((each for each in holders if _name_of(each)), None)
    if holder is None:
        return False
    name = _name_of(holder)
    error.remarks = []
    error.at(holder.site, "this session has its value").note(
        f"each session has its own values, and this is not `{name}`"
    )
    error.help = f"run it in that session: `{name}.run({owner if method in ('eval', 'run') else '...'})`"
    if method == "eval":
        error.help += f", or `{owner}.eval(session={name})`"
        error.suggest(SetArgument(HERE, "session", name), certain=True)
    return True


def _name_of(session: Session) -> str:
    """What the line that opened it calls it."""
    site = session.site
    if site is None or "Session" not in site.text:
        return ""
    found = re.compile(r" +as +(\w+)").match(site.source.text, site.end)
    return found[1] if found else next(iter(names_bound(site)), "")


def _explain_import(error: TfshError, storage: Operation) -> bool:
    found = re.match(r"[\w.]*\b(import(_graph_def|_meta_graph)?)[ (]", storage.site.text) if storage.site else None
    if not (maker := found[1] if found else ""):
        return False
    error.note("the file holds the graph, not what its variables learned; an initializer gives only their first values")
    error.help = (
        "bring the values back with the Saver that the import gave: `saver.restore(sess, path)`"
        if "meta" in maker
        else "save the variables and restore them after the import, or freeze them into the graph before the export"
    )
    if maker == "import":
        error.help = (
            "`export` with `freeze=` and the result; or `save` the variables, and `restore` them after the import"
        )
    return True
