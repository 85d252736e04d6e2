"""The `explain` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfsh.catalog import command
from tfsh.errors import TfshLookupError, TfshTypeError, TfshValueError
from tfsh.graph.nodes import Node, Operation, Tensor, Variable
from tfsh.graph.wording import nearest
from tfsh.lang.host.kinds import describe
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.view import View

_EXAMPLE = "guess = const [[1.0], [2.0], [3.0]]\ny = const [1.0, 2.0, 3.0]\nexplain guess - y\nexplain missing-feed"
_NOTHING_YET = (
    "There has been no error or warning yet. `explain t` shows how the tensor `t` got its shape and dtype, "
    "and `explain missing-feed` shows the page of an error by its name."
)


@command("explain", example=_EXAMPLE, takes="topic")
def explain(workspace: Workspace, subject: object = "") -> list[View]:
    """Explain the last error or warning at length, or the one with this name.

    Given a tensor, show how it got its shape and dtype, with any broadcasting laid out axis by axis.
    """
    from tfsh.display.diagnostics import QuietReport
    from tfsh.display.explain import Explanation
    from tfsh.display.markdown import Markdown

    if not isinstance(subject, str):
        return [Explanation(tensor) for tensor in _tensors_of(subject)]
    workspace.leave_out_of_history()
    if subject:
        return [_page(workspace, subject)]
    if (last := workspace.last_diagnostic) is None:
        return [Markdown(_NOTHING_YET, {})]
    return [QuietReport(last), _page(workspace, last.name)]


def _page(workspace: Workspace, word: str) -> View:
    from tfsh.advice.explanations import page, page_names
    from tfsh.display.markdown import Markdown

    names = page_names()
    # The name may have been copied from a report, with its brackets.
    name = word.rpartition("[")[2].strip("]: ").lower().replace("_", "-").replace(" ", "-")
    if name not in names:
        holding = [each for each in names if len(name) > 2 and name in each][:6]
        meant = nearest(word, [*names, *workspace.names])
        close = [f"`explain {each}`" for each in holding or ([meant] if meant else [])]
        raise TfshLookupError(
            "unknown-name",
            f"no error, warning or tensor is called `{word[:60]}`",
            help=f"did you mean {' or '.join(close)}?" if close else "give the name in a report's brackets, or none",
        )
    found = page(name)
    return Markdown(f"# {name}: {found.title}\n\n{found.text}", workspace.commands)


def _tensors_of(subject: object) -> tuple[Tensor, ...]:
    if not isinstance(subject, Node):
        raise TfshTypeError(
            "bad-argument",
            f"`explain` tells how a tensor got its shape, and this is {describe(subject)}",
            help="name one tensor, as in `explain loss`; an array has `.shape`, and `help` knows functions",
        )
    subject.graph.check_member(subject)
    if not isinstance(subject, Operation):
        return (subject.ref if isinstance(subject, Variable) else subject,)
    if not subject.outputs:
        message = f"{subject.label} is an operation that gives no tensor, so it has no shape or dtype"
        raise TfshValueError("bad-argument", message, help="`draw` and `inspect` show what it waits for")
    return subject.outputs
