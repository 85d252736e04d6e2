"""Runs a Python file as `python` would, with `import tensorflow` answered by tfsh."""

from __future__ import annotations

import builtins
import contextlib
import os
import sys
import tokenize
import warnings
from collections.abc import Iterator, Sequence
from types import ModuleType

import numpy as np

from tfsh.graph.current import activated, set_for_the_process
from tfsh.output import OutputClosed
from tfsh.v1 import modules, sites
from tfsh.v1.process import PythonContext

# What NumPy had in TensorFlow 1's time, and has since dropped.
_OLD_NUMPY = {
    "float": float, "int": int, "object": object, "str": str, "complex": complex, "float_": np.float64,
    "Inf": np.inf, "infty": np.inf, "NaN": np.nan, "product": np.prod, "mat": np.asmatrix, "round_": np.round,
    "asscalar": lambda array: array.item(),
}  # fmt: skip


def stand_in_for_tensorflow(context: PythonContext) -> None:
    """From here on `import tensorflow` gives tfsh, and NumPy is as old programs expect it."""
    set_for_the_process(context)
    modules.forget()
    sys.meta_path.insert(0, modules.Finder())
    np.set_printoptions(legacy="1.25")  # A book shows 0.5 where NumPy 2 would print np.float32(0.5).
    vars(np).update(_OLD_NUMPY)
    warnings.filterwarnings("ignore", category=RuntimeWarning, module=r"tfsh\.")


class PythonProgram:
    def __init__(self, file: str, arguments: Sequence[str], context: PythonContext) -> None:
        self.path = os.path.abspath(file)
        self.folder = os.path.dirname(os.path.realpath(file))
        self.argv = [file, *arguments]
        self.context = context
        self.main = ModuleType("__main__")
        vars(self.main).update(__file__=self.path, __builtins__=builtins, __cached__=None)

    def run(self) -> int:
        """Give the exit status, or raise the uncaught error as tfsh reports it. The process is then the program's."""
        self._take_over()
        try:
            with activated(self.context):
                self._execute()
        except SystemExit as stop:
            if isinstance(stop.code, int | None):
                return int(stop.code or 0)
            self.context.output.log(str(stop.code))
            return 1
        except BrokenPipeError as fault:
            raise OutputClosed(fault) from None
        except Exception as exception:
            from tfsh.v1.report import as_error

            error = as_error(exception)
            raise error from (error.__cause__ if error is exception else exception)
        return 0

    def _take_over(self) -> None:
        stand_in_for_tensorflow(self.context)
        sys.modules["__main__"] = self.main
        sys.argv = self.argv
        sys.path.insert(0, self.folder)

    def _execute(self) -> None:
        with open(self.path, "rb") as file:
            code = compile(file.read(), self.path, "exec", dont_inherit=True)
        with tokenize.open(self.path) as decoded:
            text = decoded.read()
        sites.register(code, sites.source_of(text, self.path))
        if "exec(" in text:
            sites.follow_exec()
        with self.context.adviser.following(vars(self.main)):
            exec(code, vars(self.main))


@contextlib.contextmanager
def leaving_no_trace(program_folder: str) -> Iterator[None]:
    """Put the process back as it was afterwards, so that a file, and those beside it, can be run afresh."""
    before = sys.argv, sys.path[:], sys.meta_path[:], sys.modules["__main__"], sys.stdout, sys.stderr
    loaded, folder, numpy_names = set(sys.modules), os.getcwd(), set(vars(np))
    try:
        with np.printoptions():
            yield
    finally:
        sys.argv, sys.path[:], sys.meta_path[:], sys.modules["__main__"], sys.stdout, sys.stderr = before
        os.chdir(folder)
        modules.forget()
        for name in _OLD_NUMPY.keys() - numpy_names:
            vars(np).pop(name, None)
        for name in set(sys.modules) - loaded:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if file.startswith(program_folder + os.sep) and not sites.is_library(file):
                del sys.modules[name]
