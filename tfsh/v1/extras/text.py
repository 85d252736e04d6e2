"""`tf.compat`: between text and bytes, whichever of the two is given."""

from __future__ import annotations

from tfsh.errors import TfshTypeError
from tfsh.graph.wording import shown

__all__ = ["as_bytes", "as_str", "as_str_any", "as_text"]


def as_bytes(bytes_or_text: object, encoding: str = "utf-8") -> bytes:
    return bytes_or_text if isinstance(bytes_or_text, bytes) else as_text(bytes_or_text).encode(encoding)


def as_text(bytes_or_text: object, encoding: str = "utf-8") -> str:
    if not isinstance(bytes_or_text, str | bytes):
        message = f"{shown(bytes_or_text)} is neither text nor bytes"
        raise TfshTypeError("bad-argument", message, help="tf.compat.as_str_any takes any value")
    return bytes_or_text if isinstance(bytes_or_text, str) else bytes_or_text.decode(encoding)


as_str = as_text


def as_str_any(value: object) -> str:
    return as_text(value) if isinstance(value, bytes) else str(value)
