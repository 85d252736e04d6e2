"""Parsing serialized `train.Example` messages, by a description of each feature."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import as_shape
from tfsh.graph.wording import shown
from tfsh.ops.arrays.shapes import reshape
from tfsh.ops.arrays.sparse import SparseTensor
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.input import examples


def _stored(dtype: Any) -> DType:
    found = as_dtype(dtype)
    if found not in examples.LISTS:
        message = f"an Example holds float32, int64 and string, and not {found.name}"
        raise TfshTypeError("dtype-not-allowed", message, help="read it as one of those, and cast it afterwards")
    return found


@function("FixedLenFeature", "io.FixedLenFeature", example=examples.PARSE_SINGLE_EXAMPLE.example)
class FixedLenFeature:
    """A feature that has the same shape in every Example. With no `default_value`, each must have it."""

    MEMBERS = ("shape", "dtype", "default_value")

    def __init__(self, shape: Any, dtype: Any, default_value: Any = None) -> None:
        self.shape, self.dtype, self.default_value = shape, _stored(dtype), default_value

    def __repr__(self) -> str:
        return f"FixedLenFeature(shape={self.shape!r}, dtype={self.dtype!r}, default_value={self.default_value!r})"


@function(
    "VarLenFeature",
    "io.VarLenFeature",
    example=examples.WITH_EXAMPLE + 'run parse_single_example(record, {"age": VarLenFeature(i64)})["age"].values',
)
class VarLenFeature:
    """A feature with any number of values. It is parsed into `.values`, `.indices` and `.dense_shape`."""

    MEMBERS = ("dtype",)

    def __init__(self, dtype: Any) -> None:
        self.dtype = _stored(dtype)

    def __repr__(self) -> str:
        return f"VarLenFeature(dtype={self.dtype!r})"


class _Wanted:
    """The features that a program asks for, sorted as the op types take them."""

    def __init__(self, features: Any) -> None:
        kinds = FixedLenFeature | VarLenFeature
        if not (isinstance(features, dict) and features) or not all(
            isinstance(key, str) and isinstance(each, kinds) for key, each in features.items()
        ):
            message = f"`features` is a dict that describes each feature by its name, not {shown(features)}"
            raise TfshValueError("bad-argument", message, help='write `{"label": FixedLenFeature([], i64)}`')
        self.features = features
        self.sparse = sorted(key for key in features if isinstance(features[key], VarLenFeature))
        self.dense = sorted(features.keys() - self.sparse)
        self.attrs = {
            "sparse_types": [features[key].dtype for key in self.sparse],
            "dense_shapes": [as_shape(features[key].shape) for key in self.dense],
        }

    def defaults(self) -> list[Tensor]:
        return [self._default(key, self.features[key]) for key in self.dense]

    @staticmethod
    def _default(key: str, feature: FixedLenFeature) -> Tensor:
        if feature.default_value is None:
            return convert(np.empty(0, feature.dtype.numpy), dtype=feature.dtype)
        name = "key_" + "".join(each if each.isascii() and each.isalnum() else "_" for each in key)
        return reshape(convert(feature.default_value, name, feature.dtype), as_shape(feature.shape))

    def named(self, outputs: list[Tensor]) -> dict[str, Any]:
        count = len(self.sparse)
        sparse = [SparseTensor(*outputs[index : 3 * count : count]) for index in range(count)]
        return dict(zip(self.sparse + self.dense, sparse + outputs[3 * count :], strict=True))


@function("parse_single_example", "io.parse_single_example", example=examples.PARSE_SINGLE_EXAMPLE.example)
def parse_single_example(
    serialized: Any, features: Any, name: str | None = None, example_names: Any = None
) -> dict[str, Any]:
    """A dict of tensors from one serialized Example. `features` has a `FixedLenFeature` for each name."""
    wanted = _Wanted(features)
    keys = {"num_sparse": len(wanted.sparse), "sparse_keys": wanted.sparse, "dense_keys": wanted.dense}
    with name_scope(name, "ParseSingleExample"):
        record = convert(serialized, "serialized", dtypes.string)
        op_def = examples.PARSE_SINGLE_EXAMPLE
        return wanted.named(build(op_def, record, wanted.defaults(), name=name, **keys, **wanted.attrs))


@function("parse_example", "io.parse_example", example=examples.PARSE_EXAMPLE.example)
def parse_example(serialized: Any, features: Any, name: str | None = None, example_names: Any = None) -> dict[str, Any]:
    """As `parse_single_example`, for a vector of records. Each tensor has a row for each."""
    wanted = _Wanted(features)
    with name_scope(name, "ParseExample"):
        names = np.empty(0, object) if example_names is None else example_names
        inputs = serialized, names, wanted.sparse, wanted.dense, wanted.defaults()
        return wanted.named(build(examples.PARSE_EXAMPLE, *inputs, name=name, **wanted.attrs))
