"""From a file's bytes to the text of a table, refusing the files that are often mistaken for one."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable

from tfsh.decoding import decode
from tfsh.errors import TfshValueError

Note = Callable[[str], None]

_CONTROLS = [chr(code) for code in (*range(0x09), *range(0x0E, 0x20))]
_DOWNLOAD = "a download can save the page round a file, or an error page; fetch the raw file, or export it as CSV"
# How each kind starts. A header such as <DATE>,<OPEN> and a first cell such as [1] start none of them.
_OTHER_KINDS = {
    r"(?:[^\"\n]*\n){0,9}\s*<(?:!doctype|html|\?xml)[\s>]|<!--|(?!.*>[,;\t|])<\w+[\s>][\s\S]*</\w+>\s*\Z"
    r"|<(?:head|body|meta|script|table|div)(?:\s+\w|>(?![,;\t|]))": ("a web page or XML", _DOWNLOAD),
    r"(?:\[\s*)?\{\s*\"[^\"\n]*\"\s*:|\[\s*\[": ("JSON", "export the data as CSV"),
    r"%PDF-|\{\\rtf": ("a formatted document", "save it as plain text, or export the data as CSV"),
    r"version https://git-lfs": ("a Git LFS pointer", "fetch the file itself, with `git lfs pull`"),
}


def read_text(data: bytes, name: str, encoding: str | None, note: Note) -> str:
    """The text, with each line end as one newline."""
    # UTF-16 without a byte-order mark is valid UTF-8 too, so order cannot tell them apart. Its zero bytes do.
    unicode = json.detect_encoding(data).removesuffix("-sig")
    text, used = decode(data, [encoding] if encoding else [unicode, "windows-1252", "iso-8859-1"])
    text = text.rstrip("\x1a")
    controls = [text.index(control) for control in _CONTROLS if control in text]
    if used is None or controls:
        what = f"not text in {encoding}" if encoding else "not text, and not a .npy, .npz or IDX file"
        if controls:
            line = text.count("\n", 0, min(controls)) + 1
            what += f": line {line} holds the control character {text[min(controls)]!r}"
        raise TfshValueError(
            "bad-file",
            f"{name} is {what}",
            help="save it as CSV in UTF-8, or name its encoding with `encoding=`; from NumPy, save it with np.save",
        )
    # Python's csv module on Windows ends lines with \r\r\n unless it is told not to.
    text = io.StringIO(text.replace("\r\r\n", "\n"), newline=None).read()
    for start, (kind, advice) in _OTHER_KINDS.items():
        if re.match(start, text.lstrip(), re.IGNORECASE):
            raise TfshValueError("bad-file", f"{name} is {kind}, not a table", help=advice)
    if not encoding and not used.startswith("utf"):
        note(
            f"{name} is not Unicode, and was read as {used}. "
            'If its letters look wrong, name its encoding, as in `encoding="gbk"` or `encoding="cp1251"`.'
        )
    return text
