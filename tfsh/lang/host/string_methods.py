"""The methods of strings and byte strings. Those that can make a longer one ask first whether it would fit."""

from __future__ import annotations

import codecs
from collections.abc import Callable
from typing import Any

from tfsh import limits
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.wording import shown
from tfsh.lang.host.arrays import as_integer
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.sequences import collect

_AS_THEY_ARE = """
    split rsplit splitlines partition rpartition strip lstrip rstrip removeprefix removesuffix startswith endswith
    lower upper title capitalize swapcase find rfind index rindex count isdigit isalpha isalnum isspace islower isupper
""".split()  # noqa: SIM905
_ON_ERRORS = ("strict", "ignore", "replace", "backslashreplace")
# These are for host names. They take quadratic time, which Ctrl-C cannot always end.
_SLOW_CODECS = ("idna", "punycode")


def join(separator: Any, items: Any) -> Any:
    parts = collect(items, "join")
    for part in parts:
        if not isinstance(part, str if isinstance(separator, str) else bytes):
            raise TfshTypeError(
                "bad-argument",
                f"join puts strings together, and one of these items is {describe(part)}",
                help='convert each first: ", ".join([str(x) for x in items])',
            )
    limits.check_allocation(sum(map(len, parts)) + len(separator) * len(parts), "a string this long")
    return separator.join(parts)


def replace(text: Any, old: Any, new: Any, count: int = -1) -> Any:
    times = text.count(old) if count < 0 else min(count, text.count(old))
    limits.check_allocation(len(text) + times * len(new), "a string this long")
    return text.replace(old, new, count)


def _padding(name: str) -> Callable[..., Any]:
    def pad(text: Any, width: int, *fill: Any) -> Any:
        limits.check_allocation(4 * as_integer(width, name), "text this wide")
        return getattr(text, name)(width, *fill)

    return pad


def codec_name(encoding: Any) -> str:
    try:
        "a".encode(encoding)  # Python has codecs, such as "hex", that are not for text.
        if (name := codecs.lookup(encoding).name) not in _SLOW_CODECS:
            return name
    except (LookupError, TypeError, ValueError):
        pass
    advice = 'it must be the name of an encoding, such as "utf-8", "cp1251" or "gbk"'
    raise TfshValueError("bad-argument", f"`encoding` cannot be {shown(encoding)}", help=advice)


def _on_errors(errors: Any) -> str:
    if not isinstance(errors, str) or errors not in _ON_ERRORS:
        raise TfshValueError("bad-argument", f"`errors` cannot be {shown(errors)}", help=f"it is one of {_ON_ERRORS}")
    return errors


def encode(text: str, encoding: str = "utf-8", errors: str = "strict") -> bytes:
    limits.check_allocation(4 * len(text), "a string this long")
    return text.encode(codec_name(encoding), _on_errors(errors))


def decode(data: bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    limits.check_allocation(4 * len(data), "a string this long")
    return data.decode(codec_name(encoding), _on_errors(errors))


def methods_of(kind: type) -> dict[str, Callable[..., Any]]:
    """For `str` or `bytes`. `format` reaches attributes, so it is in `tfsh.lang.attributes`."""
    methods = {name: getattr(kind, name) for name in _AS_THEY_ARE}
    methods |= {name: _padding(name) for name in ("ljust", "rjust", "center", "zfill")}
    recode: Callable[..., Any] = encode if kind is str else decode
    return {**methods, "join": join, "replace": replace, recode.__name__: recode}
