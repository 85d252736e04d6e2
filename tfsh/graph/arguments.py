"""Says what is wrong with the arguments of a call or a command: one missing, one too many, or one misspelt."""

from __future__ import annotations

import numbers
import os
import re
import sys
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from inspect import Parameter, Signature, signature
from typing import Any

import numpy as np

from tfsh.errors import HERE, RenameArgument, TfshTypeError, TfshValueError
from tfsh.graph.wording import counted, nearest, shown

# What NumPy, PyTorch or a later TensorFlow call a parameter, and what it may be called here.
_SYNONYMS = {
    "std": "stddev", "sigma": "stddev", "mu": "mean", "lr": "learning_rate", "type": "dtype", "dim": "axis",
    "size": "shape", "low": "minval", "high": "maxval", "min": "minval", "max": "maxval", "feed": "feed_dict",
    "stride": "strides", "filters": "filter", "batch_size": "size", "targets": "labels", "axes": "axis",
    "requires_grad": "trainable", "keepdim": "keepdims", "p": "rate", "out_features": "units", "y_true": "labels",
    "y_pred": "logits", "out_channels": "filters",
}  # fmt: skip
_LONGEST_USAGE = 90
_OUR_SIDE = {"tfsh", "numpy", *sys.stdlib_module_names}  # A frame of any other module is a callback's.


def _has_numbers(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return bool(items) and not any(isinstance(item, str) for item in items)


def _is_size(value: Any) -> bool:
    return isinstance(value, numbers.Integral) or getattr(getattr(value, "dtype", None), "is_integer", False)


# The words of an annotation: how a message says each, and whether a value satisfies it.
_KINDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "str": ("a string", lambda value: isinstance(value, str)),
    "int": ("a whole number", lambda value: isinstance(value, numbers.Integral)),
    "float": ("a number", lambda value: isinstance(value, numbers.Real)),
    "bool": ("true or false", lambda value: isinstance(value, numbers.Integral | np.bool_)),
    "None": ("none", lambda value: value is None),
    "Callable": ("a function", callable),
    "Single": ("a single value", lambda value: isinstance(value, Hashable) and getattr(value, "shape", ()) == ()),
    "Number": ("a number or a tensor", lambda value: isinstance(value, numbers.Real) or hasattr(value, "shape")),
    "Size": ("a whole number or a tensor of one", _is_size),
    "Tensors": ("a tensor of numbers, or a list of them", _has_numbers),
    "Names": ("a list of names", lambda value: isinstance(value, list | tuple) and all(map(_KINDS["str"][1], value))),
    "dict": ("a dict", lambda value: isinstance(value, dict)),
    "Graph": ("a graph", lambda value: hasattr(value, "as_graph_def")),
    "Path": ("a path", lambda value: isinstance(value, str | os.PathLike)),
}
# TensorFlow gives these names one meaning throughout, so they say what `Any` leaves open.
_BY_NAME = {
    r"(.*_)?(regularizer|constraint|fn|function)": "Callable | None",
    r"dtype|key|name|ord|reduction|reuse|training|is_training|scope|message": "Single",
    r"decay|momentum|epsilon|variance_epsilon|pos_weight|mean|variance": "Number",
    r"(offset|target)_(height|width)": "Size",
    r"(.*_)?collections|collection_list|.*_(white|black)list": "Names | None",
    r"param_.*|.*_params": "dict | None",
    r"images?|inputs|initial_state.*|output_shape": "Tensors | None",
    r"graph": "Graph | None",
    r".*(dir|file|filename|filepattern|prefix|path)": "Path | None",
}


def signature_of(call: Callable[..., Any], hidden: int = 0) -> Signature | None:
    """A function's parameters after the first `hidden`, without their types."""
    try:
        parameters = list(signature(call).parameters.values())[hidden:]
    except (TypeError, ValueError):
        return None
    return Signature([each.replace(annotation=Parameter.empty) for each in parameters if each.name != "spelled"])


def usage_of(name: str, wanted: Signature) -> str:
    """A line of help with a function's parameters, or the first of them if they are many."""
    in_python = (str(each).replace("=Ellipsis", "=...") for each in wanted.parameters.values())
    words = [re.sub(r"=(None|True|False)$", lambda found: found[0].lower(), each) for each in in_python]
    if len(", ".join(words)) <= _LONGEST_USAGE:
        return f"it is called as `{name}({', '.join(words)})`"
    return f"it is called as `{name}({', '.join(words[:3])}, ...)`; `help {name}` lists all its parameters"


