"""The datasets that ship with tfsh, in `tfsh/data`, where CREDITS.md says whose they are."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.catalog import host_function
from tfsh.errors import TfshValueError
from tfsh.formats.data import read_arrays
from tfsh.graph.alignment import aligned_copy
from tfsh.graph.wording import shown

Array = NDArray[Any]

_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data")
_MNIST_TEST_IMAGES = 1_000


@host_function("builtins.dataset", example='X, y = dataset("iris", split="train"); X.shape, y[:5]')
def dataset(name: str, split: str = "all", one_hot: bool = False) -> tuple[Array, Array]:
    """The examples X and the labels y of "iris", "diabetes" or "mnist".

    `split` is "all", "train" or "test". X is float32, with one example in each row. Class labels
    are int64, or float32 rows when `one_hot` is true.
    """
    read = _choose("dataset", name, {"iris": _iris, "diabetes": _diabetes, "mnist": _mnist})
    examples, labels, is_test = read()
    rows = _choose("split", split, {"all": slice(None), "train": ~is_test, "test": is_test})
    examples, labels = aligned_copy(examples[rows], np.dtype(np.float32)), labels[rows]
    if name == "mnist":
        examples /= 255
    if not one_hot:
        return examples, labels
    if labels.dtype.kind == "f":
        raise TfshValueError(
            "bad-argument",
            f'the labels of "{name}" are amounts, not classes, so they have no one-hot form',
            help="leave out `one_hot=true`",
        )
    return examples, np.eye(labels.max() + 1, dtype=np.float32)[labels]


def _choose(what: str, name: object, choices: dict[str, Any]) -> Any:
    if isinstance(name, str) and name in choices:
        return choices[name]
    advice = "choose one of " + ", ".join(f'"{choice}"' for choice in choices)
    if what == "dataset":
        advice += '; `load("file.csv")` reads data of your own'
    raise TfshValueError("bad-argument", f"there is no {what} called {shown(name)}", help=advice)


def _table(file: str) -> tuple[Array, Array, Array]:
    table = np.loadtxt(os.path.join(_FOLDER, file), delimiter=",", skiprows=1)
    # Iris is sorted by class, so its last rows would be no fair test; every fifth row is.
    return table[:, :-1], table[:, -1], np.arange(len(table)) % 5 == 4


def _iris() -> tuple[Array, Array, Array]:
    measurements, species, is_test = _table("iris.csv")
    return measurements, species.astype(np.int64), is_test


def _diabetes() -> tuple[Array, Array, Array]:
    measurements, progression, is_test = _table("diabetes.csv")
    # Textbooks use this table with each column centred, and scaled to length 1.
    centred = measurements - measurements.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0), progression.astype(np.float32), is_test


def _mnist() -> tuple[Array, Array, Array]:
    images, digits, is_test = mnist_digits()
    return images.reshape(len(images), -1), digits.astype(np.int64), is_test


def mnist_digits() -> tuple[Array, Array, Array]:
    """The images and labels as MNIST's files hold them, and which are kept for testing."""
    images = read_arrays(os.path.join(_FOLDER, "mnist5k-images-idx3-ubyte.gz"))
    digits = read_arrays(os.path.join(_FOLDER, "mnist5k-labels-idx1-ubyte.gz"))
    return images, digits, np.arange(len(digits)) >= len(digits) - _MNIST_TEST_IMAGES
