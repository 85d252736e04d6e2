"""Values and names as Python source. Whatever they hold, they stay data."""

from __future__ import annotations

import base64
import keyword
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType
from tfsh.graph.literal import Literal
from tfsh.graph.shapes import Shape

WIDTH = 120
# More numbers than this are of no use to a reader, and far quicker for Python as bytes.
_MOST_LISTED = 1_000
_MOST_INLINE = 8
# What the program's own lines need.
_RESERVED = "tf np base64 node attr_value ref session print float len isinstance list bool int bytes hasattr"


class PythonNames:
    """Hands out identifiers, each once and as close as Python allows to the name that was asked for."""

    def __init__(self) -> None:
        self._uses = dict.fromkeys((*_RESERVED.split(), *keyword.kwlist), 0)

    def take(self, wanted: str) -> str:
        # Python reads identifiers in this form, so two that look different may be one.
        name = unicodedata.normalize("NFKC", wanted)
        name = "".join(each if f"_{each}".isidentifier() else "_" for each in name)
        stem = name = name if name.isidentifier() and not name.startswith("__") else f"n{name}"
        while name in self._uses:
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem]}"
        self._uses[name] = 0
        return name


def call(function: str, arguments: Sequence[str], indent: int) -> str:
    """A call on one line if it fits after `indent` characters, or else on several."""
    joined = ", ".join(arguments)
    if "\n" not in joined and indent + len(function) + len(joined) + 2 <= WIDTH:
        return f"{function}({joined})"
    if "\n" in joined or len(joined) + 8 > WIDTH:
        joined = ",\n".join(arguments) + ","
    return f"{function}(\n{textwrap.indent(joined, '    ')}\n)"


def listing(items: Iterable[str]) -> str:
    """A list of expressions that hold no text."""
    return _wrapped(f"[{', '.join(items)}]")


def _wrapped(source: str) -> str:
    if len(source) <= WIDTH - 10:
        return source
    return textwrap.fill(source, WIDTH - 10, subsequent_indent=" ", break_on_hyphens=False, break_long_words=False)


def keyword_argument(name: str, value: str) -> str:
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("__")
    return f"{name}={value}" if plain else f"**{{{text(name)}: {value}}}"


def comment(line: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in line.strip()[: WIDTH - 2])


def text(value: str | bytes) -> str:
    """A string literal in ASCII, in double quotes where that needs no more escapes."""
    written = ascii(value)
    return written if '"' in written or "\\" in written else re.sub(r"^(b?)'(.*)'$", r'\1"\2"', written)


def attr(value: Any, for_raw_node: bool = False) -> str:
    """An attr's value. With no function to say that a list is a shape, a raw node needs a TensorShape."""
    match value:
        case DType():
            return f"tf.{value.base_dtype.name}"
        case Shape():
            sizes = str(None if value.dims is None else list(value.dims))
            return f"tf.TensorShape({sizes})" if for_raw_node else sizes
        case tuple() | list():
            return "[" + ", ".join(attr(item, for_raw_node) for item in value) + "]"
        case str():
            return text(value if value.isprintable() else value.encode("utf-8", "surrogateescape"))
        case float():
            return _number(np.float32(value))
        case int():
            return repr(value)
        case Literal():
            return f"tf.make_tensor_proto({', '.join(constant_arguments(value))})"
    return f"tf.AttrValue.FromString({text(value.SerializeToString())})"


def constant_arguments(literal: Literal) -> list[str]:
    """The value, dtype and shape for `tf.constant`."""
    listed, dtype = literal.listed, literal.dtype
    if listed.size == math.prod(literal.sizes) > 0:
        return [_array(literal.array), f"dtype={attr(dtype)}"]
    if not listed.size and 0 not in literal.sizes:
        listed = np.array(b"", object) if dtype is dtypes.string else np.zeros((), dtype.numpy)
    value = _array(listed.reshape(() if listed.size == 1 else -1))
    return [value, f"dtype={attr(dtype)}", f"shape={list(literal.sizes)}"]


def inline(literal: Literal) -> str | None:
    """A small constant as a bare Python value, if TensorFlow would give that value the same dtype."""
    plain = literal.dtype in (dtypes.float32, dtypes.int32, dtypes.bool_)
    whole = 0 < literal.listed.size == math.prod(literal.sizes) <= _MOST_INLINE
    return _nested(literal.array) if plain and whole else None


def _array(array: NDArray[Any]) -> str:
    if array.dtype.kind == "O":
        return _nested(array)
    if array.size <= _MOST_LISTED and array.dtype.kind != "c":
        return _wrapped(_nested(array))
    little = array.astype(array.dtype.newbyteorder("<"))
    encoded = base64.encodebytes(little.tobytes()).decode()
    return f'np.frombuffer(base64.b64decode("""\n{encoded}"""), "{little.dtype.str}").reshape({list(array.shape)})'


def _nested(array: NDArray[Any]) -> str:
    if array.ndim:
        return "[" + ", ".join(_nested(array[index, ...]) for index in range(len(array))) + "]"
    item = array[()]
    return text(item) if isinstance(item, bytes) else _number(item)


def _number(value: Any) -> str:
    if value.dtype.kind != "f":
        return repr(value.item())
    if not np.isfinite(value):
        return f'float("{value.item()}")'
    # The fewest digits that bring the same value back: 0.1, not 0.10000000149011612.
    shortest = float(np.format_float_scientific(value))
    return repr(shortest if value.dtype.type(shortest) == value else value.item())
