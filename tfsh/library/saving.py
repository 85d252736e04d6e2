"""The nodes of a Saver, as TensorFlow builds them. Saving and restoring are runs like any other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.wording import shown
from tfsh.ops.arrays import shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.plumbing import group, identity, placeholder_with_default
from tfsh.ops.core.scopes import colocate_with, control_dependencies, device, name_scope
from tfsh.ops.state.saving import RESTORE, SAVE
from tfsh.ops.state.storage import assign


class SaverNodes(NamedTuple):
    prefix: Tensor  # is fed the checkpoint's path
    save: Tensor
    restore: Operation


def by_saved_name(var_list: Any) -> dict[str, Tensor]:
    """Each variable's storage by its name in the checkpoint, in the order of those names."""
    if not isinstance(var_list, Mapping | list | tuple | set):
        message = f"`var_list` is a list or a dict of variables, not {shown(var_list)}"
        raise TfshTypeError("bad-argument", message, help='write `train.Saver([w, b])`, or `train.Saver({"w": w})`')
    if not isinstance(var_list, Mapping):
        return dict(sorted({ref.op.name: ref for ref in map(_storage, var_list)}.items()))
    if not all(isinstance(name, str) and name and name.isprintable() for name in var_list):
        message = "the keys of `var_list` are names in the checkpoint"
        raise TfshTypeError("bad-argument", message, help='write `train.Saver({"w": w})`')
    refs = {name: _storage(var_list[name]) for name in sorted(var_list)}
    if len(set(refs.values())) < len(refs):
        message = "`var_list` has one variable under two names, so it could not be restored"
        raise TfshValueError("bad-argument", message, help="list each variable once")
    return refs


def _storage(value: Any) -> Tensor:
    ref = value.ref if isinstance(value, Variable) else value
    if isinstance(ref, Tensor) and ref.op.op_def.role == "variable":
        return ref
    message = f"a Saver keeps variables, and {shown(value)} is not one"
    advice = "only variables hold values between runs; `global_variables()` lists them"
    raise TfshTypeError("not-a-variable", message, help=advice).about(value, "is not a variable")


def build_saver(refs: Mapping[str, Tensor], reshape: bool, name: str | None, filename: str | None) -> SaverNodes:
    names, whole, variables = list(refs), [""] * len(refs), list(refs.values())
    with variables[0].graph.as_default(), name_scope(name, "save"):
        default = placeholder_with_default(filename or "model", (), name="filename")
        prefix = placeholder_with_default(default, (), name="Const")
        written = build(SAVE, prefix, names, whole, variables)
        with colocate_with(prefix), control_dependencies([written]):
            save = identity(prefix, "control_dependency")
        with device("/cpu:0"):
            values = build(RESTORE, prefix, names, whole, dtypes=[ref.dtype.base_dtype for ref in variables])
        assigned = [_assign(ref, value, reshape) for ref, value in zip(variables, values, strict=True)]
        return SaverNodes(prefix, save, group(*assigned, name="restore_all"))


def _assign(ref: Tensor, value: Tensor, reshape: bool) -> Tensor:
    is_fixed = ref.shape.sizes is not None
    if reshape:
        value = shapes.reshape(value, ref.shape.sizes if is_fixed else shapes.shape(ref))
    return assign(ref, value, validate_shape=is_fixed and not reshape)
