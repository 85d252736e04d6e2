"""Edits, applied to text that either front end could have written. The place is marked with « and »."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.diagnosis.mending import mended
from tfsh.display.diagnostics import as_text
from tfsh.errors import (
    HERE,
    AddFeed,
    InsertBefore,
    RenameArgument,
    Replace,
    SetArgument,
    Source,
    Span,
    suggest,
    warning,
)


def found(marked, *edits, certain=False):
    span = Span(Source(marked.replace("«", "").replace("»", "")), marked.index("«"), marked.index("»") - 1)
    return warning("w", "m", span, help="h", suggestion=suggest(*edits, certain=certain))


FEED = AddFeed(HERE, "x", "1")
INIT = InsertBefore(HERE, "init")


@pytest.mark.parametrize(
    ("marked", "edit", "wanted"),
    [
        ("y = «a + b» * 2", Replace(HERE, "cast({}, f32)"), "y = cast(a + b, f32) * 2"),
        ("y = f(«a + b»)", Replace(HERE, "{}[:, 0]"), "y = f((a + b)[:, 0])"),
        ("y = 2 * «a»", Replace(HERE, "{} + 1"), "y = 2 * (a + 1)"),
        ("y = «a»  # why", Replace(HERE, "{} + 1"), "y = a + 1  # why"),
        ("f(«a», 2)", Replace(HERE, "run {}"), "f((run a), 2)"),
        ("«w += 1»", Replace(HERE, "step = assign_add(w, 1)"), "step = assign_add(w, 1)"),
        ("w = var 1; print(«run w»)", INIT, "w = var 1; init; print(run w)"),
        ("for i in a { «run w» }", INIT, "for i in a { init; run w }"),
        ("if a:\n    f({1:\n      «w»})", INIT, "if a:\n    init\n    f({1:\n      w})"),
        ("with s: «f(w)»", INIT, "with s: init; f(w)"),
        ("if a { }\nelif «w» { }", INIT, None),
        ("«f(a, ')')»", SetArgument(HERE, "axis", "1"), "f(a, ')', axis=1)"),
        ("«f(a, axis=g(0, 1),)»", SetArgument(HERE, "axis", "1"), "f(a, axis=1,)"),
        ("«f(a, axis=0, b=1)»", SetArgument(HERE, "axis", ""), "f(a, b=1)"),
        ("«a + b»", SetArgument(HERE, "axis", "1"), None),
        ("«f(g(std=1), std=2)»", RenameArgument(HERE, "std", "stddev"), "f(g(std=1), stddev=2)"),
        ("«s.run([a, b])»", FEED, "s.run([a, b], feed_dict={x: 1})"),
        ("«s.run(a, {y: 2})»", FEED, "s.run(a, {y: 2, x: 1})"),
        ("«s.run(a, feed_dict=d)»", FEED, "s.run(a, feed_dict={**d, x: 1})"),
        ("«a.eval()»", FEED, "a.eval(feed_dict={x: 1})"),
        ("«a.eval({y: 2})»", FEED, "a.eval({y: 2, x: 1})"),
        ("«a»", Replace(None, "b"), None),
    ],
)
def test_an_edit(marked, edit, wanted):
    assert mended(found(marked, edit)) == wanted


def test_the_report_shows_the_mended_line_and_whether_it_is_certain():
    edit = Replace(HERE, "f({})")
    assert as_text(found("if a:\n    y = «b»", edit, certain=True)).endswith("help: h\nfix: y = f(b)")
    assert as_text(found("y = «b»", INIT, edit)).endswith("perhaps: init\n         y = f(b)")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("ab.()[]{},=:;'\"#\\\n ", max_size=8), min_size=3, max_size=3))
def test_an_edit_of_any_text_gives_a_report(parts):
    for edit in (FEED, INIT, Replace(HERE, "{} + 1"), SetArgument(HERE, "a", ""), RenameArgument(HERE, "a", "b")):
        assert as_text(found("{}«{}»{}".format(*parts), edit)).startswith("warning[w]")
