"""What building a node needs to know besides its inputs. `tfsh.runtime.context` adds what running one needs."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar

from tfsh.errors import Span
from tfsh.graph.current import activated
from tfsh.graph.events import Events
from tfsh.graph.graph import Graph
from tfsh.graph.journal import Journal
from tfsh.graph.mentions import Mention

T = TypeVar("T")


class Defaults:
    gives_slices = False  # whether a program gets the gradient of a lookup as an IndexedSlices

    def __init__(self, journal: Journal | None = None) -> None:
        self.journal = journal or Journal()
        self.events = Events()
        self.site: Span | None = None  # the call or run under way
        self.operands: tuple[Any, ...] = ()  # a function that gives its mentions, and then that function's arguments
        self.base_graph = self.new_graph()
        self._graphs: list[Graph] = []  # those of the enclosing `with` blocks

    @property
    def graph(self) -> Graph:
        """The default graph."""
        return self._graphs[-1] if self._graphs else self.base_graph

    def new_graph(self) -> Graph:
        with activated(self):
            return Graph()

    @staticmethod
    def name_nodes() -> None:
        """Called before a message speaks of a node that has no alias. The language gives aliases as it binds."""

    def mentions(self) -> list[Mention]:
        """The operands of the call or run under way. They are worked out only when a message needs them."""
        return self.operands[0](*self.operands[1:]) if self.operands else []

    def make_room(self) -> None:
        """Called before each new graph."""

    def using_graph(self, graph: Graph) -> AbstractContextManager[Graph]:
        return AsDefault(self._graphs, graph)


class AsDefault(Generic[T]):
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
