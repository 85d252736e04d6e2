"""Runs a Python file as `python` would, with `import tensorflow` answered by tfsh."""

from __future__ import annotations

import builtins
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType

import numpy as np

from tfsh.graph.current import set_for_the_process
from tfsh.output import Output
from tfsh.v1 import modules, sites
from tfsh.v1.process import PythonContext


def run_file(file: str, arguments: Sequence[str], output: Output) -> int:
    """Give the exit status."""
    path = os.path.abspath(file)
    set_for_the_process(PythonContext(output))
    sys.meta_path.insert(0, modules.Finder("tensorflow"))
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=path, __builtins__=builtins)
    sys.argv = [file, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    np.set_printoptions(legacy="1.25")
    with open(path, "rb") as stream:
        data = stream.read()
    try:
        code = compile(data, path, "exec", dont_inherit=True)
        sites.register(code, sites.source_of(importlib.util.decode_source(data), path))
        with np.errstate(all="ignore"):
            exec(code, vars(main))
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        if diagnostic := getattr(error, "diagnostic", None):
            output.report(diagnostic)
        return 1
    return 0
