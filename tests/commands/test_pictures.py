import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tfsh.display.pictures.chart import KINDS, Chart, make_series
from tfsh.display.pictures.chart_view import ChartView
from tfsh.display.pictures.sheet import SheetView, make_sheet
from tfsh.display.view import width_of


@pytest.mark.parametrize(
    ("written", "series"),
    [
        ("[3, 4]", {"[3, 4]": ([0, 1], [3, 4])}),
        ('[5, 6], [[3], [4]] label="a"', {"a": ([5, 6], [3, 4])}),
        ("np.array([[1, 2], [3, 4], [5, 6]])", {"#0": ([0, 1, 2], [1, 3, 5]), "#1": ([0, 1, 2], [2, 4, 6])}),
        ('[[1, 2, 3], [4, 5, 6]] label=["a", "b"]', {"a": ([0, 1, 2], [1, 2, 3]), "b": ([0, 1, 2], [4, 5, 6])}),
        ('{"a": [1], "b": [2, 3]}', {"a": ([0], [1]), "b": ([0, 1], [2, 3])}),
        ('[[1, 2], [3, 4], [5, 6]] kind="scatter" color=[7, 8, 7]', {"7": ([1, 5], [2, 6]), "8": ([3], [4])}),
        ('[1, 2] kind="scatter" color=np.eye(2)', {"0": ([0], [1]), "1": ([1], [2])}),
        ('[1] label="a"\nplot [2] label="b" add=true', {"a": ([0], [1]), "b": ([0], [2])}),
    ],
)
def test_the_series_of_a_plot(workspace, written, series):
    workspace.execute(f"plot {written}")
    assert {each.label: (each.x.tolist(), each.y.tolist()) for each in workspace.last_plot.series} == series


def test_points_stand_at_their_ticks_with_a_mark_for_each_class(run_tfs):
    lines = run_tfs('plot [0, 10], [0, 100] kind="scatter" color=["cat", "dog"] title="[/pets]"').splitlines()
    assert lines[0].strip() == "[/pets]"
    assert lines[2].startswith("100┤") and lines[2].endswith("x│")
    assert lines[-4].startswith("  0┤•")
    assert lines[-1] == " • cat   x dog"


def test_a_histogram_counts_and_lost_points_are_told(run_tfs, workspace):
    assert "1 point not drawn" in run_tfs('plot [1, 1, 3, np.nan] kind="hist"')
    chart = workspace.last_plot
    assert chart.histogram(chart.series[0])[0].tolist() == [2, 0, 1]


def test_a_spike_in_a_long_line_is_kept(run_tfs):
    top = run_tfs("y = np.zeros(200000); y[77777] = 10; plot y").splitlines()[1]
    assert top.startswith("10┤") and top[3:-1].strip()


@given(arrays.arrays("f8", st.integers(1, 30)), st.sampled_from(KINDS), st.booleans(), st.integers(40, 120))
def test_any_numbers_are_plotted_within_the_width(values, kind, logy, width):
    chart = Chart(tuple(make_series(None, values, kind, None, None, "y")), logy=logy)
    assert max(map(width_of, ChartView(chart).lines(width))) <= width


@given(arrays.arrays("f8", arrays.array_shapes(max_dims=3, max_side=90)), st.none() | st.integers(1, 99))
def test_any_image_fits_the_width(array, cols):
    assert max(map(width_of, SheetView(make_sheet(array, None, cols)).lines(60))) <= 60


def test_an_image_is_drawn_the_right_way_up(run_tfs):
    assert run_tfs("image [[4, 0], [2, 1]]").splitlines()[1:5] == ["│████    │"] * 2 + ["│▒▒▒▒░░░░│"] * 2


def test_files_hold_the_picture(run_tfs, tmp_path):
    image = pytest.importorskip("matplotlib.image")
    run_tfs('image [[[1, 0, 0], [0, 0, 1]]] file="a.png"\nplot [1, 2] title="$_^$" logy=true file="out/b.svg"')
    pixels = image.imread(tmp_path / "a.png")
    assert np.array_equal(pixels[5, [5, -5], :3], [[1, 0, 0], [0, 0, 1]])
    assert "<svg" in (tmp_path / "out" / "b.svg").read_text()


def test_without_matplotlib_the_error_says_how_to_get_it(error_of, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "pip install matplotlib" in error_of('plot [1, 2] file="a.png"').help
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("plot const [1, 2]", "needs-a-value"),
        ("plot [const 1]", "needs-a-value"),
        ("plot []", "bad-argument"),
        ("plot none", "bad-argument"),
        ('plot "loss"', "bad-argument"),
        ("plot [1, 2], [1, 2, 3]", "shape-mismatch"),
        ('plot [1] kind="pie"', "bad-argument"),
        ('plot [1] color="mauve"', "bad-argument"),
        ("plot [1, 2] color=[1, 2, 3]", "shape-mismatch"),
        ("plot [1] logy=np.eye(2)", "bad-argument"),
        ("plot np.eye(30)", "bad-argument"),
        ("plot range(10**12)", "too-large"),
        ('plot [1] file="a.jpg"', "bad-argument"),
        ("image 3", "wrong-rank"),
        ("image np.ones(10) shape=[3, 3]", "reshape-size"),
        ("image np.ones(9) shape=3", "bad-argument"),
        ("image np.ones(9) cols=0", "bad-argument"),
    ],
)
def test_mistakes(error_of, program, name):
    error = error_of(program)
    assert (error.name, bool(error.help)) == (name, True)


def test_bars_have_names_and_heights(run_tfs, error_of):
    rows = run_tfs('plot {"cats": 2, "dogs": 4, "eels": -2} kind="bar"').splitlines()
    [names] = [row for row in rows if row.split() == ["cats", "dogs", "eels"]]
    filled = {
        name: [at for at, row in enumerate(rows) if row[names.index(name) + 2 :][:1] == "█"] for name in names.split()
    }
    assert filled["dogs"][0] < filled["cats"][0] < filled["cats"][-1] == filled["dogs"][-1] == filled["eels"][0]
    assert "owls" in run_tfs('plot ["dogs", "owls"], [1, 3] kind="bar" add=true label="more"')
    assert "hist" in error_of('plot range(501) kind="bar"').help
