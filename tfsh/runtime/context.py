"""What TensorFlow keeps in globals, held by each workspace for itself: the default graph and session."""

from __future__ import annotations

import contextlib
import functools
import gc
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from tfsh import memory
from tfsh.errors import Diagnostic, Span, TfshAssertionError
from tfsh.graph.graph import GLOBAL_VARIABLES, Graph
from tfsh.graph.journal import Journal
from tfsh.graph.nodes import Variable
from tfsh.output import Output
from tfsh.runtime.config import Config
from tfsh.runtime.files import Files
from tfsh.runtime.hardware import Hardware
from tfsh.runtime.observer import Listener
from tfsh.runtime.session import RunRequest, Session

T = TypeVar("T")

_WORTH_FREEING = 16_000_000  # bytes


class _OwnSession:
    """A graph's own session, which `run` uses when the program has opened none."""

    session: Session | None = None


class Context:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.journal = Journal()
        self.files = Files()
        self.hardware = Hardware(lambda text: self.output.log(text))
        self.listener = Listener()
        self.warn: Callable[[Diagnostic], None] = output.report
        self.site: Span | None = None  # the call or run under way
        self.base_graph = Graph(self.journal)
        self.interactive: tuple[Session, ...] = ()
        self._used_after_freeing = memory.in_use()
        self._next_seed: tuple[int, int] | None = None
        self._graphs: list[Graph] = []  # those of the enclosing `with` blocks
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
    def session(self) -> Session:
        """That of the innermost `with`, or an InteractiveSession, or else the default graph's own."""
        if self._sessions:
            return self._sessions[-1]
        if self.interactive and (session := self._interactive_session()):
            return session
        own = self.graph.store(_OwnSession)
        if own.session is None or own.session.closed:
            own.session = Session(self, self.graph, Config(), places_all=False)
        return own.session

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

    def using_graph(self, graph: Graph) -> contextlib.AbstractContextManager[Graph]:
        return _Default(self._graphs, graph)

    def using_session(self, session: Session) -> contextlib.AbstractContextManager[Session]:
        return _Default(self._sessions, session)

    def reset(self) -> None:
        """Start a new default graph. An InteractiveSession stops being the default, since it runs the old one."""
        scopes = self.graph.scopes
        if self._graphs or scopes.flow is not None:
            raise TfshAssertionError(
                "reset-inside-graph",
                "`reset` cannot replace the default graph inside a block that has chosen a graph",
                help="move it above the `with` block, or use a new Graph()",
            )
        self.listener.before_reset()
        self.graph.journal.set_attribute(self.graph, "retired", True)
        self.graph.journal.set_attribute(self.graph, "retired_at", self.site)
        self.journal.set_attribute(self, "interactive", ())
        self.journal.set_attribute(self, "base_graph", self.new_graph())

    def new_graph(self) -> Graph:
        """Also frees the graphs that nothing reaches. Python looks for those by their count, not by their size."""
        used = memory.in_use()
        if not used or used > self._used_after_freeing + _WORTH_FREEING:
            gc.collect()
            used = self._used_after_freeing = memory.in_use()
        self._used_after_freeing = min(used, self._used_after_freeing)
        return Graph(self.journal)

    def initialize(self, *, only_new: bool = False) -> None:
        """Run the initializer of every variable, or of each that has no value, with no node added."""
        session = self.session
        variables = [each for each in session.graph.get_collection(GLOBAL_VARIABLES) if isinstance(each, Variable)]
        if only_new:
            variables = [each for each in variables if not session.cell(each.op).initialized]
        if initializers := [variable.initializer for variable in variables if variable.initializer]:
            session.execute(RunRequest((), None, initializers))


class _Default(Generic[T]):
    """A `with` block in which a graph or a session is the default one."""

    def __init__(self, stack: list[T], item: T) -> None:
        self.stack = stack
        self.item = item

    def __enter__(self) -> T:
        self.stack.append(self.item)
        return self.item

    def __exit__(self, *error: object) -> None:
        self.stack.pop()

    def __repr__(self) -> str:
        return f"<{self.item!r} as the default; it applies inside a `with` block>"
