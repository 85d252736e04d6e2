"""How much a sandboxed program may use, and the errors for using more."""

from __future__ import annotations

import argparse
import contextlib
from typing import NamedTuple

from tfsh.errors import LimitError
from tfsh.limits import IN_BROWSER, in_units

OUTPUT_CHARACTERS = 1_000_000
_LARGEST_AMOUNT = 100_000


class Allowance(NamedTuple):
    # Of the processor's time, so that a busy machine changes no grade. A browser is several times slower.
    seconds: float = 60 if IN_BROWSER else 10
    megabytes: float = 1000  # beyond what tfsh itself takes

    @property
    def bytes(self) -> int:
        return int(self.megabytes * 1e6)

    def out_of_time(self) -> LimitError:
        message = f"stopped at the time limit of {self.seconds:g} s"
        return LimitError("too-slow", message, help="look for a loop that never ends, or allow more with --time")

    def all_out_of_time(self, allowances: int) -> LimitError:
        message = f"stopped at the time limit of {allowances * self.seconds:g} s for all of a task's statements"
        return LimitError("too-slow", message, help="`lesson restart` clears the earlier tries")

    def out_of_memory(self) -> LimitError:
        message = f"stopped at the memory limit of {in_units(self.bytes)}"
        return LimitError("too-large", message, help="check the sizes, or allow more with --memory")


def too_much_output() -> LimitError:
    message = f"stopped at the output limit of {OUTPUT_CHARACTERS:,} characters"
    return LimitError("too-large", message, help="print less: in a loop, only every hundredth turn")


def add_allowance_options(parser: argparse.ArgumentParser, subject: str) -> None:
    usual = Allowance()
    purpose = f"the processor time that {subject} may take (%(default)s)"
    parser.add_argument("--time", type=_amount, default=usual.seconds, metavar="SECONDS", help=purpose)
    purpose = f"the memory that {subject} may take (%(default)s)"
    parser.add_argument("--memory", type=_amount, default=usual.megabytes, metavar="MB", help=purpose)


def allowance_of(options: argparse.Namespace) -> Allowance:
    return Allowance(options.time, options.memory)


def _amount(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= _LARGEST_AMOUNT:
            return float(text)
    raise argparse.ArgumentTypeError(f"give a number above 0 and up to {_LARGEST_AMOUNT:,}, not {text!r}")
