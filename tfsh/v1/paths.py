"""Which of TensorFlow's paths Python has: those of the tree of names, and a few that only Python needs."""

from __future__ import annotations

import functools
from collections.abc import Collection, Mapping

from tfsh import errors
from tfsh.catalog import Function
from tfsh.graph import dtypes
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.shapes import Dimension
from tfsh.tf import names
from tfsh.tf.compatibility import VERSION

MISSING = object()
_ONLY_IN_THE_LANGUAGE = ("sgd", "adam")
_ONLY_IN_PYTHON: Mapping[str, object] = {
    "Tensor": Tensor,
    "Operation": Operation,
    "Dimension": Dimension,
    "OpError": errors.OpError,
    "version.VERSION": VERSION.value,
    "get_collection_ref": lambda key: default_graph().get_collection_ref(key),
    "add_to_collections": lambda names, value: default_graph().add_to_collections(names, value),
    "contrib.framework.is_tensor": lambda x: isinstance(x, Tensor | Variable),
    # There is only graph mode, which is what a program asks for with these.
    "disable_v2_behavior": lambda: None,
    "disable_eager_execution": lambda: None,
    "executing_eagerly": lambda: False,
}
_OF_DTYPES = {
    **{each.name: each for each in dtypes.BY_ENUM.values() if not each.is_ref},
    **{"half": dtypes.float16, "double": dtypes.float64, "DType": dtypes.DType, "as_dtype": dtypes.as_dtype},
}
_ERRORS = [each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, errors.OpError)]
_UNMARKED = {
    **{f"errors.{each.__name__}": each for each in _ERRORS},
    **{path: value for name, value in _OF_DTYPES.items() for path in (name, f"dtypes.{name}")},
    **_ONLY_IN_PYTHON,
}

# Classes of `tfsh.graph.messages`, which loads protobuf. Each has the last word of its path as its name there.
MESSAGES = (
    "GraphDef", "NodeDef", "AttrValue", "MetaGraphDef", "RunMetadata", "Event", "Summary", "SummaryMetadata",
    "HistogramProto", "summary.Event", "summary.Summary",
)  # fmt: skip

_MNIST = "examples.tutorials.mnist.input_data"

# A module that has more names in a file of `extras/`, which is loaded only if one is used.
EXTRAS: Mapping[str, str] = {
    "app": "app",
    "compat": "text",
    "errors": "error_kinds",
    "flags": "flags",
    "gfile": "files",
    "logging": "logs",
    "test": "testing",
    _MNIST: "mnist",
    "contrib.learn.python.learn.datasets.mnist": "mnist",
    **dict.fromkeys(
        (f"python.{each}" for each in ("client.device_lib", "framework.tensor_shape", "framework.tensor_util")),
        "internals",
    ),
    "python.layers.utils": "internals",
}

# A second path to the very same module.
SAME: Mapping[str, str] = {
    "compat.v1": "",
    "app.flags": "flags",
    "python.framework.errors": "errors",
    "python.framework.dtypes": "dtypes",
    "python.platform.tf_logging": "logging",
    **{f"python.platform.{name}": name for name in ("app", "flags", "gfile", "test")},
}

# A module of TensorFlow's own source, which tutorials import from, and the public module that has its names.
_PUBLIC = {
    "": "client.session framework.constant_op framework.importer framework.ops framework.random_seed "
    "framework.tensor_shape ops.array_ops ops.clip_ops ops.control_flow_ops ops.functional_ops ops.gradients "
    "ops.init_ops ops.linalg_ops ops.math_ops ops.random_ops ops.state_ops ops.tensor_array_ops ops.variable_scope "
    "ops.variables",
    "nn": "ops.embedding_ops ops.nn ops.nn_impl ops.nn_ops ops.rnn",
    "nn.rnn_cell": "ops.rnn_cell ops.rnn_cell_impl",
    "graph_util": "framework.graph_util",
    "train": "training.optimizer training.saver",
}
_INNER = {f"python.{inner}": public for public, inners in _PUBLIC.items() for inner in inners.split()}


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def places_of(path: str) -> tuple[str, ...]:
    """The paths under which a module's names are found."""
    return (path, _INNER[path]) if path in _INNER else (path,)


def value_at(path: str, is_whole: bool) -> object:
    """A function, class or constant that is not in `extras/`, or MISSING. Unless whole, it loads only its module."""
    if path in _UNMARKED:
        return _UNMARKED[path]
    entry = names.only_in_python(is_whole).get(path) or names.tree(is_whole).get(path)
    if entry is None or path in _ONLY_IN_THE_LANGUAGE:
        return MISSING
    return entry.call if isinstance(entry, Function) else entry.value


@functools.cache
def of_values(is_whole: bool, /) -> Collection[str]:
    """The path of each such value."""
    found = (*names.tree(is_whole), *_UNMARKED, *names.only_in_python(is_whole))
    return dict.fromkeys(path for path in found if path not in _ONLY_IN_THE_LANGUAGE)


@functools.cache
def children(is_whole: bool, /) -> Mapping[str, set[str]]:
    """The names in each module."""
    found: dict[str, set[str]] = {path: set() for path in (*EXTRAS, *SAME, *_INNER)}
    for path in [*of_values(is_whole), *MESSAGES, *found]:
        while path:
            path, _, name = path.rpartition(".")
            found.setdefault(path, set()).add(name)
    return found


def ending_in(name: str) -> list[str]:
    """The paths of the values with this last name, the shortest first."""
    return sorted((path for path in of_values(True) if path.rpartition(".")[2] == name), key=len)
