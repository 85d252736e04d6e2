"""How a report is laid out."""

from tfsh.display.diagnostics import as_text
from tfsh.errors import Source, Span, TfshValueError


def span(source, text):
    start = source.text.rindex(text)
    return Span(source, start, start + len(text))


def report(text, culprit, width=100):
    error = TfshValueError("a-name", "wrong", span=span(Source(text), culprit))
    return as_text(error.diagnostic, width).splitlines()


def test_the_whole_layout():
    source = Source("y = x @ w\nrun y", "m.tfs", first_line=9)
    error = TfshValueError("matmul-sizes", "cannot multiply", span=span(source, "x @ w"), help="fix it").note("see")
    error.at(span(source, "x"), "5 columns").at(span(source, "w"), "3 rows").at(span(source, "run y"), "in this run")
    assert as_text(error.diagnostic).splitlines() == [
        "error[matmul-sizes]: ValueError: cannot multiply",
        "  --> m.tfs:9:5",
        " 9 | y = x @ w",
        "   |     ^   ^ 3 rows",
        "   |     5 columns",
        "  ::: m.tfs:10:1",
        "10 | run y",
        "   | ^^^^^ in this run",
        "note: see",
        "help: fix it",
    ]


def test_marks_line_up_under_tabs_wide_and_control_characters():
    assert report("\t变 = '\x1b' + bad", "bad")[2:] == ["1 |     变 = '\\x1b' + bad", "  | " + " " * 18 + "^^^"]


def test_a_long_line_is_cut_around_the_place():
    *_, line, marks = report("1 + " * 500 + "bad" + " + 1" * 500, "bad", width=60)
    assert len(line) == 60
    assert line.index("bad") == marks.index("^^^")
