"""The commands that move graphs and variables' values to and from real files."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits
from tfsh.catalog import command
from tfsh.errors import FailedPreconditionError, TfshRuntimeError, TfshTypeError, TfshValueError
from tfsh.formats import protos
from tfsh.formats.attr_values import Message
from tfsh.formats.checkpoints import npz
from tfsh.formats.checkpoints.pairing import Contents, values_for
from tfsh.formats.graphdef.library import has_functions, refuse_calls
from tfsh.formats.variable_identity import Identity, identities
from tfsh.graph.graph import GLOBAL_VARIABLES
from tfsh.graph.nodes import Operation, Variable, operation_of
from tfsh.graph.structures import as_list
from tfsh.graph.wording import shell_word, shown
from tfsh.runtime.context import Context
from tfsh.runtime.files import Files
from tfsh.runtime.run_advice import explain_uninitialized
from tfsh.runtime.session import Session
from tfsh.tf.file_writer import FileWriter
from tfsh.tf.graph_files import warn_of_renaming
from tfsh.workspace import Workspace


@command("tensorboard", example='x = placeholder f32[?, 3]\ny = relu(x @ ones([3, 2]))\ntensorboard "logs"')
def tensorboard(workspace: Workspace, folder: str) -> str:
    """Write the graph into a folder as a TensorBoard event file, and say how to view it."""
    context = workspace.context
    FileWriter(folder, context.graph)
    place = context.files.locate(folder).absolute()
    folder_text = os.path.relpath(place) if place.is_relative_to(os.getcwd()) else str(place)
    if limits.IN_BROWSER:
        return f"The graph is in {folder_text}. TensorBoard cannot run here: download that folder to open it there."
    return (
        f"The graph is in {folder_text}. "
        "To see it, run this in another terminal, and open the address that it prints:\n"
        f"  tensorboard --logdir {shell_word(folder_text)}\n"
        "If that command is missing: pip install tensorboard"
    )


@command(
    "export",
    example='x = placeholder f32[?]\nw = var 2.0\ny = w * x\nexport "model.py"\ninit\nexport "model.pb" freeze=y',
)
def export(workspace: Workspace, file: str, *, freeze: Any = None) -> None:
    """Write the graph for real TensorFlow: as a GraphDef (.pb, or .pbtxt for text), or as a program (.py).

    `freeze=X` writes only what X needs, with each variable as a constant of its present value.
    """
    context = workspace.context
    suffix = context.files.locate(file).suffix.lower()
    if suffix not in (".pb", ".pbtxt", ".py"):
        advice = "`save` writes variables' values" if suffix == ".npz" else "end the name in .pb, .pbtxt or .py"
        raise TfshValueError("bad-argument", f'the name "{file}" does not say which format to export', help=advice)
    frozen = None if freeze is None else _frozen(context, freeze)
    graph = context.session.graph if frozen else context.graph
    if has_functions(graph):
        refuse_calls(frozen or protos.graph_def(graph), graph, as_program=suffix == ".py")
    if suffix == ".py":
        from tfsh.formats.python.program import python_program
        from tfsh.formats.python.recognition import PROGRAM, sealed_program

        text = python_program(graph, workspace.names, frozen)
        kind, data = PROGRAM, sealed_program(text)
    else:
        from tfsh.formats.graphdef.reader import GRAPH_DEF

        message = frozen or protos.graph_def(graph)
        kind, data = GRAPH_DEF, protos.serialized(message) if suffix == ".pb" else protos.proto_text(message).encode()
    with context.files.replacing(file, kind) as written:
        written.write(data)


def _frozen(context: Context, wanted: Any) -> Message:
    from tfsh.formats.graphdef.freezing import frozen_graph_def

    session = context.session
    listed = wanted if isinstance(wanted, list | tuple) and wanted else [wanted]
    roots = [operation_of(session.graph.element(each)) for each in listed]
    return frozen_graph_def(roots, lambda op: _value(session, op))


@command("import", example='y = add(1, 2, name="sum")\nexport "sum.pb"\nreset\nimport "sum.pb"\nrun "sum:0"')
def import_(workspace: Workspace, file: str, *, name: str = "") -> None:
    """Add the nodes of a GraphDef file (.pb or .pbtxt), under their own names or inside the scope `name`.

    `ops` lists them, and a run takes their names in quotes: run "y:0" feed "x:0"=3.
    """
    from tfsh.formats.graphdef.importer import import_graph_def
    from tfsh.formats.graphdef.reader import read_graph_def

    context = workspace.context
    path = context.files.readable(file)
    renamed = import_graph_def(context.graph, read_graph_def(path), path.name, name)
    warn_of_renaming(renamed, 'import into a scope, with name="model", or `reset` first')


@command("save", example='w = var [1.0, 2.0] name="w"\ninit\nsave "weights.npz"\nload("weights.npz")["w"]')
def save(workspace: Workspace, file: str, *, vars: Any = None) -> None:
    """Write the value of every variable, optimizers' own included, to a .npz file under its node's name.

    `vars=` picks some: a list, or a dict from the name in the file to the variable.
    """
    context = workspace.context
    if context.files.locate(file).suffix.lower() != ".npz":
        advice = "end the name in .npz; `train.Saver` writes TensorFlow's checkpoints, and `export` the graph"
        raise TfshValueError(
            "bad-argument", f'`save` writes variables\' values to a .npz file, not "{file}"', help=advice
        )
    session = context.session
    values = {name: _value(session, variable.op) for name, variable in _chosen(session, vars).items()}
    with context.files.replacing(file, npz.CHECKPOINT) as written:
        npz.write_checkpoint(written, values, _identities(workspace, vars))
    context.listener.saved(session)
    context.events.variables_saved(list(_chosen(session, vars).values()))


@command("restore", example='w = var 1.0\ninit\nsave "w.npz"\nrun w.assign(5.0)\nrestore "w.npz"\nrun w')
def restore(workspace: Workspace, file: str, *, vars: Any = None) -> None:
    """Give every variable its own value from a .npz file, by its node's name and its shell name. It needs no `init`.

    It also takes what `train.Saver` wrote: a checkpoint's prefix, or a folder, for the latest one there.
    `vars=` picks some, as for `save`. If any value is missing or does not fit, no variable changes.
    """
    context = workspace.context
    session = context.session
    contents, chosen = _saved_in(context.files, file), _chosen(session, vars)
    values = values_for(contents, chosen, _identities(workspace, vars), are_all=vars is None)
    placed = {
        variable.op: session.device_of(variable.op).put(value if value.ndim or value.dtype == "O" else value[()])
        for variable, value in values.items()
    }
    for op, value in placed.items():
        session.cell(op).value = value
    context.events.variables_restored(list(values), session)


def _saved_in(files: Files, file: str) -> Contents:
    if files.locate(file).suffix.lower() != ".npz":
        from tfsh.formats.checkpoints import bundle, state

        if prefix := state.prefix_meant(files, file):
            held = bundle.Bundle(files, prefix)
            return Contents(f'"{prefix}"', {name: held.value(name) for name in held.shapes}, {})
        if not files.exists(file) and state.latest(files, os.path.dirname(file)):
            raise state.no_checkpoint(files, file)
    return npz.read_checkpoint(files.readable(file))


def _identities(workspace: Workspace, given: Any) -> dict[str, Identity]:
    """A dict pairs the variables with the file's names by itself."""
    return {} if isinstance(given, dict) else identities(workspace.context.session.graph, workspace.names)


