"""Where a `none` came from. The call that gives one succeeds, and the error comes only when it is used."""

from __future__ import annotations

from collections.abc import Callable

from tfsh.diagnosis.reading import names_bound, uses_of
from tfsh.errors import Span, TfshError
from tfsh.graph.current import current, default_graph

_MOST_REMEMBERED = 32


class _Reasons(dict[Span, Callable[[TfshError], None]]):
    """For each call that gave `none`, the function that tells an error why."""


def gave_none(explain: Callable[[TfshError], None]) -> None:
    """The call under way is giving `none`, alone or in a list."""
    reasons = default_graph().store(_Reasons)
    if (site := current().site) and len(reasons) < _MOST_REMEMBERED:
        reasons[site] = explain


def blame_none(error: TfshError, span: Span) -> None:
    """The call is blamed if the failing expression holds it, or reads a name that its statement bound."""
    for site, explain in reversed(default_graph().store(_Reasons).items()):
        if span.holds(site) or any(uses_of(name.partition(".")[0], span) for name in names_bound(site)):
            explain(error.at(None if site == span else site, "this gave none"))
            return
