"""The two ops that a Saver's nodes are built around: one writes tensors to a checkpoint, and one reads them back."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshError, UnimplementedError
from tfsh.graph.later import later
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.core.shape_rules import no_outputs
from tfsh.ops.state.storage import ASSIGN

_EXAMPLE = (
    'w = var [1.0, 2.0] name="w"\nsaver = train.Saver()\ninit\n'
    'path = saver.save(get_default_session(), "kept/model")\nsaver.restore(get_default_session(), path)'
)
_ATTRS = {"dtypes": Attr("list(type)", minimum=1)}
_WHERE = "prefix: string, tensor_names: string, shape_and_slices: string"


def _request(prefix: Array, names: Array, slices: Array, count: int) -> tuple[str, list[str]]:
    listed = [name.decode(errors="replace") for name in np.ravel(names)]
    if np.size(prefix) != 1 or len(listed) != count or not all(name[:1] > "\0" for name in listed):
        message = f"this node takes one prefix, and a name for each of its {count} tensors"
        raise InvalidArgumentError("bad-argument", message, help="let `train.Saver` build and run it")
    if any(np.ravel(slices)):
        advice = "in TensorFlow, build the model with no partitioner"
        raise UnimplementedError("not-supported", "tfsh has no variables that are split into parts", help=advice)
    return os.fsdecode(np.asarray(prefix, object).item()), listed


def _save(xp: Namespace, prefix: Array, names: Array, slices: Array, *tensors: Array, state: dict[str, Any]) -> Any:
    path, listed = _request(prefix, names, slices, len(tensors))
    later.write_checkpoint(state["files"], path, dict(zip(listed, map(np.asarray, tensors), strict=True)))
    return ()


SAVE = OpDef(
    "SaveV2",
    f"{_WHERE}, tensors: dtypes ->",
    _ATTRS,
    summary="Writes tensors to a checkpoint, each under a name.",
    shape=no_outputs,
    kernel=_save,
    gradient=NO_GRADIENT,
    host_only=True,
    stateful=True,
    example=_EXAMPLE,
)


def _restore(xp: Namespace, prefix: Array, names: Array, slices: Array, *, op: Operation, state: dict[str, Any]) -> Any:
    path, listed = _request(prefix, names, slices, len(op.outputs))
    checkpoint = later.open_checkpoint(state["files"], path)
    for name, output in zip(listed, op.outputs, strict=True):
        _check_fit(checkpoint, name, output)
    values = [checkpoint.value(name) for name in listed]
    return [value if value.ndim or value.dtype == "O" else value[()] for value in values]


def _check_fit(checkpoint: Any, name: str, output: Tensor) -> None:
    """An Assign would notice a wrong shape too, but it knows nothing of the file."""
    assigns = (user for user in output.users if user.kind is ASSIGN and user.attrs.get("validate_shape"))
    target = next((user.inputs[0] for user in assigns), output)
    error: TfshError
    if name not in checkpoint.shapes:
        error = checkpoint.lacks(name)
    elif (dtype := checkpoint.dtypes[name]) is not output.dtype:
        message = f'{name!r} in "{checkpoint.prefix}" is {dtype.name}, and {target.label} is {output.dtype.name}'
        advice = "build the variable with the dtype that it was saved with"
        error = InvalidArgumentError("dtype-mismatch", message, help=advice)
    elif not target.shape.fits(shape := Shape(checkpoint.shapes[name])):
        message = (
            f'{name!r} in "{checkpoint.prefix}" has the shape {shape.text}, and {target.label} {target.shape.text}'
        )
        advice = "build the variable with the shape that it was saved with, or leave it out of the Saver's `var_list`"
        error = InvalidArgumentError("shape-mismatch", message, help=advice)
    else:
        return
    raise error.about(target, f"is {target.type_text}")


RESTORE = OpDef(
    "RestoreV2",
    f"{_WHERE} -> tensors: dtypes",
    _ATTRS,
    summary="Reads tensors from a checkpoint, by their names.",
    shape=lambda op: [UNKNOWN] * len(op.attrs["dtypes"]),
    kernel=_restore,
    gradient=NO_GRADIENT,
    host_only=True,
    stateful=True,
    example=_EXAMPLE,
)
