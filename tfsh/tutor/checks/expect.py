"""`expect`: the claims that a check can make. Each failure tells the student what was found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.graph.shapes import as_shape
from tfsh.graph.walks import ancestors, reached
from tfsh.graph.wording import counted
from tfsh.lang.host.kinds import describe
from tfsh.lang.machine import NODES
from tfsh.runtime.fetches import flatten
from tfsh.tutor.checks.comparing import in_brief, same, unmet
from tfsh.tutor.checks.learning import LearningClaims
from tfsh.tutor.checks.stand_ins import ignores

_TOLERANCE = 1e-4
_UNKNOWN_SIZES = (3, 2, 5)  # what `?` stands for, in one trial after another
_ANYTHING: Any = object()  # `none` cannot mean this, since a student may give `none` as a result


class Expect(LearningClaims):
    """Every claim takes `say`, the teacher's own words for its failure."""

    MEMBERS = (
        "tensor", "variable", "operation", "equal", "value", "computes",
        "depends", "independent", "uses", "avoids", "count", "ran", "looped",
        "differentiated", "descends", "trained", "unseen",
    )  # fmt: skip

    # What a thing is

    def tensor(self, thing: Any, dtype: Any = None, shape: Any = None, *, say: str = "") -> None:
        self._kind(thing, (Tensor, Variable), "a tensor", say)
        name = self._name(thing)
        if dtype is not None and thing.dtype.base_dtype != (wanted := as_dtype(dtype).base_dtype):
            raise unmet(say or f"{name} has the dtype {thing.dtype.base_dtype.name}, and should have {wanted.name}")
        if shape is not None and thing.shape.dims != (stated := as_shape(shape)).dims:
            found = "no known shape" if thing.shape.dims is None else f"the shape `{thing.shape.text}`"
            raise unmet(say or f"{name} has {found}, and should have `{stated.text}`")
        if dtype is not None or shape is not None:
            self._vouched.add(thing)

    def variable(self, thing: Any, dtype: Any = None, shape: Any = None, *, say: str = "") -> None:
        self._kind(thing, (Variable,), "a variable", say)
        self.tensor(thing, dtype, shape, say=say)

    def operation(self, thing: Any, type: str | None = None, *, say: str = "") -> None:
        self._kind(thing, (Operation,), "an operation", say)
        if type is not None and thing.type != type:
            raise unmet(say or f"{self._name(thing)} is an operation of type {thing.type}, not {type}")

    # Values

    def equal(self, got: Any, want: Any, tol: float = _TOLERANCE, *, say: str = "") -> None:
        """It keeps the wanted value to itself, since that is often the answer to a question."""
        if same(got, want, tol):
            return
        if isinstance(got, NODES) and not isinstance(want, NODES):
            raise unmet(say or f"{self._name(got)} is {describe(got)}, part of the graph; the task asks for a value")
        if isinstance(got, str) and isinstance(want, str) and got.strip().casefold() == want.casefold():
            raise unmet(say or f"{in_brief(got)} is nearly it: mind the capitals and spaces")
        raise unmet(say or f"{in_brief(got)} is not the answer")

    def value(self, tensor: Any, want: Any, feed: Any = None, tol: float = _TOLERANCE, *, say: str = "") -> None:
        self._kind(tensor, (Tensor, Variable), "a tensor", say)
        got = self.evaluate(tensor, feed)
        if same(got, want, tol):
            self._check_result(tensor)
            self._check_feed(tensor, [key for key in feed or () if isinstance(key, NODES)])
            return
        fed = " and ".join(f"{self._name(key)} = {in_brief(value)}" for key, value in (feed or {}).items())
        gives = f"{f'with {fed}, ' if fed else ''}{self._name(tensor)} gives"
        if np.shape(got) != np.shape(want):
            raise unmet(say or f"{gives} a value of shape `{[*np.shape(got)]}`, and should give `{[*np.shape(want)]}`")
        raise unmet(say or f"{gives} {in_brief(got)}, and should give {in_brief(want)}")

    def _check_feed(self, tensor: Tensor | Variable, fed: list[Node]) -> None:
        for each in fed:
            self._check_input(each)
        if self._wary and fed and ignores(tensor, fed):
            raise unmet(f"{self._name(tensor)} does not depend on {self._name(fed[0])}{self._rebound(fed[0])}")

    def computes(
        self,
        tensor: Any,
        inputs: Any,
        formula: Callable[..., Any],
        low: float = -3,
        high: float = 3,
        tol: float = _TOLERANCE,
        *,
        say: str = "",
    ) -> None:
        """Constants and variables can be fed too, so a number that merely matches never passes."""
        inputs = flatten(inputs)
        for each in inputs:
            self._kind(each, (Tensor, Variable), "a tensor", say)
            self.depends(tensor, each, say=say)
        for size in _UNKNOWN_SIZES:
            values = [self._sample(each, size, low, high) for each in inputs]
            want = formula(*(value.copy() for value in values))
            self.value(tensor, want, dict(zip(inputs, values, strict=True)), tol, say=say)

    def _sample(self, tensor: Tensor | Variable, size: int, low: float, high: float) -> Any:
        random, dtype = self._scratch.context.random, np.dtype(tensor.dtype.base_dtype.numpy)
        dims = tensor.shape.dims
        if dims is None and isinstance(was := self._replaced(tensor), Tensor | Variable):
            dims = was.shape.dims  # Built again with no shape, it must still take what the task's own did.
        shape = [size if each is None else each for each in dims or ()]
        if dtype.kind == "f":
            # Short numbers, so that a student can work the example in the message by hand.
            digits = 2 - int(np.log10(high - low))
            values = np.clip(random.uniform(low, high, shape).round(digits), low, high)
        elif dtype.kind in "iu":
            values = random.randint(max(low, 0) if dtype.kind == "u" else low, high + 1, shape)
        elif dtype.kind == "b":
            values = random.randint(2, size=shape)
        else:
            values = random.choice([b"ash", b"elm", b"fir", b"oak", b"yew"], shape)
        return np.asarray(values).astype(dtype)[()] if dtype.kind != "O" else np.asarray(values).astype(dtype)

    # Edges and ops

    def depends(self, node: Any, on: Any, by: str = "any", *, say: str = "") -> None:
        for other in self._nodes(on, say):
            if not self._reaches(node, other, by, say):
                verb = {"any": "depend on", "data": "take any value from", "control": "wait by a control edge for"}[by]
                raise unmet(say or f"{self._name(node)} does not {verb} {self._name(other)}{self._rebound(other)}")
            self._check_input(other)

    def independent(self, node: Any, of: Any, by: str = "any", *, say: str = "") -> None:
        for other in self._nodes(of, say):
            if self._reaches(node, other, by, say):
                raise unmet(say or f"{self._name(node)} depends on {self._name(other)}, and should not")

    def _reaches(self, node: Any, other: Node, by: str, say: str) -> bool:
        if by not in ("any", "data", "control"):
            raise TfshValueError("bad-argument", f"no edge is called {by!r}", help='by is "any", "data" or "control"')
        roots, target = [operation_of(each) for each in self._subject(node, say)], operation_of(other)
        if by == "control":
            roots = [earlier for op in ancestors(roots) for earlier in op.control_inputs]
        if by != "data":
            return target in ancestors(roots)
        return target in reached(roots, lambda op: (tensor.op for tensor in op.inputs))

    def uses(self, node: Any, *types: str, say: str = "") -> None:
        if not self.needed(node, *types):
            raise unmet(say or f"no {' or '.join(types)} node leads to {self._name(node)}")

    def avoids(self, node: Any, *types: str, say: str = "") -> None:
        if found := self.needed(self._subject(node, say), *types):
            raise unmet(say or f"{self._name(node)} needs a node of type {found[0].type}; do this task without one")

    def count(
        self,
        nodes: Sequence[Any],
        exactly: int | None = None,
        *,
        least: int = 0,
        most: int | None = None,
        say: str = "",
    ) -> None:
        if wanted := _missed(len(nodes), exactly, least, most):
            raise unmet(say or f"that takes {counted(len(nodes), 'node')}, and should take {wanted}")

    # What the student did

    def ran(
        self,
        node: Any,
        times: int | None = None,
        *,
        least: int = 1,
        feed: Any = None,
        gave: Any = _ANYTHING,
        say: str = "",
    ) -> None:
        self._kind(node, NODES, "a tensor or an operation", say)
        name, op = self._name(node), operation_of(node)
        count = self._record.times.total(op)
        if wanted := _missed(count, times, least if times is None else 0, None):
            found = f"has run {counted(count, 'time')}, and should run {wanted}" if count else "has not been run yet"
            raise unmet(say or f"{name} {found}")
        runs = [run for run in self._record.runs if op in run.nodes]
        for key, value in (feed or {}).items():
            runs = [run for run in runs if same(run.fed.get(_element(key)), value, _TOLERANCE)]
            if not runs:
                raise unmet(say or f"{name} has not been run with {self._name(key)} = {in_brief(value)}")
        fetched = (run.fetched[_element(node)] for run in runs if _element(node) in run.fetched)
        if gave is not _ANYTHING and not any(same(each, gave, _TOLERANCE) for each in fetched):
            raise unmet(say or f"no run has fetched {in_brief(gave)} from {name}")
        if count:
            self._check_result(node)
            self._note_step(node)

    def looped(self, node: Any, least: int, *, say: str = "") -> None:
        """Unlike a count of `work.nodes`, it forgives what was built before the loop, in earlier tries too."""
        self.ran(node, least=least, say=say)
        if self._record.times.in_a_row(operation_of(node)) < least:
            raise unmet(say or f"the graph grew between the runs of {self._name(node)}: build above the loop")

    def _rebound(self, node: Node) -> str:
        if node.alias and self._names.get(node.alias) is not node:
            return f" as it was set up: `{node.alias}` names something else now, and `lesson restart` brings it back"
        return ""


def _element(node: Node) -> Tensor | Operation:
    return node.ref if isinstance(node, Variable) else node


def _missed(count: int, exactly: int | None, least: int, most: int | None) -> str:
    """The bound that a count misses, in words."""
    if exactly is not None and count != exactly:
        return str(exactly)
    if count < least:
        return f"at least {least}"
    return f"at most {most}" if most is not None and count > most else ""
