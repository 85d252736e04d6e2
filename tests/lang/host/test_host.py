"""Host values as a program meets them. tests/conformance/host holds what they print."""

import numpy as np
import pytest

from tfsh.errors import LimitError
from tfsh.lang.host.text import to_repr

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("a = [1]; a.append(a); a", "[1, [...]]"),
        ("a = [1]; b = a; a += range(2); a *= 2; b", "[1, 0, 1, 1, 0, 1]"),
        ("a = np.ones(2); b = a; a -= 3; a[0] = np.array([7]); b", "[ 7. -2.]"),
        ("a = [1, 2, 3]; a[:2] = range(1); np.random.seed(0); np.random.shuffle(a); a", "[3, 0]"),
        (
            'print np.ones(1, f32).dtype == f32, np.ones(1, "float32").dtype in [f64, f32], type(true) == bool',
            "True True True",
        ),
        ("constant(1, np.float32).dtype", "<dtype: 'float32'>"),
        ("[np.array([1, 2]).astype(string)]", "[array([b'1', b'2'], dtype=object)]"),
        (
            'a = run const ["a", "b"]; print a, [a], a == a, np.concatenate([a, a]).size',
            "[b'a' b'b'] [array([b'a', b'b'], dtype=object)] [ True  True] 4",
        ),
        ("t = const 1; print type(t), type(t.op), type(t.graph), type(var 1)", "Tensor Operation Graph Variable"),
        ("t = const -1; print abs(t).name, sum([t, t]).name", "Abs:0 add_1:0"),
        (
            "t = const 0 f32[2, 3]; print np.zeros(t.shape).shape, [0] * t.shape[0], np.array(t.shape)",
            "(2, 3) [0, 0] [2 3]",
        ),
        ('t = const 1; "%s" % t', 'Tensor("Const:0", shape=(), dtype=int32)'),
        ("str(no_op())", 'name: "NoOp"\nop: "NoOp"\n'),
        ("tf.logging.set_verbosity(tf.logging.ERROR); print tf.__version__, tf.newaxis", "1.13.1 None"),
        (
            'print exists("a.npy"); np.save("a", [1]); print exists("a.npy"), load("a.npy", dtype=f32)',
            "False\nTrue [1.]",
        ),
        ('np.save("a", run const ["x"]); load("a.npy")', "[b'x']"),
        ('assert_close([1, np.nan], [1.000001, np.nan]); assert_close((run const "a"), "a"); print 1', "1"),
        ("for x, y in batches(range(5), range(5, 10), size=2) { print x, y }", "[0 1] [5 6]\n[2 3] [7 8]\n[4] [9]"),
        (
            "b = batches(range(3), size=2, steps=3); print len(b), list(b)",
            "3 [array([0, 1]), array([2]), array([0, 1])]",
        ),
        (
            "for x, y in batches(range(5), range(5), 5, true, 2, 0) { print x, y }",
            "[2 0 1 3 4] [2 0 1 3 4]\n[0 2 1 4 3] [0 2 1 4 3]",
        ),
        ("a = np.zeros(2); list(batches(a, size=1))[1][0] = 5; a", "[0. 5.]"),
    ],
)
def test_prints(run_tfs, program, printed):
    assert run_tfs(program) == printed + "\n"


@pytest.mark.parametrize(
    "program",
    [
        "10 ** 10 ** 10",
        "x = 3; while true { x = x * x }",
        '"a" * 10 ** 12',
        "np.int64(10 ** 12) * [0]",
        "[0] * 10 ** 30",
        "list(range(10 ** 12))",
        "sorted(range(10 ** 30))",
        "list(enumerate(zip(range(10 ** 12), range(10 ** 13))))",
        "[].extend(range(10 ** 12))",
        "list(batches([1], steps=10 ** 12))",
        'f"{1:1000000000000}"',
        '"%.1000000000000f" % 1',
        '"%*d" % (10 ** 12, 1)',
        "np.ones([10 ** 6, 10 ** 6])",
        "np.ones([10 ** 6, 1]) + np.ones(10 ** 6)",
        "np.ones([10 ** 6, 1]) @ np.ones([1, 10 ** 6])",
        "np.ones([1, 10 ** 6])[np.zeros(10 ** 6, i32)]",
        "np.array([[0] * 10 ** 6] * 10 ** 6)",
        "np.sum(range(10 ** 12))",
        "np.arange(1e12)",
        "np.linspace(0, 1, 10 ** 12)",
        "np.eye(10 ** 6)",
        "np.tile([1], 10 ** 12)",
        "np.repeat([1], 10 ** 12)",
        "np.stack([np.ones(10 ** 6)] * 10 ** 6)",
        "a = np.ones(10 ** 6); np.meshgrid(a, a)",
        "np.random.rand(10 ** 6, 10 ** 6)",
        "np.random.permutation(10 ** 12)",
        "np.random.choice(10 ** 12, 1, false)",
    ],
)
def test_what_cannot_be_held_is_refused(error_of, program):
    error = error_of(program)
    assert (type(error), error.name) == (LimitError, "too-large")


