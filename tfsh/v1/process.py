"""The context of a Python program. As in TensorFlow, nothing is taken back, and no session opens by itself."""

from __future__ import annotations

import sys

from tfsh.errors import Span, TfshValueError
from tfsh.graph.journal import NoJournal
from tfsh.output import Output
from tfsh.runtime.context import Context
from tfsh.runtime.session import Session
from tfsh.v1.sites import program_frame, site_of


class PythonContext(Context):
    def __init__(self, output: Output) -> None:
        super().__init__(output, NoJournal())
        self.last_session: Session | None = None

    @property
    def site(self) -> Span | None:
        """The program's expression that is being evaluated."""
        return site_of(program_frame(sys._getframe(1)))

    @site.setter
    def site(self, span: Span | None) -> None:
        """Python's own frames say where the program is."""

    @property
    def session(self) -> Session:
        if session := self.chosen_session:
            return session
        raise TfshValueError(
            "no-session",
            "this needs a session to run in, and none is the default",
            help="do it inside `with tf.Session():`, or name one, as in `x.eval(session=sess)` or `sess.run(x)`",
        )
