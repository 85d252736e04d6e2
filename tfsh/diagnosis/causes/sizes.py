"""Causes of sizes that clash: a reshape that changed the number of examples, and images with their channels first."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from tfsh.diagnosis.reading import arguments
from tfsh.errors import Replace, TfshError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape
from tfsh.graph.walks import ancestors

_CHANNELS = (1, 3, 4)


def blame_flattening(error: TfshError, rows: Mapping[Tensor, int]) -> None:
    """`rows` has the first size of each tensor that clashed. A reshape is blamed only if it explains their ratio."""
    for tensor, count in rows.items():
        for op in reversed(ancestors([tensor.op])):
            if op.type != "Reshape" or op.derivative or not (op.call and op.call.function == "reshape"):
                continue
            before, after = _one_example(op.inputs[0]), _one_example(op.outputs[0])
            if not before or not after or (held := math.prod(before)) == (taken := math.prod(after)):
                continue
            if examples := next((each for each in rows.values() if each * held == count * taken), None):
                _report_flattening(error, op, before, f"turned {examples} examples into {count} rows")
                return


def _one_example(tensor: Tensor) -> tuple[int, ...] | None:
    return Shape(tensor.shape.dims[1:]).sizes if tensor.shape.dims else None


def _report_flattening(error: TfshError, op: Operation, sizes: tuple[int, ...], effect: str) -> None:
    total = math.prod(sizes)
    held = f"{' x '.join(map(str, sizes))} = {total}" if len(sizes) > 1 else total
    error.remarks = []
    error.at(op.site, f"this {effect}")
    error.help = f"each example holds {held} values, so the reshape {effect}; give it the shape `[-1, {total}]`"
    given = arguments(op.site) if op.site else None
    if given and len(given) == 2 and op.outputs[0].shape.ndims == 2:
        error.suggest(Replace(given[1].value, f"[-1, {total}]"))


def blame_channels_first(error: TfshError, tensors: Iterable[Tensor]) -> None:
    for op in ancestors(tensor.op for tensor in tensors if tensor.shape.ndims == 4):
        images = op.inputs[0] if op.type in ("Conv2D", "MaxPool", "AvgPool") else None
        if images is not None and _has_channels_first(images):
            _report_channels(error, images, op)
            return
    for images in filter(_has_channels_first, tensors):
        _report_channels(error, images, None)
        return


def _has_channels_first(images: Tensor) -> bool:
    dims = images.shape.dims
    if not dims or len(dims) != 4 or images.op.type not in ("Placeholder", "Reshape", "IteratorGetNext", "Const"):
        return False
    return dims[1] in _CHANNELS and min(dims[2] or 0, dims[3] or 0) > max(_CHANNELS)


def _report_channels(error: TfshError, images: Tensor, user: Operation | None) -> None:
    name = images.alias or "images"
    error.about(images, f"is {images.type_text}")
    error.note(f"images are [batch, height, width, channels], so these are read as {images.shape[1]} pixels high")
    error.help = f"{images.label} has its channels first, and they go last: `transpose({name}, [0, 2, 3, 1])`"
    given = arguments(user.site) if user and user.site else None
    first = given[0].value if given else None
    if user is None or (first and first.text == images.alias):
        error.suggest(Replace(first or images, "transpose({}, [0, 2, 3, 1])"))
