"""Loads tfsh/grammar.lark. Building its tables takes a second, so they are kept in the user's cache folder."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import sys
import zlib
from typing import Any

import lark
import platformdirs

from tfsh.lang.syntax.tree import Node

_GRAMMAR = os.path.join(os.path.dirname(__file__), "..", "..", "grammar.lark")
_MEANINGFUL = frozenset({"NAME", "NUMBER", "STRING", "DTYPE", "WORD", "COMMAND", "WORD_COMMAND", "RUN_COMMAND"})
_KEEP_OPERATORS = frozenset(
    {"augment", "comparison", "either", "both", "sum", "product", "unary", "power", "literal", "slice"}
)


@functools.cache
def grammar() -> lark.Lark:
    with open(_GRAMMAR, encoding="utf-8") as file:
        text = file.read()
    version = f"{zlib.crc32(text.encode()):08x}-lark{lark.__version__}-{sys.implementation.cache_tag}"
    path = os.path.join(platformdirs.user_cache_dir("tfsh", appauthor=False), f"grammar-{version}")
    return _from_cache(path) or _build(text, path)


def make_node(rule: str, parts: list[Any]) -> Any:
    """What the parser calls each time it completes a rule."""
    if rule[0] == "_":
        return lark.Tree(rule, parts)  # Lark splices these into their parent.
    start, end = (parts[0].start, parts[-1].end) if parts else (0, 0)
    if rule not in _KEEP_OPERATORS:
        parts = [part for part in parts if not part.text or part.type in _MEANINGFUL]
    return Node(str(rule), start, end, "", parts)


def _from_cache(path: str) -> lark.Lark | None:
    try:
        with open(path, "rb") as file:
            checksum, tables = file.read(4), file.read()
        return lark.Lark.load(io.BytesIO(tables)) if checksum == _checksum(tables) else None
    except Exception:  # Whatever is wrong with a cache, building anew mends it.
        return None


def _build(text: str, path: str) -> lark.Lark:
    parser = lark.Lark(
        text, parser="lalr", lexer="basic", start=["program", "field"], keep_all_tokens=True, tree_class=make_node
    )
    tables = io.BytesIO()
    parser.save(tables)
    draft = f"{path}.{os.getpid()}"
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(draft, "wb") as file:
            file.write(_checksum(tables.getvalue()) + tables.getvalue())
        os.replace(draft, path)
    except OSError:  # With no cache, tfsh only starts more slowly.
        with contextlib.suppress(OSError):
            os.remove(draft)
    return parser


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")
