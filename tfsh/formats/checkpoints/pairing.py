"""Which saved value belongs to which variable, for the `restore` command, and whether it fits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import InvalidArgumentError, NotFoundError, TfshError
from tfsh.formats.variable_identity import Identity, paired, rival_of
from tfsh.graph import dtypes
from tfsh.graph.naming import without_numbers
from tfsh.graph.nodes import Variable
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import first_few
from tfsh.ops.core.literals import to_strings

# The kinds of array that each kind of variable takes.
_TAKES = {"f": "fiu", "i": "iu", "u": "iu", "b": "b", "O": "SUO"}


class Contents(NamedTuple):
    file: str  # for messages
    arrays: Mapping[str, NDArray[Any]]
    saved: Mapping[str, Identity]  # how each array's variable was known, if the file says


def values_for(
    contents: Contents, variables: Mapping[str, Variable], known: Mapping[str, Identity], *, are_all: bool
) -> dict[Variable, NDArray[Any]]:
    """A value for each of the variables, all checked, so that a restore cannot stop half way.

    `known` describes the graph's variables. Without it, the keys of `variables` are the file's own names.
    """
    file, arrays, saved = contents
    pairs = paired(known, saved) if known and saved else {name: name for name in variables if name in arrays}
    # What a retyped line left behind needs no value, if the variable that took its place gets one.
    served = {known[name].stem for name in pairs if name in known and are_all}
    left = {name for name, identity in known.items() if identity.abandoned and identity.stem in served}
    if missing := [name for name in variables if name not in pairs and name not in left]:
        message = f"{file} has no value for {_listing([_called(name, known) for name in missing])}"
        raise _not_found(message, variables[missing[0]], arrays, saved)
    for name in pairs if known and not saved else ():
        alike = [other for other, array in arrays.items() if array.shape == arrays[name].shape]
        if rival := rival_of(name, known, alike, arrays):
            message = f"{file} does not say whether {name!r} or {rival!r} is the value of {variables[name].label}"
            raise _not_found(message, variables[name], arrays, saved)
    return {
        variable: _fitted(arrays[pairs[name]], variable, f"{pairs[name]!r} in {file}")
        for name, variable in variables.items()
        if name in pairs
    }


def _not_found(message: str, variable: Variable, names: Iterable[str], saved: Mapping[str, Identity]) -> TfshError:
    advice = (
        "build the graph as it was when saved, with the same names; or pick some with `vars=[...]`, "
        'or pair them with the file\'s names: `vars={"name in the file": variable}`'
    )
    names, first = list(names), without_numbers(variable.op.name)
    if first != variable.op.name and first in names and first in variable.graph.by_name:
        advice = f"if the model was built twice in one graph, `reset` before building it again; otherwise {advice}"
    error = NotFoundError("not-in-checkpoint", message, help=advice).about(
        variable, f"is the node {variable.op.name!r}"
    )
    return error.note(f"the file holds {_listing([_called(name, saved) for name in names])}")


def _called(name: str, known: Mapping[str, Identity]) -> str:
    identity = known.get(name)
    if identity is None or identity.trainer or identity.shell in ("", name):
        return repr(name)
    return f"{name!r} ({'old ' * identity.abandoned}`{identity.shell}`)"


def _fitted(array: NDArray[Any], variable: Variable, source: str) -> NDArray[Any]:
    dtype = variable.dtype.base_dtype
    if not variable.shape.fits(Shape(array.shape)):
        raise InvalidArgumentError(
            "shape-mismatch",
            f"{source} has the shape {list(array.shape)}, and {variable.label} has {variable.shape.text}",
            help="build the variable with the shape that it was saved with, or leave it out with `vars=[...]`",
        ).about(variable, f"is {variable.type_text}")
    if array.dtype.kind in _TAKES.get(dtype.numpy.kind, ""):
        with np.errstate(all="ignore"):
            value = to_strings(array) if dtype is dtypes.string else array.astype(dtype.numpy)
        if value is not None and _holds(value, array):
            return value
    raise InvalidArgumentError(
        "dtype-mismatch",
        f"{source} holds {array.dtype}, which does not fit {variable.label}, of {dtype.name}",
        help="build the variable with the dtype that it was saved with",
    ).about(variable, f"is {variable.type_text}")


def _holds(value: NDArray[Any], array: NDArray[Any]) -> bool:
    """Floats may be rounded, but none may become infinite, and whole numbers must stay as they are."""
    if array.dtype.kind not in "fiu":
        return True
    if not np.array_equal(np.isfinite(value), np.isfinite(array)):
        return False
    with np.errstate(all="ignore"):
        return array.dtype.kind == "f" or bool(((value.astype(array.dtype) == array) & (value == array)).all())


def _listing(names: list[str]) -> str:
    return first_few(names, 8) or "nothing"
