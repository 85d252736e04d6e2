"""Turn the bytes of a picture's file into pixels and back. Pillow does the work, and is an optional extra."""

from __future__ import annotations

import io
import warnings
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError, UnimplementedError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import with_rank

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
_FORMATS = ("PNG", "JPEG", "BMP")
_BYTES = type_attr((dtypes.uint8,), dtypes.uint8)
_PNG = "png = tf.image.encode_png(const [[[0], [255]]] u8)\n"


def _pillow() -> Any:
    try:
        from PIL import Image
    except ImportError:
        message = "reading and writing pictures needs the library Pillow, which is not installed"
        advice = "install it where tfsh is: pip install pillow"
        if limits.IN_BROWSER:
            advice = 'a browser cannot have it; keep pictures as arrays, and read them with `np.load("a.npy")`'
        raise UnimplementedError("not-supported", message, help=advice) from None
    return Image


def _pixels(picture: Any, channels: int) -> Array:
    limits.check_array([picture.height, picture.width, 4], 1)
    if picture.mode.startswith("I"):  # 16 bits of grey, of which a conversion would keep the wrong half
        picture = _pillow().fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    has_alpha = "A" in picture.mode or "transparency" in picture.info
    count = channels or (1 if picture.mode in ("1", "L", "LA") else 3) + has_alpha
    return np.array(picture.convert(_MODES[count])).reshape(picture.height, picture.width, count)


def _decode(xp: Namespace, contents: Array, *, op: Operation) -> Array:
    pillow, ratio = _pillow(), op.attrs.get("ratio", 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = pillow.open(io.BytesIO(np.asarray(contents, object).item()), formats=_FORMATS)
            if ratio > 1:
                picture.draft(None, (max(picture.width // ratio, 1), max(picture.height // ratio, 1)))
            return _pixels(picture, op.attrs["channels"])
    except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError):
        raise InvalidArgumentError(
            "bad-file",
            f"{op.inputs[0].label} does not hold a whole PNG, JPEG or BMP picture of a size that can be read",
            help="it takes the file's bytes, and not its name: `tf.image.decode_image(read_file(path))`",
        ).about(op.inputs[0], "is not a picture") from None


def _decoded_shape(op: Operation) -> Shape:
    with_rank(op, op.inputs[0], 0, "decode one picture at a time, as in a dataset's `map`")
    if op.attrs["channels"] not in (0, *_MODES):
        message = f"a picture cannot have {op.attrs['channels']} channels"
        raise TfshValueError(
            "bad-argument", message, help="use 1 for grey, 3 for colour, 4 with alpha, or 0 for its own"
        )
    return Shape([None, None, op.attrs["channels"] or None])


def _decoder(kind: str, result: str, **attrs: Attr) -> OpDef:
    return OpDef(
        f"Decode{kind}",
        f"contents: string -> image: {result}",
        {"channels": Attr("int", 0), **attrs},
        summary=f"Turns the bytes of a {kind.upper()} file, or of another picture, into pixels.",
        shape=_decoded_shape,
        kernel=_decode,
        gradient=NO_GRADIENT,
        host_only=True,
        example=f"{_PNG}run tf.image.decode_{kind.lower()}(png, channels=3)",
    )


DECODE_PNG = _decoder("Png", "dtype", dtype=_BYTES)
DECODE_JPEG = _decoder(
    "Jpeg",
    "uint8",
    ratio=Attr("int", 1),
    fancy_upscaling=Attr("bool", True),
    try_recover_truncated=Attr("bool", False),
    acceptable_fraction=Attr("float", 1.0),
    dct_method=Attr("string", ""),
)


@function("image.decode_png", example=DECODE_PNG.example)
def decode_png(contents: Any, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None) -> Tensor:
    """The pixels of a PNG file's bytes, as u8[height, width, channels]. channels=0 keeps those of the file."""
    return build(DECODE_PNG, contents, channels=channels, dtype=dtype, name=name)


@function("image.decode_jpeg", example=DECODE_JPEG.example)
def decode_jpeg(
    contents: Any, channels: int = 0, ratio: int = 1, *, dct_method: str = "", name: str | None = None
) -> Tensor:
    """The pixels of a JPEG file's bytes, as u8[height, width, channels]. A `ratio` of 2, 4 or 8 shrinks it."""
    return build(DECODE_JPEG, contents, channels=channels, ratio=ratio, dct_method=dct_method, name=name)


@function("image.decode_image", example=_PNG + "run tf.image.decode_image(png)")
def decode_image(contents: Any, channels: int | None = None, name: str | None = None) -> Tensor:
    """The pixels of a PNG, JPEG or BMP file's bytes, as u8[height, width, channels]."""
    return decode_png(contents, channels or 0, name=name or "decode_image")


def _encoded_shape(op: Operation) -> Shape:
    with_rank(op, op.inputs[0], 3, "an image is [height, width, channels]")
    return SCALAR


def _encode(xp: Namespace, image: Array, *, compression: int) -> Array:
    height, width, channels = image.shape
    if channels not in _MODES or not image.size or not -1 <= compression <= 9:
        message = f"cannot write a PNG of the shape {list(image.shape)} with compression {compression}"
        raise InvalidArgumentError("bad-shape", message, help="it has 1 to 4 channels, and a compression from -1 to 9")
    file = io.BytesIO()
    _pillow().frombytes(_MODES[channels], (width, height), image.tobytes()).save(
        file, "PNG", compress_level=compression
    )
    return np.array(file.getvalue(), object)


ENCODE_PNG = OpDef(
    "EncodePng",
    "image: T -> contents: string",
    {"compression": Attr("int", -1), "T": _BYTES},
    summary="Turns pixels into the bytes of a PNG file.",
    shape=_encoded_shape,
    kernel=_encode,
    gradient=NO_GRADIENT,
    host_only=True,
    example=DECODE_PNG.example,
)


@function("image.encode_png", example=ENCODE_PNG.example)
def encode_png(image: Any, compression: int = -1, name: str | None = None) -> Tensor:
    """The bytes of a PNG file for u8[height, width, channels], which `write_file` can save."""
    return build(ENCODE_PNG, image, compression=compression, name=name)
