"""`tf.flags` and `tf.app.flags`. As in TensorFlow they are Abseil's, and read the command line when first used."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from absl import flags as abseil

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}


class _Flags(abseil.FlagValues):
    def __getattr__(self, name: str) -> Any:
        if name in self and not self.is_parsed():
            self(sys.argv, known_only=True)
        return super().__getattr__(name)


FLAGS = _Flags()  # type: ignore[no-untyped-call]


def _on_our_flags(define: Callable[..., Any]) -> Callable[..., Any]:
    def call(*values: Any, **options: Any) -> Any:
        renamed = {_OLD_KEYWORDS.get(key, key): value for key, value in options.items()}
        return define(*values, **{"flag_values": FLAGS, **renamed})

    return call


_NAMES = [name for name in abseil.__all__ if name.startswith(("DEFINE", "mark_flag", "register_", "validator"))]
globals().update({name: _on_our_flags(getattr(abseil, name)) for name in _NAMES})
Error = abseil.Error
__all__ = ["FLAGS", "Error"]
__all__ += _NAMES
