"""Read a `.pb` or `.pbtxt` file into a GraphDef message, or say what the file is instead."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from tfsh.decoding import decode
from tfsh.errors import TfshError, TfshValueError
from tfsh.formats.attr_values import Message
from tfsh.formats.data import read_bytes
from tfsh.formats.graphdef.fields import has_comments
from tfsh.formats.graphdef.text import parse_text
from tfsh.graph.messages import GraphDef
from tfsh.runtime.writing import Kind

_FREEZE = "in TensorFlow, load it, freeze it with convert_variables_to_constants, and write it with tf.io.write_graph"
_SAVED_MODEL = ("a SavedModel", _FREEZE)
_META_GRAPH = ("a checkpoint's MetaGraphDef", 'read it with `saver = train.import_meta_graph("model.meta")`')
_PROGRAM = ("a program", "run a .tfs file with `source`, and a .py file with Python")
# What other files start with, and what to do with them.
_BY_START = {
    b"\x08\x01\x12": _SAVED_MODEL,
    b"saved_model_schema_version": _SAVED_MODEL,
    b"meta_graphs": _SAVED_MODEL,
    b"meta_info_def": _META_GRAPH,
    b"\x89HDF": ("a Keras model", _FREEZE),
    b"PK\x03\x04": ("a zip archive", "read saved variables with `restore`; unpack any other archive first"),
    b"\x93NUMPY": ("an array", "read it with `load(...)`"),
    b"version https://git-lfs": ("a Git LFS pointer", "fetch the real file with `git lfs pull`"),
    b"<": ("a web page", "download the raw file, not the page that shows it"),
}
_BY_SUFFIX = {
    ".meta": _META_GRAPH,
    ".onnx": ("an ONNX model", "import the TensorFlow graph that it was made from"),
    ".tflite": ("a TensorFlow Lite model", "import the TensorFlow graph that it was made from"),
    ".py": _PROGRAM,
    ".tfs": _PROGRAM,
}
_AGAIN = "copy or download it again; `import` reads what `export` and tf.io.write_graph write"


def read_graph_def(path: Path) -> Message:
    """The contents decide between text and binary, since files often carry the other one's suffix."""
    if not path.is_file():
        raise _not_a_file(path)
    data = read_bytes(path)
    if not data:
        raise TfshValueError("bad-file", f"{path.name} is empty", help=_AGAIN)
    text = as_text(data)
    try:
        message = GraphDef.FromString(data) if text is None else parse_text(text, path.name)
    except TfshError:
        raise
    except text_format.ParseError as error:
        raise _refusal(path, data, f"it is cut off or damaged: {str(error)[:120]}") from None
    except (DecodeError, RecursionError, ValueError):
        raise _refusal(path, data, "it is cut off, damaged or of another kind") from None
    if not message.node and not message.HasField("versions"):
        raise _refusal(path, data, "it holds no nodes")
    if not all(node.name and node.op for node in message.node):
        raise _refusal(path, data, "one of its nodes lacks a name or an op type")
    return message


def _is_plain_graph_def(path: Path) -> bool:
    """Comments show that a person has worked on it."""
    read_graph_def(path)
    return not has_comments(as_text(read_bytes(path)) or "")


GRAPH_DEF = Kind("a GraphDef", _is_plain_graph_def, in_ledger=False)


def as_text(data: bytes) -> str | None:
    is_marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    # Each binary node holds the byte 0x12, which marks its op type; an empty graph holds 0x08.
    return decode(data).text if is_marked or not re.search(rb"[\x00-\x08\x12]", data) else None


def _refusal(path: Path, data: bytes, reason: str) -> TfshError:
    start = data[:200].lstrip()
    other = _BY_SUFFIX.get(path.suffix.lower()) or next(
        (kind for mark, kind in _BY_START.items() if start.startswith(mark)), None
    )
    if other is None:
        return TfshValueError("bad-file", f"{path.name} cannot be read as a GraphDef: {reason}", help=_AGAIN)
    return TfshValueError("bad-file", f"{path.name} is {other[0]}, not a GraphDef", help=other[1])


def _not_a_file(folder: Path) -> TfshError:
    if any((folder / name).exists() for name in ("saved_model.pb", "saved_model.pbtxt")):
        return TfshValueError("bad-file", f"{folder.name} is a SavedModel's folder, not a GraphDef", help=_FREEZE)
    return TfshValueError(
        "bad-file", f"{folder.name or folder} is not a file", help="name the .pb or .pbtxt file itself"
    )
