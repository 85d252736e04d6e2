"""`tensorflow` and its submodules, made from the tree of names, and the hook by which `import` finds them."""

from __future__ import annotations

import atexit
import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType, TracebackType
from typing import Any

from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshError
from tfsh.graph.current import is_set_for_the_process, set_for_the_process
from tfsh.runtime.context import current_context
from tfsh.v1 import paths
from tfsh.v1.process import PythonContext


class Module(ModuleType):
    """One of TensorFlow's modules. A name is looked up when it is first used, and a program may rebind it."""

    def __init__(self, path: str) -> None:
        super().__init__(paths.join("tensorflow", path), "TensorFlow 1.13.1, as tfsh implements it.")
        self.__path__ = []
        self.__package__ = self.__name__
        self.__spec__ = ModuleSpec(self.__name__, None, is_package=True)
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        value = _find(self._path, name)
        if value is paths.MISSING and name.startswith("_"):  # Python's own tools ask every module for these.
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        if value is paths.MISSING:
            from tfsh.v1.missing import MissingName, lacking

            raise lacking(MissingName, paths.join(self._path, name), dir(self))
        setattr(self, name, value)
        if isinstance(value, Module) and sys.modules.get(self.__name__) is self:
            sys.modules[f"{self.__name__}.{name}"] = value  # as `from ... import` of a submodule would
        return value

    def __dir__(self) -> list[str]:
        found = {*vars(self)} - {"_path"}
        for place in paths.places_of(self._path):
            found |= {*paths.children(True).get(place, ()), *getattr(_extras(place), "__all__", ())}
        return sorted(found)

    def __repr__(self) -> str:
        return f"<module {self.__name__!r} from tfsh>"


def _find(path: str, name: str) -> Any:
    """The whole library is loaded only for a name that the index lacks, and that is no probe such as `_x`."""
    for is_whole in (False,) if name.startswith("_") else (False, True):
        for place in paths.places_of(path):
            full = paths.join(place, name)
            if (value := paths.value_at(full, is_whole)) is not paths.MISSING:
                return value
            if full in paths.MESSAGES:
                return getattr(importlib.import_module("tfsh.graph.messages"), name)
            if full in paths.children(is_whole):
                return module_at(paths.SAME.get(full, full))
            if not name.startswith("_") and name in getattr(extras := _extras(place), "__all__", ()):
                return getattr(extras, name)
    return paths.MISSING


def _extras(path: str) -> ModuleType | None:
    return importlib.import_module(f"tfsh.v1.extras.{paths.EXTRAS[path]}") if path in paths.EXTRAS else None


@functools.cache
def module_at(path: str) -> Module:
    return Module(path)


def root() -> Module:
    """`tensorflow` itself. From its first use on, the process has a default graph."""
    if not is_set_for_the_process():
        context = PythonContext(PlainOutput())
        set_for_the_process(context)
        atexit.register(context.adviser.ends)
        if sys.excepthook is sys.__excepthook__:
            sys.excepthook = _report_uncaught
    return module_at("")


def _report_uncaught(kind: type[BaseException], exception: BaseException, trace: TracebackType | None) -> None:
    """For a program that `python` itself runs. Only tfsh's errors get its report there."""
    if not isinstance(exception, TfshError):
        return sys.__excepthook__(kind, exception, trace)
    from tfsh.v1.report import as_error

    return current_context().output.report(as_error(exception).diagnostic)


def forget() -> None:
    """Drop what an earlier program may have changed: the names that it rebound, and its flags."""
    module_at.cache_clear()
    for name in [each for each in sys.modules if each.partition(".")[0] == "tensorflow"]:
        del sys.modules[name]
    sys.modules.pop(f"tfsh.v1.extras.{paths.EXTRAS['flags']}", None)


class Finder:
    """Answers `import tensorflow`, and the import of any module inside it."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name != "tensorflow" and not name.startswith("tensorflow."):
            return None
        module: Any = root()
        for part in name.split(".")[1:]:
            found = _find(module._path, part)
            if not isinstance(found, Module):
                from tfsh.v1.missing import MissingModule, lacking

                raise lacking(MissingModule, paths.join(module._path, part), dir(module))
            module = found
        return ModuleSpec(name, self, loader_state=module, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's own empty module will do, since `exec_module` puts the real one in its place."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state
