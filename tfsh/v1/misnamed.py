"""Notices a `.py` file that holds tfsh's own language, and says to rename it."""

from __future__ import annotations

import os
import re

from tfsh.errors import Source, Span, TfshError, TfshSyntaxError
from tfsh.lang import library
from tfsh.lang.syntax.parser import parse
from tfsh.v1 import paths
from tfsh.v1.spelling import commands


def for_syntax(span: Span, fault: SyntaxError) -> TfshError | None:
    """The error for a file that Python cannot read, if the language can."""
    is_python_2 = "Missing parentheses" in fault.msg and _imports_tensorflow(span.source)
    if is_python_2 or isinstance(fault, IndentationError) or not _parses(span.source):
        return None
    message = "a .py file is run as Python, and this one is written in tfsh's language"
    return TfshSyntaxError("not-python", message, span=span, help=_rename(span.source))


def for_name(name: str, source: Source) -> str:
    """The advice for a name that Python lacks, if the language has it."""
    if not library.find(name) and name not in commands():
        return ""
    if source.name.lower().endswith(".py") and not _imports_tensorflow(source) and _parses(source):
        return f"if this file is in tfsh's language, {_rename(source)}"
    found = paths.ending_in(name)
    return f"in Python its name is tf.{found[0]}" if found else ""


def _rename(source: Source) -> str:
    return f"rename it {os.path.splitext(os.path.basename(source.name))[0]}.tfs"


def _imports_tensorflow(source: Source) -> bool:
    return bool(re.search(r"(?m)^\s*(import|from) (tensorflow|tfsh)", source.text))


def _parses(source: Source) -> bool:
    try:
        parse(source, commands())
    except TfshError:
        return False
    return True
