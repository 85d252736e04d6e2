"""The setting that must come before NumPy loads, in the `tfsh` process and in the kernel's."""

import os


def prepare_numpy() -> None:
    if not {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"} & os.environ.keys():
        os.environ.setdefault("OPENBLAS_DEFAULT_NUM_THREADS", "1")  # tfsh/ops/core/cores.py says why.
