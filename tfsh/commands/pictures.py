"""The commands that show host values as pictures, in the terminal or in a file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfsh.catalog import command
from tfsh.display.view import View
from tfsh.graph.wording import shown
from tfsh.workspace import Workspace


@command("plot", example='x = np.linspace(0, 6, 50)\nplot x, np.sin(x)\nplot x, np.cos(x) add=true title="waves"')
def plot(
    workspace: Workspace,
    x: object,
    y: object = None,
    *,
    kind: str = "line",
    label: object = None,
    color: object = None,
    title: object = None,
    xlabel: object = None,
    ylabel: object = None,
    logy: object = None,
    add: object = False,
    file: str | None = None,
    spelled: Sequence[str] = (),
) -> View | str:
    """Plot host values as lines, points, bars or a histogram.

    One value alone is plotted against 0, 1, 2 and so on. A matrix gives a series for each column, and a
    list of lists or a dict one for each item. `kind` is "line", "scatter", "bar" or "hist". Bars take their
    names from X, or from a dict of numbers. `color` is a colour's name, or each point's class.
    `add=true` draws on top of the last plot. `file="a.png"` or `"a.svg"`
    writes a picture instead, and needs matplotlib.
    """
    from tfsh.display.pictures.chart import KINDS, MOST_SERIES, Chart, make_bars, make_series
    from tfsh.display.pictures.chart_view import ChartView
    from tfsh.display.pictures.files import save_chart
    from tfsh.display.pictures.numbers import wrong

    if not isinstance(kind, str) or kind not in KINDS:
        raise wrong(
            f"{shown(kind)} is not a kind of plot", 'write kind="line", kind="scatter", kind="bar" or kind="hist"'
        )
    if not all(isinstance(flag, int | np.bool_ | None) for flag in (logy, add)):
        raise wrong("`logy` and `add` are true or false", "write logy=true, or add=true")
    x, y = (None, x) if y is None and len(spelled) < 2 else (x, y)
    chart: Chart = (workspace.last_plot if add else None) or Chart()
    written = " ".join(spelled[-1].split()) if spelled else "y"
    if kind == "bar":
        series = (*chart.series, *make_bars(x, y, label, color, written, chart.names))
    else:
        series = (*chart.series, *make_series(x, y, kind, label, color, written))
    if len(series) > MOST_SERIES:
        raise wrong(f"a plot holds {MOST_SERIES} series", "leave out add=true to start a new one")
    given = zip((title, xlabel, ylabel), (chart.title, chart.xlabel, chart.ylabel), strict=True)
    title, xlabel, ylabel = (old if new is None else str(new) for new, old in given)
    chart = Chart(series, title, xlabel, ylabel, chart.logy if logy is None else bool(logy))
    if file is not None:
        save_chart(chart, workspace.context.files, file)
    workspace.last_plot = chart
    return ChartView(chart) if file is None else f"wrote {file}"


@command("image", example='X, y = dataset("mnist")\nimage X[:2] shape=[28, 28]')
def image(
    workspace: Workspace,
    array: object,
    *,
    shape: object = None,
    cols: object = None,
    kind: object = None,
    file: str | None = None,
) -> View | str:
    """Show an array as a picture, or a batch as a grid.

    A picture is [height, width], or [height, width, channels]. `shape` cuts flat rows into pictures, and
    `cols` says how many stand side by side. `file="a.png"` or `"a.svg"` writes a picture instead, in colour
    if there are three channels, and needs matplotlib.

    A convolution's filters, [height, width, in, out], and its activations, [batch, height, width, channels], give
    a picture for each channel. The shape tells which is meant, or else `kind` does: "pictures", "filters"
    or "activations".
    """
    from tfsh.display.pictures.files import MOST_PICTURES, save_sheet
    from tfsh.display.pictures.sheet import SheetView, make_sheet

    sheet = make_sheet(array, shape, cols, kind)
    if file is None:
        return SheetView(sheet)
    save_sheet(sheet, workspace.context.files, file)
    return f"wrote {file}" + (f", with the first {MOST_PICTURES}" if len(sheet.pictures) > MOST_PICTURES else "")
