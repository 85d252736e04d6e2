"""`tf.app.run`: reads the flags, and calls the program's `main`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from tfsh.v1.modules import module_at

__all__ = ["run"]


def run(main: Callable[[list[str]], Any] | None = None, argv: Sequence[str] | None = None) -> NoReturn:
    """`main` gets the words that are no known flag, after the program's name. Its result is the exit status."""
    flags, words = module_at("flags"), list(sys.argv if argv is None else argv)
    if any(f"--{name}" in words and name not in flags.FLAGS for name in ("help", "helpfull")):
        print(f"{sys.modules['__main__'].__doc__ or f'usage: {words[0]} [flags]'}\n{flags.FLAGS.get_help()}")
        sys.exit(0)
    try:
        rest = flags.FLAGS(words, known_only=True)
    except flags.Error as fault:
        sys.exit(f"{words[0]}: {fault}")
    sys.exit((main or sys.modules["__main__"].main)(rest))
