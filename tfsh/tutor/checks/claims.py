"""What all of `expect`'s claims share: running the student's nodes, naming them, and refusing a hollow pass."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.graph.walks import ancestors
from tfsh.lang.host.kinds import describe
from tfsh.lang.machine import NODES
from tfsh.runtime.fetches import flatten
from tfsh.tutor.checks.comparing import in_brief, unmet
from tfsh.tutor.checks.record import Record
from tfsh.tutor.checks.scratch import Scratch
from tfsh.tutor.checks.stand_ins import has_become_constant, narrowing
from tfsh.tutor.checks.training import Writes, held, is_same

_RESTART = "`lesson restart` brings back the task's own"


class Claims:
    """A check is `wary` of hollow passes. A reply's `when` block is not, since it may describe just such an answer."""

    def __init__(
        self, scratch: Scratch, record: Record, names: Mapping[str, Any], given: Mapping[str, Any], wary: bool
    ) -> None:
        self._scratch = scratch
        self._record = record
        self._names = names
        self._given = given
        self._wary = wary
        self._trails = record.training.trails(scratch.original)
        self._vouched: set[Node] = set()  # the check has asked for their dtype or shape itself
        self._stepped: set[Variable] = set()  # it has asked that a step for these was run
        self._typed_in: set[Variable] = set()  # it has read these, whose values the student set by hand

    def evaluate(self, fetches: Any, feed: Any = None) -> Any:
        if not (nodes := self._nodes(fetches, "")):
            return fetches
        fed = [key for key in feed if isinstance(key, NODES)] if isinstance(feed, Mapping) else []
        if suspects := [each for each in self._trails if self._is_typed_in(each)]:
            read = set(self.needed(nodes)) - {operation_of(each) for each in fed}
            self._typed_in.update(each for each in suspects if each.op in read)
            self._refuse_typed_in()
        return self._scratch.session_for(nodes[0].graph).run(fetches, feed)

    def needed(self, nodes: Any, *types: str) -> list[Operation]:
        found = ancestors(map(operation_of, self._nodes(nodes, "")))
        return [op for op in found if not types or op.type in types]

    # Hollow passes. These keep their own words, since a teacher's `say` describes another failure.

    def _check_input(self, node: Node) -> None:
        """An input must leave room for a wrong formula to show."""
        if not self._wary or isinstance(node, Operation) or node in self._vouched:
            return
        was = self._replaced(node)
        if 0 in (node.shape.dims or ()) and not any(node is each for each in self._given.values()):
            raise unmet(f"{self._name(node)} is empty, so nothing can be tried on it")
        if isinstance(was, Variable):
            self._check_result(node)
        if isinstance(was, Tensor | Variable) and (loss := narrowing(node, was)):
            raise unmet(f"{self._name(node)} has been built again, and {loss}: {_RESTART}")

    def _check_result(self, node: Node) -> None:
        if self._wary and (was := self._replaced(node)) is not None and has_become_constant(node, was):
            raise unmet(f"{self._name(node)} has been replaced by a constant: {_RESTART}")

    def _replaced(self, node: Node) -> Node | None:
        """The task's own node of this name, if the student has put another in its place."""
        olds = [self._given.get(name) for name, value in self._names.items() if value is node]
        if any(node is each for each in olds):
            return None
        return next((each for each in olds if isinstance(each, NODES)), None)

    def _note_step(self, node: Node) -> None:
        """Whoever asks that training ran, and then looks at its variables, means the values that it left."""
        nodes = self.needed(node)
        if self._wary and any(op.is_gradient for op in nodes):
            self._stepped |= Writes(nodes).steps
            self._refuse_typed_in()

    def _is_typed_in(self, variable: Variable) -> bool:
        trail, session = self._trails[variable], self._scratch.session_for(variable.op.graph)
        if not trail.by_hand or held(session, variable) is not trail.last:
            return False
        return not any(is_same(session, variable, trail.last, each) for each in (trail.start, trail.learned))

    def _refuse_typed_in(self) -> None:
        if found := sorted(self._stepped & self._typed_in, key=lambda each: each.op.id):
            raise unmet(f"{self._name(found[0])} was set by hand: let training find its value")

    # The student's words for things

    def _kind(self, thing: Any, kinds: tuple[type, ...], wanted: str, say: str) -> None:
        if isinstance(thing, kinds):
            return
        if isinstance(thing, NODES):
            raise unmet(say or f"{self._name(thing)} is {describe(thing)}, and should be {wanted}")
        found = f"{self._name(thing)} is {describe(thing)}, outside the graph, and should be {wanted}"
        is_fetched = any(
            self._scratch.copy(value) is thing for run in self._record.runs for value in run.fetched.values()
        )
        raise unmet(say or found + (": build it without `run`" if thing is not None and is_fetched else ""))

    def _nodes(self, things: Any, say: str) -> list[Node]:
        nodes = list(flatten(things))
        for each in nodes:
            self._kind(each, NODES, "a tensor or an operation", say)
        return nodes

    def _subject(self, things: Any, say: str) -> list[Node]:
        """The nodes that a claim is about. An empty list would avoid everything."""
        nodes = self._nodes(things, say)
        if not nodes and self._wary and any(things is each for each in self._names.values()):
            raise unmet(say or f"{self._name(things)} is empty, and should be a tensor or an operation")
        return nodes

    def _name(self, thing: Any) -> str:
        names = [name for name, value in self._names.items() if value is thing]
        return f"`{names[-1]}`" if names else in_brief(thing)
