"""Hears what a program builds and runs, and hands each event to the rules that care about it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakKeyDictionary, WeakSet

from tfsh.advice import rules
from tfsh.advice.building import statements, updates
from tfsh.advice.building.growth import Growth
from tfsh.advice.policy import Policy
from tfsh.errors import Diagnostic, Span
from tfsh.graph.events import Block, Events
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Array
from tfsh.runtime.context import Context
from tfsh.runtime.observer import Listener
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan, Step

if TYPE_CHECKING:
    from tfsh.advice.running.plans import Watch
    from tfsh.advice.running.sessions import SessionHistory

_MOST_PLANS = 200  # of one graph, for the rules that ask what none of them did


class Program(Protocol):
    """What the rules may ask a front end about the program under way."""

    @property
    def names(self) -> Mapping[str, Any]: ...

    @property
    def in_loop(self) -> bool: ...


class _GraphNotes:
    """What the rules remember about one graph. The graph holds it, so that it does not keep the graph alive."""

    def __init__(self) -> None:
        self.tables = rules.broadcasts.Tables()
        self.differentiated: set[Operation] = set()
        self.objectives = rules.training.Objectives()
        self.watches: deque[Watch] = deque(maxlen=_MOST_PLANS)
        self.size_at_reset = 0
        self.latest: WeakKeyDictionary[Session, Watch] = WeakKeyDictionary()  # of the last run that was looked at
        self.restored: rules.keeping.Restored | None = None
        self.unnamed_layers: list[rules.models.UnnamedLayer] = []
        self.idle_writer: Span | None = None  # where a writer was opened, if none has been given a summary
        self.progress: WeakKeyDictionary[Session, SessionHistory] = WeakKeyDictionary()


class Adviser(Listener, Events):
    _asks_for_site_within = 1000  # runs of the next look, which is to say always

    def __init__(self, context: Context, program: Program, show: Callable[[Diagnostic], None]) -> None:
        context.listener = context.events = self
        context.warn = self.warn
        self.policy = Policy(show)
        self._context = context
        self._program = program
        self._statement: Span | None = None
        self._new: list[Operation] = []  # the nodes that have not been looked at, all of one graph
        self._named_result: object = None  # that of the last call, if it was given `name=`
        self._growth = Growth()
        self._blocks = statements.Blocks()
        self._augmented: list[statements.Augmented] = []
        self._named_updates = updates.NamedUpdates()
        self._zero_layers: list[rules.training.ZeroLayers] = []
        self._wiped: list[SessionHistory] = []
        self._unsettled: WeakSet[Graph] = WeakSet()  # those with something to settle when the program ends
        self._with_writers: WeakSet[Graph] = WeakSet()  # as long as no summary has been written
        self._last_run: Span | None = None
        self._nodes_at_run = 0  # how many had been made by the last run
        self._given: tuple[Plan | None, Sequence[Any]] = (None, ())  # the latest run, and what it was fed
        self._must_look = False  # at the next run, however often its like has run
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
        self._statement, self._named_result, self._growth = span, None, Growth()
        for kept in (self._new, self._augmented, self._faults):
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
        for graph in list(self._unsettled):
            self._unsettled.discard(graph)
            self._warn_of(rules.models.unshared_twins(graph.store(_GraphNotes).unnamed_layers))
            graph.store(_GraphNotes).unnamed_layers.clear()
            if len(watches := graph.store(_GraphNotes).watches) < _MOST_PLANS:
                self._warn_of(rules.idle.idle_variables(watches))
        wiped, self._wiped = self._wiped, []
        self._warn_of([progress.settle_wipe() for progress in wiped])
        self._wiped = [progress for progress in wiped if progress.wipe]

    def file_ends(self) -> None:
        self._warn_of(self._named_updates.never_run())
        for graph in list(self._with_writers):
            if writer := (notes := graph.store(_GraphNotes)).idle_writer:
                self.warn(rules.idle.summary_never_written(graph, notes.watches, writer))
        self._with_writers.clear()

    def call_returned(self, result: object, is_named: bool) -> None:
        self._named_result = result if is_named else None
        if type(result) is Variable:
            self._blocks.variable_given()
        if self._new and self._new[-1].graph.retired:  # Only now is it known whether the program chose that graph.
            self._look_at_new_nodes()

    def discarded(self, value: object, nodes_before: int, span: Span) -> None:
        self.warn(statements.dataset_dropped(value, span))
        if self._nodes_at_run <= nodes_before < self.nodes_made:
            made = set(self._new[nodes_before - self.nodes_made :])
            self.warn(updates.assign_never_run(value, made, self._named_result, span))

    def augmented(self, variable: Variable, result: Tensor, left: Span, symbol: str, right: Span) -> None:
        statement = statements.Augmented(variable, result, left, symbol, right)
        if variable.alias == left.text or not (variable.alias or left.text.isidentifier()):
            self.warn(statements.plus_equals(statement))
        elif self.policy.mode != "off":  # Under a second name, a variable may just be the first term of a sum.
            self._augmented.append(statement)

    def _settle_augmented(self, fetches: Collection[object]) -> None:
        waiting, self._augmented = self._augmented, []
        for each in waiting:
            is_used = each.result.users or each.result in fetches
            if not is_used and not any(value is each.result for value in self._program.names.values()):
                self.warn(statements.plus_equals(each))

    def block_begins(self, kind: Block) -> None:
        self._blocks.begin(kind, self._context.graph)

    def block_ends(self, head: Span | None, has_failed: bool) -> None:
        found = self._blocks.end(head)
        self.warn(None if has_failed else found)

    def unnamed_layer_made(self, inputs: Tensor, kernel: Variable) -> None:
        if self.policy.mode != "off":
            _notes(kernel.op).unnamed_layers.append(rules.models.UnnamedLayer(inputs, kernel, self._context.site))
            self._unsettled.add(kernel.graph)

    # Files

    def writer_opened(self) -> None:
        site, graph = self._context.site, self._context.graph
        if site and "FileWriter" in site.text:  # One that a Supervisor opens for itself writes by the clock.
            graph.store(_GraphNotes).idle_writer = site
            self._with_writers.add(graph)

    def summary_written(self, step: int, summary: bytes) -> None:
        self._with_writers.clear()

    def variables_saved(self, variables: Collection[Variable]) -> None:
        for graph in {variable.graph for variable in variables}:
            self.warn(rules.keeping.averages_not_saved(variables, graph.store(_GraphNotes).watches, self._context.site))

    def variables_restored(self, variables: Collection[Variable], session: object) -> None:
        for graph in {variable.graph for variable in variables}:
            graph.store(_GraphNotes).restored = rules.keeping.Restored(variables, self._context.site, session)
            self._must_look = True

    # Nodes

    def node_made(self, op: Operation) -> None:
        if self.policy.mode != "off":
            if self._new and self._new[-1].graph is not op.graph:  # The list must keep no old graph alive.
                self._look_at_new_nodes()
            self._new.append(op)
            self.nodes_made += 1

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
        new, self._new = self._new, []
        if not new:
            return
        graph, notes, built = new[0].graph, _notes(new[0]), self._growth.built
        for op in new:
            if op.op_def.is_foreign or op.removed:
                continue
            built[op.site] = op
            if graph.retired and graph is not self._context.graph:
                self.warn(rules.nodes.old_graph(op, notes.size_at_reset))
            if op.derivative:
                notes.differentiated.add(op.derivative.node or op)
                notes.objectives.add(op.derivative.ys)
                self.warn(rules.training.guessed_trainable(graph, op.site))
                continue
            if found := notes.tables.accidental_broadcast(op):
                self.warn(found)
            for rule in rules.nodes.RULES.get(op.kind, ()):
                self.warn(rule(op))
            if op.kind in updates.ASSIGNMENTS:
                self._named_updates.built(op)
            elif op.kind in rules.training.WEIGHTED and (layers := rules.training.zero_layers(op)):
                self._zero_layers.append(layers)

    def _settle_zero_layers(
        self, sessions: Sequence[Session], is_ready: Callable[[rules.training.ZeroLayers], bool]
    ) -> None:
        """Zeros that `restore` or an assignment has replaced by now were only standing in."""
        ready = [each for each in self._zero_layers if is_ready(each) and not each.op.removed]
        self._zero_layers = [each for each in self._zero_layers if not is_ready(each) and not each.op.removed]
        for layers in ready:
            values = (session.value_of(each.op) for session in sessions for each in (layers.first, layers.second))
            if not any(value is not None and value.any() for value in values):
                self.warn(rules.training.zero_weights(layers))
                return

    def _loop(self) -> Span | None:
        """The outermost statement that may be repeating what the program does now."""
        return self._statement

    # Runs

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> None:
        self._given, watch = (plan, given), plan.memo
        is_same = watch and watch.skip and self._nodes_at_run == self.nodes_made and not self._must_look
        if is_same and (watch.skip > self._asks_for_site_within or watch.site is self._context.site):
            watch.skip -= 1
        elif self.policy.mode != "off":
            self._look_at_run(session, plan)

    def _look_at_run(self, session: Session, plan: Plan) -> None:
        self._last_run, self._nodes_at_run = self._context.site, self.nodes_made
        self._blocks.ran(self._last_run)
        self._look_at_new_nodes()
        if self._growth.built:
            self.warn(self._growth.turn(self._loop(), self._last_run))
        if self._augmented:
            self._settle_augmented([fetch for fetch, _ in plan.fetches])
        watch = plan.memo = plan.memo or rules.plans.Watch(plan)
        is_new_place = self._last_run not in watch.sites
        self._is_due = watch.is_due(self._last_run)
        notes, collections = session.graph.store(_GraphNotes), session.graph.collections
        if is_new_place and (watch.trained or collections.get("update_ops") or collections.get("metric_variables")):
            self._unsettled.add(session.graph)
        if is_new_place and len(watch.sites) == 1:
            notes.watches.append(watch)
            self._warn_of(watch.mistakes_in_plan(lambda: self._program.names))
            self.warn(rules.keeping.identity_is_no_copy(watch) if watch.changed else rules.inputs.unused_feeds(watch))
        self._look_at_sequence(session, watch, notes, is_new_place)
        if is_new_place:
            self._named_updates.ran(watch.changed, watch.fetches, self._last_run)
            for save in watch.saves:
                self.variables_saved([variable for tensor in save.inputs if (variable := tensor.variable)])
        if self._is_due and self._given[0] is plan:
            given = dict(zip(plan.feeds, self._given[1], strict=False))
            self._warn_of(watch.mistakes_in_feeds(given))
            if watch.masks:
                self._look_at_dropout(session, watch, given, notes)
        if self._zero_layers and watch.trained:
            self._settle_zero_layers([session], lambda layers: layers.first in watch.trained)

    def _look_at_sequence(self, session: Session, watch: Watch, notes: _GraphNotes, is_new_place: bool) -> None:
        """The rules about a run that follows another."""
        if is_new_place and watch.parts_taken and session in notes.latest:  # Later, runs between may go unseen.
            self.warn(rules.inputs.pairs_pulled_apart(notes.latest[session], watch))
        notes.latest[session] = watch
        if watch.restores:
            self.variables_restored(watch.changed, session)
        elif notes.restored and notes.restored.runs_left:
            self.warn(notes.restored.before_run(session, watch))
        self._must_look = bool(notes.restored and notes.restored.runs_left)

    def _look_at_dropout(self, session: Session, watch: Watch, given: Mapping[Tensor, Any], notes: _GraphNotes) -> None:
        for found in filter(None, (rules.dropout.rate_is_not_keep(mask, given, watch.site) for mask in watch.masks)):
            self.warn(found)
            notes.progress.setdefault(session, rules.sessions.SessionHistory()).is_ruined = True
        if watch.trained:
            watch.batches.add(given)
        elif trainer := next((each for each in reversed(notes.watches) if each.follows_gradients and each.masks), None):
            tests = (
                rules.dropout.dropout_at_test(each, watch.fetches, given, trainer.batches, watch.site)
                for each in watch.masks
            )
            self.warn(next(filter(None, tests), None))

    def float_fault(self, step: Step, inputs: Sequence[Array]) -> None:
        if self.policy.mode != "off" and step.kind == "op" and step.device.is_host:
            self._faults.setdefault(step.op, inputs)

    def after_run(self, session: Session, plan: Plan, values: Sequence[Any]) -> None:
        if (self._is_due or self._faults) and self._given[0] is plan:  # Another thread may have run since.
            watch, faults, is_due = plan.memo, self._faults, self._is_due
            self._faults, self._is_due = {}, False
            if watch and (is_due or not faults.keys() <= watch.harmless):
                watch.site = self._context.site
                self._look_at_results(session, plan, values, faults)
                watch.harmless.update(faults)

    def _look_at_results(
        self, session: Session, plan: Plan, values: Sequence[Any], faults: dict[Operation, Sequence[Array]]
    ) -> None:
        watch, notes = plan.memo, session.graph.store(_GraphNotes)
        progress = notes.progress.get(session) or notes.progress.setdefault(session, rules.sessions.SessionHistory())
        self.warn(progress.after_run(session, watch, lambda: self._program.in_loop))
        if progress.wipe and progress not in self._wiped:
            self._wiped.append(progress)
        pairs = zip(plan.fetches, values, strict=True)
        results = {each: value for (each, _), value in pairs if isinstance(each, Tensor) and each.dtype.is_floating}
        given = dict(zip(plan.feeds, self._given[1], strict=False))
        self.warn(progress.divergence(watch, given, results, notes.objectives))
        self.warn(progress.spoiled(session, watch, given, results, faults))

    def saved(self, session: Session) -> None:
        if progress := session.graph.store(_GraphNotes).progress.get(session):
            progress.saved()


def _notes(op: Operation) -> _GraphNotes:
    return op.graph.store(_GraphNotes)
