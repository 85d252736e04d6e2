"""How many cores a matrix product uses.

OpenBLAS's threads spin while they wait for each other. When another program holds a core, as on a
server that a class shares, that makes small products ten times slower. So the `tfsh` command starts
OpenBLAS with one thread, and only a product that is large enough to gain gets them all.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

from tfsh.graph.opdef import Array
from tfsh.interrupts import stoppable

PRODUCTS = frozenset(("MatMul", "BatchMatMul", "BatchMatMulV2", "SparseMatMul"))

# The two factors' element counts, multiplied. Two matrices of 724 by 724 reach it.
_LARGE = 1 << 38


def widened_when_large(multiply: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    if os.environ.get("OPENBLAS_DEFAULT_NUM_THREADS") != "1" or "OPENBLAS_NUM_THREADS" in os.environ:
        return stoppable(multiply)  # The user, or the program around a Workspace, has chosen.

    def product(a: Array, b: Array) -> Array:
        if a.size * b.size < _LARGE:
            return multiply(a, b)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        with _openblas().limit(limits=cores):
            return stoppable(multiply)(a, b)

    return product


@functools.cache
def _openblas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(internal_api="openblas")
