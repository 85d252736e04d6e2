"""A session: the values of one graph's variables, and the means to run it.

The graph may go on growing. Each kind of run is planned once, and the plan is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from weakref import WeakSet

from tfsh.errors import FailedPreconditionError, TfshRuntimeError, TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.cell import Cell
from tfsh.graph.current import current
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of
from tfsh.graph.opdef import Array
from tfsh.graph.slices import IndexedSlices
from tfsh.runtime.config import Config
from tfsh.runtime.devices import Device
from tfsh.runtime.executor import execute
from tfsh.runtime.feeds import feed_key, feeder, values_for
from tfsh.runtime.fetches import RunRequest, fetch_element, flatten, nest_like, result
from tfsh.runtime.inner_runs import inner_run
from tfsh.runtime.observer import Observer
from tfsh.runtime.placement import Placer
from tfsh.runtime.planner import make_plan
from tfsh.runtime.run_advice import explain_uninitialized
from tfsh.runtime.run_options import stopwatch
from tfsh.runtime.size_checks import check_memory
from tfsh.runtime.steps import Plan

if TYPE_CHECKING:
    from tfsh.runtime.context import Context

__all__ = ["InteractiveSession", "RunRequest", "Session"]

_MOST_PLANS = 128
_MOST_PLANNED_STEPS = 1_000_000
_NODES = frozenset((Tensor, Operation, Variable))

# The fetches, the feeds' keys and the targets of a run, as the program gave them.
_Key = tuple[tuple[Any, ...], tuple[Any, ...], tuple[Any, ...]]


class _Sessions(WeakSet["Session"]):
    """The sessions of one graph."""


class _Prepared(NamedTuple):
    plan: Plan
    feeders: list[tuple[int, int, Callable[[Any], Array]]]  # for each feed: its number, its slot, and its conversion
    has_tuples: bool  # whether a feed's key is several tensors, such as the state of an LSTM


@function("Session", example="x = placeholder f32\nwith Session() as s { s.run(x * 2, feed_dict={x: 3}) }")
class Session:
    """A session on a graph, with variables' values of its own. A `with` block closes it at the end."""

    MEMBERS = ("run", "graph", "as_default", "list_devices", "close")
    places_all = True  # A node that cannot be placed fails every run, even one that does not need it.

    def __init__(self, target: Any = "", graph: Any = None, config: Any = None) -> None:
        _check_arguments(target, graph, config)
        self.context = context = cast("Context", current())
        self.graph: Graph = graph or context.graph
        self.config: Config = (config or Config()).checked()
        self.closed = False
        self.site = context.site
        self.siblings: WeakSet[Session] = self.graph.store(_Sessions)  # all those of its graph
        self.siblings.add(self)
        self.placer = Placer(context.hardware, self.config, self._log)
        self.host = self.placer.host  # where feeds arrive and fetches leave
        self.device_of = self.placer.device_of
        self.cells: dict[Operation, Cell] = {}
        self._states: dict[Operation, dict[str, Any]] = {}
        self._constants: dict[tuple[Operation, Device], Array] = {}
        self._plans: dict[_Key, _Prepared] = {}
        self._placed = 0  # how many of the graph's nodes have been placed
        self._revision = self.graph.revision
        self._blocks: list[ExitStack] = []

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Compute the fetches, and give their values in the same nesting."""
        if type(feed_dict) is not dict and feed_dict is not None and not isinstance(feed_dict, Mapping):
            message = "the second argument of run is the feeds, as a dict"
            raise TfshTypeError(
                "bad-feed",
                message,
                help="several fetches go in one list, and feeds in a dict: `s.run([a, b], feed_dict={x: 3})`",
            )
        observer = None if options is None else stopwatch(options, run_metadata)
        return self.execute((fetches, feed_dict, ()), observer)

    def execute(self, request: tuple[Any, Mapping[Any, Any] | None, Any], observer: Observer | None = None) -> Any:
        """Do a `RunRequest`. A small run spends most of its time here, so the usual cases call as little as can be."""
        fetches, feeds, targets = request
        is_lone = type(fetches) in _NODES
        wanted = (fetches,) if is_lone else flatten(fetches)
        keys, given = (tuple(feeds), tuple(feeds.values())) if feeds else ((), ())
        plan, feeders, has_tuples = self._prepared((wanted, keys, flatten(targets) if targets else ()))
        if has_tuples:
            given = tuple(values_for(keys, given))
        slots = plan.slots.copy()
        for number, slot, convert in feeders:
            slots[slot] = convert(given[number])
        listener, monitor = self.context.listener, self.context.monitor
        watcher = listener.before_run(self, plan, given)
        observers = [each for each in (watcher, observer) if each] if watcher or observer else ()
        if monitor and (probe := monitor.before_run(self, plan, given)):
            observers = [*observers, probe]
        values = []
        try:
            execute(plan, slots, listener, observers)
            for element, place in plan.fetches:
                values.append(place and result(element, place, slots))
        except FailedPreconditionError as error:
            explain_uninitialized(error, self)
            raise
        if monitor:
            monitor.after_run(self, plan, values)
        listener.after_run(self, plan, values)
        if is_lone:
            return values[0]
        return values.copy() if type(fetches) is list and tuple(fetches) == wanted else nest_like(fetches, iter(values))

    # Plans

    def _prepared(self, key: _Key) -> _Prepared:
        graph = self.graph
        if self._revision != graph.revision:  # Nodes were taken back, or a static shape has changed.
            self._plans.clear()
            self._revision, self._placed = graph.revision, 0
        try:
            prepared = self._plans.get(key)
        except TypeError:  # An array among the fetches, which `_prepare` refuses in its own words.
            prepared = None
        if prepared is None:
            return self._prepare(key)
        if self.places_all and self._placed < len(graph.operations):
            self._place_new_nodes()
        return prepared

    def _prepare(self, key: _Key) -> _Prepared:
        self._check_open()
        self.context.session_is_used(self)
        graph = self.graph
        fetches = [fetch_element(graph, each) for each in key[0]]
        targets = [operation_of(fetch_element(graph, each)) for each in key[2]]
        feeds = [feed_key(graph, each) for each in flatten(key[1])]
        if self.places_all:
            self._place_new_nodes()
        plan = make_plan(self, fetches, feeds, targets)
        self._make_room(len(plan.slots))
        feeders = [(number, plan.feeds[tensor].slot, feeder(tensor)) for number, tensor in enumerate(feeds)]
        self._plans[key] = _Prepared(plan, feeders, any(isinstance(each, tuple | IndexedSlices) for each in key[1]))
        return self._plans[key]

    def _make_room(self, size: int) -> None:
        """Drop the oldest plans, so that a loop that builds as it runs does not fill the memory."""
        plans = self._plans
        while plans and (len(plans) >= _MOST_PLANS or len(plans) * size > _MOST_PLANNED_STEPS):
            del plans[next(iter(plans))]

    def _place_new_nodes(self) -> None:
        for op in self.graph.operations[self._placed :]:
            self.device_of(op)
            self._placed += 1

    def _check_open(self) -> None:
        if self.closed:
            raise TfshRuntimeError(
                "closed-session",
                "this session is closed, and its variables' values are gone",
                help="a `with` block closes its session at the end; open another with `Session()`",
            )
        if not self.graph.operations and self.places_all:
            raise TfshRuntimeError(
                "bad-fetch",
                "this session's graph is empty",
                help="build some nodes first, or open the session on their graph: `Session(graph=g)`",
            )

    # What the session keeps for each node

    def cell(self, op: Operation) -> Cell:
        """The storage of a variable's node."""
        return self.cells.get(op) or self.cells.setdefault(op, Cell(op))

    def value_of(self, op: Operation) -> Any:
        """The value of a variable's node, on the host, or None if it has none. Nothing is run."""
        cell = self.cells.get(op)
        return self.device_of(op).fetch(cell.value) if cell and cell.initialized else None

    def state(self, op: Operation) -> dict[str, Any]:
        """What a stateful kernel keeps between runs, such as how many random numbers it has drawn."""
        return self._states.setdefault(
            op, {"log": self._log, "next_seed": self.context.next_seed, "files": self.context.files, "session": self}
        )

    inner_run = inner_run

    def constant(self, op: Operation, device: Device) -> Array:
        """A Const's value on a device, where it stays between runs."""
        value = self._constants.get((op, device))
        if value is None:
            literal = op.attrs["value"]
            if literal.sizes:
                check_memory(op, literal.dtype, op.outputs[0].shape)
            array = literal.array
            value = self._constants[op, device] = device.put(array if array.ndim or array.dtype == "O" else array[()])
        return value

    def _log(self, text: str) -> None:
        self.context.output.log(text)

    # The rest of what a program sees

    @property
    def graph_def(self) -> Any:
        return self.graph.as_graph_def()

    def make_callable(self, fetches: Any, feed_list: Any = None) -> Callable[..., Any]:
        """A function that runs the fetches, and feeds its arguments to the tensors of `feed_list`."""
        return lambda *values: self.run(fetches, dict(zip(feed_list or (), values, strict=True)))

    def list_devices(self) -> list[Device]:
        return self.context.hardware.devices(self.config.device_count)

    def as_default(self) -> AbstractContextManager[Session]:
        return self.context.using_session(self)

    def close(self) -> None:
        """Free the variables' values. A closed session runs nothing."""
        self.context.session_closes(self)
        self.closed = True
        for kept in (self.cells, self._states, self._constants, self._plans):
            kept.clear()

    def move_to(self, context: Context, cells: dict[Operation, Cell]) -> None:
        """Go on in another context, with these values, even if it was closed. The prompt takes over a program's so."""
        self.context, self.closed, self.places_all = context, False, False
        self.cells.update(cells)
        self._plans.clear()

    def __enter__(self) -> Session:
        block = ExitStack()
        block.callback(self.close)
        block.enter_context(self.context.using_graph(self.graph))
        block.enter_context(self.as_default())
        self._blocks.append(block)
        return self

    def __exit__(self, *error: object) -> None:
        self._blocks.pop().close()

    def __repr__(self) -> str:
        return f"<Session{', closed' if self.closed else ''}>"


@function("InteractiveSession", example="s = InteractiveSession()\n(const 2 + 3).eval()")
class InteractiveSession(Session):
    """A session that is the default one until it is closed, or until `reset`."""

    places_all = False

    def __init__(self, target: Any = "", graph: Any = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        still_open = (each for each in self.context.interactive if not each.closed)
        self.context.journal.set_attribute(self.context, "interactive", (*still_open, self))


def _check_arguments(target: Any, graph: Any, config: Any) -> None:
    if not isinstance(target, str | None):
        keyword = "config" if isinstance(target, Config) else "graph"
        message = "a session's first argument is `target`, the address of a server"
        raise TfshTypeError("bad-argument", message, help=f"pass this one by its keyword: `Session({keyword}=...)`")
    if target:
        raise TfshValueError("not-supported", "tfsh runs graphs on this machine only", help="leave `target` out")
    if not isinstance(graph, Graph | None):
        raise TfshTypeError("bad-argument", "`graph` must be a graph", help="pass a `Graph()`, or a tensor's .graph")
    if not isinstance(config, Config | None):
        advice = "write `config=ConfigProto(allow_soft_placement=true)`"
        raise TfshTypeError("bad-argument", "`config` must be a ConfigProto", help=advice)
