"""Check what a layer or its initializer is given, and put its options in the form that ops take."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Dimension
from tfsh.graph.wording import shown
from tfsh.ops.core.conversion import convert, spelling


def checked_batch(layer: str, inputs: Any, least: int, most: int | None, advice: str) -> Tensor:
    x = convert(inputs, "inputs")
    rank = x.shape.ndims
    if rank is None:
        advice = "give the placeholder a shape, as in `placeholder f32[?, 784]`"
    if rank is None or not least <= rank <= (most or rank):
        wanted = least if most else f"{least} or more"
        message = f"layers.{layer} takes a batch of rank {wanted}, and {x.label} has the shape {x.shape.text}"
        error = TfshValueError("wrong-rank", message, help=advice.replace("<x>", spelling(x)))
        raise error.about(x, f"has {'an unknown rank' if rank is None else f'rank {rank}'}")
    return x


def checked_pictures(layer: str, inputs: Any, axes: int) -> Tensor:
    """A batch of images, or of series, which have one axis in place of a height and a width."""
    if axes == 1:
        return checked_batch(
            layer, inputs, 3, 3, "a series is [batch, steps, channels]; `<x>[:, :, none]` adds an axis"
        )
    advice = "images are [batch, height, width, channels]; for MNIST, `reshape(<x>, [-1, 28, 28, 1])`"
    return checked_batch(layer, inputs, 4, 4, advice)


def inputs_per_unit(x: Tensor, axis: int) -> int:
    size = x.shape.as_list()[axis]
    if size is None:
        raise TfshValueError(
            "bad-shape",
            f"a layer has a weight for each input, so it must know that size of {x.label}, which is {x.shape.text}",
            help="only the batch size may be `?`; state the rest in the placeholder or with reshape",
        ).about(x, f"is {x.shape.text}")
    return size


def whole_number(parameter: str, value: Any) -> int:
    if not isinstance(value, int | float | np.number | Dimension) or not value >= 0:
        message = f"`{parameter}` takes whole numbers, not {shown(value)}"
        raise TfshValueError("bad-argument", message, help=f"write `{parameter}=2`, for instance")
    return int(value)


def one_for_each_axis(parameter: str, value: Any, axes: int) -> list[int]:
    """A height and a width, from both or from one number. A series has only a length."""
    listed = list(value) if isinstance(value, list | tuple | np.ndarray) else [value] * axes
    if len(listed) != axes:
        message = f"`{parameter}` of a layer is one number{' or two' if axes == 2 else ''}, not {len(listed)}"
        advice = "give only the height and width: 2, or [2, 2]" if axes == 2 else "give only the number of steps"
        raise TfshValueError("bad-window", message, help=advice)
    return [whole_number(parameter, each) for each in listed]


def check_choice(parameter: str, value: Any, *choices: str) -> None:
    if not isinstance(value, str) or value not in choices:
        advice = "use " + " or ".join(f'"{choice}"' for choice in choices)
        raise TfshValueError("bad-argument", f"`{parameter}` cannot be {shown(value)}", help=advice)


def chosen(parameter: str, value: Any, choices: dict[str, Any]) -> Any:
    """What a word stands for, in small letters or capitals."""
    word = value.lower() if isinstance(value, str) and value.lower() in choices else value
    check_choice(parameter, word, *choices)
    return choices[word]


def layout_of(data_format: str | None) -> str:
    return chosen("data_format", data_format or "channels_last", {"channels_last": "NHWC", "channels_first": "NCHW"})


def padding_of(padding: str) -> str:
    return chosen("padding", padding, {"valid": "VALID", "same": "SAME"})
