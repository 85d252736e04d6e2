"""What `plot` draws, as data that the terminal and a picture file share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.display.pictures.numbers import as_numbers, wrong
from tfsh.errors import TfshValueError
from tfsh.graph.wording import counted
from tfsh.lang.host.arrays import Array

KINDS = ("line", "scatter", "hist", "bar")
# Each colour's name, and the nearest of the terminal's own.
COLOURS = {
    "blue": "blue", "orange": "yellow", "green": "green", "red": "red", "purple": "magenta", "cyan": "cyan",
    "gray": "bright_black", "pink": "bright_magenta", "brown": "bright_red", "olive": "bright_green",
    "yellow": "bright_yellow", "magenta": "magenta", "black": "",
}  # fmt: skip
MOST_SERIES = 20
MOST_BARS = 500

_LETTERS = {"b": "blue", "g": "green", "r": "red", "c": "cyan", "m": "magenta", "y": "yellow", "k": "black"}
_SHADES = 5
_LARGEST = 1e300  # The distance between two larger numbers may not be a float.


class Series(NamedTuple):
    """For a histogram, `x` holds the values and `y` is unused."""

    kind: str
    x: Array
    y: Array
    label: str
    colour: str = ""
    names: tuple[str, ...] = ()  # of its bars, which then stand at 0, 1, 2 and so on


class Chart(NamedTuple):
    series: tuple[Series, ...] = ()
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    logy: bool = False

    def colour(self, index: int) -> str:
        return self.series[index].colour or list(COLOURS)[index % 10]

    def drawable(self, series: Series) -> Array:
        """Which points can be drawn: nan and inf cannot, nor zero and below on a log scale."""
        finite = (np.abs(series.x) < _LARGEST) & (np.abs(series.y) < _LARGEST)
        return finite & (series.y > 0) if self.logy and series.kind != "hist" else finite

    @property
    def names(self) -> tuple[str, ...]:
        return max((each.names for each in self.series), key=len, default=())

    def bars(self, index: int) -> tuple[Array, Array, float]:
        """The middles and heights of a series' bars, and their width. Bars for one x stand side by side."""
        rivals = [at for at, each in enumerate(self.series) if each.kind == "bar"]
        every = np.concatenate([self.series[at].x[self.drawable(self.series[at])] for at in rivals])
        places, counts = np.unique(every, return_counts=True)
        abreast = len(rivals) if counts.max(initial=1) > 1 else 1
        width = 0.8 * (np.diff(places).min() if len(places) > 1 and not self.names else 1) / abreast
        series, shift = self.series[index], (rivals.index(index) % abreast - (abreast - 1) / 2) * width
        return series.x[self.drawable(series)] + shift, series.y[self.drawable(series)], width

    def histogram(self, series: Series) -> tuple[Array, Array]:
        """The counts and the edges of the bins, which all of a chart's histograms share."""
        every = np.concatenate([each.x[self.drawable(each)] for each in self.series if each.kind == "hist"])
        low, high = (every.min(), every.max()) if every.size else (0, 0)
        if high - low <= 40 and abs(high) < 1e9 and np.array_equal(every, every.round()):
            edges = np.arange(low - 0.5, high + 1)
        else:
            edges = np.linspace(*padded(low, high), int(np.clip(np.sqrt(every.size), 5, 30)) + 1)
        return np.histogram(series.x[self.drawable(series)], edges)


def padded(low: float, high: float) -> tuple[float, float]:
    """A range that is wide enough to be divided."""
    if high - low > max(abs(high) * 1e-9, 1e-290):
        return low, high
    margin = max(abs(high) * 0.1, 0.5)
    return low - margin, high + margin


def make_bars(x: Any, y: Any, label: Any, color: Any, spelled: str, known: tuple[str, ...]) -> list[Series]:
    """Bars may have names, as X or as the keys of a dict of numbers. `known` are those of the chart's earlier bars."""
    names: list[str] = []
    if x is None and isinstance(y, dict) and not any(map(_length, y.values())):
        names, y = [str(key) for key in y], list(y.values())
    elif _length(x) and all(isinstance(each, str | bytes) for each in x):
        names = [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in x]
    every = tuple(dict.fromkeys((*known, *names)))
    if len(set(names)) < len(names):
        raise wrong("two bars have the same name", "count the names first: np.unique(names, return_counts=true)")
    places = {name: at for at, name in enumerate(every)}
    series = make_series([places[name] for name in names] or x, y, "bar", label, color, spelled)
    if (count := sum(len(each.y) for each in series)) > MOST_BARS:
        raise wrong(f"this would be {count:,} bars, and a plot holds {MOST_BARS}", 'to count values, use kind="hist"')
    return [each._replace(names=every if names else ()) for each in series]


