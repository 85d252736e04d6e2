"""Errors about an attribute that a namespace or a graph object lacks."""

from __future__ import annotations

import itertools
import re

from tfsh.errors import Span, TfshAttributeError, TfshError
from tfsh.lang.arguments import nearest
from tfsh.lang.hints.elsewhere import instead_of_tensorflow
from tfsh.lang.hints.names import dotted_tail, not_in_tfsh
from tfsh.lang.host.kinds import SYMBOLIC
from tfsh.lang.host.members import no_member
from tfsh.lang.library import Namespace, table
from tfsh.ops.conversion import spelling

# What an array or an eager tensor has, and how a graph does the same.
_IN_A_GRAPH = {
    **{name: f"reduce_{name}({{0}})" for name in ("sum", "mean", "min", "max", "prod", "all", "any")},
    **dict.fromkeys(("numpy", "item", "tolist", "value", "values", "data", "run"), "run {0}"),
    **dict.fromkeys(("T", "transpose"), "transpose({0})"),
    **dict.fromkeys(("flatten", "ravel"), "reshape({0}, [-1])"),
    **dict.fromkeys(("grad", "backward"), "gradients(loss, {0})"),
    **dict.fromkeys(("ndim", "rank"), "{0}.shape.ndims"),
    **dict.fromkeys(("type", "inputs", "outputs", "node_def"), "{0}.op.{1}"),
    "reshape": "reshape({0}, [...])",
    "astype": "cast({0}, f32)",
    "dot": "{0} @ other",
    "argmax": "argmax({0}, axis)",
    "size": "size({0})",
    "minimize": "sgd(0.1).minimize({0})",
}


def unknown_attribute(value: object, name: str, known: list[str], span: Span) -> TfshError:
    if isinstance(value, Namespace):
        return _not_in_namespace(value.path, name, known, span)
    error = no_member(value, name, known)
    if isinstance(value, SYMBOLIC) and name in _IN_A_GRAPH:
        error.help = f"for a node of a graph, write: {_IN_A_GRAPH[name].format(spelling(value), name)}"
    elif isinstance(value, SYMBOLIC) and name.startswith("assign"):
        error.help = f"only a variable can be assigned to, and {value.label} is a tensor; `var` makes a variable"
    return error


def _not_in_namespace(path: str, name: str, known: list[str], span: Span) -> TfshError:
    whole = f"{path}.{name}"
    if path.startswith("tf") and (lacking := instead_of_tensorflow(whole.removeprefix("tf.") + dotted_tail(span))):
        return TfshAttributeError("not-in-tfsh", not_in_tfsh(lacking[0]), help=lacking[1])
    if f"{whole}32" in table():
        return TfshAttributeError("unknown-attribute", f"`{path}` has no `{name}`", help=f"did you mean `{whole}32`?")
    root = path.partition(".")[0]
    moved = sorted((each for each in table() if each.startswith(f"{root}.") and each.endswith(f".{name}")), key=len)
    if meant := (moved[0] if moved else (close := nearest(name, known)) and f"{path}.{close}"):
        return TfshAttributeError("unknown-attribute", f"`{path}` has no `{name}`", help=f"did you mean `{meant}`?")
    advice = f"`{path}` has: {' '.join(known)}" if len(known) <= 25 else "`help` lists the functions that tfsh has"
    library = "NumPy" if root == "np" else "TensorFlow"
    return TfshAttributeError("not-in-tfsh", f"tfsh has only a part of {library}, and no `{whole}`", help=advice)


def as_f_string(literal: str, arguments: dict[str, str]) -> str:
    """A string literal with `.format`'s arguments written into its fields. They are keyed by position or name."""
    positions = map(str, itertools.count())

    def filled(field: re.Match[str]) -> str:
        key = field[1]
        return field[0] if key is None else "{" + arguments.get(key or next(positions), key)

    return "f" + re.sub(r"\{\{|\{(\w*)", filled, literal)
