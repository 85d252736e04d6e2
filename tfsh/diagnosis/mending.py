"""Applies a suggestion: finds the place of each edit, and gives the program's text as it would then read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tfsh.diagnosis.reading import (
    WrittenArgument,
    arguments,
    is_atom,
    method_call,
    span_of,
    statement_start,
    tokens,
    uses_of,
)
from tfsh.errors import HERE, AddFeed, Diagnostic, Edit, InsertBefore, RenameArgument, Replace, SetArgument, Span
from tfsh.graph.nodes import Node, Tensor, operation_of

_BEFORE_A_WHOLE = ("", "(", "[", "{", ",", "=", ":", ";", "\n", "return", "run", "var", "print", "do")
_AFTER_A_WHOLE = ("", ")", "]", "}", ",", ":", ";", "\n", "feed", "do", "for")
_GREEDY = ("run", "var")  # These take the commas to their right too.


class TextChange(NamedTuple):
    """New text for a span. An empty span is an insertion."""

    span: Span
    text: str


def changes(diagnostic: Diagnostic) -> list[TextChange]:
    """What the suggestion does to the text, in order. Nothing, unless all its edits can be made."""
    found: list[TextChange] = []
    edits = diagnostic.suggestion.edits if diagnostic.suggestion else ()
    for edit in _feeds_joined(edits):
        made = [_change(edit, place) for place in _places(edit.where, diagnostic.span)]
        if not made or None in made:
            return []
        found += filter(None, made)
    found.sort(key=lambda change: (change.span.source.first_line, change.span.start, change.span.end))
    overlap = any(a.span.source is b.span.source and a.span.end > b.span.start for a, b in pairwise(found))
    return [] if overlap or all(change.text == change.span.text for change in found) else found


def applied(span: Span, made: Iterable[TextChange]) -> str:
    """The text of a span, after those of the changes that lie in it."""
    text, parts, position = span.source.text, [], span.start
    for change in made:
        if span.holds(change.span):
            parts += [text[position : change.span.start], change.text]
            position = change.span.end
    return "".join([*parts, text[position : span.end]])


def mended(diagnostic: Diagnostic) -> str | None:
    """The whole program after the suggestion, or None if there is none to apply."""
    if not (made := changes(diagnostic)):
        return None
    source = made[-1].span.source
    return applied(Span(source, 0, len(source.text)), made)


def mended_lines(made: Sequence[TextChange]) -> list[TextChange]:
    """The same changes, each widened to whole lines."""
    lines: list[Span] = []
    for (source, start, end), _ in made:
        start, end = source.text.rfind("\n", 0, start) + 1, (source.text + "\n").find("\n", end)
        if lines and lines[-1].source is source and lines[-1].end >= start:
            start = lines.pop().start
        lines.append(Span(source, start, end))
    return [TextChange(line, applied(line, made)) for line in lines]


def _places(where: object, own: Span | None) -> list[Span]:
    """A node that no front end has placed is looked for in the diagnostic's expression, by its name or its code."""
    if isinstance(where, Span):
        return [where]
    if own is None or where is HERE:
        return [own] if own else []
    if not isinstance(where, Node):
        return []
    node = (where.variable if isinstance(where, Tensor) else None) or where
    made = operation_of(node).site
    if made and made != own and own.holds(made):
        is_result = not isinstance(node, Tensor) or all(user.site != made for user in node.users)
        return [made] if is_result else []
    return uses_of(node.alias, own) if node.alias else []


def _feeds_joined(edits: Sequence[Edit]) -> list[Edit]:
    """Several feeds become one edit, whose code is the entries of a dict, so that they go into the same dict."""
    feeds = [edit for edit in edits if isinstance(edit, AddFeed)]
    entries = ", ".join(f"{feed.key}: {feed.code}" for feed in feeds)
    others: list[Edit] = [edit for edit in edits if not isinstance(edit, AddFeed)]
    return [*others, AddFeed(feeds[0].where, "", entries)] if feeds else others


