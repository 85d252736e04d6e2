"""How a report is laid out."""

import io

from tfsh.display.diagnostics import as_text
from tfsh.display.terminal import TerminalOutput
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


def on_a_terminal(error):
    screen = io.StringIO()
    TerminalOutput(screen, screen, width=60).report(error.diagnostic)
    return screen.getvalue().splitlines()


def test_a_remark_that_does_not_fit_goes_whole_below_its_carets():
    source = Source("total = reduce_sum(first_of_them + second_of_them)")
    error = TfshValueError("a-name", "wrong").at(span(source, "second_of_them"), "this has no value until a run")
    assert on_a_terminal(error)[-2:] == [
        "  | " + " " * 35 + "^" * 14,
        "  | " + " " * 27 + "this has no value until a run",
    ]


def test_the_code_in_a_line_of_help_stays_in_one_piece():
    error = TfshValueError("a-name", "wrong", help="images have four axes, so for MNIST: reshape(x, [-1, 28, 28, 1])")
    assert on_a_terminal(error)[-1] == "      reshape(x, [-1, 28, 28, 1])"
