"""A plan: the steps of one kind of run, ready to execute.

During a run every value lives in one list, the slots. A step's action reads its inputs from numbered
slots and writes its outputs to others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from tfsh.graph.nodes import Operation, Tensor
from tfsh.runtime.devices import Device

Slots = list[Any]
Action = Callable[[Slots], None]

# This slot holds a function that gives the action under way. It shares that variable with the loop over the
# actions, so the loop does no work to keep a record, and only a failure pays to ask.
RUNNING = 0


class _Dead:
    def __repr__(self) -> str:
        return "dead"


# What the untaken side of a Switch gives. A node with a dead input does not run, and its outputs are dead.
DEAD = _Dead()

# The branches that must all be taken for a value to be live, each as (the predicate's slot, its side).
Branches = frozenset[tuple[int, int]]
ALWAYS: Branches = frozenset()


class Place(NamedTuple):
    """Where a tensor's value is during a run."""

    slot: int
    device: Device
    is_cell: bool = False  # the slot holds a variable's Cell, which each user reads when it runs
    branches: Branches = ALWAYS


class Step:
    """One node, or one copy between devices (a Send and its Recv).

    `action` is None when nothing is left to do: a constant is in its slot from the start, and an
    Identity shares its input's slot. For a transfer, `op` made the value and `device` receives it.
    """

    __slots__ = ("action", "device", "guards", "inputs", "kind", "op", "outputs", "releases", "tensor")

    def __init__(
        self,
        op: Operation,
        device: Device,
        inputs: Sequence[Place],
        outputs: Sequence[Place],
        action: Action | None,
        guards: Sequence[int] = (),
        tensor: Tensor | None = None,
    ) -> None:
        self.kind: Literal["op", "transfer", "loop", "cluster"] = "op" if tensor is None else "transfer"
        self.op = op
        self.device = device
        self.inputs = inputs
        self.outputs = outputs
        self.action = action
        self.guards = guards  # the step is dead if any of these slots is
        self.tensor = tensor  # what a transfer copies
        self.releases: tuple[int, ...] = ()  # the slots that no later step reads


class Loop(Step):
    """A whole `while_loop` as one step, with steps inside. `op` is its LoopCond."""

    __slots__ = ("body", "carries", "condition", "entry", "exit", "name", "predicate")
    name: str
    entry: list[Step]  # once: the Enter nodes
    condition: list[Step]  # each turn, and once more at the end: from Merge to Switch
    predicate: Place
    body: list[Step]  # each turn: from Switch to NextIteration
    carries: list[tuple[int, int]]  # after each turn: from a NextIteration's slot to its Merge's
    exit: list[Step]  # once: the Exit nodes


class Cluster(Step):
    """Consecutive steps that their device has compiled into one. `op` is the last of them."""

    __slots__ = ("steps",)

    def __init__(
        self, steps: list[Step], device: Device, inputs: Sequence[Place], outputs: Sequence[Place], action: Action
    ) -> None:
        super().__init__(steps[-1].op, device, inputs, outputs, action)
        self.kind = "cluster"
        self.steps = steps
        self.releases = tuple(slot for step in steps for slot in step.releases)


class Plan:
    """How to compute these fetches and targets from these feeds."""

    def __init__(
        self,
        steps: list[Step],
        slots: Slots,
        feeds: dict[Tensor, Place],
        fetches: list[tuple[Tensor | Operation, Place | None]],
        targets: Sequence[Operation],
        actions: list[Action],
    ) -> None:
        self.steps = steps
        self.slots = slots  # as each run starts, with constants and variables' cells filled in
        self.feeds = feeds
        self.fetches = fetches  # an operation has no place
        self.targets = targets
        self.actions = actions  # all that a run does, in order
        self.memo: Any = None  # what the listener has worked out about this plan
        self._step_of: dict[Action | None, Step] = {}

    def all_steps(self) -> Iterator[Step]:
        """Every step in order, each loop followed by the steps inside it, and each cluster as its own steps."""
        pending = self.steps[::-1]
        while pending:
            step = pending.pop()
            if isinstance(step, Cluster):
                pending += step.steps[::-1]
                continue
            yield step
            if isinstance(step, Loop):
                pending += [*step.entry, *step.condition, *step.body, *step.exit][::-1]

    @property
    def operations(self) -> list[Operation]:
        """The nodes that were not pruned."""
        return [step.op for step in self.all_steps() if step.kind == "op"]

    def step_of(self, action: Action | None) -> Step | None:
        if not self._step_of:
            self._step_of = {step.action: step for step in self.all_steps() if step.action}
        return self._step_of.get(action)
