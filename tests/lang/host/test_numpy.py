"""The `np.` functions give what NumPy gives, within the limits, and their files go through the one door."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from tfsh.catalog import Function, gather
from tfsh.errors import LimitError

EXAMPLES = [
    each.example
    for each in gather(Function, "tfsh.lang.host.numpy")
    if not each.paths[0].startswith("np.random") and ".npy" not in each.example and "txt" not in each.example
]


def same(got, want):
    if isinstance(want, list | tuple):
        return len(got) == len(want) and all(map(same, got, want))
    return np.shape(got) == np.shape(want) and np.allclose(got, want, equal_nan=True)


def test_each_example_gives_what_numpy_gives(workspace):
    assert len(EXAMPLES) > 140
    for example in EXAMPLES:
        *first, last = example.split("; ")
        names = {"np": np, "true": True, "false": False, "f32": np.float32, "i32": np.int32}
        exec("\n".join([*first, f"result = {last}"]), names)
        workspace.execute("\n".join([*first, f"result = {last}"]))
        assert same(workspace.names["result"], names["result"]), example


@pytest.mark.parametrize(
    "program",
    [
        "np.bincount([10 ** 13])",
        "np.bincount([1], minlength=10 ** 13)",
        "np.histogram([1], 10 ** 13)",
        "np.array_split([1], 10 ** 13)",
        "np.pad([1], 10 ** 13)",
        "np.diag([1], 10 ** 7)",
        "np.polyfit([1], [1], 10 ** 13)",
        "np.outer(v, v)",
        "np.corrcoef(v[:, none])",
        "np.linalg.svd(v[:, none])",
        "np.linalg.lstsq(v[none], v[none])",
        "np.percentile(v[none], v, 0)",
        "np.take(v[none], v.astype(i32), 0)",
        "np.insert(v[none], v.astype(i32), 0, 0)",
        "np.append(v, 'a' * 10 ** 6)",
        "np.savetxt('a', [1], '%9999999999999d')",
        "'a'.ljust(10 ** 13)",
        "('a' * 10 ** 6).replace('', 'b' * 10 ** 7)",
        "'{:9999999999999}'.format(1)",
        "'{:.{}f}'.format(1, 10 ** 13)",
    ],
)
def test_what_cannot_be_held_is_refused(error_of, program):
    assert isinstance(error_of(f"v = np.zeros(10 ** 6); {program}"), LimitError)


@pytest.mark.parametrize(
    "options", [{}, {"fmt": ["%d", "%.2f"], "delimiter": ",", "header": "a\nb", "footer": "é"}, {"fmt": "%s;%5s"}]
)
def test_savetxt_writes_numpys_text(run_tfs, options):
    np.savetxt("want.txt", np.float32([[1, 0.1], [2, 3]]), encoding="utf-8", **options)
    run_tfs(f"for name in ['a.txt', 'a.gz']: np.savetxt(name, np.float32([[1, 0.1], [2, 3]]), **{options})")
    assert Path("a.txt").read_bytes() == gzip.decompress(Path("a.gz").read_bytes()) == Path("want.txt").read_bytes()


def test_savetxt_replaces_only_its_own_file(run_tfs, error_of):
    assert run_tfs("np.savetxt('a.csv', [1], '%d'); np.savetxt('a.csv', [2], '%d'); open('a.csv').read()") == "2\n\n"
    assert error_of("np.savetxt('a.csv', ['x'])").name == "bad-format"
    assert Path("a.csv").read_text() == "2\n"
    Path("a.csv").write_text("mine")
    assert error_of("np.savetxt('a.csv', [3])").name == "file-in-the-way"
    assert Path("a.csv").read_text() == "mine"


def test_numpys_readers(run_tfs):
    Path("t.csv").write_text("# x\n1,2\n3,\n")
    assert run_tfs("np.loadtxt('t.csv', i32, delimiter=',', usecols=0)") == "[1 3]\n"
    assert run_tfs("np.genfromtxt('t.csv', delimiter=',', skip_header=2)") == "[ 3. nan]\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_text_file_is_read(run_tfs, encoding):
    Path("a.txt").write_bytes("é b\r\nc\n".encode(encoding))
    assert run_tfs("with open('a.txt') as f: print [f.readline(), *f]") == "['é b\\n', 'c\\n']\n"


def test_open_guesses_nothing_and_never_writes(run_tfs, error_of):
    Path("a.txt").write_bytes(b"\xe9")
    assert "encoding=" in error_of("open('a.txt')").help
    assert "savetxt" in error_of("open('a.txt', 'w')").help
    assert run_tfs("print open('a.txt', encoding='cp1252').read(), open('a.txt', 'rb').read()") == "é b'\\xe9'\n"


@pytest.mark.parametrize("name", ["np.sinh", "np.fft", "np.random.gamma", "np.linalg.cond", "np.asscalar"])
def test_a_real_name_that_is_missing_is_said_to_be(error_of, name):
    assert error_of(name).message == f"`{name}` is NumPy's, and tfsh does not have it"


def test_arrays_of_many_axes(run_tfs, error_of):
    assert run_tfs("h = np.ones([1] * 40); print (h + np.ones(2)).size, (h @ h).ndim") == "2 40\n"
    assert error_of("np.random.normal(h, np.ones(2))").name == "bad-shape"


@pytest.mark.parametrize(
    "program",
    ["np.median([t, u])", "max([t], [u])", "min([1, 2], key=lambda i: t)", "sorted([(1, t), (1, u)])", "[t] < [u]"],
)
def test_a_tensor_in_a_list_has_no_value(run_tfs, error_of, program):
    assert run_tfs("t, u = const 1, const 2; max([(1, t), (2, u)])[0]") == "2\n"
    assert error_of(program).name == "needs-a-value"


@pytest.mark.parametrize(
    "call", ["linalg.svd(m)", "linalg.lstsq(m, m)", "linalg.norm(m, 2)", "polyfit([1e300], [1], 2)"]
)
def test_lapack_is_given_only_finite_numbers(run_tfs, error_of, call):
    assert run_tfs("m = np.full([3, 3], np.inf); print np.linalg.norm(m), np.linalg.norm(m[0], 2)") == "inf inf\n"
    assert "finite" in error_of(f"np.{call}").message
