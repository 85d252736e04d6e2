"""Datasets, queues and the files behind them. tests/conformance/python holds TensorFlow's own answers."""

import csv
import gzip
import io
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.errors import DataLossError, InvalidArgumentError, TfshError
from tfsh.formats import records
from tfsh.ops.input import reading, streams
from tfsh.ops.input.text import fields_of
from tfsh.runtime.files import path_holding
from tfsh.tutor.sandbox.files import MemoryFiles, ReadOnlyFiles

NEXT = ".make_one_shot_iterator().get_next()"
RANGE = "data.Dataset.range(3)"


class Holding:
    """Files, every one of which holds these bytes."""

    def __init__(self, data):
        self.data = data

    def finish(self, path):
        pass

    def readable(self, path):
        return path_holding(Path(path), self.data)


@pytest.mark.parametrize(
    ("program", "name", "advice"),
    [
        (f"for n in {RANGE} {{ print n }}", "needs-a-value", "get_next()"),
        (f"{RANGE}.batch(2.5)", "bad-argument", "//"),
        (f"{RANGE}.map(3)", "bad-argument", "uncalled"),
        (f"{RANGE}.map(lambda n: none)", "bad-argument", "return"),
        (f"{RANGE}.map(lambda n: n + Variable(1))", "not-supported", "get_next()"),
        (f"{RANGE}.padded_batch(2, [none])", "shape-mismatch", "for a number"),
        (f"{RANGE}.shard(2, 2)", "bad-argument", "one less"),
        (f"{RANGE}.make_one_shot_iterator().initializer", "uninitialized-iterator", "make_initializable_iterator"),
        (f"x = placeholder f32[?]; data.Dataset.from_tensor_slices(x){NEXT}", "needs-a-value", "initializer"),
        (f"data.Iterator.from_structure(f32).make_initializer({RANGE})", "structure-mismatch", "cast"),
        (f"run data.Dataset.from_generator(lambda: [[1]], i32, []){NEXT}", "structure-mismatch", "output_shapes"),
        (f"run {RANGE}.batch(0){NEXT}", "bad-argument", "1 or more"),
        (f'run data.TextLineDataset("none.txt"){NEXT}', "no-such-file", "looked in"),
        (f'run data.TextLineDataset("."){NEXT}', "bad-file", "ordinary file"),
        ('run data.Iterator.from_string_handle("x", i64).get_next()', "bad-feed", "string_handle()"),
        ('run decode_csv("a,b", [[0.0], [0.0]])', "bad-record", "skip(1)"),
        ('run decode_csv("\ufeff1", [[0]])', "bad-record", "byte order mark"),
        ('run decode_raw("abc", i16)', "bad-record", "dtype"),
        ('run parse_single_example("", {"a": FixedLenFeature([], i64)})', "bad-record", "default_value"),
        ('run parse_single_example("no", {"a": FixedLenFeature([], i64)})', "bad-record", "SerializeToString"),
        ("train.Int64List(value=[0.5])", "bad-argument", "whole numbers"),
        ("run FIFOQueue(2, i32).dequeue()", "stuck-queue", "enqueue first"),
        ("run FIFOQueue(1, i32).enqueue_many([[1, 2]])", "stuck-queue", "capacity"),
        ("run train.batch([1], 2)", "stuck-queue", "start_queue_runners"),
        ("train.batch([placeholder f32[?]], 2)", "bad-shape", "set_shape"),
        (
            "q = train.range_input_producer(2, 1); t = train.start_queue_runners(); run q.dequeue()",
            "uninitialized",
            "local_variables_initializer",
        ),
        (
            "q = FIFOQueue(2, i32); t = train.QueueRunner(q, [q.enqueue(q.dequeue())])\n"
            "t = t.create_threads(none, start=true); run q.dequeue()",
            "stuck-queue",
            "puts nothing in",
        ),
        (f'{RANGE}{NEXT}; export "g.py"', "not-supported", ".pb"),
        (f'data.Dataset.from_generator(lambda: [1], i32){NEXT}; export "g.pb"', "not-supported", "placeholders"),
    ],
)
def test_an_error_names_the_fix(error_of, program, name, advice):
    error = error_of(program)
    assert error.name == name
    assert advice in error.help