def _value(session: Session, op: Operation) -> NDArray[Any]:
    try:
        return np.array(session.device_of(op).fetch(session.cell(op).value), op.outputs[0].dtype.numpy)
    except FailedPreconditionError as error:
        explain_uninitialized(error, session)
        raise


def _chosen(session: Session, given: Any) -> dict[str, Variable]:
    """The variables to save or restore, by their names in the file."""
    if session.closed:
        message = "this session is closed, and its variables' values are gone"
        raise TfshRuntimeError("closed-session", message, help="save and restore before closing it")
    if given is None:
        given = session.graph.get_collection(GLOBAL_VARIABLES)
    listed = list(given.values()) if isinstance(given, dict) else as_list(given)
    if not listed:
        advice = "only variables hold values between runs: make them with `var` first; `export` writes the graph"
        raise TfshValueError("not-a-variable", "there are no variables to save or restore", help=advice)
    for each in listed:
        if not isinstance(each, Variable):
            message = f"`vars` lists variables, and {shown(each)} is not one"
            raise TfshTypeError("not-a-variable", message, help="write vars=[W, b], or vars=trainable_variables()")
        session.graph.check_member(each)
    names = list(given) if isinstance(given, dict) else [each.op.name for each in listed]
    if not all(isinstance(name, str) and name.isprintable() for name in names):
        raise TfshTypeError("bad-argument", "the keys of `vars` are names in the file", help='write vars={"w": W}')
    return dict(zip(names, listed, strict=True))
