"""How a message speaks of a value that a function cannot use: in the program's terms, never in Python's."""

from __future__ import annotations

import re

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
    "Definition": "op definition",
    "Namespace": "group of functions",
    "Optimizer": "optimizer",
    "Initializer": "initializer",
    "AbstractContextManager": "scope for `with`",
    "_Default": "scope for `with`",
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
