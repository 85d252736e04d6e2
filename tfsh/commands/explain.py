"""The `explain` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfsh.catalog import command
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.nodes import Node, Operation, Tensor, Variable
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.view import View


@command("explain", example="guess = const [[1.0], [2.0], [3.0]]\ny = const [1.0, 2.0, 3.0]\nexplain guess - y")
def explain(workspace: Workspace, subject: object) -> list[View]:
    """Show how a tensor got its shape and dtype, with any broadcasting laid out axis by axis."""
    from tfsh.display.explain import Explanation

    return [Explanation(tensor) for tensor in _tensors_of(subject)]


def _tensors_of(subject: object) -> tuple[Tensor, ...]:
    if not isinstance(subject, Node):
        raise TfshTypeError(
            "bad-argument",
            f"`explain` tells how a tensor got its shape, and {subject!r:.40} is a host value",
            help="name one tensor, as in `explain loss`; an array has `.shape` and `.dtype`",
        )
    subject.graph.check_member(subject)
    if not isinstance(subject, Operation):
        return (subject.ref if isinstance(subject, Variable) else subject,)
    if not subject.outputs:
        message = f"{subject.label} is an operation that gives no tensor, so it has no shape or dtype"
        raise TfshValueError("bad-argument", message, help="`draw` and `inspect` show what it waits for")
    return subject.outputs
