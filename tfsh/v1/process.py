"""The context of a Python program. As in TensorFlow, nothing is taken back, and no session opens by itself."""

from __future__ import annotations

import sys
import threading
from operator import attrgetter
from typing import Any

from tfsh.errors import Diagnostic, Span, TfshValueError
from tfsh.graph.journal import NoJournal
from tfsh.graph.mentions import Mention
from tfsh.output import Output
from tfsh.runtime.context import Context
from tfsh.runtime.session import Session
from tfsh.v1 import naming, operands
from tfsh.v1.events import PythonAdviser
from tfsh.v1.sites import program_frame, site_of


class _Blocks(threading.local):
    """Each thread has `with` blocks of its own."""

    def __init__(self) -> None:
        self.graphs: list[Any] = []
        self.sessions: list[Any] = []


def _in_python(found: Diagnostic) -> Diagnostic:
    from tfsh.v1.spelling import in_python  # It loads the language's parser, which a right program never needs.

    return in_python(found)


class PythonContext(Context):
    gives_slices = True

    def __init__(self, output: Output) -> None:
        self._blocks = _Blocks()
        super().__init__(output, NoJournal())
        self.adviser = PythonAdviser(self)
        self.policy = self.adviser.policy
        self.policy.spell = _in_python

    # `Context` sets each of these at its start. Here they come from the running thread.
    _graphs: Any = property(attrgetter("_blocks.graphs"), lambda self, stack: None)
    _sessions: Any = property(attrgetter("_blocks.sessions"), lambda self, stack: None)

    @property
    def site(self) -> Span | None:
        """The program's expression that is being evaluated."""
        return site_of(program_frame(sys._getframe(1)))

    @site.setter
    def site(self, span: Span | None) -> None:
        """Python's own frames say where the program is."""

    def mentions(self) -> list[Mention]:
        frame = program_frame(sys._getframe(1))
        site = site_of(frame)
        return operands.mentions(frame, site) if frame and site else []

    name_nodes = staticmethod(naming.name_nodes)

    @property
    def default_session(self) -> Session | None:
        return self.chosen_session

    @property
    def session(self) -> Session:
        if session := self.chosen_session:
            return session
        raise TfshValueError(
            "no-session",
            "this needs a session to run in, and none is the default",
            help="do it inside `with tf.Session():`, or name one, as in `x.eval(session=sess)` or `sess.run(x)`",
        )
