"""Arguments that TensorFlow takes under two names, a newer and an older one."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError


def either_name(**both: Any) -> Any:
    """The value that was given, from ``either_name(axis=axis, dim=dim)``. The newer name comes first."""
    (newer, value), (older, older_value) = both.items()
    if value is not None and older_value is not None:
        message = f"`{older}` is the older name of `{newer}`, and both were given"
        raise TfshValueError("bad-argument", message, help=f"leave out `{older}`")
    return older_value if value is None else value
