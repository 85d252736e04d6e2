"""Gives an error its place in the program, from the expression that failed and the values of its operands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tfsh.diagnosis.causes.search import find_cause
from tfsh.diagnosis.reading import outer_tokens
from tfsh.errors import HERE, Edit, Label, OpError, Span, TfshError
from tfsh.graph.mentions import Mention, places_of
from tfsh.graph.nodes import Node, Operation, operation_of

_LONGEST_NAME = 40
# Here it is the run that has to change, not the node that failed.
_FAULTS_OF_THE_RUN = ("missing-feed", "uninitialized")


def point(error: TfshError, span: Span, mentions: Sequence[Mention] = ()) -> TfshError:
    """Place the error at `span` unless it has a place, and its remarks and edits at the operands that they concern."""
    if error.span is None:
        find_cause(error, span, mentions)
    remarks, error.remarks = error.remarks, []
    for subject, text in remarks:
        label = _label(subject, text, span, mentions)
        if label and label not in error.labels:
            error.labels.append(label)
    failed = error.op if isinstance(error, OpError) and error.name not in _FAULTS_OF_THE_RUN else None
    made = failed.site if isinstance(failed, Operation) else None
    if error.suggestion and made is None and error.span in (None, span):
        edits = (placed for edit in error.suggestion.edits for placed in _placed(edit, span, mentions))
        error.suggest(*edits, certain=error.suggestion.certain)
    if error.span is None:
        error.span = made or span
        if made and isinstance(failed, Operation):
            _point_at_node(error, failed.type, made, span)
    return error


def _placed(edit: Edit, span: Span, mentions: Sequence[Mention]) -> Iterator[Edit]:
    places = [span] if edit.where is HERE else places_of(edit.where, mentions, span)
    # Two equal numbers may be one object, and then nothing says which of them is meant.
    is_clear = len(places) == 1 or (bool(places) and isinstance(edit.where, Node))
    yield from (edit._replace(where=place) for place in places) if is_clear and edit.where is not None else [edit]


def _label(subject: object, text: str, span: Span, mentions: Sequence[Mention]) -> Label | None:
    place = next(iter(places_of(subject, mentions, span)), None)
    if not isinstance(subject, Node):
        return place and Label(place, f"{place.text if place.text.isidentifier() else 'this'} {text}")
    made, name = operation_of(subject).site, subject.label.strip("`")
    if place is None:
        return Label(made or span, f"{name} {text}")
    if made is not None and not span.holds(made):
        where = f"line {made.line}" + ("" if made.source.name == span.source.name else f" of {made.source.name}")
        text += f" (made on {where})"
    if place.text.isidentifier() or name == span.text or name.partition(":")[0] == operation_of(subject).name:
        name = place.text if len(place.text) <= _LONGEST_NAME and "\n" not in place.text else "this"
    return Label(place, f"{name} {text}")


def _point_at_node(error: TfshError, op_type: str, made: Span, run: Span) -> None:
    if not any(label.span == made for label in error.labels):
        error.at(made, f"this made the {op_type} node that failed")
    if not run.holds(made):
        # Marks must not overlap, so the run's first word stands for it if one of its feeds is marked.
        is_marked = any(run.holds(label.span) for label in error.labels)
        error.at(next(outer_tokens(run), run) if is_marked else run, "in this run")
