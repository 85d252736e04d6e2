"""The modules of rules, each loaded at its first use. They name ops, for which the first prompt must not wait."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

_BUILDING = ("broadcasts", "models", "nodes")
_RUNNING = ("dropout", "idle", "inputs", "keeping", "plans", "sessions", "training")


def _load(name: str) -> ModuleType:
    if name not in (*_BUILDING, *_RUNNING):
        raise AttributeError(name)
    module = importlib.import_module(f"tfsh.advice.{'building' if name in _BUILDING else 'running'}.{name}")
    globals()[name] = module
    return module


if TYPE_CHECKING:
    from tfsh.advice.building import broadcasts, models, nodes
    from tfsh.advice.running import dropout, idle, inputs, keeping, plans, sessions, training

    __all__ = ["broadcasts", "dropout", "idle", "inputs", "keeping", "models", "nodes", "plans", "sessions", "training"]
else:
    __getattr__ = _load
