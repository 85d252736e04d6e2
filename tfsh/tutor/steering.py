"""The commands that leave tfsh or move through a course, and how to put something else in their place."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from tfsh.catalog import Command

OF_LESSONS = ("lesson", "task", "hint", "check", "solution", "skip", "back", "handin")
# What is no part of the work, and what a set-up or a replay must not do.
STEERING = ("quit", "exit", *OF_LESSONS)


def _do_nothing(*values: object, **options: object) -> None:
    pass


def muted(
    commands: Mapping[str, Command], words: Collection[str], instead: Callable[..., None] = _do_nothing
) -> dict[str, Command]:
    """The commands, with these doing nothing, or calling `instead`."""
    return {word: each._replace(call=instead) if word in words else each for word, each in commands.items()}
