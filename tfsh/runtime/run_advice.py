"""Help for the two commonest failures of a run, fitted to how the run was written and to its session."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfsh.errors import Span, TfshError
from tfsh.graph import dtypes
from tfsh.graph.graph import LOCAL_VARIABLES
from tfsh.graph.nodes import Tensor

if TYPE_CHECKING:
    from tfsh.runtime.session import Session

_LONGEST_REWRITTEN = 60
_ONE_RUN = "a feed lasts for one run only, so give this one its own values, as in"


def how_to_feed(missing: Sequence[Tensor], site: Span | None) -> str:
    """The run at `site`, with a feed added for each missing placeholder."""
    text = site.text if site else "run"
    pairs = [(tensor.alias or f'"{tensor.name}"', _sample(tensor)) for tensor in missing]
    if re.fullmatch(r"init( +new *=.*)?", text):
        return "`init` feeds nothing, so start each variable from a constant or a random op, not from a placeholder"
    is_short = len(text) <= _LONGEST_REWRITTEN and "\n" not in text
    if re.match(r"(run|trace|step|profile)\b(?!\.)", text):
        feeds = ", ".join(f"{key}={value}" for key, value in pairs)
        if not is_short:
            return f"{_ONE_RUN}: feed {feeds}"
        head, found, tail = text.partition(" feed ")
        return f"{_ONE_RUN}: {head} feed {feeds}{f', {tail}' if found else ''}"
    entries = ", ".join(f"{key}: {value}" for key, value in pairs)
    if is_short and (call := re.fullmatch(r"(.*\.(?:run|eval)\()([^{=]*)\)", text)) and "," not in _unnested(call[2]):
        return f"{_ONE_RUN}: {call[1]}{call[2]}{', ' * bool(call[2])}feed_dict={{{entries}}})"
    return f"a feed lasts for one run only, so add your values to this one's feed_dict, as in {{{entries}}}"


def _unnested(arguments: str) -> str:
    return re.sub(r"[\[(].*[\])]", "", arguments)


def _sample(tensor: Tensor) -> str:
    one = {dtypes.string: '"text"', dtypes.bool_: "true"}.get(tensor.dtype, "1.0" if tensor.dtype.is_floating else "1")
    if not tensor.shape.dims:
        return one
    sizes = [1 if size is None else size for size in tensor.shape.dims]
    return f"np.full({sizes}, {one})" if tensor.dtype is dtypes.string else f"np.zeros({sizes})"


def explain_uninitialized(error: TfshError, session: Session) -> None:
    """`init` is the cure only in the default session, and it wipes the variables that have values."""
    variable = error.remarks[0].subject if error.remarks else None
    if not isinstance(variable, Tensor):
        return
    if variable.variable in variable.graph.get_collection(LOCAL_VARIABLES):
        error.help = "it is a local variable, which has an initializer of its own: run `local_variables_initializer()`"
        return
    site, made = session.context.site, variable.op.site
    is_default = session is session.context.default_session
    runner = re.match(r"(\w+)\.run\(", site.text) if site else None
    name = runner[1] if runner else "session"
    start = "`init`" if is_default else f"{name}.run(global_variables_initializer())"
    others_have_values = any(cell.initialized for cell in session.cells.values())
    if others_have_values:
        start = "`init new=true`" if is_default else f"`with {name}.as_default() {{ init new=true }}`"
    if variable.variable and not variable.variable.initializer:
        error.help = "it was imported without an initializer, so give it a value with `restore` or assign"
    elif made and re.search(r"\.(minimize|apply_gradients)\(", made.text):
        error.note("the optimizer made this variable for itself, and an initializer covers only those made before it")
        error.help = f"initialize after the optimizer's line: {start}"
    elif others_have_values:
        error.note("other variables have values, so this one was made or left out when they were initialized")
        error.help = f"{start} starts only the variables that have no value, and the others keep theirs"
        if variable.variable and variable.variable.alias:
            alone = f"{variable.variable.alias}.initializer"
            error.help += f"; for this one alone, {f'`run {alone}`' if is_default else f'{name}.run({alone})'}"
    elif not is_default:
        error.note("each session has values of its own, and `init` acts on the default session")
        error.help = f"run the initializers in this session first: {start}"
