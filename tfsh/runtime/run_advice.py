"""Help and a mend for the two commonest failures of a run, fitted to its session."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfsh.diagnosis.reading import may_repeat, method_call, tokens
from tfsh.errors import HERE, AddFeed, InsertBefore, Span, TfshError
from tfsh.graph import dtypes
from tfsh.graph.graph import LOCAL_VARIABLES
from tfsh.graph.nodes import Tensor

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
    if variable and not variable.initializer:
        error.help = "it was imported without an initializer, so give it a value with `restore` or assign"
        return
    if variable in storage.graph.get_collection(LOCAL_VARIABLES):
        error.help = "it is a local variable, which has an initializer of its own: run `local_variables_initializer()`"
        return
    is_default = session is session.context.default_session
    owner, method = method_call(site) if site else ("", "")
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
