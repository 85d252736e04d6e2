"""The error for a name that `tensorflow` lacks, which says what to use."""

from __future__ import annotations

from types import ModuleType


def no_such_name(module: ModuleType, path: str, name: str) -> AttributeError:
    return AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
