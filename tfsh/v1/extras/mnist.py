"""`input_data.read_data_sets`, by which tutorials get MNIST. Nothing is ever downloaded."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import TfshFileNotFoundError, TfshTypeError, TfshValueError
from tfsh.formats.data import read_arrays
from tfsh.formats.datasets import mnist_digits
from tfsh.graph import dtypes
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import builds
from tfsh.ops.random.seeds import seed_attrs
from tfsh.runtime.context import current_context

__all__ = ["DataSet", "Datasets", "read_data_sets"]

Array = NDArray[Any]
_FILES = [f"{part}-{kind}-ubyte" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")]
_CLASSES = 10
_USUAL_VALIDATION, _SHIPPED_VALIDATION = 5000, 500


class DataSet:
    """Images and their labels, served in batches. The order is shuffled anew for each pass."""

    MEMBERS = ("images", "labels", "num_examples", "epochs_completed", "next_batch")

    def __init__(
        self,
        images: Array,
        labels: Array,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = dtypes.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        refuse_options("DataSet", fake_data=fake_data)
        if (dtype := dtypes.as_dtype(dtype)) not in (dtypes.uint8, dtypes.float32):
            raise TfshTypeError("bad-argument", f"images are not served as {dtype.name}", help="use `f32` or `u8`")
        if len(images) != len(labels):
            message = f"there are {len(images)} images and {len(labels)} labels"
            raise TfshValueError("shape-mismatch", message, help="each image needs one label")
        # TensorFlow reseeds NumPy's own generator here, and a book's batches follow from that.
        seeds = seed_attrs(seed)
        np.random.seed(seeds["seed" if seed is None else "seed2"] if any(seeds.values()) else None)
        if reshape:
            images = images.reshape(len(images), int(np.prod(images.shape[1:])))
        self.images = images.astype(np.float32) * (1 / 255) if dtype is dtypes.float32 else images
        self.labels = labels
        self.num_examples = len(images)
        self.epochs_completed = 0
        self._served = 0  # in this pass

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Array, Array]:
        """A batch that runs past the end of one pass is filled up from the start of the next."""
        refuse_options("next_batch", fake_data=fake_data)
        if shuffle and not self._served and not self.epochs_completed:
            self._shuffle()
        images, labels = self._take(batch_size)
        if len(images) == batch_size:
            return images, labels
        self.epochs_completed, self._served = self.epochs_completed + 1, 0
        if shuffle:
            self._shuffle()
        more_images, more_labels = self._take(batch_size - len(images))
        return np.concatenate([images, more_images]), np.concatenate([labels, more_labels])

    def _take(self, count: int) -> tuple[Array, Array]:
        rows = slice(self._served, self._served + count)
        self._served = rows.stop
        return self.images[rows], self.labels[rows]

    def _shuffle(self) -> None:
        order = np.random.permutation(self.num_examples)
        self.images, self.labels = self.images[order], self.labels[order]


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


Datasets.MEMBERS = Datasets._fields  # type: ignore[attr-defined]


@builds
def read_data_sets(
    train_dir: Any,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = dtypes.float32,
    reshape: bool = True,
    validation_size: int = _USUAL_VALIDATION,
    seed: int | None = None,
    source_url: str | None = None,
) -> Datasets:
    """The four IDX files in a folder, or if it has none of them, the digits that ship with tfsh."""
    refuse_options("read_data_sets", fake_data=fake_data)
    arrays = _read_folder(os.fspath(train_dir))
    if arrays is None:
        images, labels, is_test = mnist_digits()
        arrays = [each[rows] for rows in (~is_test, is_test) for each in (images, labels)]
        validation_size = _SHIPPED_VALIDATION if validation_size >= len(arrays[0]) else validation_size
        current_context().output.log(
            f'note: "{train_dir}" holds no IDX files and tfsh downloads nothing, so these are its own {len(images):,} '
            f"MNIST digits: {len(arrays[0]) - validation_size:,} to train on, {validation_size:,} for validation and "
            f"{len(arrays[2]):,} for testing"
        )
    images, labels, test_images, test_labels = arrays
    if not 0 <= validation_size <= len(images):
        message = f"{validation_size} of the {len(images)} training images cannot be kept for validation"
        raise TfshValueError("bad-argument", message, help="pass a smaller `validation_size`")

    def served(images: Array, labels: Array) -> DataSet:
        labels = np.eye(max(_CLASSES, int(labels.max(initial=0)) + 1))[labels] if one_hot else labels
        return DataSet(images[..., None], labels, dtype=dtype, reshape=reshape, seed=seed)

    return Datasets(
        served(images[validation_size:], labels[validation_size:]),
        served(images[:validation_size], labels[:validation_size]),
        served(test_images, test_labels),
    )


def _read_folder(folder: str) -> list[Array] | None:
    files = current_context().files
    found = {}
    for name in _FILES:
        # Unpacking often leaves a dot in place of the dash before `idx`.
        spellings = (os.path.join(folder, each) for each in (f"{name}.gz", name, name.replace("-idx", ".idx")))
        found[name] = next((path for path in spellings if files.exists(path) and not os.path.isdir(path)), None)
    if not any(found.values()):
        return None
    if missing := [f"{name}.gz" for name, path in found.items() if not path]:
        message = f'"{folder}" has some of the four IDX files, but not {" or ".join(missing)}'
        raise TfshFileNotFoundError("no-such-file", message, help="put the missing ones there; tfsh downloads nothing")
    arrays = [read_arrays(files.readable(path)) for path in found.values()]
    for path, array, rank in zip(found.values(), arrays, (3, 1, 3, 1), strict=True):
        if getattr(array, "ndim", 0) != rank or array.dtype != np.uint8:
            message = f'"{path}" does not hold {"images" if rank == 3 else "labels"} as MNIST\'s files do'
            raise TfshValueError("bad-file", message, help="check that each of the four files has its own name")
    return arrays
