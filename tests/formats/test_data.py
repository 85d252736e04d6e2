"""Files of arrays, whole and damaged, and the datasets in the package."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from tfsh import limits
from tfsh.errors import LimitError, TfshError
from tfsh.formats.data import parse_arrays, read_arrays
from tfsh.formats.datasets import dataset

MATRIX = np.arange(6, dtype=np.int32).reshape(2, 3)
IDX = b"\0\0\x0c\x02\0\0\0\x02\0\0\0\x03" + MATRIX.astype(">i4").tobytes()


def saved(save, *arrays, **named):
    stream = io.BytesIO()
    save(stream, *arrays, **named)
    return stream.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("data", [IDX, *(saved(np.save, m) for m in (MATRIX, MATRIX.astype(">i4", order="F")))])
def test_an_array_comes_back_native_and_writable(tmp_path, pack, data):
    (tmp_path / "a").write_bytes(pack(data))
    array = read_arrays(tmp_path / "a")
    assert (array.tolist(), array.dtype, array.flags.writeable) == (MATRIX.tolist(), np.int32, True)


def test_npz_is_a_dict():
    arrays = parse_arrays(saved(np.savez_compressed, m=MATRIX, s=np.array("hi"), e=np.zeros((0, 2))), "a.npz")
    assert {name: a.tolist() for name, a in arrays.items()} == {"m": MATRIX.tolist(), "s": "hi", "e": []}


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_pickles_are_refused(save):
    with pytest.raises(TfshError, match="pickled"):
        parse_arrays(saved(save, np.array([{}])), "a")


@pytest.mark.parametrize(
    "data",
    [IDX, saved(np.save, MATRIX), saved(np.savez, MATRIX), gzip.compress(IDX, mtime=0)],
    ids=["idx", "npy", "npz", "gzip"],
)
def test_a_file_cut_anywhere_is_refused(tmp_path, data):
    for length in range(len(data)):
        (tmp_path / "a").write_bytes(data[:length])
        with pytest.raises(TfshError) as caught:
            read_arrays(tmp_path / "a")
        assert caught.value.name == "bad-file"


@pytest.mark.parametrize(
    "data", [gzip.compress(bytes(20_000), mtime=0), saved(np.savez_compressed, np.zeros(20_000))], ids=["gzip", "npz"]
)
def test_the_unpacked_size_is_limited(tmp_path, monkeypatch, data):
    monkeypatch.setattr(limits, "UNPACKED_FILE_BYTES", 10_000)
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(LimitError):
        read_arrays(tmp_path / "a")


def test_a_workbook_is_named_as_such():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    with pytest.raises(TfshError, match="spreadsheet"):
        parse_arrays(stream.getvalue(), "a.xlsx")


@pytest.mark.parametrize(
    ("name", "train", "test", "width", "labels"),
    [("iris", 120, 30, 4, np.int64), ("diabetes", 354, 88, 10, np.float32), ("mnist", 4000, 1000, 784, np.int64)],
)
def test_datasets_have_their_shapes_and_dtypes(name, train, test, width, labels):
    for split, rows in (("all", train + test), ("train", train), ("test", test)):
        X, y = dataset(name, split)
        assert (X.shape, X.dtype, y.shape, y.dtype) == ((rows, width), np.float32, (rows,), labels)


def test_datasets_have_their_values():
    X, y = dataset("iris", "test", one_hot=True)
    assert (y.sum(axis=0).tolist(), y.dtype) == ([10, 10, 10], np.float32)
    np.testing.assert_allclose(X[0], [5.0, 3.6, 1.4, 0.2])
    X, y = dataset("diabetes")
    np.testing.assert_allclose([X[0, 0], X[0, 2], y[0]], [0.03807591, 0.06169621, 151], rtol=1e-6)
    X, y = dataset("mnist")
    assert (X.min(), X.max(), np.bincount(y).tolist()) == (0, 1, [500] * 10)
    np.testing.assert_array_equal(dataset("mnist", "test")[0], X[4000:])


@pytest.mark.parametrize("arguments", [("cifar",), ([],), ("iris", "valid"), ("diabetes", "all", True)])
def test_a_wrong_choice_is_explained(arguments):
    with pytest.raises(TfshError) as caught:
        dataset(*arguments)
    assert caught.value.name == "bad-argument"


def test_text_with_a_code_that_is_no_character():
    np.save(file := io.BytesIO(), np.array(["ab"]))
    assert parse_arrays(file.getvalue(), "a.npy").tolist() == ["ab"]
    with pytest.raises(TfshError, match="damaged"):
        parse_arrays(file.getvalue()[:-1] + b"\xff", "a.npy")
