"""`tensorflow` and its submodules, made from the tree of names, and the hook by which `import` finds them."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tfsh.display.plain import PlainOutput
from tfsh.graph.current import is_set_for_the_process, set_for_the_process
from tfsh.v1 import paths
from tfsh.v1.process import PythonContext

_MISSING: Any = object()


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
        if value is _MISSING:
            from tfsh.v1.missing import no_such_name

            raise no_such_name(self, self._path, name)
        setattr(self, name, value)
        return value

    def __dir__(self) -> list[str]:
        found = {*vars(self)} - {"_path"}
        for place in paths.places_of(self._path):
            found |= {*paths.children().get(place, ()), *getattr(_extras(place), "__all__", ())}
        return sorted(found)

    def __repr__(self) -> str:
        return f"<module {self.__name__!r} from tfsh>"


def _find(path: str, name: str) -> Any:
    for place in paths.places_of(path):
        whole = paths.join(place, name)
        if whole in paths.values():
            return paths.values()[whole]
        if whole in paths.children():
            return module_at(paths.SAME.get(whole, whole))
        if not name.startswith("__") and name in getattr(extras := _extras(place), "__all__", ()):
            return getattr(extras, name)
    return _MISSING


def _extras(path: str) -> ModuleType | None:
    return importlib.import_module(f"tfsh.v1.extras.{paths.EXTRAS[path]}") if path in paths.EXTRAS else None


@functools.cache
def module_at(path: str) -> Module:
    return Module(path)


def root() -> Module:
    """`tensorflow` itself. From its first use on, the process has a default graph."""
    if not is_set_for_the_process():
        set_for_the_process(PythonContext(PlainOutput()))
    return module_at("")


class Finder:
    """Answers `import PACKAGE`, and the import of any module inside it."""

    def __init__(self, package: str) -> None:
        self.package = package

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name != self.package and not name.startswith(f"{self.package}."):
            return None
        module: Any = root()
        try:
            for part in name[len(self.package) :].split(".")[1:]:
                module = getattr(module, part)
        except AttributeError:
            return None
        if not isinstance(module, ModuleType):
            return None
        return ModuleSpec(name, self, loader_state=module, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's own empty module will do, since `exec_module` puts the real one in its place."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state
