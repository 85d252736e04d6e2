"""Parse a GraphDef's text.

Protobuf's parser of text is slow, and most of a graph is the same few attrs again and again.
So where the text is laid out as TensorFlow writes it, each different attr is parsed once, a Const's elements aside.
"""

from __future__ import annotations

import contextlib
import re

from google.protobuf import text_format

from tfsh.errors import TfshError
from tfsh.formats.attr_values import Message
from tfsh.formats.graphdef.fields import check_fields
from tfsh.graph.messages import GraphDef, NodeDef

_PLAIN = r'"([^"\\\n]*+)"\r?\n'  # a string with no escape, which ends its line
_NODE = re.compile(
    rf'node \{{\r?\n  name: {_PLAIN}  op: {_PLAIN}((?:  input: "[^"\\\n]*+"\r?\n)*+)((?:  .*+\n)*+)\}}\r?\n'
)
_BEFORE_ATTR = re.compile(r"(?m)^(?=  attr \{)")
# The attr of a Const: what it has in common with the others of its dtype and shape, its elements, and its end.
_CONSTANT = re.compile(
    r'(  attr \{\r?\n    key: "value"\r?\n    value \{\r?\n      tensor \{\r?\n {8}dtype: \w++\r?\n'
    r" {8}tensor_shape \{\r?\n(?: {10}dim \{\r?\n {12}size: \d++\r?\n {10}\}\r?\n)*+ {8}\}\r?\n)"
    r'((?: {8}(?:(?:float|double|int|int64)_val: [\w.+-]++|tensor_content: "(?:[^"\\\n]++|\\.)*+")\r?\n)++)'
    r"( {6}\}\r?\n    \}\r?\n  \}\r?\n)"
)


def parse_text(text: str, file: str) -> Message:
    with contextlib.suppress(text_format.ParseError, TfshError):  # The slow way finds the fault, and its line.
        return _parse_parts(text, file)
    message = _merged(text, GraphDef())
    if message.node or message.HasField("versions"):  # Otherwise it is no GraphDef, rather than a misspelt one.
        check_fields(text, message, file)
    return message


def _merged(text: str, message: Message) -> Message:
    # Newer releases of TensorFlow write further fields. `check_fields` tells those from misspelt ones.
    return text_format.Merge(text, message, allow_unknown_field=True)


def _parse_parts(text: str, file: str) -> Message:
    message, end = GraphDef(), 0
    parsed: dict[str, Message] = {}
    while found := _NODE.match(text, end):
        node, end = message.node.add(name=found[1], op=found[2], input=found[3].split('"')[1::2]), found.end()
        for part in _BEFORE_ATTR.split(found[4]):
            constant = _CONSTANT.fullmatch(part)
            common = constant[1] + constant[3] if constant else part
            if common not in parsed:
                parsed[common] = _merged(common, NodeDef())
            node.MergeFrom(parsed[common])
            if constant:
                _merged(constant[2], node.attr["value"].tensor)
    if not end:
        raise text_format.ParseError("it is laid out in another way")
    _merged(text[end:], message)
    check_fields(f"node {{\n{''.join(parsed)}}}\n{text[end:]}", message, file)
    return message
