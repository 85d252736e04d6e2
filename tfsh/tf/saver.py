"""`train.Saver`, which keeps variables' values in TensorFlow's checkpoint files, and brings them back."""

from __future__ import annotations

import contextlib
import numbers
import os
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.graph import GLOBAL_VARIABLES
from tfsh.graph.nodes import Node
from tfsh.graph.wording import shown
from tfsh.library.saving import SaverNodes, build_saver, by_saved_name
from tfsh.runtime.context import current_context
from tfsh.runtime.files import Files
from tfsh.runtime.session import Session
from tfsh.tf import graph_files
from tfsh.tf.checkpoints import SAVED, check_session, path_text
from tfsh.tf.importing import as_message

_V2 = 2  # the format's version


class _Kept(NamedTuple):
    prefix: str  # as the program gave it
    place: str  # in full, since a relative path may lead elsewhere by the time that it is deleted
    time: float


@function("train.Saver", example=f"{SAVED}run w.assign([0.0, 0.0])\nsaver.restore(sess, path)\nrun w")
class Saver:
    """Adds nodes that save variables to a checkpoint and restore them. TensorFlow reads and writes the same files.

    It covers the variables made so far, so make it after the optimizer. `var_list` picks some: a list, or a dict from
    the name in the checkpoint to the variable. Of the checkpoints that it saves, it keeps the latest `max_to_keep`.
    """

    MEMBERS = ("save", "restore", "last_checkpoints", "recover_last_checkpoints", "export_meta_graph", "as_saver_def")

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: None = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = _V2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        refuse_options("Saver", builder=builder, defer_build=defer_build, write_version=write_version != _V2)
        self._nodes: SaverNodes | None = None
        if saver_def is not None:
            saver_def = as_message(saver_def, "SaverDef")
            max_to_keep, keep_checkpoint_every_n_hours = saver_def.max_to_keep, saver_def.keep_checkpoint_every_n_hours
        if not isinstance(max_to_keep or 0, numbers.Integral) or not 0 <= (max_to_keep or 0) < 2**31:
            message = f"`max_to_keep` is a count of checkpoints, not {shown(max_to_keep)}"
            raise TfshValueError("bad-argument", message, help="pass a whole number, or 0 to keep them all")
        self._most: int = int(max_to_keep or 0)
        self._hours: float = float(keep_checkpoint_every_n_hours or 0)
        self._pads: bool = pad_step_number
        self._kept: list[_Kept] = []
        self._next_to_spare: float = time.time() + self._hours * 3600
        graph = default_graph()
        if saver_def is not None:
            tensors = map(graph.get_tensor_by_name, (saver_def.filename_tensor_name, saver_def.save_tensor_name))
            self._nodes = SaverNodes(
                next(tensors), next(tensors), graph.get_operation_by_name(saver_def.restore_op_name)
            )
        elif refs := by_saved_name(graph.get_collection(GLOBAL_VARIABLES) if var_list is None else var_list):
            self._nodes = build_saver(refs, reshape, name, filename)
        elif not allow_empty:
            advice = "a Saver covers the variables made before it, so make it after the model and the optimizer"
            raise TfshValueError("not-a-variable", "there are no variables to save", help=advice)

    def save(
        self,
        sess: Any,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
    ) -> str | None:
        """Write a checkpoint, and give its prefix, which `restore` takes. A step is added to the name: model-100."""
        from tfsh.formats.checkpoints import meta_graph, state

        check_session(sess, "save")
        prefix = path_text(save_path) + self._ending(sess, global_step)
        listing = os.path.join(os.path.dirname(prefix), name := latest_filename or state.USUAL_NAME)
        if os.path.dirname(name) or listing == prefix:
            message = f"the list of checkpoints cannot be called {name!r}: it needs a plain name, and one of its own"
            raise TfshValueError("bad-argument", message, help='save to a prefix such as "kept/model"')
        if self._nodes is None:
            return None
        files = sess.context.files
        new = _kept(files, prefix)
        kept = [*(each for each in self._kept if each.place != new.place), new]
        beside = {}
        if write_state:
            places = [each.place for each in kept[-self._most or -1 :]]
            beside[listing, state.STATE] = state.state_bytes(os.path.dirname(new.place), places)
        if write_meta_graph:
            message = graph_files.export_meta_graph(graph=sess.graph, saver_def=self.saver_def)
            beside[f"{prefix}.{meta_graph_suffix}", meta_graph.META_GRAPH] = meta_graph.meta_graph_bytes(message, False)
        # These are drafted first and swapped in last, so a full disk shows before anything has changed.
        with contextlib.ExitStack() as drafts:
            for (path, kind), data in beside.items():
                files.refuse_to_replace(path, kind)
                draft = drafts.enter_context(files.replacing(path, kind))
                draft.write(data)
                draft.flush()
            self._run(sess, self._nodes.save, prefix)
        sess.context.listener.saved(sess)
        if write_state and self._most:
            self._kept = kept[-self._most :]
            self._delete(files, kept[: -self._most], meta_graph_suffix)
        return prefix

    def restore(self, sess: Any, save_path: Any) -> None:
        """Give the variables their values from a checkpoint. It needs no initializer. An error changes none."""
        from tfsh.formats.checkpoints import bundle, state

        check_session(sess, "restore")
        if self._nodes is None:
            return
        prefix = path_text(save_path)
        if not sess.context.files.exists(bundle.index_of(prefix)):
            raise state.no_checkpoint(sess.context.files, prefix)
        with _all_or_none(sess):
            self._run(sess, self._nodes.restore, prefix)

    def _run(self, sess: Session, node: Node, prefix: str) -> None:
        """As in TensorFlow it goes by names, so it also serves a graph that was built again."""
        assert self._nodes is not None
        if self._nodes.prefix.op.name not in sess.graph.by_name:
            sess.graph.check_member(node)
        sess.run(node.name, {self._nodes.prefix.name: os.fsencode(prefix)})

    def _ending(self, sess: Session, step: Any) -> str:
        if step is None:
            return ""
        number = sess.run(step) if isinstance(step, Node) else step
        if not isinstance(number, int | float | np.integer | np.floating) or not -(2**63) < number < 2**63:
            message = f"`global_step` is one whole number, or a variable that holds one, not {shown(number)}"
            raise TfshTypeError("bad-argument", message, help="pass the loop's count")
        return f"-{int(number):08}" if self._pads else f"-{int(number)}"

    def _delete(self, files: Files, outdated: list[_Kept], meta_suffix: str) -> None:
        from tfsh.formats.checkpoints import bundle, meta_graph

        for old in outdated:
            if old.time > self._next_to_spare:
                self._next_to_spare += self._hours * 3600
            else:
                bundle.remove_bundle(files, old.place)
                files.remove(f"{old.place}.{meta_suffix}", meta_graph.META_GRAPH)

    @property
    def last_checkpoints(self) -> list[str]:
        """The checkpoints that this saver has kept, oldest first."""
        return [each.prefix for each in self._kept]

    def recover_last_checkpoints(self, checkpoint_paths: Any) -> None:
        """Count these checkpoints of an earlier run as its own, so that `max_to_keep` deletes them in their turn."""
        from tfsh.formats.checkpoints.bundle import index_of

        files = current_context().files
        self._kept = [_kept(files, each) for each in map(path_text, checkpoint_paths) if files.exists(index_of(each))]

    set_last_checkpoints = recover_last_checkpoints

    def export_meta_graph(
        self, filename: Any = None, collection_list: Any = None, as_text: bool = False, **more: Any
    ) -> Any:
        """Write the graph with its collections and this saver, as `save` does."""
        return graph_files.export_meta_graph(
            filename, saver_def=self.saver_def, collection_list=collection_list, as_text=as_text, **more
        )

    def as_saver_def(self) -> Any:
        """The names of its nodes, and its settings, as a protocol message."""
        from tfsh.graph.messages import SaverDef

        if self._nodes is None:
            return None
        return SaverDef(
            filename_tensor_name=self._nodes.prefix.name,
            save_tensor_name=self._nodes.save.name,
            restore_op_name=self._nodes.restore.name,
            max_to_keep=self._most,
            keep_checkpoint_every_n_hours=self._hours,
            version=_V2,
        )

    saver_def = property(as_saver_def)

    def __repr__(self) -> str:
        return "<Saver>"


