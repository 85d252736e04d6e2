"""The rules about input that does not get where it was meant to: feeds that nothing uses, and pairs pulled apart."""

from __future__ import annotations

from tfsh.advice.clues import code_or_gap, mark
from tfsh.advice.running.plans import Watch
from tfsh.errors import Diagnostic, warning
from tfsh.graph.nodes import Tensor
from tfsh.ops.core.conversion import spelling


def unused_feeds(watch: Watch) -> Diagnostic | None:
    """Programs often hand one table of feeds to every run, so only a result made of constants alone counts."""
    results = [each for each in watch.fetches if isinstance(each, Tensor)]
    if not watch.fed or not results or watch.storages or any(op.op_def.stateful for op in watch.ops):
        return None
    # Whoever has built something else on the tensor knows what it is for.
    if any(tensor.users or tensor in results or tensor.op in watch.ops for tensor in watch.fed):
        return None
    fed, result = next(iter(watch.fed)), results[0]
    return warning(
        "unused-feed",
        f"this run used none of its feeds: {result.label} is not built from {fed.label}",
        watch.site,
        labels=[*mark(watch.site, "the feed changes nothing"), *mark(result, "this does not use it")],
        help=f"a feed reaches only what is built from its tensor: write {fed.label} in the expression, "
        "or leave the feed out",
    )


def pairs_pulled_apart(before: Watch, watch: Watch) -> Diagnostic | None:
    """Two runs in a row, each of which takes a new element, and only its own part of that."""
    for op, parts in watch.parts_taken.items():
        earlier = before.parts_taken.get(op)
        if parts and earlier and set(parts).isdisjoint(earlier):
            first, second = earlier[0], parts[0]
            return warning(
                "pairs-pulled-apart",
                f"each run takes the next element, so this {second.label} does not belong to that {first.label}",
                watch.site,
                labels=[
                    *mark(watch.site, f"this takes {spelling(second)} of a new element"),
                    *mark(before.site, f"this took {spelling(first)}, and dropped the rest of its element"),
                ],
                help=f"fetch both in one run: `run {code_or_gap(first)}, {code_or_gap(second)}`",
            )
    return None
