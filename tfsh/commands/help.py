"""The `help` command."""

from __future__ import annotations

from tfsh.catalog import command
from tfsh.display.view import View
from tfsh.errors import TfshError, TfshLookupError
from tfsh.graph.wording import nearest
from tfsh.workspace import Workspace


@command("help", example="help matmul", takes="word")
def help_(workspace: Workspace, topic: str | None = None) -> list[View]:
    """Explain a command, keyword, concept, function or op type, with an example. Alone, list what there is."""
    from tfsh.display.help import overview, topics

    workspace.leave_out_of_history()
    if topic is None:
        return overview(workspace.commands)
    word = str(topic).strip().removesuffix("()")
    for spelled in (word, word.removesuffix("s"), word.lower()):
        if views := list(topics(spelled, workspace.commands)):
            return views
    return [_own_name(workspace, word)]


def _own_name(workspace: Workspace, word: str) -> View:
    from tfsh.display.listing import kind_of, names_table
    from tfsh.display.markdown import Markdown

    if word not in workspace.names:
        raise _no_such_topic(workspace, word)
    value = workspace.names[word]
    if kind_of(value) not in ("tensor", "placeholder", "variable", "operation"):
        return names_table({word: value}, workspace.context.graph)
    kind = kind_of(value)
    return Markdown(f"`{word}` is your own {kind}. Try `inspect {word}`, `draw {word}` or `help {kind}`.", {})


def _no_such_topic(workspace: Workspace, word: str) -> TfshError:
    from tfsh.display.manual import every_topic
    from tfsh.lang.hints.elsewhere import PYTHON

    known = every_topic(workspace.commands)
    holding = [each for each in known if len(word) > 2 and word.lower() in each.lower()][:6]
    close = dict.fromkeys(filter(None, [nearest(word, known), *holding]))
    if not close and word in PYTHON:
        return TfshLookupError("unknown-name", f"tfsh has no `{word}`", help=PYTHON[word])
    advice = f"did you mean {' or '.join(f'`help {each}`' for each in close)}?" if close else "`help` lists the topics"
    return TfshLookupError("unknown-name", f"there is no help on `{word[:60]}`", help=advice)
