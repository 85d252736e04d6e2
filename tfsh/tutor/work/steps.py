"""A step of the work: a statement, with all that a replay needs to repeat it. This writes steps as text and reads them.

What the statement itself does not say stands above it, in comments:

    #: stopped 5312
    #: device GPU:0
    #: file "mine.csv" text
    #|1,2,3
    #|
    for row in load("mine.csv") { ... }
"""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from tfsh.catalog import Command
from tfsh.errors import Source, TfshError, TfshValueError
from tfsh.lang.reading import unix_lines
from tfsh.lang.syntax.parser import parse
from tfsh.lang.syntax.transcripts import without_prompts

_NOTES = re.compile(r"(?m)^((?:#[:|].*\n)+)")
_NOTE = re.compile(r"(?m)^#:(.*)\n((?:#\|.*\n)*)")


class WorkStep(NamedTuple):
    text: str
    stopped: int = 0  # the beat at which Ctrl-C stopped it, as `Pace` counts them
    files: Mapping[str, bytes] = MappingProxyType({})  # the student's own that it read, by the paths that it gave
    devices: tuple[str, ...] = ()  # those beside the CPU that the student had, if it asked for one
    writes_elsewhere: bool = False  # than under the working directory, which the sandbox would refuse

    def __reduce__(self) -> tuple[type[WorkStep], tuple[object, ...]]:
        return WorkStep, (self.text, self.stopped, dict(self.files), *self[3:])

    @property
    def is_plain(self) -> bool:
        return not (self.stopped or self.files or self.devices or self.writes_elsewhere)


def as_texts(steps: Iterable[WorkStep]) -> list[str]:
    """One text for each step. A file that is read again, unchanged, is not written out again."""
    texts, known = [], dict[str, bytes]()
    for step in steps:
        lines = [f"#: stopped {step.stopped}"] * bool(step.stopped) + [f"#: device {each}" for each in step.devices]
        lines += ["#: writes elsewhere"] * step.writes_elsewhere
        for path, data in step.files.items():
            form, content = ("again", []) if known.get(path) == data else _written_out(data)
            lines += [f"#: file {json.dumps(path)} {form}", *(f"#|{line}" for line in content)]
            known[path] = data
        # A line of the work that looks like a note gets a backslash in front, which reading takes off again.
        texts.append("\n".join([*lines, re.sub(r"(?m)^(?=\\*#[:|])", r"\\", step.text)]))
    return texts


def _written_out(data: bytes) -> tuple[str, list[str]]:
    if re.fullmatch(rb"[\t\n -~]*", data):
        return "text", data.decode("ascii").split("\n")
    return "base64", base64.encodebytes(data).decode("ascii").split()


def from_texts(texts: Iterable[str]) -> list[WorkStep]:
    """The reverse of `as_texts`. The notes in a text cut it into steps, each of which may hold several statements."""
    steps, known = [], dict[str, bytes]()
    for text in texts:
        parts = ["", *_NOTES.split(text)]
        for notes, code in zip(parts[::2], parts[1::2], strict=True):
            if code.strip():
                steps.append(_noted(WorkStep(re.sub(r"(?m)^\\(?=\\*#[:|])", "", code)), notes, known))
    return steps


def _noted(step: WorkStep, notes: str, known: dict[str, bytes]) -> WorkStep:
    files = {}
    for note, lines in _NOTE.findall(notes):
        content = "\n".join(line[2:] for line in lines.split("\n")[:-1])
        try:
            if found := re.fullmatch(r" stopped ([0-9]{1,18})\s*", note):
                step = step._replace(stopped=int(found[1]))
            elif found := re.fullmatch(r" device ([A-Z_]{1,9}:[0-9]{1,2})\s*", note):
                step = step._replace(devices=(*step.devices, found[1]))
            elif note.strip() == "writes elsewhere":
                step = step._replace(writes_elsewhere=True)
            elif found := re.fullmatch(r' file (".*") (text|base64|again)\s*', note):
                path, form = json.loads(found[1]), found[2]
                if form != "again":
                    known[path] = content.encode() if form == "text" else base64.b64decode(content)
                files[path] = known[path]
            else:
                raise ValueError(note)
        except (ValueError, KeyError):
            message = f"the line `#:{note:.60}` is damaged"
            raise TfshValueError("bad-file", message, help="write the hand-in again, and do not edit it") from None
    return step._replace(files=files) if files else step


def one_by_one(steps: Iterable[WorkStep], commands: Mapping[str, Command]) -> Iterator[WorkStep]:
    """Each statement as a step of its own. Notes belong to the first statement below them."""
    for step in steps:
        statements = statements_of(step.text, commands)
        yield from (step._replace(text=first) for first in statements[:1])
        yield from map(WorkStep, statements[1:])


def statements_of(text: str, commands: Mapping[str, Command]) -> list[str]:
    """A program cut into its statements, to be replayed one by one. One with a syntax error stays whole."""
    try:
        source = Source(without_prompts(unix_lines(text)))
        return [source.text[node.start : node.end] for node in parse(source, commands).children]
    except TfshError:
        return [text]
