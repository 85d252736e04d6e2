"""Turn what a program feeds into the value of a tensor. Feeds are cast freely, as in TensorFlow."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import Replace, TfshError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.alignment import aligned_copy
from tfsh.graph.graph import Graph
from tfsh.graph.mentions import Fed, written
from tfsh.graph.nodes import Node, Tensor
from tfsh.graph.opdef import Array
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.graph.slices import IndexedSlices
from tfsh.graph.wording import shown
from tfsh.ops.control.flow import loop_of
from tfsh.ops.core.conversion import first_tensor, spelling
from tfsh.ops.core.literals import to_strings

_FEWEST_PIXELS = 64


def feed_key(graph: Graph, key: object) -> Tensor:
    if not isinstance(key, Node | str):
        raise TfshTypeError(
            "bad-feed",
            f"a feed's key is a tensor or its name, not {shown(key)}",
            help="put the placeholder on the left and its value on the right: `feed x=3`",
        ).about(key, "is not a tensor")
    try:
        element = graph.element(key)
    except TfshError as fault:
        error = TfshTypeError(fault.name, f"cannot feed it: {fault.message}", help=fault.help)
        error.remarks, error.labels = fault.remarks, fault.labels
        raise error from None
    if not isinstance(element, Tensor):
        advice = f'feed its output, "{element.name}:0"' if element.outputs else "feed a placeholder"
        raise TfshTypeError("bad-feed", f"{element.label} is an operation, and only a tensor can be fed", help=advice)
    if loop_of(element.op):
        message = f"{element.label} is inside a while_loop, where it has a new value in each turn, so it cannot be fed"
        raise TfshValueError("bad-feed", message, help="feed a tensor that the loop starts from")
    return element


def values_for(key: object, value: Any) -> list[Any]:
    """The value for each tensor of a key, which may be a tuple of keys."""
    if isinstance(key, IndexedSlices):
        key = key.parts()
        value = value[: len(key)] if isinstance(value, list | tuple) else value
    if not isinstance(key, tuple):
        return [value]
    if not isinstance(value, list | tuple) or len(value) != len(key):
        message = f"this feed is for a tuple of {len(key)}, and its value is {shown(value)}"
        raise TfshValueError("bad-feed", message, help="feed a state as a run gave it, with a value for each part")
    return [leaf for pair in zip(key, value, strict=True) for leaf in values_for(*pair)]


def feeder(tensor: Tensor) -> Callable[[Any], Array]:
    """The function that converts and checks each value fed to this tensor."""
    dtype, shape = tensor.dtype.numpy, tensor.shape
    holds_objects = dtype.kind == "O"
    plain_numbers, lowest, highest = _plain_numbers(dtype) if shape.fits(SCALAR) else ((), 0, 0)
    last_good = None

    def convert(value: Any) -> Array:
        nonlocal last_good
        if type(value) is np.ndarray and value.dtype == dtype and not holds_objects:
            array = value
        elif type(value) in plain_numbers and lowest < value < highest:
            return dtype.type(value)
        else:
            array = _converted(tensor, value)
        if array.shape != last_good:
            if not shape.fits(Shape(array.shape)):
                raise _wrong_shape(tensor, array).about(Fed(tensor), f"has the shape {list(array.shape)}")
            last_good = array.shape
        return array if array.ndim or holds_objects else array[()]

    return convert


def _plain_numbers(dtype: np.dtype[Any]) -> tuple[tuple[type, ...], float, float]:
    """The types of the Python numbers that a dtype takes with no further check, and their bounds."""
    if dtype.kind == "f" and dtype.itemsize > 2:
        return (int, float), -1e38, 1e38
    if dtype.kind in "iu":
        return (int,), np.iinfo(dtype).min, np.iinfo(dtype).max
    return ((bool,), -1, 2) if dtype.kind == "b" else ((), 0, 0)


def _converted(tensor: Tensor, value: Any) -> np.ndarray[Any, Any]:
    dtype = tensor.dtype.base_dtype
    if isinstance(value, Node):
        raise _fed_a_node(tensor, value, TfshTypeError)
    if isinstance(value, range | np.ndarray):
        limits.check_array(value.shape if isinstance(value, np.ndarray) else [len(value)], 8)
    limits.check_nesting(value)
    if dtype is dtypes.bool_ and (inner := first_tensor(value)) is not None:
        raise _fed_a_node(tensor, inner, TfshValueError)
    try:
        array = _cast(value, dtype.numpy)
    except (TypeError, ValueError, OverflowError) as fault:
        if (inner := first_tensor(value)) is not None:
            raise _fed_a_node(tensor, inner, TfshValueError) from None
        raise _unsuited(tensor, value, fault) from None
    strings = to_strings(array) if dtype is dtypes.string else array
    if strings is None:
        raise _unsuited(tensor, value, TypeError())
    return strings


@np.errstate(all="ignore")
def _cast(value: Any, dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    if type(value) is np.ndarray and value.dtype != dtype:
        return aligned_copy(value, dtype)
    try:
        return np.asarray(value, dtype)
    except OverflowError:
        if isinstance(value, int):
            raise
        return np.asarray(value, np.int64).astype(dtype)  # Whole numbers in a list wrap around.


def _fed_a_node(tensor: Tensor, node: Node, kind: type[TfshError]) -> TfshError:
    if isinstance(node, Tensor) and node.op.op_def.role == "constant" and not node.alias:
        message = f"a constant is a node, and what is fed to {tensor.label} must be the numbers themselves"
        return kind("feed-a-tensor", message, help="leave out `const`").about(node, "is a node here")
    return kind(
        "feed-a-tensor",
        f"{node.label} is a node and has no numbers yet, so it cannot be fed to {tensor.label}",
        help=f"run it first: `feed {spelling(tensor)}=(run {spelling(node)})`, or feed an array such as `np.ones([2])`",
    ).about(node, "has no value until a run")


def _unsuited(tensor: Tensor, value: Any, fault: Exception) -> TfshError:
    if (
        isinstance(value, tuple)
        and len(value) > 1
        and all(isinstance(each, np.ndarray) and each.ndim for each in value)
    ):
        message = f"this is a tuple of {len(value)} arrays, such as `batches` and `dataset` give"
        advice = "give each array a name, as in `xb, yb = batch`, and feed each to its own placeholder"
    elif "inhomogeneous" in str(fault) or "with a sequence" in str(fault):
        message, advice = "the rows fed differ in length", "give every row the same number of items"
    elif isinstance(fault, OverflowError):
        message, advice = f"the number fed is out of range for {tensor.dtype.name}", "use a wider dtype, such as `i64`"
    else:
        message = f"{shown(value)} cannot become {tensor.dtype.base_dtype.name}"
        advice = "feed text in quotes" if tensor.dtype is dtypes.string else "feed numbers, a list of them, or an array"
    kind = TfshValueError if isinstance(fault, ValueError) else TfshTypeError
    error = kind("bad-feed", f"cannot feed {tensor.label}: {message}", help=advice)
    return error.about(tensor, f"is {tensor.type_text}")


def _wrong_shape(tensor: Tensor, array: np.ndarray[Any, Any]) -> TfshError:
    message = f"{tensor.label} needs the shape {tensor.shape.text}, and was fed {list(array.shape)}"
    text = written(Fed(tensor))
    advice, code, certain = _shape_advice(tensor, array, text)
    error = TfshValueError("feed-shape", message, help=advice)
    if code:
        error.help += f": feed `{code.replace('{}', text or 'values')}`"
        error.suggest(Replace(Fed(tensor), code), certain=certain)
    return error.about(tensor, f"is {tensor.type_text}")


def _shape_advice(tensor: Tensor, array: np.ndarray[Any, Any], text: str) -> tuple[str, str, bool]:
    """What seems to be wrong, the code that mends the value, and whether that is the only way to read it."""
    shape, dims, got = tensor.shape, tensor.shape.as_list(), array.shape
    if not array.size:
        return (
            "this batch is empty; check how it was cut, since a slice that starts past the end has no rows",
            "",
            False,
        )
    classes = dims[1] if len(dims) == 2 and array.ndim == 1 and array.dtype.kind in "fiu" else None
    are_classes = classes and ((array >= 0) & (array < classes) & (array == np.floor(array))).all()
    if classes == 1 and shape.fits(Shape((*got, 1))):
        return "it wants a column, one row for each example", "np.reshape({}, [-1, 1])", True
    if shape.fits(Shape((1, *got))):
        return "that is one example, and it wants a batch, so add a pair of brackets", "[{}]", not are_classes
    if are_classes and dims[0] in (None, got[0]):
        advice = f"it wants rows of {classes}, and these are {array.size} whole numbers below {classes}. "
        return advice + "If they are class numbers, one-hot them", f"np.eye({classes})[np.array({{}}, np.int64)]", False
    if array.ndim == 2 and shape.fits(Shape(got[::-1])):
        if undone := re.fullmatch(r"([\w.]+)\.T|(?:np|numpy)\.transpose\(([\w.]+)\)", text):
            return "each example is a row, as it was before the transpose", undone[1] or undone[2], True
        return "each example is a row; if rows and columns are swapped", "np.transpose({})", False
    if array.ndim == 2 and shape.fits(Shape(got[:1])) and got[1] > 1 and np.isin(array, (0, 1)).all():
        return "these look one-hot, and it wants class numbers", "np.argmax({}, 1)", bool((array.sum(1) == 1).all())
    each = Shape(dims[1:]).num_elements()
    if dims and got and dims[0] in (None, got[0]) and each and each * got[0] == array.size:
        sizes, wanted = ([size for size in sizes[1:] if size != 1] for sizes in (got, dims))
        if sizes != wanted and Counter(sizes) == Counter(wanted) and len(got) == len(dims):  # A reshape would shuffle.
            if len(got) == 4 and shape.fits(Shape((got[0], *got[2:], got[1]))):
                return (
                    "these images have their channels first, and they go last",
                    "np.transpose({}, [0, 2, 3, 1])",
                    False,
                )
            return f"the axes are in another order, so use `np.transpose` to get {shape.text}", "", False
        is_plain = sizes == wanted or len(wanted) == 1
        return "the numbers are all there", f"np.reshape({{}}, {[-1, *dims[1:]]})", is_plain
    if dims and got and each and dims[0] in (None, got[0]) and (colour := _colour_advice(dims, got, each)):
        return *colour, False
    if dims and got and Shape(dims[1:]).fits(Shape(got[1:])):
        return f"to take any number of rows, make it with the shape `{Shape([None, *dims[1:]]).text}`", "", False
    return f"feed an array of the shape `{shape.text}`, or make the placeholder with the shape of the data", "", False


def _colour_advice(dims: list[int | None], got: tuple[int, ...], wanted: int) -> tuple[str, str] | None:
    """`wanted` is the number of values in one example. That of a flat image is a square number."""
    held = math.prod(got[1:])
    for channels in (3, 4):
        is_image = len(dims) > 2 or len(got) > 3 or (wanted >= _FEWEST_PIXELS and math.isqrt(wanted) ** 2 == wanted)
        if held == channels * wanted and is_image and (channels == 3 or got[-1] == 4):
            advice = f"{held} is {channels} x {wanted}, so these look like colour images, and it wants grey ones. "
            grey = f"np.reshape(np.mean(np.reshape({{}}, [-1, {channels}]), 1), {[-1, *dims[1:]]})"
            return advice + f"Give the placeholder {channels} channels, or average them", grey
    if wanted == 3 * held and len(dims) == 4 and dims[3] == 3:
        return "it wants colour images, and these have one channel; give the placeholder 1 channel too", ""
    return None
