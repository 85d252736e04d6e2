"""Find structure that repeats, as a host loop builds it: an unrolled cell, or a stack of like layers.

Each node is written as one letter, for its type and width, in the order of making. A repeat is then a word
that follows itself in that text.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import groupby

from tfsh.display.brief import shell_name
from tfsh.display.diagram.groups import Group, is_opened, joined, with_folds
from tfsh.display.diagram.training import is_training
from tfsh.graph.nodes import Operation

_FEWEST_TURNS = 4  # three like layers are still worth seeing one by one
_FEWEST_STEPS = 12
_LONGEST_TURN = 1000
_MOST_GUESSES = 24  # at a turn's length, from each place
_OPENING = 3  # letters that must come again, for a guess

Turn = list[Operation]


def repeats_in(ops: Sequence[Operation]) -> Iterator[list[Turn]]:
    """The turns of each repeat. Constants are passed over, since a first turn often has a few more."""
    steps = [op for op in ops if op.op_def.role not in ("constant", "placeholder") and not is_training(op)]
    letters: dict[Hashable, str] = {}
    text = "".join(letters.setdefault(_likeness(op), chr(len(letters))) for op in steps)
    start = 0
    while start < len(text):
        length, times = max(_candidates(text, start), key=lambda pair: pair[0] * pair[1], default=(0, 0))
        if length * times < _FEWEST_STEPS or all(op.op_def.role != "compute" for op in steps[start : start + length]):
            start += 1
            continue
        spare = next((n for n in range(length) if not text.startswith(text[start + n], start + length * times + n)), 0)
        start = min(range(start, start + spare + 1), key=lambda at: _edges_cut(steps, at + length, length))
        yield [steps[at : at + length] for at in range(start, start + length * times, length)]
        start += length * times


def _likeness(op: Operation) -> Hashable:
    width = tuple(op.outputs[0].shape.dims or ())[-1:] if op.outputs else None
    return op.type, id(op.flow and op.flow.loop), width


def _candidates(text: str, start: int) -> Iterator[tuple[int, int]]:
    """The length of each word that is repeated from here, and how often it comes."""
    again = start
    for _ in range(_MOST_GUESSES):
        again = text.find(text[start : start + _OPENING], again + 1, start + _LONGEST_TURN)
        if again < 0:
            return
        word, times = text[start:again], 1
        while text.startswith(word, start + times * len(word)):
            times += 1
        if times >= _FEWEST_TURNS:
            yield len(word), times


def _edges_cut(steps: Sequence[Operation], at: int, length: int) -> int:
    """A word can be read from any of its letters. A turn begins where the least is handed on."""
    before = set(steps[at - length : at])
    return len({tensor for op in steps[at : at + length] for tensor in op.inputs if tensor.op in before})


def with_repeats_folded(groups: list[Group], opened: Collection[str]) -> list[Group]:
    """Opening a repeat shows one turn, the first that holds the name, and folds those before it and after."""
    lone = {group.ops[0]: group for group in groups if group.kind == "node"}
    folds = []
    for turns in repeats_in(list(lone)):
        shown = {next((n for n, turn in enumerate(turns) if is_opened(turn, [name])), None) for name in opened}
        for is_shown, run in groupby(enumerate(turns), lambda pair: pair[0] in shown):  # noqa: B023
            if not is_shown:
                folds.append(_fold([turn for _, turn in run], lone))
    return with_folds(groups, folds)


def _fold(turns: list[Turn], lone: dict[Operation, Group]) -> Group:
    steps = [op for turn in turns for op in turn]
    inside = set(steps)
    used = [tensor.op for op in steps for tensor in op.inputs]
    constants = [
        op
        for op in dict.fromkeys([*used, *steps[0].graph.operations[steps[0].id : steps[-1].id]])
        if op in lone
        and op.op_def.role == "constant"
        and all(u in inside or is_training(u) for u in op.outputs[0].users)
    ]
    constants = [op for op in constants if not shell_name(op)]
    fold = joined("repeat", steps[0].name, [lone[op] for op in (*steps, *constants)])
    fold.times = len(turns)
    return fold