def _kept(files: Files, prefix: str) -> _Kept:
    folder, name = os.path.split(prefix)
    return _Kept(prefix, os.path.join(os.path.realpath(files.locate(folder or ".")), name), time.time())


@contextlib.contextmanager
def _all_or_none(session: Session) -> Iterator[None]:
    """An Assign puts a new array in a variable's place, so the old ones can be put back."""
    before = {cell: cell.value for cell in session.cells.values() if cell.initialized}
    try:
        yield
    except BaseException:
        for cell in session.cells.values():
            if cell in before:
                cell.value = before[cell]
            elif cell.initialized:
                del cell.value
        raise


@function(
    "train.import_meta_graph",
    example=f'{SAVED}reset\nsaver = train.import_meta_graph(path + ".meta")\n'
    'saver.restore(get_default_session(), path)\nrun "w:0"',
)
def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: str | None = None
) -> Saver | None:
    """Build the graph of a checkpoint's .meta file again, with its collections, and give a Saver that restores it.

    Find its nodes with `get_collection`, or by their names. A graph with no variables gives no Saver.
    """
    message, scope = graph_files.add_meta_graph(meta_graph_or_file, clear_devices, import_scope)
    if not message.HasField("saver_def"):
        inside = [each for each in default_graph().get_collection(GLOBAL_VARIABLES) if each.name.startswith(scope)]
        return Saver({each.op.name.removeprefix(scope): each for each in inside}) if inside else None
    for field in ("filename_tensor_name", "save_tensor_name", "restore_op_name"):
        setattr(message.saver_def, field, scope + getattr(message.saver_def, field))
    return Saver(saver_def=message.saver_def)