def explain_failed_call(
    name: str, call: Callable[..., Any], values: Sequence[Any], options: dict[str, Any], fault: Exception
) -> None:
    """Raise an error if the arguments do not fit the signature. Any other fault is tfsh's own, or a callback's."""
    import traceback

    frames = traceback.walk_tb(fault.__traceback__)
    if any(frame.f_globals.get("__name__", "").partition(".")[0] not in _OUR_SIDE for frame, _ in frames):
        return
    parameters = signature(call).parameters
    is_method = int(next(iter(parameters), "") == "self")
    wanted = signature_of(call, is_method) or Signature()
    check_call(name, wanted, values[is_method:], options)
    for key, value in wanted.bind(*values[is_method:], **options).arguments.items():
        kinds = _kinds_of(parameters[key])
        if kinds and not any(satisfies(value) for _, satisfies in kinds):
            message = f"`{key}` of `{name}` is {' or '.join(words for words, _ in kinds)}, not {shown(value)}"
            error = TfshTypeError("bad-argument", message, help=usage_of(name, wanted))
            raise error.about(value, f"is given as `{key}`")


def _kinds_of(parameter: Parameter) -> list[tuple[str, Callable[[Any], bool]]]:
    """What a parameter may be given. Empty where only its function can tell."""
    annotation = re.sub(r"\[.*\]", "", str(parameter.annotation))
    if annotation == "Any" or parameter.annotation is Parameter.empty:
        annotation = next((kind for names, kind in _BY_NAME.items() if re.fullmatch(names, parameter.name)), "Any")
    words = annotation.split(" | ")
    is_one_value = parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return [_KINDS[word] for word in words] if is_one_value and _KINDS.keys() >= set(words) else []


def check_switches(parameters: Mapping[str, Parameter], options: dict[str, Any]) -> None:
    """Any value counts as true or false, so a wrong one for such a parameter would fail nowhere."""
    words, satisfies = _KINDS["bool"]
    for key, value in options.items():
        if key in parameters and parameters[key].annotation == "bool" and not satisfies(value):
            raise TfshTypeError("bad-argument", f"`{key}` is {words}, not {shown(value)}", help=f"write `{key}=true`")


def check_call(
    name: str, wanted: Signature, values: Sequence[Any], options: Collection[str], usage: str | None = None
) -> None:
    parameters = list(wanted.parameters.values())
    kinds = {each.kind for each in parameters}
    positional = [each.name for each in parameters if each.kind <= Parameter.POSITIONAL_OR_KEYWORD]
    named = [each.name for each in parameters if each.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)]
    usage = usage or usage_of(name, wanted)
    for key in options:
        if key not in named and Parameter.VAR_KEYWORD not in kinds:
            meant = _SYNONYMS[key] if _SYNONYMS.get(key) in named else nearest(key, named)
            advice = f"did you mean `{meant}=`?" if meant else usage
            if not meant and "feed_dict" in named:
                advice = f"values for placeholders go in a dict: `feed_dict={{{key}: ...}}`"
            elif key == "partition_info":
                advice = "an initializer is made by a function such as `random_normal_initializer(stddev=0.1)`"
            elif key == "shape" and "initial_value" in named:
                advice = "a variable takes the shape of its first value: `Variable(zeros([3, 4]))`"
            error = TfshTypeError("unknown-argument", f"`{name}` has no parameter called `{key}`", help=advice)
            if meant and meant not in options and meant not in positional[: len(values)]:
                error.suggest(RenameArgument(HERE, key, meant))
            raise error
        if key in positional[: len(values)]:
            message = f"`{name}` got `{key}` twice: as argument {positional.index(key) + 1}, and by name"
            raise TfshTypeError("bad-argument", message, help=usage)
    if len(values) > len(positional) and Parameter.VAR_POSITIONAL not in kinds:
        count = f"at most {counted(len(positional), 'argument')}" if positional else "no arguments"
        raise TfshTypeError("bad-argument", f"`{name}` takes {count}, and got {len(values)}", help=usage)
    given = {*positional[: len(values)], *options}
    required = [each.name for each in parameters if each.default is Parameter.empty]
    if missing := [f"`{key}`" for key in required if key in (*positional, *named) and key not in given]:
        raise TfshTypeError("missing-argument", f"`{name}` needs a value for {' and '.join(missing)}", help=usage)


def refuse_options(owner: str, **options: Any) -> None:
    """Refuse the parameters that only keep TensorFlow's positional order."""
    for key, value in options.items():
        if value is not None and value is not False:
            raise TfshValueError("not-supported", f"tfsh has no use for `{key}` of {owner}", help="leave it out")
