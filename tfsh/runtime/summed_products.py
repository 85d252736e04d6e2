"""A recurrent cell's weights get their gradient from one large product, in place of a small one in each turn.

The gradient's loop does ``total += transpose(x) @ dy`` turn after turn, and so goes through three arrays as large as
the weights each time. Stacking many turns' `x`, and their `dy`, gives the same sum in one product, but for the
rounding. A watched run does each turn's own two steps.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

import numpy as np

from tfsh.graph.opdef import Array
from tfsh.runtime import actions
from tfsh.runtime.steps import Loop, Slots, Step

_FEWEST_WEIGHTS = 1 << 14
_MOST_WAITING = 1 << 20  # elements


class SummedProduct:
    """One such total of one loop. `take` stands in for both of its steps, and `catch_up` follows the last turn."""

    def __init__(self, product: Step, addition: Step, waiting: int) -> None:
        self.steps = product, addition
        self.x, self.dy = (place.slot for place in product.inputs)
        self.total, self.next_total = addition.inputs[0].slot, addition.outputs[0].slot
        self.waiting = waiting  # a slot for the pairs that are not in the total yet
        self.multiply = product.device.kernel(product.op, {})

    def take(self, slots: Slots) -> None:
        x, dy = slots[self.x], slots[self.dy]
        pairs = slots[self.waiting] = slots[self.waiting] or []
        pairs.append((x, dy))
        size = x.size + dy.size
        if size * len(pairs) > _MOST_WAITING or size > slots[self.total].size:  # Then stacking costs what it saves.
            self.catch_up(slots)
        slots[self.next_total] = slots[self.total]

    def catch_up(self, slots: Slots) -> None:
        pairs, slots[self.waiting] = slots[self.waiting] or [], None
        total = self._at_once(pairs, slots[self.total]) if len(pairs) > 1 else None
        slots[self.total] = self._one_by_one(pairs, slots) if total is None else total

    def _at_once(self, pairs: list[tuple[Array, Array]], earlier: Array) -> Array | None:
        """None if anything goes wrong. Only the steps themselves can say where an error, a nan or an inf began."""
        try:
            with np.errstate(all="ignore"):
                total = self.multiply(*map(np.concatenate, zip(*pairs, strict=True)))
                total += earlier
        except (MemoryError, ValueError):
            return None
        return total if np.isfinite(total).all() else None

    def _one_by_one(self, pairs: list[tuple[Array, Array]], slots: Slots) -> Array:
        latest = slots[self.x], slots[self.dy]
        for pair in pairs:
            slots[self.x], slots[self.dy] = pair
            actions.do_each([step.action for step in self.steps if step.action], slots)
            slots[self.total] = slots[self.next_total]
        slots[self.x], slots[self.dy] = latest
        return slots[self.total]


def summed_products(loop: Loop, new_slot: Callable[[], int]) -> list[SummedProduct]:
    """The loop variables to which each turn adds such a product, where nothing else in the loop reads either."""
    products = {step.outputs[0].slot: step for step in loop.body if _is_gradient_of_weights(step)}
    reads = Counter(place.slot for step in (*loop.condition, *loop.body) if step.action for place in step.inputs)
    reads.update(source for source, _ in loop.carries)
    found = []
    for step in loop.body:
        if step.kind == "op" and step.op.type == "Add" and not step.guards and step.inputs[1].slot in products:
            total, term, result = (place.slot for place in (*step.inputs, *step.outputs))
            if (result, total) in loop.carries and reads[total] == reads[term] == reads[result] == 1:
                found.append(SummedProduct(products[term], step, new_slot()))
    return found


def _is_gradient_of_weights(step: Step) -> bool:
    op = step.op
    return (
        step.kind == "op"
        and op.type == "MatMul"
        and op.is_gradient
        and (op.attrs["transpose_a"], op.attrs["transpose_b"]) == (True, False)
        and (op.outputs[0].shape.num_elements() or 0) >= _FEWEST_WEIGHTS
        and step.device.is_host
        and not any(place.is_cell for place in step.inputs)
    )
