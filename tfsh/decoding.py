"""Turns a user's bytes into text: programs, lessons, hand-ins, tables and graphs all come through here.

A byte-order mark names the encoding. Otherwise it is the first of those given that fits. Nothing is guessed.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

# Any bytes are valid Latin-1. With it last, the library never gets as far as asking chardet, if that is installed.
_ANY_BYTES = "iso-8859-1"


class Decoded(NamedTuple):
    text: str
    encoding: str | None
    """None if no encoding fitted. The text then has one character for each byte."""


def decode(data: bytes, encodings: Sequence[str] = ("utf-8",)) -> Decoded:
    """The text without its byte-order mark, and the encoding that it was read in."""
    if encodings[0] == "utf-8":
        # The library's own answer for nearly every file, without the import that would slow each script's start.
        with suppress(UnicodeDecodeError):
            return Decoded(data.decode("utf-8-sig"), "utf-8")

    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=[*encodings, _ANY_BYTES])
    fitted = found.original_encoding != _ANY_BYTES or _ANY_BYTES in encodings
    return Decoded(found.unicode_markup or "", found.original_encoding if fitted else None)
