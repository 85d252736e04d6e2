"""The classes of `tf.errors` that tfsh never raises, but that a program may name in an `except`, or raise itself."""

from __future__ import annotations

from tfsh.errors import ERROR_KINDS, OpError

__all__ = list(ERROR_KINDS[1:])
globals().update({kind: type(kind, (OpError,), {"kind": kind}) for kind in __all__})
