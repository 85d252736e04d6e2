"""The claims about gradients and training: that a model was trained, and not just that its numbers are good."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfsh.graph.nodes import Tensor, Variable, operation_of, variables_among
from tfsh.graph.wording import counted
from tfsh.runtime.session import Session
from tfsh.tutor.checks.claims import Claims
from tfsh.tutor.checks.comparing import unmet
from tfsh.tutor.checks.scratch import twin
from tfsh.tutor.checks.training import Writes, held, is_same, row_marks

_NUDGE = 0.01  # the length of the move over which a slope is measured


class LearningClaims(Claims):
    def differentiated(self, node: Any, *, say: str = "") -> None:
        if not any(op.is_gradient for op in self.needed(self._subject(node, say))):
            raise unmet(say or f"{self._name(node)} needs no node that `gradients` or an optimizer built")

    def trained(
        self, tensor: Any, until: Callable[[Any], Any] | None = None, feed: Any = None, *, say: str = ""
    ) -> None:
        """It judges the values that the student left, whatever the check has run since."""
        self._kind(tensor, (Tensor, Variable), "a tensor", say)
        name, session = self._name(tensor), self._scratch.as_left()
        model = self._variables(tensor)
        if not model:
            raise unmet(say or f"{name} needs no variable, so there is nothing to train")
        starts = {}
        for variable in model:
            if (trail := self._trails.get(variable)) is None:
                continue
            if is_same(session, variable, trail.learned, held(session, variable)):
                starts[variable] = trail.start
            elif trail.by_hand and variable.trainable:
                raise unmet(say or f"{self._name(variable)} was set by hand: let training find its value")
        if not starts:
            raise unmet(say or f"no variable of {name} holds what a training step left: train, with no `init` after")
        if until is None:
            return
        if not until(session.run(tensor, feed)):
            raise unmet(say or f"{name} is not good enough yet: train some more")
        for variable, start in starts.items():
            if start is not None:
                session.cell(variable.op).value = start
        if until(session.run(tensor, feed)):
            raise unmet(say or f"{name} was that good before it was trained: let training find the values")

    def unseen(self, rows: Any, most: int = 0, *, say: str = "") -> None:
        """Rows count until the variables that they trained are set afresh and trained again."""
        training, trails = self._record.training, self._trails
        if training.session and not any(trail.rows for trail in trails.values()):
            trails = training.trails(training.session)  # A model in a file may come from any session.
        series = {id(trail.rows): trail.rows for trail in trails.values()}.values()
        count = sum(any(mark in seen for seen in series) for mark in row_marks(rows))
        if count > most:
            raise unmet(say or f"training was fed {counted(count, 'row')} of the test data: `init`, and train without")

    def descends(self, step: Any, loss: Any, feed: Any = None, *, say: str = "") -> None:
        """Only the direction counts, so any optimizer and any rate will do."""
        nodes = self._subject(step, say)
        self._kind(loss, (Tensor, Variable), "a tensor", say)
        stepped = Writes(self.needed(nodes)).steps
        model = [each for each in self._variables(loss) if each in stepped and each.dtype.is_floating]
        if not model:
            raise unmet(say or f"{self._name(step)} is no training step for a variable of {self._name(loss)}")
        feed = self._usual_feed(nodes[0]) | dict(feed or {})
        for session in self._random_starts([*nodes, loss], model, feed):
            before = session.run(model)
            session.run(step, feed)
            moves = [after - old for after, old in zip(session.run(model), before, strict=True)]
            length = float(np.sqrt(sum(np.sum(np.square(move, dtype=float)) for move in moves)))
            heights = []
            for nudge in (_NUDGE, -_NUDGE) if 0 < length < np.inf else ():
                _set(session, model, [old + move / length * nudge for old, move in zip(before, moves, strict=True)])
                heights.append(np.sum(session.run(loss, feed)))
            if not heights or not heights[0] < heights[1]:
                raise unmet(say or f"a run of {self._name(step)} does not go downhill on {self._name(loss)}")

    def _random_starts(self, nodes: list[Any], model: list[Variable], feed: Any) -> Iterator[Session]:
        """Sessions just after `init`, with the model moved a little, and then as far the opposite way."""
        random = self._scratch.context.random
        fresh = twin(self._scratch.session_for(model[0].op.graph))
        for variable in self._variables(nodes):
            if variable.initializer:
                fresh.run(variable.initializer, feed)
        centres = fresh.run(model)
        for _ in range(2):
            shifts = [random.uniform(-0.5, 0.5, np.shape(each)) for each in centres]
            for sign in (1, -1):
                session = twin(fresh)
                _set(session, model, [each + sign * shift for each, shift in zip(centres, shifts, strict=True)])
                yield session

    def _usual_feed(self, step: Any) -> dict[Any, Any]:
        """What the student last fed the step, which may have placeholders of its own, such as a learning rate."""
        runs = [run for run in self._record.runs if operation_of(step) in run.nodes]
        fed = runs[-1].fed.items() if runs else ()
        return {key: value for key, value in fed if operation_of(key).type.startswith("Placeholder")}

    def _variables(self, nodes: Any) -> list[Variable]:
        return variables_among(self.needed(nodes))


def _set(session: Session, variables: list[Variable], values: list[Any]) -> None:
    for variable, value in zip(variables, values, strict=True):
        array = np.asarray(value, variable.dtype.base_dtype.numpy)
        session.cell(variable.op).value = session.device_of(variable.op).put(array)
