"""Registers the kernel with Jupyter."""

from __future__ import annotations

import importlib.util
import json
import sys
import tempfile
from pathlib import Path

from tfsh.errors import TfshOSError, TfshRuntimeError

NAME = "tfsh"


def install(prefix: str | None) -> str:
    """Under the prefix, or else for this user alone. Gives the folder that Jupyter finds it in."""
    if importlib.util.find_spec("ipykernel") is None:
        advice = "install it where tfsh is: pip install ipykernel"
        raise TfshRuntimeError("not-supported", "the kernel needs ipykernel, which is not installed", help=advice)
    from jupyter_client.kernelspec import KernelSpecManager

    spec = {
        # With -P, a file beside the notebook, such as random.py, cannot stand in for one of Python's modules.
        "argv": [sys.executable, "-P", "-m", "tfsh.jupyter", "-f", "{connection_file}"],
        "display_name": NAME,
        "language": NAME,
        "metadata": {"debugger": False},
    }
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, NAME)  # Its permissions are copied, and the scratch folder's are private.
            folder.mkdir()
            (folder / "kernel.json").write_text(json.dumps(spec, indent=1), encoding="utf-8")
            return KernelSpecManager().install_kernel_spec(str(folder), NAME, user=prefix is None, prefix=prefix)
    except OSError as fault:
        message = f"cannot register the kernel in {fault.filename}: {fault.strerror}"
        advice = "choose a folder that you may write to, or register it for yourself: tfsh kernel install --user"
        raise TfshOSError("cannot-write", message, help=advice) from None
