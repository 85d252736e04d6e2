"""Say why a training goes badly, from its samples alone. A false alarm costs more than a miss.

A cause is named before its effects: too high a rate kills relus, and dead relus leave tiny gradients and updates.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from tfsh.display.learning.symptoms import NEARLY_ALL, STEEP, times
from tfsh.display.learning.training import LayerSample, Sample, Training

_RECENT = 5  # samples; one batch alone is too noisy
_ENOUGH_STEPS = 20
_LITTLE_GAIN = 0.85  # the share of the first loss that is left
_MOST = 0.6
_LEAP = 3.0  # times the first loss
_HUGE_UPDATE = 0.3
_TINY_UPDATE = 1e-4
_CLEAR_SLOPE = 1e-3
_NEAR_ZERO = 1e-4
_CLEAR_LOSS = 0.1
_DEEP = 4  # layers of sigmoids or tanhs, among which a gentler fading is suspect too


class Verdict(NamedTuple):
    kind: str  # cut, rate-too-high, not-finite, dead, saturated, vanishing or rate-too-low
    layer: int | None
    text: str


class LayerReport(NamedTuple):
    name: str
    first_gradient: float | None
    lately: LayerSample


class Report(NamedTuple):
    name: str
    loss: str
    steps: int
    curve: list[tuple[int, float]]  # steps and their losses
    layers: list[LayerReport]
    verdicts: list[Verdict]


def report_on(training: Training) -> Report:
    samples = training.samples
    curve = [(each.step, each.loss) for each in samples if each.loss is not None]
    lately = [_typical(samples[-_RECENT:], index) for index in range(len(training.layers))]
    cuts = [Verdict("cut", index, layer.cut) for index, layer in enumerate(training.layers) if layer.cut]
    firsts = [_first_gradient(samples, index) for index in range(len(lately))]
    layers = [LayerReport(layer.name, firsts[at], lately[at]) for at, layer in enumerate(training.layers)]
    is_stalled = _is_stalled([loss for _, loss in curve if math.isfinite(loss)])
    causes = list(_wild(training, curve, is_stalled or any((each.dead or 0) >= _MOST for each in lately)))
    if not causes and training.steps >= _ENOUGH_STEPS:
        causes = list(_idle(training, lately, is_stalled)) or list(_vanishing(training, firsts, is_stalled))
        causes = causes or (list(_crawling(samples[0], lately)) if is_stalled and not cuts else [])
    return Report(training.name, training.loss, training.steps, curve, layers, [*cuts, *causes])


def _first_gradient(samples: Sequence[Sample], index: int) -> float | None:
    """Behind weights that start at zero, the very first is zero too."""
    sizes = [each.layers[index].gradient for each in samples[:3]]
    return next(filter(None, sizes), sizes[0])


def _median(values: Iterable[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    return next((each for each in known if math.isnan(each)), median(known)) if known else None


def _typical(samples: Sequence[Sample], index: int) -> LayerSample:
    gradient, weight, update, _, saturated = map(_median, zip(*(each.layers[index] for each in samples), strict=True))
    return LayerSample(gradient, weight or 0.0, update, samples[-1].layers[index].dead, saturated)


def _is_stalled(losses: list[float]) -> bool:
    return len(losses) > _RECENT and median(losses[-_RECENT:]) > losses[0] - (1 - _LITTLE_GAIN) * abs(losses[0])


def _wild(training: Training, curve: list[tuple[int, float]], is_harmed: bool) -> Iterator[Verdict]:
    """Steps that overshoot: the loss leaps, or the weights are thrown about, and nothing is learned."""
    finite = [loss for _, loss in curve if math.isfinite(loss)]
    is_spoiled = len(finite) < len(curve)
    # To weights that start at zero, any first steps are huge.
    sized = [at for at, layer in enumerate(training.samples[0].layers) if layer.weight]
    updates = [each.layers[at].update or 0.0 for each in training.samples for at in sized]
    updates = [size for size in updates if math.isfinite(size)] or [0.0]
    start, peak = max(finite[:1], default=0.0), max(finite, default=0.0)
    is_shaken = max(updates) > _HUGE_UPDATE
    has_leapt = start > 0 and (peak > _LEAP * start if is_shaken else peak > STEEP * max(finite[:2]))
    is_thrown = median(updates) > _HUGE_UPDATE / 3 and training.steps >= _ENOUGH_STEPS
    if (has_leapt or is_thrown) and (is_spoiled or is_harmed):
        sign = f"the loss leapt from {start:.3g} to {peak:.3g}" if has_leapt else "the loss does not settle"
        change = times(max(updates)) if max(updates) >= 2 else f"{max(updates):.0%} of"
        sign += f", and one step moved a layer by {change} its size" * (is_shaken or is_thrown)
        yield Verdict("rate-too-high", None, f"the rate is too high: {sign}; try a tenth of it")
    elif is_spoiled:
        step, loss = next(point for point in curve if not math.isfinite(point[1]))
        yield Verdict("not-finite", None, f"the loss was {loss} by step {step:,}; `backprop` shows where that begins")


def _idle(training: Training, lately: list[LayerSample], is_stalled: bool) -> Iterator[Verdict]:
    """The first layer whose units pass nothing. The layers after it only follow suit."""
    for index, (facts, layer) in enumerate(zip(training.layers, lately, strict=True)):
        if layer.dead is not None and layer.dead >= (_MOST if is_stalled else NEARLY_ALL):
            kind, share, state = "dead", layer.dead, "off for every input"
        elif layer.saturated and layer.saturated >= NEARLY_ALL and _is_held_back(training, lately, index, is_stalled):
            kind, share, state = "saturated", layer.saturated, "saturated"
        else:
            continue
        amount = "all" if share == 1 else "nearly all" if share >= NEARLY_ALL else "most"
        passing = "no" if share == 1 and kind == "dead" else "little"
        yield Verdict(kind, index, f"{amount} of its {facts.bend} are {state}, so {passing} gradient gets back")
        return


def _is_held_back(training: Training, lately: list[LayerSample], index: int, is_stalled: bool) -> bool:
    """Whether a layer's saturation does harm. It is also how a model that has learned comes to be sure."""
    first, last = training.samples[0], training.samples[-1]
    if index + 1 == len(lately):
        return is_stalled and (last.loss or 0) > _CLEAR_LOSS
    # The later layers may lower the loss by themselves, behind one that has never had a chance to move.
    began_so = (first.layers[index].saturated or 0) >= NEARLY_ALL
    return is_stalled or (began_so and (lately[index].update or 0) < _TINY_UPDATE)


