"""A convolution's filters and activations, taken apart into a picture for each channel."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfsh.display.pictures.numbers import wrong
from tfsh.errors import TfshValueError
from tfsh.graph.wording import counted, shown
from tfsh.lang.host.arrays import Array

CHANNELS = (1, 3, 4)  # of a picture: grey, in colour, or in colour with opacity
_AXES = {"filters": "[height, width, in, out]", "activations": "[batch, height, width, channels]"}
_WIDEST_FILTER = 11


class ChannelReading(NamedTuple):
    """How an array was read. Each filter, or each example, gave `each` pictures."""

    words: str = ""
    each: int = 1

    def title(self, index: int) -> str:
        return str(index) if self.each == 1 else "{}.{}".format(*divmod(index, self.each))


def taken_apart(array: Array, kind: Any) -> tuple[Array, ChannelReading]:
    """A batch of pictures. With no `kind`, the shape decides."""
    if kind is not None and (not isinstance(kind, str) or kind not in ("pictures", *_AXES)):
        raise wrong(
            f"{shown(kind)} is not a kind of image", 'write kind="pictures", kind="filters" or kind="activations"'
        )
    kind = kind or _kind_of(array.shape)
    if kind == "pictures":
        return array, ChannelReading()
    if array.ndim == 3:
        array = array[None] if kind == "activations" else array[:, :, None]
    if array.ndim != 4:
        message = f"{kind} have the shape {_AXES[kind]}, and this array's is {list(array.shape)}"
        raise TfshValueError("wrong-rank", message, help="leave out `kind`, to see it as a picture")
    return _filters(array) if kind == "filters" else _activations(array)


def _kind_of(shape: tuple[int, ...]) -> str:
    """Filters begin with a small square. Activations have more channels than a picture does."""
    if len(shape) == 3:
        return "activations" if shape[0] == shape[1] != shape[2] and shape[2] not in CHANNELS else "pictures"
    if len(shape) != 4:
        return "pictures"
    is_picture = shape[3] in CHANNELS
    if shape[0] == shape[1] <= _WIDEST_FILTER and (not is_picture or shape[1] != shape[2]):
        return "filters"
    return "pictures" if is_picture else "activations"


def _filters(array: Array) -> tuple[Array, ChannelReading]:
    height, width, inputs, outputs = array.shape
    words = counted(outputs, "filter")
    if inputs in (1, 3):  # They look at grey or coloured pictures, and so are such pictures themselves.
        return array.transpose(3, 0, 1, 2), ChannelReading(f"{words}: ")
    pictures = array.transpose(3, 2, 0, 1).reshape(-1, height, width, 1)
    return pictures, ChannelReading(f"{words} of {inputs:,} channels, titled filter.channel: ", inputs)


def _activations(array: Array) -> tuple[Array, ChannelReading]:
    count, height, width, channels = array.shape
    pictures = array.transpose(0, 3, 1, 2).reshape(-1, height, width, 1)
    words = f"activations in {counted(channels, 'channel')}"
    return pictures, ChannelReading(f"{words}, titled example.channel: ", channels) if count > 1 else ChannelReading(
        f"{words}: "
    )
