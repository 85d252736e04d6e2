"""What a check looks at: `student`, `given` and `work`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from tfsh.graph.nodes import Operation
from tfsh.lang.calls import UserFunction
from tfsh.tutor.checks.comparing import unmet
from tfsh.tutor.checks.record import FinishedRun, Record
from tfsh.tutor.checks.scratch import Scratch


class _AnyName(tuple[str, ...]):
    def __contains__(self, name: object) -> bool:
        return True


class Names:
    """Shell names as attributes. Asking for one that is not bound fails the check."""

    def __init__(self, names: Mapping[str, Any], missing: str) -> None:
        self.__names = names
        self.__missing = missing
        self.MEMBERS = _AnyName(names)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Python's own questions, such as NumPy's for `__array__`
            raise AttributeError(name)
        if name not in self.__names:
            raise unmet(self.__missing.format(name))
        return self.__names[name]


def shielded(given: Mapping[str, Any], shell_names: dict[str, Any]) -> dict[str, Any]:
    """The set-up's names. Its functions see these while they run, whatever the student has bound since."""

    def shield(function: UserFunction) -> Callable[..., Any]:
        def call(*values: Any, **options: Any) -> Any:
            students = dict(shell_names)
            shell_names.clear()
            shell_names.update(given)
            try:
                return function(*values, **options)
            finally:
                shell_names.clear()
                shell_names.update(students)

        return call

    return {name: shield(value) if isinstance(value, UserFunction) else value for name, value in given.items()}


class Work:
    """What the student has done since the task was set up."""

    MEMBERS = ("names", "nodes", "runs", "printed", "written", "summaries", "trained", "errors", "warnings", "commands")

    def __init__(self, record: Record, scratch: Scratch, names: list[str], nodes: list[Operation]) -> None:
        self.names = names
        self.nodes = nodes
        self.printed = "\n".join(record.printed)
        self.written = list(record.written)
        self.summaries = list(record.summaries)
        self.trained = [each for each in record.training.stepped if each.trainable]
        self.errors = [word for error in record.errors for word in (error.name, error.kind)]
        self.warnings = list(record.warnings)
        self.commands = list(record.commands)
        self._record = record
        self._scratch = scratch

    @property
    def runs(self) -> list[FinishedRun]:
        return [FinishedRun(*map(self._scratch.copy, run)) for run in self._record.runs]