def make_series(x: Any, y: Any, kind: str, label: Any, color: Any, spelled: str) -> list[Series]:
    """The series of one `plot` statement. `x` is None if it gave only `y`, which was written as `spelled`."""
    if kind == "hist" and x is not None:
        raise wrong("a histogram counts one set of values", 'write `plot values kind="hist"`')
    xs = None if x is None else _vector(as_numbers(x, "plot"))
    columns = _columns(y, xs, kind)
    if kind == "scatter" and xs is None and len(columns) == 2 and not isinstance(y, dict):
        xs, columns = columns[0], columns[1:]
    if len(columns) > MOST_SERIES:
        message = f"this would be {len(columns):,} series, and a plot holds {MOST_SERIES}"
        raise wrong(message, "each column is a series: take some, as in `plot Y[:, :3]`, or try `image Y`")
    if isinstance(y, dict):
        names = [str(key) for key in y]
    else:
        names = [spelled] if len(columns) == 1 else [f"#{index}" for index in range(len(columns))]
    series = [_one(kind, xs, column, name) for column, name in zip(columns, names, strict=True)]
    if color is None or isinstance(color, str) or (len(series) > 1 and isinstance(color, list | tuple)):
        colours = ["" if color is None else _colour(each) for each in _one_each(color, len(series), "color")]
        series = [each._replace(colour=colour) for each, colour in zip(series, colours, strict=True)]
    else:
        series = _by_class(series, color)
    if label is None:
        return series
    labels = _one_each(label, len(series), "label")
    shared = len(series) > 1 and not isinstance(label, list | tuple | np.ndarray)
    return [
        each._replace(label=f"{text} {each.label}" if shared else str(text))
        for each, text in zip(series, labels, strict=True)
    ]


def _vector(array: Array) -> Array:
    if array.squeeze().ndim > 1:
        message = f"X is one row of numbers, and this has the shape {list(array.shape)}"
        raise TfshValueError("wrong-rank", message, help="take one column, as in `plot X[:, 0], y`")
    return array.ravel()


def _columns(y: Any, x: Array | None, kind: str) -> list[Array]:
    """An array's series are its columns. So are a list's, if it has a short row for each step."""
    if isinstance(y, dict) and y:
        return [as_numbers(each, "plot").ravel() for each in y.values()]
    if isinstance(y, list | tuple) and y and all(_length(each) > 1 for each in y):
        is_ragged = len({len(each) for each in y}) > 1
        if is_ragged or (len(y) < len(y[0]) if x is None else len(y) != len(x)):
            return [as_numbers(each, "plot").ravel() for each in y]
    array = as_numbers(y, "plot").squeeze()
    if kind == "hist" or array.ndim < 2:
        return [array.ravel()]
    if array.ndim > 2:
        message = f"`plot` takes a vector or a matrix, and this has the shape {list(array.shape)}"
        raise TfshValueError("wrong-rank", message, help='take a slice of it, or count its values with kind="hist"')
    return list(array if x is not None and len(array) != len(x) == array.shape[1] else array.T)


def _length(value: object) -> int:
    has_length = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    return len(value) if has_length else 0  # type: ignore[arg-type]


def _one(kind: str, x: Array | None, y: Array, label: str) -> Series:
    if x is not None and len(x) != len(y):
        message = f"X has {len(x):,} values, and Y has {len(y):,}"
        raise TfshValueError("shape-mismatch", message, help="each point needs one of each, or leave X out")
    return Series(kind, y if kind == "hist" else np.arange(len(y), dtype=float) if x is None else x, y, label)


def _one_each(value: Any, count: int, option: str) -> Sequence[Any]:
    if not _length(value):
        return [value] * count
    if len(value) != count:
        raise wrong(
            f"`{option}` has {counted(len(value), 'item')}, for {count} series", f"give one {option}, or one for each"
        )
    return list(value)


def _colour(name: object) -> str:
    colour = _LETTERS.get(name, name.replace("grey", "gray")) if isinstance(name, str) else ""
    if colour not in COLOURS:
        raise wrong(f"{name!r:.40} is not a colour", f"use {', '.join(COLOURS)}, or each point's class")
    return colour


def _by_class(series: list[Series], color: Any) -> list[Series]:
    """One series for each class. A quantity with many values is cut into a few ranges."""
    whole = series[0]
    is_text = _length(color) and all(isinstance(each, str) for each in color)
    classes = np.array(color) if is_text else as_numbers(color, "plot").squeeze()
    if classes.ndim == 2:  # one-hot, or each class's score
        classes = classes.argmax(axis=1)
    if len(series) > 1 or classes.size != len(whole.y):
        message = f"`color` has {classes.size:,} classes, for {sum(len(each.y) for each in series):,} points"
        raise TfshValueError("shape-mismatch", message, help='give one series a class for each point, or color="red"')
    values, index = np.unique(classes.ravel(), return_inverse=True)
    names = [str(each) if is_text else f"{each:g}" for each in values[: MOST_SERIES + 1]]
    if len(values) > MOST_SERIES:
        parts = np.array_split(values, _SHADES)
        names = [f"{part[0]} to {part[-1]}" if is_text else f"{part[0]:.3g} to {part[-1]:.3g}" for part in parts]
        index = np.repeat(np.arange(_SHADES), [len(part) for part in parts])[index]
    return [
        Series(whole.kind, whole.x[index == at], whole.y[index == at], name, name if name in COLOURS else "")
        for at, name in enumerate(names)
    ]
