"""Checks that a function leaves to the run, because static shapes cannot settle them."""

from __future__ import annotations

from typing import Any

from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.library.control_flow import cond
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import no_op
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.reporting.printing import ASSERT


def checked_in_run(
    condition: Tensor, data: list[Any], name: str | None = None, summarize: int | None = None
) -> Operation:
    """An operation that stops a run in which the condition is false, and shows `data`."""
    with name_scope(name, "Assert"):
        if {convert(each).dtype for each in data} <= {dtypes.string, dtypes.int32}:
            return build(ASSERT, condition, data, summarize=summarize)
        # Other data may lie on a GPU, from which it is to be fetched only if the check fails.
        holds = convert(condition, "Condition")
        return cond(holds, no_op, lambda: build(ASSERT, holds, data, summarize=summarize), name="AssertGuard").op
