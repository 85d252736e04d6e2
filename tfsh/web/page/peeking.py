"""The value that a run would give for a node, found with no effect on the student's session or lesson."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tfsh.graph.current import activated
from tfsh.runtime.observer import Listener, Observer

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.graph.nodes import Tensor
    from tfsh.runtime.context import Context
    from tfsh.runtime.session import Session
    from tfsh.runtime.steps import Plan


class LastFeeds(Listener):
    """Remembers what the latest run with feeds was fed, and passes all that it hears on."""

    def __init__(self, inner: Listener) -> None:
        self._inner = inner
        self._last: tuple[Plan, Sequence[Any]] | None = None
        for name in vars(Listener).keys() - vars(LastFeeds).keys():
            if not name.startswith("_"):
                setattr(self, name, getattr(inner, name))

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> Observer | None:
        if given:
            self._last = plan, given
        return self._inner.before_run(session, plan, given)

    def of(self, graph: Graph) -> dict[Tensor, Any]:
        """The placeholders' values. Any other node that was fed has a value of its own."""
        fed = zip(self._last[0].feeds, self._last[1], strict=False) if self._last else ()
        return {x: value for x, value in fed if x.graph is graph and x.op.op_def.role == "placeholder"}


def peek(tensor: Tensor, feeds: Mapping[Tensor, Any], context: Context) -> Any:
    """Run it unheard, in a twin of the session. The caller has made sure that no stateful node is needed."""
    from tfsh.tutor.checks.scratch import twin

    earlier, session = (context.listener, context.monitor), twin(context.session)
    context.listener, context.monitor = Listener(), None
    try:
        with activated(context):
            return session.run(tensor, dict(feeds))
    finally:
        context.listener, context.monitor = earlier
        session.close()