def _vanishing(training: Training, firsts: list[float | None], is_stalled: bool) -> Iterator[Verdict]:
    """The first gradients show it. Later the last layer's fades too, once that has learned the little that it can."""
    known = [(index, size) for index, size in enumerate(firsts) if size]
    squashing = sum(layer.bend in ("sigmoids", "tanhs") for layer in training.layers)
    if len(known) < 3 or known[-1][1] < (STEEP / 10 if squashing >= _DEEP and is_stalled else STEEP) * known[0][1]:
        return
    (first, early), (last, late) = known[0], known[-1]
    # Adam makes up for a tiny gradient, and then there may be no harm.
    if is_stalled or all((each.layers[first].update or 0) < _TINY_UPDATE for each in training.samples):
        text = f"the gradient vanishes on its way back: here it began {times(late / early)} smaller than at"
        cure = "try relu, or fewer layers" if squashing > 1 else "try larger initial weights"
        yield Verdict("vanishing", first, f"{text} {training.layers[last].name}; {cure}")


def _crawling(first: Sample, lately: list[LayerSample]) -> Iterator[Verdict]:
    """A model that has finished learning moves little too, but then its gradients have faded."""
    if not any((each.gradient or 0) > _CLEAR_SLOPE for each in lately):
        return
    # Weights that began at zero are only the sum of their steps, so their size says more than their updates.
    moved = [(now, then.weight) for now, then in zip(lately, first.layers, strict=True) if now.update is not None]
    updates = [now.update or 0.0 for now, start in moved if start or now.weight > _NEAR_ZERO]
    if moved and max(updates, default=0.0) < _TINY_UPDATE:
        sign = "the weights have hardly left zero"
        if updates:
            sign = f"a step moves no layer by more than {max(updates):.0e} of its size, where about 1e-03 is usual"
        yield Verdict("rate-too-low", None, f"the rate is too low: there are gradients, yet {sign}")
