"""What TensorFlow keeps in globals, held by each workspace for itself: the default graph and session."""

from __future__ import annotations

import contextlib
import functools
import gc
from collections.abc import Callable
from typing import Any, cast

from tfsh import memory
from tfsh.errors import Diagnostic, TfshAssertionError
from tfsh.graph.current import activated, current
from tfsh.graph.defaults import AsDefault, Defaults
from tfsh.graph.graph import GLOBAL_VARIABLES, Graph
from tfsh.graph.journal import Journal
from tfsh.graph.nodes import Variable
from tfsh.output import Output
from tfsh.runtime.config import Config
from tfsh.runtime.files import Files
from tfsh.runtime.hardware import Hardware
from tfsh.runtime.observer import Listener
from tfsh.runtime.session import RunRequest, Session

_WORTH_FREEING = 16_000_000  # bytes


class _OwnSession:
    """A graph's own session, which `run` uses when the program has opened none."""

    session: Session | None = None


class Context(Defaults):
    def __init__(self, output: Output, journal: Journal | None = None) -> None:
        self._used_after_freeing = memory.in_use()
        super().__init__(journal)
        self.output = output
        self.files = Files()
        self.hardware = Hardware(lambda text: self.output.log(text))
        self.listener = Listener()
        self.monitor: Listener | None = None  # a second one, while `monitor` is on
        self.warn: Callable[[Diagnostic], None] = output.report
        self.verbosity = 30  # the least level of `tf.logging` that is shown: WARN
        self.interactive: tuple[Session, ...] = ()
        self._next_seed: tuple[int, int] | None = None
        self._sessions: list[Session] = []

    @property
    def graph(self) -> Graph:
        """The default graph."""
        if self._graphs:
            return self._graphs[-1]
        if self.interactive and (session := self._interactive_session()):
            return session.graph
        return self.base_graph

    @property
    def chosen_session(self) -> Session | None:
        """That of the innermost `with`, or else an InteractiveSession."""
        if self._sessions:
            return self._sessions[-1]
        return self._interactive_session() if self.interactive else None

    @property
    def session(self) -> Session:
        """The one that the program has chosen, or else the default graph's own."""
        if session := self.chosen_session:
            return session
        own = self.graph.store(_OwnSession)
        if own.session is None or own.session.closed:
            own.session = self.quiet_session(self.graph)
        return own.session

    @property
    def default_session(self) -> Session | None:
        """As `session`, but None where a program must open one itself and has not."""
        return self.session

    def session_is_used(self, session: Session) -> None:
        """Called when a session plans a new kind of run."""

    def session_closes(self, session: Session) -> None:
        """Called while it still has its values."""

    def _interactive_session(self) -> Session | None:
        return next((each for each in reversed(self.interactive) if not each.closed), None)

    @functools.cached_property
    def random(self) -> Any:
        """NumPy's legacy generator, so that a seed gives the numbers that tutorials show."""
        from numpy.random import RandomState

        return RandomState(self.next_seed())

    def repeat_randomness(self, seed: int | None) -> None:
        """Make the numbers of a program that sets no seed follow from this one, so that a replay draws the same."""
        self._next_seed = None if seed is None else (seed, 0)
        vars(self).pop("random", None)

    def next_seed(self) -> tuple[int, int] | None:
        """The seed for a generator that the program has not seeded. None asks the system for one."""
        seed = self._next_seed
        self._next_seed = seed and (seed[0], seed[1] + 1)
        return seed

    def quiet_session(self, graph: Graph, config: Config | None = None) -> Session:
        """A session for tfsh's own use. Like an InteractiveSession it places only what a run needs."""
        with activated(self):
            session = Session(graph=graph, config=config)
        session.places_all = False
        return session

    def adopt(self, graph: Graph, session: Session | None) -> None:
        """Make a graph that was built elsewhere the default one, with this as its own session."""
        if self.base_graph.operations:
            self.reset()
        self.journal.set_attribute(self, "interactive", ())
        self.journal.set_attribute(self, "base_graph", graph)
        graph.store(_OwnSession).session = session

    def using_session(self, session: Session) -> contextlib.AbstractContextManager[Session]:
        return AsDefault(self._sessions, session)

    def reset(self) -> None:
        """Start a new default graph. An InteractiveSession stops being the default, since it runs the old one."""
        scopes = self.graph.scopes
        if self._graphs or scopes.flow is not None:
            raise TfshAssertionError(
                "reset-inside-graph",
                "`reset` cannot replace the default graph inside a block that has chosen a graph",
                help="move it above the `with` block, or use a new `Graph()`",
            )
        self.listener.before_reset()
        self.graph.journal.set_attribute(self.graph, "retired", True)
        self.graph.journal.set_attribute(self.graph, "retired_at", self.site)
        self.journal.set_attribute(self, "interactive", ())
        self.journal.set_attribute(self, "base_graph", self.new_graph())

    def make_room(self) -> None:
        """Free the graphs that nothing reaches. Python looks for those by their count, not by their size."""
        used = memory.in_use()
        if not used or used > self._used_after_freeing + _WORTH_FREEING:
            gc.collect()
            used = self._used_after_freeing = memory.in_use()
        self._used_after_freeing = min(used, self._used_after_freeing)

    def initialize(self, *, only_new: bool = False) -> None:
        """Run the initializer of every variable, or of each that has no value, with no node added."""
        session = self.session
        variables = [each for each in session.graph.get_collection(GLOBAL_VARIABLES) if isinstance(each, Variable)]
        if only_new:
            variables = [each for each in variables if not session.cell(each.op).initialized]
        if initializers := [variable.initializer for variable in variables if variable.initializer]:
            session.execute(RunRequest((), None, initializers))


def current_context() -> Context:
    """The context of the program that is running."""
    return cast(Context, current())
