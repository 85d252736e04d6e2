"""Tells the adviser what a Python program does with each result, as the language's interpreter does for its own.

No code is rewritten or traced. When a call returns, its frame gives the place, and the syntax tree the result's fate.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from types import FrameType
from typing import Any

import tfsh.graph
from tfsh.advice.adviser import Adviser
from tfsh.advice.policy import StrictWarning
from tfsh.errors import Diagnostic, Span
from tfsh.graph.aliases import NODES, give_alias, rebind
from tfsh.graph.nodes import Tensor, Variable
from tfsh.runtime.context import Context
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan
from tfsh.v1.fates import Fate, Target, fate_of, loop_around
from tfsh.v1.naming import name_globals
from tfsh.v1.sites import program_frame, program_frames, site_of

# The operators and methods of nodes are here. They only pass a result on, where other code may call many functions.
_PASSING_ON = os.path.dirname(tfsh.graph.__file__) + os.sep
_FOLLOWED = (*NODES, list, tuple)


class _Frames:
    """The program, as its running frames show it."""

    @property
    def names(self) -> Mapping[str, Any]:
        names: dict[str, Any] = dict(vars(sys.modules["__main__"]))
        for frame in reversed(list(_running())):
            names |= {**frame.f_globals, **frame.f_locals}
        return names

    @property
    def loop(self) -> Span | None:
        loops = [loop for frame in _running() if (site := site_of(frame)) and (loop := loop_around(site))]
        return loops[-1] if loops else None

    @property
    def in_loop(self) -> bool:
        return self.loop is not None


def _running() -> Iterator[FrameType]:
    """The frames up to that of a file or a cell. Any beyond it belong to whatever runs the program."""
    for frame in program_frames():
        yield frame
        if _is_top(frame):
            return


def _is_top(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>"


class PythonAdviser(Adviser):
    _asks_for_site_within = 16  # Finding the frame costs a sixth of a small run, so a long loop seldom does.

    def __init__(self, context: Context) -> None:
        self._frames = _Frames()
        self._thread = threading.get_ident()
        super().__init__(context, self._frames, context.output.report)

    def warn(self, found: Diagnostic | None) -> None:
        try:
            super().warn(found)
        except StrictWarning as error:  # The program's `except Exception` must not catch it.
            self.policy.show(error.diagnostic)
            self.policy.mode = "off"
            raise SystemExit(1) from None

    @contextlib.contextmanager
    def following(self, names: Mapping[str, Any]) -> Iterator[None]:
        """Around a whole program. What an error has cut short is not blamed for being unfinished."""
        try:
            yield
        except (Exception, SystemExit) as stop:
            name_globals(names)
            if isinstance(stop, SystemExit) and not stop.code:
                self.ends()
            else:
                self._look_at_new_nodes()
            raise
        name_globals(names)
        self.ends()

    def ends(self) -> None:
        self.statement_ends()
        self.program_ends()
        self.file_ends()

    def call_returned(self, result: object, is_named: bool) -> None:
        super().call_returned(result, is_named)
        if not issubclass(type(result), _FOLLOWED) and not hasattr(type(result), "flat_map"):
            return
        frame: Any = sys._getframe(1)
        while frame.f_code.co_filename.startswith(_PASSING_ON):
            frame = frame.f_back
        made_at = site = site_of(frame)
        if site is None:
            return
        fate = fate_of(site)
        # `return tf.matmul(...)` leaves it to the caller. That may be `map`, say, so the names must agree.
        while fate.kind == "returned" and (outer := site_of(frame.f_back)):
            if fate_of(outer).called != frame.f_code.co_name:
                return
            frame, site, fate = frame.f_back, outer, fate_of(outer)
        if fate.kind == "discarded":
            self.discarded(result, self._count_before(made_at), site)
        elif fate.sides and isinstance(result, Tensor):
            self._augment(result, fate)
        if fate.target:
            _bind(fate.target, result, frame)
        if _is_top(frame) and fate.kind != "used":  # A cell may be the last, so its warnings cannot wait.
            self._look_at_new_nodes(has_names=True)

    def _count_before(self, site: Span | None) -> int:
        """How many nodes there were before the newest ones, which were made at this site."""
        made = next((index for index, op in enumerate(reversed(self._new)) if op.site != site), len(self._new))
        return self.nodes_made - made

    def _augment(self, result: Tensor, fate: Fate) -> None:
        left = result
        while left.op.inputs and left.op.call is result.op.call:
            left = left.op.inputs[0]
        if isinstance(variable := left.variable, Variable) and fate.sides:
            self.augmented(variable, result, *fate.sides)

    def _look_at_new_nodes(self, has_names: bool = False) -> None:
        if (self._new or self._growth.built) and not has_names and (frame := program_frame()):
            name_globals(frame.f_globals)
        super()._look_at_new_nodes()

    def _loop(self) -> Span | None:
        return self._frames.loop

    def _look_at_run(self, session: Session, plan: Plan) -> None:
        if threading.get_ident() == self._thread:  # The rules follow one sequence of runs.
            super()._look_at_run(session, plan)


def _bind(target: Target, value: Any, frame: FrameType) -> None:
    if isinstance(target, tuple):
        if isinstance(value, list | tuple) and len(value) == len(target):
            for part, item in zip(target, value, strict=True):
                _bind(part, item, frame)
    elif target and isinstance(value, NODES):
        if is_global := _is_top(frame) and "." not in target:
            rebind(target, frame.f_globals.get(target), value)
        give_alias(value, target, is_global=is_global)
