"""Where a program's output goes. `tfsh.display` has the plain and the terminal implementation."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Protocol, TypeVar

from tfsh.errors import Diagnostic

T = TypeVar("T")


class Output(Protocol):
    def print(self, text: str, end: str = "\n") -> None:
        """A line on standard output, as `print` writes it."""

    def echo(self, value: object) -> None:
        """The value of an expression statement, or one fetch of a `run` statement."""

    def show(self, view: object) -> None:
        """What a command returned: a view of `tfsh.display`, a string, or a list of these."""

    def log(self, text: str) -> None:
        """A line on standard error, such as that of a Print op."""

    def report(self, diagnostic: Diagnostic) -> None:
        """An error or a warning, on standard error."""

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        """The turns of an outermost loop, unchanged. A terminal shows progress once they take long."""


class Silence:
    """An output that shows nothing."""

    def print(self, text: str, end: str = "\n") -> None:
        pass

    def echo(self, value: object) -> None:
        pass

    def show(self, view: object) -> None:
        pass

    def log(self, text: str) -> None:
        pass

    def report(self, diagnostic: Diagnostic) -> None:
        pass

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        return turns


class OutputClosed(BaseException):
    """Standard output takes no more: its pipe is closed or its disk is full. Like Ctrl-C, this stops everything."""

    def __init__(self, reason: OSError) -> None:
        super().__init__(reason)
        self.reason = reason


def flush_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        raise OutputClosed(error) from None