def test_a_damaged_file_never_passes_for_a_short_one(run_tfs, error_of, tmp_path):
    (tmp_path / "a.rec").write_bytes((records.record(b"one") + records.record(b"two"))[:-1])
    assert run_tfs(f'r = data.TFRecordDataset("a.rec"){NEXT}; run r') == "b'one'\n"
    assert [error_of("run r").kind for _ in range(2)] == ["DataLossError"] * 2


def test_a_dataset_and_a_queue_keep_their_own_copy_of_a_feed(run_tfs):
    program = """
x = placeholder f32[2]; a = np.float32([1, 2]); q = FIFOQueue(1, f32)
it = data.Dataset.from_tensors(x).make_initializable_iterator()
run it.initializer, q.enqueue(x) feed x=a
a[0] = 9
print (run it.get_next()), (run q.dequeue())"""
    assert run_tfs(program).splitlines()[-1] == "[1. 2.] [1. 2.]"


def test_a_queue_gives_what_it_held_when_its_runner_stopped(run_tfs, error_of):
    run_tfs("q = train.range_input_producer(2, shuffle=false, capacity=4); c = train.Coordinator()")
    assert run_tfs("t = train.start_queue_runners(coord=c); c.request_stop(); run q.dequeue_many(4)") == "[0 1 0 1]\n"
    assert error_of("run q.dequeue()").kind == "OutOfRangeError"


def test_ten_times_the_rows_take_no_more_memory(run_tfs, tmp_path):
    peaks = []
    for rows in (10, 400, 4000):
        (tmp_path / "rows.txt").write_text(("x" * 499 + "\n") * rows)
        run_tfs(f'last = data.TextLineDataset("rows.txt").shuffle(10).batch(10).skip({rows // 10 - 1}){NEXT}')
        tracemalloc.start()
        assert run_tfs("len(run last)") == "10\n"
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 100_000


def test_only_a_batch_goes_to_another_device(run_tfs, workspace, xla):
    run_tfs("y = data.Dataset.from_tensor_slices([1.0, 2.0]).make_initializable_iterator().get_next() * 2")
    session = workspace.context.session
    away = [op.name for op in session.graph.operations if not session.device_of(op).is_host]
    assert away == ["mul/y", "mul"]


@pytest.mark.parametrize(
    "program",
    [
        'run read_file("../secret.txt")',
        f'run data.TextLineDataset("../secret.txt"){NEXT}',
        f'run data.TFRecordDataset("../secret.txt"){NEXT}',
        'list(python_io.tf_record_iterator("../secret.txt"))',
        'r = WholeFileReader().read(train.string_input_producer(["../secret.txt"]))\n'
        "t = train.start_queue_runners(); run r",
        'run write_file("new.txt", "x")',
        'python_io.TFRecordWriter("new.rec")',
    ],
)
def test_the_sandbox_guards_every_file(workspace, run_tfs, error_of, tmp_path, program):
    (tmp_path / "in").mkdir()
    for name in ("secret.txt", "in/open.txt", "in/.hidden.txt"):
        (tmp_path / name).write_text("x")
    workspace.context.files = ReadOnlyFiles(tmp_path / "in")
    assert error_of(program).kind == "PermissionError"
    assert run_tfs('run matching_files(["*.txt", ".*", "../*.txt"])') == "[b'./open.txt']\n"


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize("packing", ["", "GZIP"])
def test_records_can_be_read_while_their_writer_is_open(workspace, run_tfs, tmp_path, in_memory, packing):
    if in_memory:
        workspace.context.files = MemoryFiles(tmp_path, lambda path: False)
    read = f'print list(python_io.tf_record_iterator("a.rec", "{packing}"))'
    program = (
        f'w = python_io.TFRecordWriter("a.rec", "{packing}"); w.write("a"); {read}; w.write("b"); w.close(); {read}'
    )
    assert run_tfs(program) == "[b'a']\n[b'a', b'b']\n"
    assert (tmp_path / "a.rec").exists() != in_memory


