"""TensorFlow's checkpoint files: what they hold, and what damage, a kill or a full disk does to them."""

import contextlib
import errno
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tfsh.errors import DataLossError, InternalError, TfshError
from tfsh.formats.checkpoints import meta_graph
from tfsh.formats.checkpoints.bundle import Bundle, write_bundle
from tfsh.formats.checkpoints.sorted_table import read_table, table_bytes
from tfsh.formats.records import checksum
from tfsh.graph.messages import BundleEntryProto
from tfsh.runtime.files import Files
from tfsh.tf.saver import import_meta_graph
from tfsh.tutor.sandbox.files import MemoryFiles

SAMPLE = Path(__file__).parent / "samples" / "tensorflow_1_13"
INDEX, DATA = "model.index", "model.data-00000-of-00001"
MODEL = 'a = var [1.0, 2.0] name="a"; b = var ["x", "yz"] name="b"; saver = train.Saver(); s = get_default_session()\n'
SAVE, RESTORE = 'path = saver.save(s, "model")\n', 'saver.restore(s, "model")\n'
CHANGE = 'run do a.assign([3.0, 4.0]), b.assign(["p", "q"])\n'
OLD, NEW = "[1. 2.]\n[b'x' b'yz']\n", "[3. 4.]\n[b'p' b'q']\n"


def in_memory(contents):
    files = MemoryFiles(Path("/nowhere"), lambda path: False)
    for name, data in contents.items():
        files.append(name, data)
    return files


def read_all(files, prefix="model"):
    bundle = Bundle(files, prefix)
    return {name: bundle.value(name) for name in bundle.shapes}


def sample():
    return {name: (SAMPLE / name).read_bytes() for name in (INDEX, DATA)}


def test_what_tensorflow_wrote_is_written_again_byte_for_byte():
    values, files = read_all(in_memory(sample())), in_memory({})
    assert (values["step"].tolist(), values["labels"].tolist()) == (4, [b"cat", b"", b"dog"])
    write_bundle(files, "model", values)
    assert {name: files.readable(name).read_bytes() for name in (INDEX, DATA)} == sample()


shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
numbers = arrays.arrays(st.sampled_from(["f2", "f4", "f8", "i1", "i4", "i8", "u1", "?", "c8"]), shapes)
strings = st.lists(st.binary(max_size=200), max_size=3).map(lambda texts: np.array(texts, object))


@settings(max_examples=25)
@given(st.dictionaries(st.sampled_from(["a", "a/b", "a/b_1", "é", "z"]), numbers | strings, max_size=4))
def test_any_values_come_back(values):
    write_bundle(files := in_memory({}), "model", values)
    found = read_all(files)
    assert {name: (each.dtype, each.shape) for name, each in found.items()} == {
        name: (each.dtype, each.shape) for name, each in values.items()
    }
    np.testing.assert_equal(found, values)


def test_a_long_table_comes_back():
    entries = {b"layer_%d/kernel" % number: b"v" * number for number in range(200)}
    assert read_table(table_bytes(entries)) == entries


@pytest.mark.parametrize("name", [INDEX, DATA])
def test_every_cut_and_every_altered_byte_is_data_loss(name):
    write_bundle(files := in_memory({}), "model", {"a": np.float32([1, 2]), "b": np.array([b"x", b"yz"], object)})
    whole = {each: files.readable(each).read_bytes() for each in (INDEX, DATA)}
    for at, byte in enumerate(data := whole[name]):
        for spoiled in (data[:at], data[:at] + bytes([byte ^ 1 << at % 8]) + data[at + 1 :]):
            with pytest.raises(DataLossError):
                read_all(in_memory(whole | {name: spoiled}))


@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=3))
def test_nonsense_under_a_good_checksum_is_refused_or_read(changes):
    files = sample()
    index = bytearray(files[INDEX])
    end = index.rindex(bytes.fromhex("000000000100000000c0f2a1b0")) - 4  # where the first block's checksum starts
    for at, byte in changes:
        index[at % end] = byte
    index[end : end + 4] = checksum(bytes(index[:end]))
    with contextlib.suppress(TfshError):
        assert all(value.nbytes < 1000 for value in read_all(in_memory(files | {INDEX: bytes(index)})).values())


