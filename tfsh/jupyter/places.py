"""Tells the Python front end which cell some code comes from, so that a report says `In[3]` and shows its lines."""

from __future__ import annotations

import linecache
from types import FrameType
from typing import Any

from tfsh.errors import Source
from tfsh.v1 import sites

_TIMED_FILES = ("<timed exec>", "<timed eval>")
_TIMED_CELL = "get_ipython().run_cell_magic('time',"


class CellPlaces:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self.cell_text = ""  # of the one under way

    def source_of(self, frame: FrameType, text: str) -> Source | None:
        """`text` is that of the frame's file, and is empty if there is none."""
        filename = frame.f_code.co_filename
        if filename in _TIMED_FILES:
            return self._timed(frame)
        if not text or text.startswith(_TIMED_CELL):  # That call is IPython's, and the student never sees it.
            return None
        return sites.source_of(text, self._name(filename) or filename)

    def _name(self, filename: str) -> str:
        return (self._shell.compile.format_code_name(filename) or ("", ""))[1]

    def _timed(self, frame: FrameType) -> Source | None:
        """IPython keeps no text for the body of a `%%time` cell, where training loops often are."""
        outer: FrameType | None = frame
        while outer and not self._name(outer.f_code.co_filename):
            outer = outer.f_back
        filename = outer.f_code.co_filename if outer else ""
        if frame.f_code.co_name != "<module>" or not linecache.getline(filename, 1).startswith(_TIMED_CELL):
            return None
        body = self._shell.transform_cell(self.cell_text.partition("\n")[2])
        source = Source(body, self._name(filename), first_line=2)
        sites.register(frame.f_code, source)
        return source
