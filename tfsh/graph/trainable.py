"""What a graph remembers of imported variables, whose file did not say whether they are trainable."""

from __future__ import annotations

from tfsh.graph.nodes import Variable


class TrainableGuesses:
    def __init__(self) -> None:
        self.guessed: set[Variable] = set()  # counted as trainable only because they hold floats
        self.taken: list[Variable] = []  # those that an optimizer has just chosen by itself, until it is reported
