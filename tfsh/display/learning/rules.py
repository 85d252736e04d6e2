"""One step of a computation in blackboard form: its formula, and the rule by which a gradient goes back through it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from tfsh.display.brief import brief_value, some_of
from tfsh.display.learning.layers import REARRANGING
from tfsh.graph.nodes import Operation, Tensor
from tfsh.library.gradient_routes import passes
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import STOP_GRADIENT
from tfsh.ops.math.arithmetic import ADD, MUL, POW, REAL_DIV, SUB
from tfsh.ops.math.imported_arithmetic import ADD_V2, DIV
from tfsh.ops.math.matrices import MAT_MUL
from tfsh.ops.math.unary import NEG
from tfsh.ops.nn.biases import BIAS_ADD

_OPERATORS = {
    ADD: "{} + {}", ADD_V2: "{} + {}", BIAS_ADD: "{} + {}", SUB: "{} - {}", MUL: "{} * {}", NEG: "-{}",
    REAL_DIV: "{} / {}", DIV: "{} / {}", POW: "{} ** {}", MAT_MUL: "{} @ {}",
}  # fmt: skip
_WORD = re.compile(r"[A-Za-z_]\w*")

Speller = Callable[[Tensor], str]


class Move:
    """How a tensor follows from the nearest of those that are `shown`."""

    def __init__(self, result: Tensor, shown: Collection[Tensor]) -> None:
        self.result = result
        self._shown = shown
        self.operands: list[Tensor] = []
        self.ops = [result.op]
        seen = set[Tensor | Operation](self.ops)
        for op in self.ops:  # The list grows as the walk goes back.
            for x in () if op.kind.measures else op.inputs:
                if x in shown and x not in seen:
                    self.operands.append(x)
                elif x not in shown and x.op not in seen:
                    self.ops.append(x.op)
                seen.add(x if x in shown else x.op)
        working = [op for op in self.ops if _does_arithmetic(op)] or [result.op]
        self.op = working[0] if len(working) == 1 else None  # the one node that does all of its work
        calls = {op.call for op in working}
        call = calls.pop() if len(calls) == 1 else None
        self.function = call.function.rpartition(".")[2].strip("_") if call else ""

    def formula(self, spell: Speller) -> str:
        op = self.op
        if op is not None and op.kind in _OPERATORS:
            words = [self._spelled(x, spell) for x in op.inputs]
            flips = [op.attrs.get(f"transpose_{side}") for side in "ab"]
            return "= " + _OPERATORS[op.kind].format(*(word + ".T" * bool(flip) for word, flip in zip(words, flips)))  # noqa: B905
        data = self.operands if op else [x for x in self.operands if not x.variable] or self.operands
        operands = some_of([spell(x) for x in data], 3)
        return f"= {self.title}({operands})" if self.title else f"from {operands}"

    @property
    def title(self) -> str:
        """The function that the program called, or the op's own name if that is one step of a longer call."""
        op = self.op
        is_whole = op is None or not any(x.op.call is op.call for x in self.operands if not x.variable)
        return self.function if op is None or (is_whole and self.function) else op.type.lower()

    def carries(self, operand: Tensor) -> bool:
        """Whether a gradient goes back through it to this operand."""
        return any(x is operand and passes(op, at) for op in self.ops for at, x in enumerate(op.inputs))

    def rules(self, operand: Tensor, grad: str, spell: Speller, count: int) -> list[str]:
        """For each use of the operand, what goes back to it. `count` is how many elements each mean is taken of."""
        op = self.op
        formulas = op.op_def.derivatives(op.attrs) if op else ()
        if op is None or not formulas:
            return []
        arguments = op.op_def.input_arguments(op.attrs)
        words = {each.name: self._spelled(x, spell) for each, x in zip(arguments, op.inputs, strict=True)}
        words |= {op.op_def.outputs[0].name: spell(self.result), "grad": grad, "n": str(count)}
        words |= {name: f"{value:g}" for name, value in op.attrs.items() if isinstance(value, float)}
        places = [op.op_def.inputs.index(arguments[at]) for at, x in enumerate(op.inputs) if self._source(x) is operand]
        chosen = [formulas[at] for at in places if at < len(formulas) and formulas[at]]
        return [_tidied(_WORD.sub(lambda word: words.get(word[0], word[0]), each)) for each in chosen]

    def _source(self, x: Tensor) -> Tensor:
        while x not in self._shown and x.op.kind in (*REARRANGING, STOP_GRADIENT):
            x = x.op.inputs[0]
        return x

    def _spelled(self, x: Tensor, spell: Speller) -> str:
        x = self._source(x)
        value = None if x in self._shown else static_value(x)
        if value is None:
            return spell(x)
        text = brief_value(value, 16).removesuffix(".0")
        return f"({text})" if text.startswith("-") else text


def _tidied(formula: str) -> str:
    """The rule for `x ** 2` reads `2 * x`, and not `2 * x ** (2 - 1)`."""
    formula = re.sub(r"\*\* \(([\d.]+) - 1\)", lambda power: f"** {float(power[1]) - 1:g}", formula)
    return formula.replace(" ** 1)", ")")


def _does_arithmetic(op: Operation) -> bool:
    is_handing_on = op.kind in (*REARRANGING, STOP_GRADIENT) or op.op_def.role != "compute"
    return not is_handing_on and bool(op.outputs) and op.outputs[0].dtype.is_floating
