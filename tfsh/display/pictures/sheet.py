"""What `image` shows: a batch of pictures, and how a terminal draws them with block characters."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from tfsh.display.pictures.channels import CHANNELS, ChannelReading, taken_apart
from tfsh.display.pictures.numbers import as_numbers, wrong
from tfsh.display.view import QUIET, Line, View, wrap
from tfsh.errors import TfshValueError
from tfsh.graph.wording import counted
from tfsh.lang.host.arrays import Array

_SHADES = np.array(list(" ░▒▓█"))
_MOST_ON_SCREEN = 24
_MOST_OF_SMALL = 64  # filters
_TALLEST = 64  # pixels, two to a line
_SMALLEST = 12


class Sheet(NamedTuple):
    pictures: Array  # [count, height, width, channels], from 0 to 1
    low: float  # the values that became 0 and 1
    high: float
    cols: int | None
    reading: ChannelReading = ChannelReading()

    @property
    def size(self) -> str:
        count, height, width, _ = self.pictures.shape
        return f"{counted(count, 'picture')} of " * (count > 1) + f"{height} × {width}"


def make_sheet(value: Any, shape: Any, cols: Any, kind: Any = None) -> Sheet:
    if cols is not None and not (isinstance(cols, int | np.integer) and cols > 0):
        raise wrong(f"`cols` is a whole number above 0, not {cols!r:.40}", "write cols=5")
    array, reading = taken_apart(as_numbers(value, "image"), kind if shape is None else "pictures")
    array = _as_batch(array, shape)[..., :3]
    finite = array[np.abs(array) < 1e300]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    if low == high:
        low, high = min(low, 0.0), max(high, 1.0)
    pictures = (np.nan_to_num(array, nan=low).clip(low, high) - low) / (high - low)
    return Sheet(pictures, low, high, None if cols is None else int(cols), reading)


def _as_batch(array: Array, shape: Any) -> Array:
    if shape is not None:
        return _cut(array, shape)
    if array.ndim == 1:
        side = math.isqrt(len(array))
        return array.reshape(1, side if side * side == len(array) else 1, -1, 1)
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] in CHANNELS):
        return array.reshape(1, *array.shape[:2], -1)
    if array.ndim == 3 or (array.ndim == 4 and array.shape[3] in CHANNELS):
        return array.reshape(*array.shape[:3], -1)
    raise TfshValueError(
        "wrong-rank",
        f"an array of shape {list(array.shape)} is not a picture or a batch of them",
        help="a picture is [height, width], with 1, 3 or 4 channels last if it has any; "
        'to show each channel alone, add `kind="activations"`',
    )


def _cut(array: Array, shape: Any) -> Array:
    sizes = list(shape) if isinstance(shape, list | tuple) else []
    is_shape = all(isinstance(size, int | np.integer) and size > 0 for size in sizes)
    if not is_shape or not (len(sizes) == 2 or (len(sizes) == 3 and sizes[2] in CHANNELS)):
        raise wrong(f"{shape!r:.40} is not the shape of one picture", "write shape=[28, 28], or shape=[32, 32, 3]")
    each = math.prod(sizes)
    if array.size % each:
        message = f"{array.size:,} numbers do not make whole pictures of shape {sizes}"
        raise TfshValueError("reshape-size", message, help=f"each picture takes {each:,} numbers")
    if array.ndim == 2 and array.shape[0] == each and array.shape[1] % each:
        array = array.T  # A layer's weights hold one picture in each column.
    return array.reshape(-1, sizes[0], sizes[1], sizes[2] if len(sizes) == 3 else 1)


class SheetView(View):
    """Denser characters are larger values, on a light theme and on a dark one."""

    is_paged = True

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.most = (
            _MOST_OF_SMALL if max(sheet.pictures.shape[1:3]) <= _SMALLEST and sheet.reading.words else _MOST_ON_SCREEN
        )

    def lines(self, width: int) -> list[Line]:
        sheet = self.sheet
        pictures = sheet.pictures[: self.most].mean(axis=3)
        across = min(sheet.cols or 1, len(pictures), max(1, (width - 1) // 3))
        pictures = _resized(pictures, max(1, (width - 1) // across - 1))
        size = pictures.shape[2]
        across = across if sheet.cols else max(1, min(len(pictures), (width - 1) // (size + 1)))
        lines: list[Line] = []
        for start in range(0, len(pictures), across):
            blocks = [_characters(picture) for picture in pictures[start : start + across]]
            titles = [sheet.reading.title(start + index) if len(pictures) > 1 else "" for index in range(len(blocks))]
            blocks += [[" " * size] * len(blocks[0])] * (across - len(blocks))
            lines.append(_rule("├┼┤" if start else "┌┬┐", titles + [""] * (across - len(titles)), size))
            for row in zip(*blocks, strict=True):
                lines.append([("│", QUIET), *(piece for text in row for piece in ((text, ""), ("│", QUIET)))])
        lines.append(_rule("└┴┘", [""] * across, size))
        return lines + wrap([(self.caption("blank", "█"), QUIET)], width)

    def caption(self, lowest: str, highest: str) -> str:
        sheet = self.sheet
        count, height, width, _ = sheet.pictures.shape
        caption = f"{sheet.reading.words}{sheet.size}; {lowest} is {sheet.low:.3g}, {highest} is {sheet.high:.3g}"
        if count > self.most:
            caption += f'; these are the first {self.most}, and file="a.png" holds more'
        if count == 1 and height != width > _TALLEST and (side := math.isqrt(width)) ** 2 == width:
            caption += f"; if each row is a picture, add shape=[{side}, {side}]"
        return caption


def _rule(corners: str, titles: list[str], size: int) -> Line:
    left, between, right = list(corners)
    return [(left + between.join(title.center(size, "─")[:size] for title in titles) + right, QUIET)]


def _resized(pictures: Array, room: int) -> Array:
    """Tiny pictures are enlarged, and large ones averaged over square blocks."""
    _, height, width = pictures.shape
    if (factor := min(_SMALLEST // height, room // width, 4) // 2 * 2) > 1:
        return pictures.repeat(factor, axis=1).repeat(factor, axis=2)
    return averaged(pictures, max(math.ceil(height / _TALLEST), math.ceil(width / room)))


def averaged(pictures: Array, block: int) -> Array:
    """Pictures of one channel, with a pixel for each square block."""
    for axis in (1, 2):
        starts = np.arange(0, pictures.shape[axis], block)
        counts = np.diff(starts, append=pictures.shape[axis])
        pictures = np.add.reduceat(pictures, starts, axis) / (counts[:, None] if axis == 1 else counts)
    return pictures


def _characters(picture: Array) -> list[str]:
    """A character is two pixels, one above the other: a half block where they differ much, and else a shade."""
    if len(picture) % 2:
        picture = np.concatenate([picture, picture[-1:]])
    top, bottom = picture[::2], picture[1::2]
    shades = _SHADES[((top + bottom) / 2 * (len(_SHADES) - 1)).round().astype(int)]
    cells = np.where(top - bottom > 0.6, "▀", np.where(bottom - top > 0.6, "▄", shades))
    return ["".join(row) for row in cells]
