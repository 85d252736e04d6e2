"""The small text file, called `checkpoint`, that lists a folder's checkpoints and says which is the latest."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from google.protobuf import text_format

from tfsh.decoding import decode
from tfsh.errors import TfshError, TfshValueError
from tfsh.formats.attr_values import Message
from tfsh.formats.checkpoints.bundle import damaged, index_of
from tfsh.formats.data import read_bytes
from tfsh.formats.graphdef.fields import has_comments
from tfsh.graph.messages import CheckpointState
from tfsh.runtime.files import Files
from tfsh.runtime.writing import Kind

USUAL_NAME = "checkpoint"
_ENDING = re.compile(r"\.(index|meta|data-\d{5}-of-\d{5})$")


def _parsed(path: Path) -> Message:
    try:
        state = text_format.Parse(decode(read_bytes(path)).text, CheckpointState())
    except (text_format.ParseError, ValueError) as fault:
        raise damaged(str(path), str(fault)) from None
    if not state.model_checkpoint_path or "\0" in state.model_checkpoint_path:
        raise damaged(str(path), "it names no checkpoint")
    return state


def _is_plain_state(path: Path) -> bool:
    """A damaged one is known by its first word. Comments show that a person has worked on it."""
    text = decode(read_bytes(path)).text
    return text.lstrip().startswith("model_checkpoint_path") and not has_comments(text)


STATE = Kind("the list of checkpoints", _is_plain_state, in_ledger=False)


def read_state(files: Files, folder: str, name: str | None = None) -> Message | None:
    """Its paths start from where `folder` does. It is None if the folder has no such file."""
    place = os.path.join(folder, name or USUAL_NAME)
    if not files.exists(place) or not (path := files.readable(place)).is_file():
        return None
    state = _parsed(path)
    state.model_checkpoint_path = os.path.join(folder, state.model_checkpoint_path)
    state.all_model_checkpoint_paths[:] = [os.path.join(folder, each) for each in state.all_model_checkpoint_paths]
    return state


def state_bytes(folder: str, prefixes: Sequence[str]) -> bytes:
    """The paths are absolute, and the latest is last. They are written from the folder, which can then be moved."""
    listed = [os.path.relpath(each, folder) if Path(each).anchor == Path(folder).anchor else each for each in prefixes]
    state = CheckpointState(model_checkpoint_path=listed[-1], all_model_checkpoint_paths=listed)
    return text_format.MessageToString(state, as_utf8=False).encode()


def latest(files: Files, folder: str, name: str | None = None) -> str | None:
    """One in the oldest format, a lone file, counts too: an error on restoring it beats training from the start."""
    if state := read_state(files, folder, name):
        prefix = state.model_checkpoint_path
        return prefix if files.exists(index_of(prefix)) or files.exists(prefix) else None
    return None


def prefix_meant(files: Files, path: str) -> str | None:
    """The checkpoint that a path stands for: as its prefix, as one of its files, or as its folder."""
    named = next((each for each in (path, _ENDING.sub("", path)) if files.exists(index_of(each))), None)
    return named or latest(files, path)


def no_checkpoint(files: Files, path: str, kind: type[TfshError] = TfshValueError) -> TfshError:
    folder = os.path.dirname(path) or "."
    if meant := prefix_meant(files, path):
        advice = f'a checkpoint goes by the start that the names of its files share: write "{meant}"'
    elif files.exists(path) and files.readable(path).is_file():
        advice = "that file has no .index beside it; if TensorFlow wrote it before 0.12, save it again in a later one"
    elif newest := latest(files, folder):
        advice = f'the latest one there is "{newest}", which `train.latest_checkpoint("{folder}")` gives'
    else:
        advice = f'pass what `saver.save` gave; tfsh looked for "{index_of(path)}" and found no such file'
    return kind("no-checkpoint", f'there is no checkpoint "{path}"', help=advice)
