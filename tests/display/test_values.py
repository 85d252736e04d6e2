import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tfsh.display import progress
from tfsh.display.terminal import TerminalOutput
from tfsh.display.values import ValueView
from tfsh.display.view import text_of, width_of


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (np.float32(7), "f32[]  7.0"),
        (b"hi", "string[]  b'hi'"),
        (np.array([1, 2], np.int32), "i32[2]  [1 2]"),
        (np.zeros((0, 3)), "f64[0, 3]  []"),
        (
            np.array([[1.5, -20], [3, 4.25]], np.float32),
            "f32[2, 2]\n        0       1\n 0 │  1.5  -20.\n 1 │  3.     4.25",
        ),
        (np.arange(4).reshape(2, 1, 2), "i64[2, 1, 2]\n [0, :, :]\n     0  1\n 0 │ 0  1\n [1, :, :]\n 0 │ 2  3"),
        ({"a": np.array([True]), "b": None}, "['a'] bool[1]  [ True]\n['b'] None"),
        ("[/gpu:0] [batch, 3] \x1b[2J", r"[/gpu:0] [batch, 3] \x1b[2J"),
    ],
)
def test_small_values(value, shown):
    assert re.sub(" +", " ", ValueView(value).plain(80)) == re.sub(" +", " ", shown)


def test_a_large_array_is_cut_and_summed_up():
    array = np.arange(10_000.0).reshape(100, 100)
    array[50, 50] = np.nan
    lines = ValueView(array).plain(80).split("\n")
    assert len(lines) == 12
    assert lines[-2].startswith(" 99 │ 9900.") and lines[-2].endswith("9999.")
    assert lines[-1] == " 10,000 elements, min 0, max 9999, mean 4999.49, 1 nan or inf"


DTYPES = st.sampled_from(["f2", "f4", "f8", "i1", "i8", "u1", "?", "U3", "S2"])


@given(
    arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=14)), st.integers(40, 120)
)
def test_any_array_fits_the_width(array, width):
    assert all(width_of(line) <= width for line in ValueView(array).lines(width))


@given(arrays.arrays("i4", arrays.array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_each_cell_stands_under_its_column_and_beside_its_row(matrix):
    _, heading, *rows = ValueView(matrix).plain(80).split("\n")
    for row, cells in re.findall(r"(?m)^ *(\d+) │ (.*)", "\n".join(rows)):
        for column, cell in zip(heading.split(), cells.split(), strict=True):
            assert cell == ("…" if column == "…" else str(matrix[int(row), int(column)]))


def test_printed_text_cannot_steer_the_terminal():
    stream = io.StringIO()
    TerminalOutput(stream).print("a\tb\n\x1b[2J")
    assert stream.getvalue() == "a\tb\n\\x1b[2J\n"


def test_a_bar_waits_a_second_and_is_erased(monkeypatch):
    monkeypatch.setattr(progress.time, "monotonic", iter([0, 0.2, 0.9, 1.5, 1.55]).__next__)
    events = []
    assert list(progress.tracked("abcd", lambda *facts: events.append(facts), lambda: events.append("end"))) == [
        *"abcd"
    ]
    assert events == [(2, 4, 1.5), "end"]


def test_the_bar_has_rate_and_time_left():
    assert text_of(progress.progress_line(250, 1000, 25, 50)) == "████────────────── 25%  250/1,000  10/s  1:15 left"