def test_a_writer_loses_no_older_file(run_tfs, error_of, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert error_of('with python_io.TFRecordWriter("notes.txt") as w { w.write("a") }').name == "file-in-the-way"
    assert error_of('run write_file("notes.txt", "a")').name == "file-in-the-way"
    run_tfs('with python_io.TFRecordWriter("a.rec") as w { w.write("old") }')
    error_of('with python_io.TFRecordWriter("a.rec") as w { w.write("new"); w.write(3) }')
    assert (tmp_path / "a.rec").read_bytes() == records.record(b"old")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_an_exported_graph_holds_the_functions_of_its_datasets(run_tfs, tmp_path):
    from tfsh.graph.messages import GraphDef

    run_tfs(f'k = const 2 dtype=i64; n = {RANGE}.map(lambda n: n * k){NEXT}; export "g.pb"')
    message = GraphDef.FromString((tmp_path / "g.pb").read_bytes())
    mapped, factory = message.library.function
    assert [list(node.input) for node in mapped.node_def] == [["input_0", "input_1"]]
    assert dict(mapped.ret) == {"output_0": "mul:z:0"}
    call = next(node for node in factory.node_def if node.op == "MapDataset")
    assert list(call.input) == ["RangeDataset:handle:0", "captured/Const:output:0"]
    assert call.attr["f"].func.name == mapped.signature.name
    assert not factory.signature.input_arg
    assert factory.signature.name in {node.attr["dataset_factory"].func.name for node in message.node}


def test_an_imported_graph_writes_no_file(run_tfs, error_of, tmp_path):
    run_tfs('w = write_file("out.txt", "x"); export "g.pb"; reset; import "g.pb"')
    assert error_of('run "WriteFile"').name == "unknown-op"
    assert not (tmp_path / "out.txt").exists()


@given(st.lists(st.text('ab ,;"\n', max_size=5), min_size=2, max_size=5), st.sampled_from(",;"))
def test_the_fields_are_those_that_a_csv_writer_was_given(fields, delimiter):
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(fields)
    assert fields_of(line.getvalue()[:-2].encode(), delimiter.encode(), True) == [each.encode() for each in fields]


@given(st.text('a,"\n\r^]', max_size=12), st.sampled_from([b",", b"^", b"]"]), st.booleans())
def test_any_line_is_cut_or_refused(line, delimiter, use_quotes):
    try:
        fields = fields_of(line.encode(), delimiter, use_quotes)
    except InvalidArgumentError as error:
        assert error.name == "bad-record"
    else:
        assert sum(each.count(b"a") for each in fields) == line.count("a")


@given(st.lists(st.binary(max_size=20), min_size=1, max_size=4), st.booleans(), st.data())
def test_an_altered_record_file_gives_no_wrong_record(written, packed, data):
    whole, kind = b"".join(map(records.record, written)), "GZIP" * packed
    whole = gzip.compress(whole, mtime=0) if packed else whole
    assert list(reading.tf_records(Holding(whole), b"f", kind)) == written
    altered = bytearray(whole)
    altered[data.draw(st.integers(10 * packed, len(whole) - 1))] ^= 1
    with pytest.raises(DataLossError):
        for found, expected in zip(reading.tf_records(Holding(bytes(altered)), b"f", kind), written, strict=True):
            assert found == expected


@given(st.lists(st.binary(max_size=9).filter(lambda line: not {10, 13} & set(line)), max_size=5), st.data())
def test_lines_come_back_as_written_and_a_cut_packed_file_is_refused(lines, data):
    text = b"".join(line + data.draw(st.sampled_from([b"\n", b"\r\n"])) for line in lines)
    packed = gzip.compress(text, mtime=0)
    assert list(reading.lines(Holding(text), b"f")) == list(reading.lines(Holding(packed), b"f", "GZIP")) == lines
    with pytest.raises(DataLossError):
        list(reading.lines(Holding(packed[: data.draw(st.integers(0, len(packed) - 1))]), b"f", "GZIP"))


@given(st.binary(max_size=30), st.integers(0, 4), st.integers(1, 5), st.integers(0, 4))
def test_fixed_records_cover_the_body_or_are_refused(data, header, size, footer):
    body = len(data) - header - footer
    try:
        found = list(reading.fixed_records(Holding(data), b"f", header, size, footer, exact=True))
    except TfshError:
        assert body < 0 or body % size
    else:
        assert b"".join(found) == data[header : header + max(body, 0)]


@given(st.integers(0, 30), st.integers(1, 8), st.randoms(use_true_random=False))
def test_a_shuffle_gives_each_element_once(count, size, random):
    words = iter(lambda: random.randrange(2**32), None)
    found = [each[0] for each in streams.shuffled(zip(np.arange(count), strict=True), size, words)]
    assert sorted(found) == list(range(count))
    assert all(value < place + size for place, value in enumerate(found))