@pytest.mark.parametrize("dtype", [1, 7, 99])
@pytest.mark.parametrize("sizes", [[2**60], [2**62, 2**62, 0], [-1], [1] * 70])
@pytest.mark.parametrize("size", [0, 4, 2**60])
def test_impossible_sizes_take_no_memory(dtype, sizes, size):
    entry = BundleEntryProto(dtype=dtype, size=size, shape={"dim": [{"size": each} for each in sizes]})
    table = read_table(sample()[INDEX]) | {b"a": entry.SerializeToString()}
    with pytest.raises(DataLossError):
        Bundle(in_memory(sample() | {INDEX: table_bytes(table)}), "model").value("a")


@pytest.mark.parametrize("statement", [RESTORE, 'restore "model"'])
@pytest.mark.parametrize("name", [INDEX, DATA])
def test_a_damaged_checkpoint_changes_no_variable_and_can_be_saved_over(run_tfs, error_of, name, statement):
    run_tfs(f"{MODEL}init; {SAVE}{CHANGE}")
    Path(name).write_bytes(Path(name).read_bytes()[:-1])
    assert error_of(statement).kind == "DataLossError"
    assert run_tfs(f"run a; run b; {SAVE}init; {RESTORE}run a; run b") == NEW * 2


def test_a_meta_file_of_tfsh_notices_damage(run_tfs):
    run_tfs(f"{MODEL}init; {SAVE}")
    data = Path("model.meta").read_bytes()
    for at in range(40, len(data), 7):
        for spoiled in (data[:at], data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]):
            with pytest.raises(DataLossError):
                meta_graph.read_meta_graph(in_memory({"m": spoiled}).readable("m"))


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(0, 255))
def test_an_altered_meta_file_of_tensorflow_is_refused_or_read(graph, at, byte):
    data = bytearray((SAMPLE / "model.meta").read_bytes())
    data[-1 - at % 3000] = byte  # Its end has the Saver's nodes and the collections.
    Path("m.meta").write_bytes(data)
    with type(graph)().as_default() as own:
        try:
            import_meta_graph("m.meta")
        except TfshError as error:
            assert not isinstance(error, InternalError)
        else:
            assert "dense/kernel" in own.by_name


def test_a_kill_at_any_moment_leaves_a_whole_checkpoint(run_tfs, tmp_path, monkeypatch):
    """Only a swap or a deletion changes what a reader sees, so the folder is copied before each."""
    run_tfs(f"{MODEL}init; {SAVE}{CHANGE}")
    moments = []

    def after_a_copy(change):
        def changed(*paths, **options):
            moments.append({each.name: each.read_bytes() for each in tmp_path.iterdir()})
            change(*paths, **options)

        return changed

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", after_a_copy(os.replace))
        patch.setattr(os, "unlink", after_a_copy(os.unlink))
        run_tfs(SAVE)
    seen = []
    for number, contents in enumerate(moments):
        (folder := Path(f"at{number}")).mkdir()
        for name, data in contents.items():
            (folder / name).write_bytes(data)
        seen.append(run_tfs(f'init; saver.restore(s, train.latest_checkpoint("{folder}")); run a; run b'))
        run_tfs(f'saver.save(s, "{folder}/model")')
        assert sorted(os.listdir(folder)) == ["checkpoint", DATA, INDEX, "model.meta"]
    assert [each for each, _ in itertools.groupby(seen)] == [OLD, NEW]


@pytest.mark.parametrize("failing", range(6))
def test_a_full_disk_leaves_a_whole_checkpoint(run_tfs, error_of, monkeypatch, failing):
    run_tfs(f"{MODEL}init; {SAVE}{CHANGE}")
    count = itertools.count()

    def sync(file):
        if next(count) >= failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    assert error_of(SAVE).name == "cannot-write"
    assert run_tfs(f"{RESTORE}run a; run b") == (OLD if failing < 2 else NEW)
    assert not list(Path().glob(".*"))


def test_a_missing_data_file_is_named(tmp_path):
    shutil.copy(SAMPLE / INDEX, tmp_path)
    with pytest.raises(TfshError, match=DATA):
        read_all(Files(), str(tmp_path / "model"))
