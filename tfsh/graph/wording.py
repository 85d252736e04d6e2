"""Words for messages: a value in the program's terms and never in Python's, a count, and what a typo meant."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable, Sequence

import numpy as np

_LONGEST = 40
# By the name of a class, where its words alone would not do.
_KINDS = {
    "DType": "dtype",
    "Dimension": "static size",
    "Shape": "static shape",
    "Config": "ConfigProto",
    "FileWriter": "FileWriter",
    "Proto": "protocol message",
    "OpDef": "op definition",
    "Namespace": "group of functions",
    "Optimizer": "optimizer",
    "Initializer": "initializer",
    "AbstractContextManager": "scope for `with`",
    "AsDefault": "scope for `with`",
}


def kind_of_object(value: object) -> str:
    """The kind of a value that is not plain data, with its article: "an optimizer"."""
    classes = [each.__name__ for each in type(value).__mro__]
    words = next((_KINDS[name] for name in classes if name in _KINDS), "function" if callable(value) else "")
    words = words or " ".join(re.findall("[A-Z]?[a-z]+", classes[0])).lower()
    return f"{'an' if words[:1] in 'aeiou' else 'a'} {words}"


def shown(value: object) -> str:
    """A node by its name, short data as it is written, and anything else by its kind."""
    text = _written(value, 0)
    return text if len(text) <= _LONGEST or text.endswith("`") else text[: _LONGEST - 3] + "..."


def _written(value: object, depth: int) -> str:
    if isinstance(value, np.generic):
        return repr(value.item()) if value.dtype.kind in "SU" else str(value).lower()
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and abs(value) > 10**_LONGEST:
        return "a huge number"
    if isinstance(value, int | float | str | bytes | range):
        return repr(value)
    if isinstance(value, list | tuple):
        items = ", ".join(_written(item, depth + 1) for item in value[:8]) if depth < 3 else "..."
        items += ", ..." * (len(value) > 8)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, np.ndarray):
        return f"an array of shape {list(value.shape)}"
    return str(getattr(value, "label", "") or kind_of_object(value))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def shell_word(text: str) -> str:
    """The text as one argument of a command, for the user to paste into the shell of this system."""
    text = f"./{text}" if text.startswith("-") else text
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w./:\\+-]+", text):
        return text
    if re.search(r'[$`%"\u201c-\u201e]', text):  # Double quotes do not keep these as they are. These are PowerShell's.
        return "'" + re.sub(r"(['\u2018-\u201b])", r"\1\1", text) + "'"
    return '"' + re.sub(r"(\\+)$", r"\1\1", text) + '"'  # cmd and PowerShell both take these.


def nearest(word: str, known: Iterable[str], *, loosely: bool = False) -> str | None:
    """The known word that this one most likely misspells. Among a few names, it is safe to guess `loosely`."""
    import difflib

    by_lower_case = {each.lower(): each for each in sorted(known) if each != word}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.6 if loosely else 0.7)
    return by_lower_case[close[0]] if close else None
