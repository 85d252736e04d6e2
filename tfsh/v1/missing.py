"""The error for a name or a module that `tensorflow` lacks, which says what to use."""

from __future__ import annotations

from collections.abc import Iterable

from tfsh.errors import HERE, Replace, TfshAttributeError, TfshError
from tfsh.graph.wording import nearest
from tfsh.lang.hints.elsewhere import OTHER_FRAMEWORKS, instead_of_tensorflow
from tfsh.v1 import paths

# Whole parts of TensorFlow that are another way of working, by the paths that lead into them.
_LEFT_OUT = {
    "keras contrib.keras python.keras": (
        "Keras",
        "build the model from tf.layers.dense and tf.layers.conv2d, and train it with an optimizer of tf.train",
    ),
    "estimator contrib.estimator python.estimator feature_column contrib.learn contrib.tensor_forest "
    "contrib.boosted_trees contrib.factorization": (
        "Estimators and ready-made models",
        "build the model from tf.layers and ops, and write the training loop with a tf.Session",
    ),
    "enable_eager_execution enable_v2_behavior GradientTape function autograph contrib.eager python.eager compat.v2": (
        "eager execution",
        "build the graph first and run it in a tf.Session; tf.gradients builds derivatives",
    ),
    "distribute contrib.distribute contrib.tpu train.Server train.ClusterSpec train.replica_device_setter "
    "train.SyncReplicasOptimizer": (
        "distributed training",
        "a graph runs on this machine; tf.device places its nodes on the CPUs and GPUs here",
    ),
}
_SEE_THE_LIST = "`help` at tfsh's prompt lists the functions that it has"


class _WithAdvice(TfshError):
    def __str__(self) -> str:
        from tfsh.v1.spelling import in_python

        # A program that catches it, or another tool, shows only this.
        return f"{self.message}; {in_python(self.diagnostic).help}"


class MissingName(_WithAdvice, TfshAttributeError):
    pass


class MissingModule(_WithAdvice, ModuleNotFoundError):
    kind = "ModuleNotFoundError"


def lacking(kind: type[TfshError], path: str, neighbours: Iterable[str]) -> TfshError:
    """`neighbours` are the names of the module that was asked."""
    owner, _, name = path.rpartition(".")
    for starts, (part, advice) in _LEFT_OUT.items():
        if any(f"{path}.".startswith(f"{start}.") for start in starts.split()):
            return kind("not-in-tfsh", f"tfsh leaves out {part}, so it has no `tf.{path}`", help=advice)
    message = f"`{paths.join('tf', owner)}` has no `{name}`"
    elsewhere = paths.ending_in(name)
    if f"{path}32" in paths.of_values(True):
        elsewhere = [f"{path}32"]
    known = instead_of_tensorflow(path)
    if known and (known[0] == f"tf.{path}" or (known[0].endswith(f".{name}") and not elsewhere)):
        return kind("not-in-tfsh", f"tfsh has no `tf.{path}`", help=known[1])
    if not elsewhere and name in OTHER_FRAMEWORKS:
        return kind("unknown-attribute", message, help=OTHER_FRAMEWORKS[name])
    if meant := (elsewhere[0] if elsewhere else (close := nearest(name, neighbours)) and paths.join(owner, close)):
        return kind("unknown-attribute", message, help=f"did you mean tf.{meant}?").suggest(
            Replace(HERE, f"tf.{meant}")
        )
    return kind("not-in-tfsh", f"tfsh has only a part of TensorFlow, and no `tf.{path}`", help=_SEE_THE_LIST)
