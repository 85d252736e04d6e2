"""Hears what a workspace builds and runs, and hands each event to the rules that care about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary, ref

from tfsh.advice import nodes, statements, training, updates
from tfsh.advice.broadcasts import Tables
from tfsh.advice.clues import WEIGHTED, forward_node, is_gradient
from tfsh.advice.plans import Watch
from tfsh.advice.policy import Policy
from tfsh.advice.sessions import Progress
from tfsh.errors import Diagnostic, Span
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Array
from tfsh.graph.scopes import Within
from tfsh.lang.machine import Machine, StatementListener
from tfsh.runtime.observer import Listener
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan, Step


class _GraphNotes:
    """What the rules remember about one graph. The graph holds it, so that it does not keep the graph alive."""

    def __init__(self) -> None:
        self.tables = Tables()
        self.differentiated: set[Operation] = set()
        self.size_at_reset = 0
        self.progress: WeakKeyDictionary[Session, Progress] = WeakKeyDictionary()


class Adviser(Listener, StatementListener):
    def __init__(self, machine: Machine, show: Callable[[Diagnostic], None]) -> None:
        self.policy = Policy(show)
        self._machine = machine
        self._context = machine.context
        self._journal = machine.context.journal
        self._statement: Span | None = None
        self._seen = 0  # how many of the journal's changes have been looked at
        self._built: dict[Span | None, Operation] = {}  # since the last run, the newest from each place
        self._turns: Counter[tuple[ref[Graph], Span | None]] = Counter()  # how often each has built between runs
        self._has_grown = False
        self._augmented: list[statements.Augmented] = []
        self._named_updates = updates.NamedUpdates()
        self._zero_layers: list[training.ZeroLayers] = []
        self._device_blocks: set[Span] = set()  # those that have placed a node
        self._wiped: list[Progress] = []
        self._last_run: Span | None = None
        self._changes_at_run = 0  # the journal's length at the last run of this statement
        self._given: Sequence[Any] = ()
        self._is_due = False  # whether to look at the results of the run under way
        self._faults: dict[Operation, Sequence[Array]] = {}

    def warn(self, found: Diagnostic | None) -> None:
        if found is not None:
            self.policy.decide(found if found.span else found._replace(span=self._context.site), self._statement)

    def _warn_of(self, findings: Iterable[Diagnostic | None]) -> None:
        for found in filter(None, findings):
            self.warn(found)

    # Statements

    def statement_begins(self, span: Span) -> None:
        self._statement, self._seen, self._has_grown = span, len(self._journal.changes), False
        self._changes_at_run = 0
        for kept in (self._built, self._turns, self._augmented, self._faults):
            kept.clear()

    def statement_ends(self) -> None:
        self._look_at_new_nodes()
        self._settle_augmented(())

    def program_ends(self) -> None:
        """Some things are mistakes only if nothing later in the program makes up for them."""
        if self.policy.mode == "off":
            return
        self._statement = None
        sessions = [session for each in self._zero_layers for session in _notes(each.op).progress]
        self._settle_zero_layers(sessions, lambda each: each.op in _notes(each.op).differentiated)
        wiped, self._wiped = self._wiped, []
        self._warn_of([progress.settle_wipe() for progress in wiped])
        self._wiped = [progress for progress in wiped if progress.wipe]

    def file_ends(self) -> None:
        self._warn_of(self._named_updates.never_run())

    def discarded(self, value: object, changes_before: int, span: Span) -> None:
        if self.policy.mode != "off" and self._changes_at_run <= changes_before:
            self.warn(updates.assign_never_run(value, set(self._journal.operations(changes_before)), span))

    def augmented(self, variable: Variable, result: Tensor, left: Span, symbol: str, right: Span) -> None:
        statement = statements.Augmented(variable, result, left, symbol, right)
        if variable.alias in ("", left.text):
            self.warn(statements.plus_equals(statement))
        else:  # Under a second name, a variable may just be the first term of a sum.
            self._augmented.append(statement)

    def _settle_augmented(self, fetches: Collection[object]) -> None:
        waiting, self._augmented = self._augmented, []
        for each in waiting:
            is_used = each.result.users or each.result in fetches
            if not is_used and not any(value is each.result for value in self._machine.names.values()):
                self.warn(statements.plus_equals(each))

    def block_ends(self, manager: object, nodes_before: int, head: Span, block: Span) -> None:
        self._look_at_new_nodes()
        if not isinstance(manager, Within) or list(manager.changes) != ["device"] or not manager.changes["device"]:
            return
        if any(op.type != "NoOp" for op in self._context.graph.operations[nodes_before:]):
            self._device_blocks.add(head)
        elif head not in self._device_blocks and "get_variable" not in block.text:  # It builds nothing when it reuses.
            run = self._last_run if _is_within(self._last_run, block) else None
            self.warn(statements.empty_device_scope(head, run))

    # Nodes

    def before_reset(self) -> None:
        self._look_at_new_nodes()
        graph = self._context.graph
        notes = graph.store(_GraphNotes)
        notes.size_at_reset = len(graph.operations)
        # Nothing later makes up for this graph's mistakes.
        self._settle_zero_layers(list(notes.progress), lambda each: each.op in notes.differentiated)
        self._zero_layers = [each for each in self._zero_layers if each.op.graph is not graph]
        ended = list(notes.progress.values())
        self._wiped = [progress for progress in self._wiped if progress not in ended]
        self._warn_of([progress.settle_wipe() for progress in ended])

    def _look_at_new_nodes(self) -> None:
        start, self._seen = self._seen, len(self._journal.changes)
        if self.policy.mode == "off":
            return
        graph = None
        for op in self._journal.operations(start):
            if op.op_def.is_foreign:
                continue
            if op.graph is not graph:
                graph, notes = op.graph, _notes(op)
            self._built[op.site] = op
            if graph.retired and graph is not self._context.graph:
                self.warn(nodes.old_graph(op, notes.size_at_reset))
            if is_gradient(op):
                notes.differentiated.add(forward_node(op) or op)
                self.warn(training.guessed_trainable(graph, op.site))
                continue
            if found := notes.tables.accidental_broadcast(op):
                self.warn(found)
            for rule in nodes.RULES.get(op.type, ()):
                self.warn(rule(op))
            if op.type in updates.ASSIGNMENTS:
                self._named_updates.built(op)
            elif op.type in WEIGHTED and (layers := training.zero_layers(op)):
                self._zero_layers.append(layers)

    def _settle_zero_layers(self, sessions: Sequence[Session], is_ready: Callable[[training.ZeroLayers], bool]) -> None:
        """Zeros that `restore` or an assignment has replaced by now were only standing in."""
        ready = [each for each in self._zero_layers if is_ready(each) and not each.op.removed]
        self._zero_layers = [each for each in self._zero_layers if not is_ready(each) and not each.op.removed]
        for layers in ready:
            values = (session.value_of(each.op) for session in sessions for each in (layers.first, layers.second))
            if not any(value is not None and value.any() for value in values):
                self.warn(training.zero_weights(layers))
                return

    def _count_turn(self) -> None:
        built, self._built = self._built, {}
        places = {(ref(op.graph), site): op for site, op in built.items()}
        self._turns.update(places.keys())
        repeated = [op for place, op in places.items() if self._turns[place] == statements.GROWING_TURNS]
        if repeated and not self._has_grown:
            self._has_grown = True
            self.warn(statements.growing_graph(sorted(repeated, key=lambda op: op.id), self._context.site))

    # Runs

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> None:
        self._given, watch = given, plan.memo
        if watch and watch.skip and watch.site is self._context.site and self._seen == len(self._journal.changes):
            watch.skip -= 1
        elif self.policy.mode != "off":
            self._look_at_run(session, plan)

    def _look_at_run(self, session: Session, plan: Plan) -> None:
        self._last_run, self._changes_at_run = self._context.site, len(self._journal.changes)
        self._look_at_new_nodes()
        if self._built:
            self._count_turn()
        if self._augmented:
            self._settle_augmented([fetch for fetch, _ in plan.fetches])
        watch = plan.memo = plan.memo or Watch(plan)
        is_new_place = self._last_run not in watch.sites
        self._is_due = watch.is_due(self._last_run)
        if is_new_place and len(watch.sites) == 1:
            self._warn_of(watch.mistakes_in_plan(plan, self._machine.names))
        if is_new_place:
            self._named_updates.ran(watch.changed, (fetch for fetch, _ in plan.fetches), self._last_run)
        if self._is_due:
            self._warn_of(watch.mistakes_in_feeds(dict(zip(plan.feeds, self._given, strict=False))))
        if self._zero_layers and watch.trained:
            self._settle_zero_layers([session], lambda layers: layers.first in watch.trained)

    def float_fault(self, step: Step, inputs: Sequence[Array]) -> None:
        if self.policy.mode != "off" and step.kind == "op" and step.device.is_host:
            self._faults.setdefault(step.op, inputs)

    def after_run(self, session: Session, plan: Plan, values: Sequence[Any]) -> None:
        if self._is_due or self._faults:
            watch, faults, is_due = plan.memo, self._faults, self._is_due
            self._faults, self._is_due = {}, False
            if watch and (is_due or not faults.keys() <= watch.harmless):
                self._look_at_results(session, plan, values, faults)
                watch.harmless.update(faults)

    def _look_at_results(
        self, session: Session, plan: Plan, values: Sequence[Any], faults: dict[Operation, Sequence[Array]]
    ) -> None:
        watch, notes = plan.memo, session.graph.store(_GraphNotes)
        progress = notes.progress.get(session) or notes.progress.setdefault(session, Progress())
        self.warn(progress.after_run(session, watch, self._machine.in_loop))
        if progress.wipe and progress not in self._wiped:
            self._wiped.append(progress)
        pairs = zip(plan.fetches, values, strict=True)
        results = {each: value for (each, _), value in pairs if isinstance(each, Tensor) and each.dtype.is_floating}
        given = dict(zip(plan.feeds, self._given, strict=False))
        self.warn(progress.divergence(watch, given, results, notes.differentiated))
        self.warn(progress.spoiled(session, watch, given, results, faults))

    def saved(self, session: Session) -> None:
        if progress := session.graph.store(_GraphNotes).progress.get(session):
            progress.saved()


def _notes(op: Operation) -> _GraphNotes:
    return op.graph.store(_GraphNotes)


def _is_within(inner: Span | None, outer: Span) -> bool:
    return inner is not None and inner.source is outer.source and outer.start <= inner.start < outer.end
