"""Route the wires between two rows along horizontal tracks, so that no two ever share a stretch."""

from __future__ import annotations

from itertools import count

from tfsh.display.diagram.tiles import Net


class Run:
    """A wire's way across: down from `start` to its track, along that, and on down to each of its `ends`."""

    __slots__ = ("ends", "first_track", "net", "passes_on", "start", "track")

    def __init__(self, net: Net, start: int, ends: list[int]) -> None:
        self.net = net
        self.start = start
        self.ends = ends
        self.track = -1  # a straight wire needs none
        self.passes_on = False  # it ends on the track of a second run of the same wire,
        self.first_track: Run | None = None  # and this is the first, for that second one

    @property
    def left(self) -> int:
        return min(self.start, *self.ends)

    @property
    def right(self) -> int:
        return max(self.start, *self.ends)


def route(runs: list[Run]) -> int:
    """Give each run a track, adding runs where a wire must sidestep, and return the number of tracks."""
    pending = sorted((run for run in runs if run.left < run.right), key=_turning_order)
    placed: list[Run] = []
    while pending:
        # A wire that comes down a column must turn off it before another turns on to it.
        starts = {run.start: run for run in pending}
        free = (run for run in pending if all(starts.get(end, run) is run for end in run.ends))
        run = next(free, None) or _sidestep(pending, runs)
        pending.remove(run)
        beside = [other.track for other in placed if other.left <= run.right + 1 and run.left <= other.right + 1]
        run.track = max(beside, default=-1) + 1
        placed.append(run)
    return max((run.track + 1 for run in placed), default=0)


def _turning_order(run: Run) -> tuple[bool, int]:
    """Of wires that head the same way, the foremost turns first, so that they nest and do not cross."""
    rightward = run.right - run.start > run.start - run.left
    return rightward, -run.start if rightward else run.start


def _sidestep(pending: list[Run], runs: list[Run]) -> Run:
    """Some wires each wait for another's column. Move one to a free column first, and return that move."""
    wanted = {end for run in pending for end in run.ends if end != run.start}
    run = next(run for run in pending if run.start in wanted)
    taken = {x for other in runs for x in (other.start, *other.ends)}
    near = (run.start + sign * distance for distance in count(1) for sign in (-1, 1))
    column = next(x for x in near if 0 <= x <= max(taken) + 1 and x not in taken)
    first = Run(run.net, run.start, [column])
    first.passes_on = True
    run.start, run.first_track = column, first
    runs.append(first)
    pending.append(first)
    return first
