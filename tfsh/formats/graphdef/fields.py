"""Tells a misspelt field in a GraphDef's text from one that a newer TensorFlow has added."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.formats.attr_values import Message
from tfsh.formats.protos import PRODUCER
from tfsh.graph.wording import nearest

# The fields that TensorFlow has and our definitions lack.
_UNREAD = {
    "GraphDef": ("debug_info",),
    "NodeDef": ("experimental_debug_info", "experimental_type"),
    "TensorProto": ("variant_val", "float8_val"),
    "ResourceHandleProto": ("dtypes_and_shapes",),
}
# Anywhere else, a field that is left out would change a value.
_MAY_GROW = ("GraphDef", "NodeDef", "VersionDef")
_TOKEN = re.compile(
    r""""[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"|'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+'|#.*"""
    r"|(?P<field>\b\w++)(?=(?:\s|#.*+)*+[:{<\[])|(?P<opens>[{<])|(?P<closes>[}>])"
)


def check_fields(text: str, graph: Message, file: str) -> None:
    """`graph` is what the text gave when its unknown fields were skipped."""
    is_newer = graph.versions.producer > PRODUCER
    for holder, found in _unknown_fields(text, graph.DESCRIPTOR):
        name = found["field"]
        if name in _UNREAD.get(holder.name, ()):
            continue
        close = nearest(name, list(holder.fields_by_name))
        if not close and holder.name in _MAY_GROW and (is_newer or name.startswith("experimental_")):
            continue
        line = text.count("\n", 0, found.start()) + 1
        message = f"{file} has the field `{name:.80}` on line {line}, and a {holder.name} has no such field"
        advice = f"did you mean `{close}`?" if close else f"its fields are {', '.join(holder.fields_by_name)}"
        raise TfshValueError("bad-file", message, help=advice)


def has_comments(text: str) -> bool:
    return "#" in text and any(token[0].startswith("#") for token in _TOKEN.finditer(text))


def _unknown_fields(text: str, root: Any) -> Iterator[tuple[Any, re.Match[str]]]:
    """Each with the type of the message that holds it. Nothing inside an unknown field or the library is looked at."""
    holders, inner = [root], None
    for token in _TOKEN.finditer(text):
        if token["opens"]:
            holders.append(inner)
            inner = None
        elif token["closes"] and len(holders) > 1:
            inner = holders.pop()  # In a list, the next message has the same type.
        elif token["field"] and holders[-1]:
            field = holders[-1].fields_by_name.get(token["field"])
            inner = field.message_type if field and field.name != "library" else None
            if not field:
                yield holders[-1], token