@pytest.mark.parametrize(
    ("program", "kind", "words"),
    [
        ('"{0.__class__}".format(1)', "AttributeError", "no attribute"),
        ("[].__class__", "AttributeError", "append"),
        ("np.eye(2).ctypes", "AttributeError", "ctypes"),
        ("np.eye(2).dtype.type", "AttributeError", "name"),
        ("np.float32.dtype", "AttributeError", "dtype"),
        ("[].append.__self__", "AttributeError", "no attributes"),
        ("np.eye(2).resahpe(4)", "AttributeError", "`reshape`"),
        ("[1].shape", "AttributeError", "np.array"),
        ("np.eye(2).sum(out=1)", "TypeError", "out"),
        ('np.eye(2).astype("object")', "TypeError", "not a dtype"),
        ("np.array([len])", "TypeError", "a function"),
        ('a = run const ["a"]; a[0] = {}', "TypeError", "a dict"),
        ("a = [0]; a[0] = a; np.array(a)", "ValueError", "itself"),
        ("np.array([[1], [1, 2]])", "ValueError", "same length"),
        ("t = const 1.0; np.mean(t)", "TypeError", "reduce_mean"),
        ("t = const 1.0; np.array([t, t])", "TypeError", "run t"),
        ('t = const 1.0; f"{t:.2f}"', "TypeError", "run t"),
        ('t = const 1.0; "%f" % t', "TypeError", "run t"),
        ("t = const 1; [1, 2][t]", "TypeError", "gather"),
        ("t = const 1; max(t, 0)", "TypeError", "maximum"),
        ("t = const [1]; len(t)", "TypeError", "shape"),
        ("np.zeros(2, 3)", "TypeError", "[2, 3]"),
        ("np.zeros([?, 3])", "TypeError", "`?`"),
        ("np.ones(2) + np.ones(3)", "ValueError", "[2] and [3]"),
        ("np.ones([2, 3]) @ np.ones([2, 3])", "ValueError", "3 and 2"),
        ("a = np.arange(2); a /= 2", "TypeError", "a = a / b"),
        ('"loss " + 1', "TypeError", "f-string"),
        ("[1] / 2", "TypeError", "np.array"),
        ("1 / 0", "ZeroDivisionError", "divisor"),
        ("[1, 2][2]", "IndexError", "0 to 1"),
        ('d = {"a": 1}; d["b"]', "KeyError", "'a'"),
        ("2.0 ** 9999", "OverflowError", "too large"),
        ('f"{np.ones(2):.2f}"', "TypeError", "np.round"),
        ("assert_close([1, 2], [1, 3])", "AssertionError", "got [1 2], but wanted [1 3]"),
        ("assert_close([1], [[1]])", "AssertionError", "shapes differ"),
        ("batches([1, 2], [1])", "ValueError", "2 rows"),
        ("batches([1, 2], 100)", "TypeError", "size=100"),
        ("batches([1], size=0)", "ValueError", "1 or more"),
        ('load(".")', "ValueError", "folder"),
        ('load("nothing.csv")', "FileNotFoundError", "nothing.csv"),
    ],
)
def test_errors_teach(error_of, program, kind, words):
    error = error_of(program)
    assert error.kind == kind
    assert error.help
    assert words in f"{error.message} {error.help}"


def test_load_gives_vectors_matrices_and_warnings(run_tfs, stderr, tmp_path):
    (tmp_path / "t.csv").write_text("town;rooms;price\nOslo;2;1,5\nRome;3;\n")
    program = 'print load("t.csv", "town"), load("t.csv", 1, dtype=int), load("t.csv", range(1, 3)).tolist()'
    assert run_tfs(program) == "['Oslo' 'Rome'] [2 3] [[2.0, 1.5], [3.0, nan]]\n"
    assert stderr.getvalue().startswith("warning[empty-cell]")


def test_the_program_around_us_keeps_its_print_options_and_its_generator(run_tfs):
    state = np.random.get_state()[1].copy()
    with np.printoptions(precision=2, formatter={"float": "<{}>".format}):
        assert to_repr([np.array([1 / 3]), np.float32(7)]) == "[array([0.33333333]), 7.0]"
        assert repr([np.array([0.5]), np.float32(7)]) == "[array([<0.5>]), np.float32(7.0)]"
    assert run_tfs("np.random.seed(0); np.random.rand()") == "0.5488135039273248\n"
    assert (np.random.get_state()[1] == state).all()


@pytest.mark.parametrize(("symbol", "result"), [("//", "[1 2]"), ("%", "[1 0]"), ("**", "[ 9 16]")])
def test_every_augmented_assignment_changes_an_array_itself(run_tfs, symbol, result):
    assert run_tfs(f"a = np.array([3, 4]); b = a; a {symbol}= 2; print b") == f"{result}\n"


def test_none_can_be_the_default_of_min_and_max(run_tfs):
    assert run_tfs("print min([], default=none), max([], default=none), max([], default=0)") == "None None 0\n"
