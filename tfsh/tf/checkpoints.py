"""The functions that find checkpoints and look into them. None of them needs a graph."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from tfsh.catalog import PythonName
from tfsh.errors import NotFoundError, TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.wording import shown
from tfsh.runtime.context import current_context
from tfsh.runtime.files import Files
from tfsh.runtime.session import Session

if TYPE_CHECKING:
    from tfsh.formats.checkpoints.bundle import Bundle

# How the examples start.
SAVED = (
    'w = var [1.0, 2.0] name="w"\nsaver = train.Saver()\ninit\nsess = get_default_session()\n'
    'path = saver.save(sess, "kept/model", global_step=100)\n'
)


def open_checkpoint(files: Files, prefix: str) -> Bundle:
    from tfsh.formats.checkpoints import bundle, state

    if not files.exists(bundle.index_of(prefix)):
        raise state.no_checkpoint(files, prefix, NotFoundError)
    return bundle.Bundle(files, prefix)


def write_checkpoint(files: Files, prefix: str, values: dict[str, Any]) -> None:
    from tfsh.formats.checkpoints.bundle import write_bundle

    write_bundle(files, prefix, values)


def path_text(path: Any) -> str:
    if path is None:
        advice = "`train.latest_checkpoint` finds nothing in a folder with no checkpoint: check its name, or save first"
        raise TfshValueError("no-checkpoint", f"the checkpoint's path is {shown(None)}", help=advice)
    text = os.fsdecode(path) if isinstance(path, bytes | os.PathLike) else path
    if text != "":
        current_context().files.locate(text)  # It refuses what is no path.
    return text


def check_session(sess: Any, method: str) -> None:
    if not isinstance(sess, Session):
        message = f"the first argument of {method} is the session that holds the values, not {shown(sess)}"
        raise TfshTypeError("bad-argument", message, help="pass your session first, or `get_default_session()`")


@function("train.latest_checkpoint", example=f'{SAVED}train.latest_checkpoint("kept")')
def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    """The prefix of the checkpoint that was last saved in a folder, or `none` if there is none."""
    from tfsh.formats.checkpoints.state import latest

    return latest(current_context().files, path_text(checkpoint_dir), latest_filename)


@function("train.get_checkpoint_state", example=f'{SAVED}train.get_checkpoint_state("kept").model_checkpoint_path')
def get_checkpoint_state(checkpoint_dir: Any, latest_filename: str | None = None) -> Any:
    """A folder's list of checkpoints, or `none` if it has none.

    Its `model_checkpoint_path` is the latest, and its `all_model_checkpoint_paths` are those that were kept.
    """
    from tfsh.formats.checkpoints.state import read_state

    return read_state(current_context().files, path_text(checkpoint_dir), latest_filename)


@function("train.checkpoint_exists", example=f'{SAVED}train.checkpoint_exists(path), train.checkpoint_exists("other")')
def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    """Whether there is a checkpoint with this prefix."""
    from tfsh.formats.checkpoints.bundle import index_of

    return current_context().files.exists(index_of(path_text(checkpoint_prefix)))


@function("train.NewCheckpointReader", example=f'{SAVED}train.NewCheckpointReader(path).get_tensor("w")')
class CheckpointReader:
    """Reads the names, shapes and values in the checkpoint with this prefix."""

    MEMBERS = ("get_tensor", "has_tensor", "get_variable_to_shape_map", "get_variable_to_dtype_map", "debug_string")

    def __init__(self, filepattern: Any) -> None:
        self._bundle = open_checkpoint(current_context().files, path_text(filepattern))

    def get_tensor(self, name: str) -> Any:
        """The value that was saved under a name."""
        return self._bundle.value(name)[()]

    def has_tensor(self, name: str) -> bool:
        """Whether a value was saved under a name."""
        return name in self._bundle.shapes

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        """The shape of each value, by its name."""
        return {name: list(shape) for name, shape in self._bundle.shapes.items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        """The dtype of each value, by its name."""
        return dict(self._bundle.dtypes)

    def debug_string(self) -> bytes:
        """A line for each value, with its name, dtype and shape."""
        from tfsh.graph.messages import DTYPE_NAMES

        shapes = {name: ",".join(map(str, shape)) for name, shape in self._bundle.shapes.items()}
        lines = (f"{name} ({DTYPE_NAMES[each.enum]}) [{shapes[name]}]\n" for name, each in self._bundle.dtypes.items())
        return "".join(lines).encode()

    def __repr__(self) -> str:
        return f"<CheckpointReader for {self._bundle.prefix!r}>"


@function("train.load_checkpoint", example=f'{SAVED}train.load_checkpoint("kept").get_variable_to_shape_map()')
def load_checkpoint(ckpt_dir_or_file: Any) -> CheckpointReader:
    """A reader of the checkpoint with this prefix, or of the latest one in this folder."""
    from tfsh.formats.checkpoints.state import no_checkpoint, prefix_meant

    files, path = current_context().files, path_text(ckpt_dir_or_file)
    if prefix := prefix_meant(files, path):
        return CheckpointReader(prefix)
    raise no_checkpoint(files, path, TfshValueError if files.exists(path or ".") else NotFoundError)


@function("train.list_variables", example=f'{SAVED}train.list_variables("kept")')
def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    """The name and the shape of each value in a checkpoint, or in a folder's latest one."""
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


@function("train.load_variable", example=f'{SAVED}train.load_variable("kept", "w")')
def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    """One value from a checkpoint, or from a folder's latest one, as an array."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def print_tensors_in_checkpoint_file(
    file_name: Any, tensor_name: str | None, all_tensors: bool, all_tensor_names: bool = False
) -> None:
    """Print one value of a checkpoint, or all of them, or else what it holds."""
    reader = CheckpointReader(file_name)
    is_all = all_tensors or all_tensor_names
    if not is_all and not tensor_name:
        print(reader.debug_string().decode())
    for name in sorted(reader.get_variable_to_shape_map()) if is_all else filter(None, [tensor_name]):
        print("tensor_name: ", name)
        if all_tensors or not is_all:
            print(reader.get_tensor(name))


INSPECT = PythonName(
    ("python.tools.inspect_checkpoint.print_tensors_in_checkpoint_file",), print_tensors_in_checkpoint_file
)
READER = PythonName(
    ("python.pywrap_tensorflow.NewCheckpointReader", "pywrap_tensorflow.NewCheckpointReader"), CheckpointReader
)
