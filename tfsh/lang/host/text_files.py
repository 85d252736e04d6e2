"""`open`: a file to read. It is read whole at once, so a program never holds a real file."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any, Self

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.decoding import decode
from tfsh.errors import TfshValueError
from tfsh.formats.data import read_bytes
from tfsh.graph.wording import shown
from tfsh.lang.host.string_methods import codec_name
from tfsh.runtime.context import current_context

_LINE_BYTES = 60


class OpenFile:
    MEMBERS = ("read", "readline", "readlines", "close", "name")

    def __init__(self, name: str, stream: io.StringIO | io.BytesIO) -> None:
        self.name = name
        self._stream = stream

    def read(self, size: int = -1) -> Any:
        return self._stream.read(size)

    def readline(self) -> Any:
        return self._stream.readline()

    def readlines(self) -> list[Any]:
        return list(self)

    def close(self) -> None:
        self._stream.close()

    def __iter__(self) -> Iterator[Any]:
        if self._stream.closed:
            raise TfshValueError("bad-file", f"{self.name} is closed", help="read it inside its `with` block")
        while line := self.readline():
            yield line

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<file {self.name!r}>"


@host_function("builtins.open", example='np.savetxt("a.txt", ["to be", "or not"], "%s"); open("a.txt").read().split()')
def open_(file: str, mode: str = "r", *, encoding: Any = None) -> OpenFile:
    """Open a text file, gzipped or not, for `read()`, `readline()`, `readlines()` or a `for` over its lines.

    It is UTF-8, unless a byte-order mark or `encoding` says otherwise. The mode "rb" gives bytes.
    """
    if not isinstance(mode, str) or mode not in ("r", "rt", "rb"):
        advice = 'to write lines: np.savetxt("out.txt", lines, fmt="%s"); an encoding goes by name: encoding="gbk"'
        raise TfshValueError("bad-argument", f"`open` only reads, so its mode cannot be {shown(mode)}", help=advice)
    encoding = "utf-8" if encoding is None else codec_name(encoding)
    path = current_context().files.readable(file)
    if not path.is_file():
        raise TfshValueError("bad-file", f"{file} is not an ordinary file", help="give the name of a text file")
    data = read_bytes(path)
    limits.check_allocation(5 * len(data) + _LINE_BYTES * data.count(b"\n"), f"reading {file}")
    if mode == "rb":
        return OpenFile(file, io.BytesIO(data))
    text, used = decode(data, [encoding])
    if used is None or "\0" in text:
        advice = 'name its encoding, as in encoding="cp1252"; `load` reads arrays, and the mode "rb" any bytes'
        raise TfshValueError("bad-file", f"{file} is not text in {encoding}", help=advice)
    return OpenFile(file, io.StringIO(text, newline=None))
