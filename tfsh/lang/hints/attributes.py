"""Errors about an attribute that a namespace or a graph object lacks."""

from __future__ import annotations

import functools
import re

import numpy as np

from tfsh.errors import Span, TfshAttributeError, TfshError
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.wording import nearest
from tfsh.lang.hints.elsewhere import OTHER_FRAMEWORKS, instead_of_tensorflow
from tfsh.lang.hints.names import FILE_ENDING, did_you_mean, dotted_tail, not_in_tfsh, unquoted_path
from tfsh.lang.host.kinds import SYMBOLIC, describe
from tfsh.lang.host.members import no_member
from tfsh.lang.library import Namespace, table
from tfsh.ops.core.conversion import spelling

# NumPy had these in TensorFlow 1's time.
_OLD_NUMPY = ("asscalar", "in1d", "product", "row_stack", "trapz", "mat", "object", "str", "alltrue")

# What an array or an eager tensor has, and how a graph does the same.
_IN_A_GRAPH = {
    **{name: f"reduce_{name}({{0}})" for name in ("sum", "mean", "min", "max", "prod", "all", "any")},
    **dict.fromkeys(("numpy", "item", "tolist", "value", "values", "data", "run"), "run {0}"),
    **dict.fromkeys(("T", "transpose"), "transpose({0})"),
    **dict.fromkeys(("flatten", "ravel"), "reshape({0}, [-1])"),
    **dict.fromkeys(("view", "reshape"), "reshape({0}, [...])"),
    **dict.fromkeys(("to", "cuda", "cpu"), 'with device("/gpu:0") {{ ... }}'),
    **{
        name: f"{name}({{0}})"
        for name in ("squeeze", "sqrt", "exp", "log", "abs", "relu", "sigmoid", "tanh", "softmax")
    },
    "grad": "gradients(loss, {0})[0]",
    "backward": "train = sgd(0.1).minimize({0})",
    "unsqueeze": "expand_dims({0}, 0)",
    "permute": "transpose({0}, [...])",
    "float": "cast({0}, f32)",
    "long": "cast({0}, i64)",
    "detach": "stop_gradient({0})",
    "requires_grad": "{0}.trainable",
    **dict.fromkeys(("ndim", "rank"), "{0}.shape.ndims"),
    **dict.fromkeys(("type", "inputs", "outputs", "node_def"), "{0}.op.{1}"),
    "astype": "cast({0}, f32)",
    "dot": "{0} @ other",
    "argmax": "argmax({0}, axis)",
    "size": "size({0})",
    "minimize": "sgd(0.1).minimize({0})",
}
_AND = {
    **dict.fromkeys(("to", "cuda", "cpu"), " around the lines that build it"),
    "backward": ", and then `run train` for each step",
    "requires_grad": ", which only a variable has",
}


def unknown_attribute(value: object, name: str, known: list[str], span: Span) -> TfshError:
    if (
        isinstance(value, Namespace)
        and span.text == f"{value.path.removeprefix('tf.')}.{name}"
        and re.fullmatch(FILE_ENDING, f".{name}")
    ):
        return unquoted_path(span)  # `data.csv`, where `data` is a group of functions
    if isinstance(value, Namespace):
        return _not_in_namespace(value.path, name, known, span)
    error, owner = no_member(value, name, known), span.text.rpartition(".")[0]
    if isinstance(value, Tensor | Variable | Operation):
        error.about(value, f"is {describe(value)}")
    if isinstance(value, SYMBOLIC) and name in _IN_A_GRAPH:
        error.help = (
            f"for a node of a graph, write `{_IN_A_GRAPH[name].format(spelling(value), name)}`{_AND.get(name, '')}"
        )
    elif isinstance(value, SYMBOLIC) and name.startswith("assign"):
        error.help = f"only a variable can be assigned to, and {value.label} is a tensor; `var` makes a variable"
    elif "minimize" in known and name in ("step", "zero_grad", "run", "apply"):
        error.help = f"build the step once, `train = {owner}.minimize(loss)`, and then `run train` each time"
    elif isinstance(value, Operation) and name in ("eval", "shape", "dtype"):
        error.help = f"it gives no value, so just run it: `run {owner}`"
        if value.outputs:
            error.help = f"that belongs to its tensor: `{owner}.outputs[0].{name}`"
    return error


def _misspelt(path: str, name: str, meant: str, span: Span) -> TfshError:
    error = TfshAttributeError("unknown-attribute", f"`{path}` has no `{name}`")
    error.help = did_you_mean(error, span, meant)
    return error


def _not_in_namespace(path: str, name: str, known: list[str], span: Span) -> TfshError:
    whole = f"{path}.{name}"
    if path.startswith("tf") and (lacking := instead_of_tensorflow(whole.removeprefix("tf.") + dotted_tail(span))):
        return TfshAttributeError("not-in-tfsh", not_in_tfsh(lacking[0]), help=lacking[1])
    if path.startswith("tf") and name in OTHER_FRAMEWORKS:
        return TfshAttributeError("unknown-attribute", f"`{path}` has no `{name}`", help=OTHER_FRAMEWORKS[name])
    if f"{whole}32" in table():
        return _misspelt(path, name, f"{whole}32", span)
    root = path.partition(".")[0]
    if root == "np" and _is_in_numpy(path, name):
        advice = "`help functions` lists the part of NumPy that the language has; `tfsh FILE.py` runs Python, with all"
        return TfshAttributeError("not-in-tfsh", f"`{whole}` is NumPy's, and tfsh does not have it", help=advice)
    moved = sorted((each for each in table() if each.startswith(f"{root}.") and each.endswith(f".{name}")), key=len)
    if meant := (moved[0] if moved else (close := nearest(name, known)) and f"{path}.{close}"):
        return _misspelt(path, name, meant, span)
    advice = f"`{path}` has: {' '.join(known)}" if len(known) <= 25 else "`help` lists the functions that tfsh has"
    library = "NumPy" if root == "np" else "TensorFlow"
    return TfshAttributeError("not-in-tfsh", f"tfsh has only a part of {library}, and no `{whole}`", help=advice)


def _is_in_numpy(path: str, name: str) -> bool:
    module = functools.reduce(getattr, path.split(".")[1:], np)
    return not name.startswith("_") and (name in dir(module) or (path == "np" and name in _OLD_NUMPY))
