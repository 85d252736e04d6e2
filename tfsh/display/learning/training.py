"""What `monitor` shows, as data: the samples of one model's training, in bounded memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.display.learning.probe import Reading

MOST_SAMPLES = 128
_LONGEST_GAP = 200  # steps
_ENOUGH_PLACES = 100  # A relu is dead once it has been off for so many inputs in a row.


class LayerFacts(NamedTuple):
    name: str
    bend: str  # its activation, in the plural
    cut: str  # why no gradient reaches it, if that is so


class LayerSample(NamedTuple):
    gradient: float | None
    weight: float
    update: float | None
    dead: float | None
    saturated: float | None


class Sample(NamedTuple):
    step: int  # counted from 1
    loss: float | None
    layers: Sequence[LayerSample]


class Training:
    """The first steps are all sampled, and later ones more and more rarely."""

    def __init__(self, name: str, loss: str, layers: list[LayerFacts]) -> None:
        self.name = name
        self.loss = loss
        self.layers = layers
        self.steps = 0
        self.due = 1  # the next step to sample
        self.samples: list[Sample] = []
        self.is_over = False  # its variables have been given new values since
        self._places = [0] * len(layers)
        self._off_for: list[Any] = [0] * len(layers)

    def add(self, loss: float | None, readings: list[Reading]) -> None:
        layers = [
            LayerSample(each.gradient, each.weight, each.update, self._dead_share(index, each), each.saturated)
            for index, each in enumerate(readings)
        ]
        self.samples.append(Sample(self.steps, loss, layers))
        self.due = self.steps + 1 + min(self.steps // 5, _LONGEST_GAP)
        if len(self.samples) > MOST_SAMPLES:
            self._drop_one()

    def _drop_one(self) -> None:
        """The one whose neighbours are closest, so that the curve stays even. The first few tell most, and stay."""
        samples = self.samples
        del samples[min(range(8, len(samples) - 8), key=lambda at: samples[at + 1].step - samples[at - 1].step)]

    def _dead_share(self, index: int, reading: Reading) -> float | None:
        if reading.active is None:
            return None
        if np.shape(self._off_for[index]) != reading.active.shape:
            self._off_for[index] = self._places[index] = 0
        self._places[index] += reading.places
        self._off_for[index] = np.where(reading.active, 0, self._off_for[index] + reading.places)
        return float(np.mean(self._off_for[index] >= min(self._places[index], _ENOUGH_PLACES)))
