"""What goes inside a summary: the buckets of a histogram, and a picture as PNG bytes."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST = sys.float_info.max
# PNG's number for grey, RGB and RGBA pixels, by the count of channels.
COLOUR_TYPES = {1: 0, 3: 2, 4: 6}


@functools.cache
def _bucket_limits() -> NDArray[np.float64]:
    """TensorFlow's fixed buckets: each is a tenth wider than the last, on both sides of 0."""
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    positive.append(_LARGEST)
    return np.array([*(-limit for limit in reversed(positive)), 0.0, *positive])


def histogram_fields(values: NDArray[Any]) -> dict[str, Any]:
    """The fields of a HistogramProto for these finite values."""
    values = values.astype(np.float64).ravel()
    limits = _bucket_limits()
    counts = np.bincount(np.searchsorted(limits[:-1], values, side="right"), minlength=limits.size)
    # Neighbouring empty buckets are written as one, which ends where the last of them does.
    kept = (counts > 0) | np.append(counts[1:] > 0, True)
    with np.errstate(over="ignore"):
        # Adding in order gives TensorFlow's last digits.
        total, squares = (np.cumsum(each)[-1] if values.size else 0.0 for each in (values, values * values))
    return {
        "min": values.min(initial=_LARGEST),
        "max": values.max(initial=-_LARGEST),
        "num": values.size,
        "sum": total,
        "sum_squares": squares,
        "bucket_limit": limits[kept].tolist(),
        "bucket": counts[kept].tolist(),
    }


def to_pixels(image: NDArray[Any], bad_color: NDArray[Any]) -> NDArray[np.uint8]:
    """Stretch floats over 0 to 255, with 0 at mid-grey if any is negative. A nan or inf gets `bad_color`."""
    if image.dtype == np.uint8:
        return image
    image = image.astype(np.float32)
    good = np.isfinite(image).all(axis=-1, keepdims=True)
    image = np.where(good, image, np.float32(0))
    span, offset = (127, 128) if image.min() < 0 else (255, 0)
    largest = np.abs(image).max()
    scale = np.float32(0) if largest < 1e-6 else np.float32(span) / largest
    return np.where(good, (image * scale + offset).astype(np.uint8), bad_color[: image.shape[-1]])


def to_png(pixels: NDArray[np.uint8]) -> bytes:
    """Encode a [height, width, channels] array."""
    import struct
    import zlib

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    height, width, channels = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, COLOUR_TYPES[channels], 0, 0, 0)
    # Each row starts with a 0, which says that it is stored unfiltered.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0))).tobytes()
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
