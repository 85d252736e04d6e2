"""The settings that come before NumPy loads, in the `tfsh` process and in the kernel's."""

import gc
import os

_MEMORY_TO_REUSE = 31 << 20  # bytes. glibc heeds no more than 32 MB.


def prepare_collector() -> None:
    """Python's collector would spend a fifth of the start on looking through modules that are all in use."""
    gc.set_threshold(200_000, 20, 20)


def prepare_numpy() -> None:
    if not {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"} & os.environ.keys():
        os.environ.setdefault("OPENBLAS_DEFAULT_NUM_THREADS", "1")  # tfsh/ops/core/cores.py says why.
    # glibc gives freed memory back to the system, beyond twice the largest block that it has seen freed. A training
    # step would then spend a quarter of its time on getting the same pages again. This block is never touched.
    bytes(_MEMORY_TO_REUSE)