def _change(edit: Edit, place: Span) -> TextChange | None:
    if isinstance(edit, Replace):
        return TextChange(place, _filled(edit.code, place))
    if isinstance(edit, InsertBefore):
        return _insertion(edit.code, place)
    given = arguments(place)
    if given is None or not place.text.endswith(")"):
        return None
    if isinstance(edit, AddFeed):
        return _feed(edit.code, place, given)
    named = _named(given, edit.name)
    if isinstance(edit, RenameArgument):
        return TextChange(named.name, edit.new_name) if named and named.name else None
    return _argument_set(edit, place, given)


def _named(given: list[WrittenArgument], name: str) -> WrittenArgument | None:
    return next((each for each in given if each.name and each.name.text == name), None)


def _filled(code: str, place: Span) -> str:
    """The code, with the place's own text in its holes."""
    if place.start == place.end or not code:
        return code
    head, *rest = code.split("{}")
    for tail in rest:
        head += _fitted(place.text, head, tail) + tail
    if statement_start(place) == place.start and _first_token(place.source.text[place.end :]) in ("", "\n", ";", "}"):
        return head.replace("\n", "\n" + _indent(place))
    return _fitted(head, place.line_text[: place.column - 1], place.source.text[place.end :])


def _fitted(code: str, before: str, after: str) -> str:
    """The code, in parentheses if its neighbours would otherwise take a part of it, or it a part of them."""
    last, following = ["", *(token.text for token in tokens(span_of(before)))][-1], _first_token(after)
    stands_alone = last in _BEFORE_A_WHOLE and following in _AFTER_A_WHOLE
    is_greedy = _first_token(code) in _GREEDY and following in (",", "feed", "do")
    return code if is_atom(code) or (stands_alone and not is_greedy) else f"({code})"


def _first_token(code: str) -> str:
    return next((token.text for token in tokens(span_of(code))), "")


def _indent(place: Span) -> str:
    return place.line_text[: len(place.line_text) - len(place.line_text.lstrip())]


def _insertion(code: str, place: Span) -> TextChange | None:
    if (start := statement_start(place)) is None:
        return None
    at = Span(place.source, start, start)
    gap = "; " if at.column - 1 > len(_indent(at)) else "\n" + _indent(at)
    return TextChange(at, code.replace("\n", gap) + gap)


def _appended(code: str, brackets: Span, given: list[WrittenArgument]) -> TextChange:
    end = given[-1].value.end if given else brackets.end - 1
    return TextChange(Span(brackets.source, end, end), ", " * bool(given) + code)


def _argument_set(edit: SetArgument, call: Span, given: list[WrittenArgument]) -> TextChange | None:
    named = _named(given, edit.name)
    if named is None:
        return _appended(f"{edit.name}={edit.code}", call, given) if edit.code else None
    if edit.code:
        return TextChange(named.value, _filled(edit.code, named.value))
    if index := given.index(named):
        return TextChange(named.value._replace(start=given[index - 1].value.end), "")
    return TextChange(named.whole._replace(end=given[1].whole.start if given[1:] else call.end - 1), "")


def _feed(entries: str, call: Span, given: list[WrittenArgument]) -> TextChange | None:
    """A session's `run` takes its feeds second. A tensor's `eval` and an operation's `run` take them first."""
    if (method := method_call(call)[1]) not in ("run", "eval"):
        return None
    unnamed = [each for each in given if not each.name]
    is_first = method == "eval" or (bool(unnamed) and ":" in unnamed[0].value.text and unnamed[0].value.text[0] == "{")
    table = _named(given, "feed_dict") or next(iter(unnamed[0 if is_first else 1 :]), None)
    if table is None:
        return _appended(f"feed_dict={{{entries}}}", call, given)
    if table.value.text.startswith("{") and " for " not in table.value.text:
        return _appended(entries, table.value, arguments(table.value) or [])
    kept = "" if table.value.text in ("None", "none") else f"**{table.value.text}, "
    return TextChange(table.value, f"{{{kept}{entries}}}")
