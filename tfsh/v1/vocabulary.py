"""What a Python program calls things: its own names, its session, TensorFlow and NumPy. It is read from the text."""

from __future__ import annotations

import ast
import re

from tfsh.diagnosis.reading import method_call
from tfsh.errors import Source, Span
from tfsh.v1 import sites

_TENSORFLOW = ("tensorflow", "tensorflow.compat.v1", "tfsh.v1")


class Vocabulary:
    def __init__(self, place: Span | None) -> None:
        self._place = place or Span(Source(""), 0, 0)
        self.tf, self.np = "tf", "np"
        self.defined: set[str] = set()  # by `def`, `class` or `import`
        self.bound: set[str] = set()  # in any way
        self._sessions: list[tuple[int, str]] = []
        for node in ast.walk(sites.tree_of(self._place.source)):
            self._read(node)
        self.bound |= self.defined

    def _read(self, node: ast.AST) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self.bound.add(node.id)
        elif isinstance(node, ast.arg):
            self.bound.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            self.defined.add(node.name)
        elif isinstance(node, ast.alias):
            name = node.asname or node.name
            self.defined.add(name)
            if node.name in _TENSORFLOW:
                self.tf = name
            elif node.name == "numpy":
                self.np = name
                self.bound.add("np")
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Session"):
            parent = sites.parent_of(node)
            target = parent.targets[0] if isinstance(parent, ast.Assign) else getattr(parent, "optional_vars", None)
            self._sessions += [(node.lineno, ast.unparse(target))] if target else []

    @property
    def session(self) -> str:
        """The one that the place runs, or else the last that is opened above it, or the first below."""
        owner, method = method_call(self._place)
        opened = sorted(self._sessions)
        if method == "run" and (not opened or owner in [name for _, name in opened]):
            return owner if opened or "sess" in owner.lower() else "sess"
        above = [name for line, name in opened if line <= self._place.line]
        if opened:
            return above[-1] if above else opened[0][1]
        return f"{self.tf}.get_default_session()" if "Session(" in self._place.source.text else "sess"

    def has_written(self, code: str) -> bool:
        """Whether the program holds this very code, outside its comments."""
        return bool(re.search(rf"^[^#\n]*(?<![\w.]){re.escape(code)}(?!\w)", self._place.source.text, re.M))
