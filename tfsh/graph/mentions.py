"""The operands of the expression under way, by which a message calls a value what the program's line calls it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.errors import Span, TfshError
from tfsh.graph.current import current

_LONGEST_NAME = 40


class Mention(NamedTuple):
    """An operand as it is written, and the value that it had."""

    span: Span
    value: Any


class Fed(NamedTuple):
    """Stands for whatever a run feeds to `key`, so that its place is found even where its value is not known."""

    key: Any


def places_of(subject: object, mentions: Sequence[Mention], site: Span | None) -> list[Span]:
    """Where the expression at `site` mentions a node or another value."""
    found = [span for span, value in mentions if _stands_for(value, subject)]
    if found or not _is(subject, "Tensor"):
        return found
    tensor: Any = subject
    if tensor.op.site == site:
        return _host_operand(tensor, mentions)
    is_result = all(user.site != tensor.op.site for user in tensor.users)
    return [span for span, _ in mentions if is_result and span == tensor.op.site]


def written(subject: object) -> str:
    """The program's own short text for an operand of the expression under way, or nothing."""
    try:
        context = current()
    except TfshError:
        return ""
    mentions = context.mentions()
    texts = (span.text for span in places_of(subject, mentions, context.site)) if mentions else ()
    return next((text for text in texts if len(text) <= _LONGEST_NAME and "\n" not in text), "")


def _is(value: object, kind: str) -> bool:
    # The classes of nodes import this module, for their labels.
    return any(each.__name__ == kind and each.__module__.startswith("tfsh.") for each in type(value).__mro__)


def _stands_for(value: Any, subject: Any) -> bool:
    if isinstance(value, Fed) and isinstance(subject, Fed):
        return value.key == subject.key.name if isinstance(value.key, str) else _stands_for(value.key, subject.key)
    if _is(value, "Variable"):
        return any(subject is each for each in (value, value.ref, value.read, value.op))
    return value is subject or (_is(value, "Tensor") and value.op is subject)


def _host_operand(tensor: Any, mentions: Sequence[Mention]) -> list[Span]:
    """The one array or list among the operands from which this constant can have been made."""
    dims = tensor.shape.dims
    if tensor.op.op_def.role != "constant" or not dims:
        return []
    arrays = [span for span, value in mentions if isinstance(value, np.ndarray) and value.shape == dims]
    lists = [span for span, value in mentions if isinstance(value, list) and len(value) == dims[0]]
    return (arrays or lists)[:1] if len(arrays) < 2 else []
