"""Host expressions mean what they mean in Python, and statements do what the manual says."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "-2 ** 2, 2 ** -1, 2 ** 3 ** 2, 7 - 2 - 1, 7 // 2 * 2 % 4, ~5 & 12 | 1, +3",
        "1 < 2 < 3, 1 < 3 < 2, 1 == 1.0 != 2, 3 < 2 < 1 / 0, 1 not in [1], None is not None",
        "0 or [] or 'a', 1 and 2 and 0, not 1 == 2, 1 if 0 else 2 if 0 else 3",
        "1_000, 1e-3, 1., .5, 0x1e, 0b11, 0o17, 1E3",
        "'a' \"b\", 'é\\n\\t\\x41\\u00e9\\101\\N{BULLET}', r'\\n', b'a\\x00\\n', '''a\n'b'''",
        "f'{1 + 1} {2.5:.{1 + 1}f} {\"a\"!r:>5} {{}} {[1, 2][1:]} {3 != 4} {1 + 2=} { {1: 2}[1] }'",
        "[0, 1, 2, 3, 4][1:4:2], 'hello'[::-1], (1, 2, 3)[-1], [1, 2][:], (), (1,), [1, 2,], {1: 2,}",
        "[[a * b for a in range(b)] for b in range(4) if b], [(a, b) for a in range(3) if a for b in range(a)]",
        "{k: v for k, v in zip('ab', [1, 2])}, sum(n * n for n in range(4)), {**{1: 2}, 3: 4}, [*'ab', 1]",
        "(lambda a, b=2, *c, **d: (a, b, c, d))(*[1, 3, 5], **{'e': 6}), (lambda: 1)(), (lambda a, b: a - b)(b=1, a=3)",
        "[f() for f in [lambda: n for n in range(3)]], [f() for f in [lambda n=n: n for n in range(3)]]",
        "sorted(['b', 'aa'], key=len), max([1, -3], key=lambda n: -n), '%d and %s' % (1, 'b')",
    ],
)
def test_expressions_agree_with_python(workspace, text):
    workspace.execute(f"result = {text}")
    assert repr(workspace.names["result"]) == repr(eval(text))


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("a, (b, c) = d = 1, [2, 3]; a, b = b, a; print a, b, c, d", "2 1 3 (1, [2, 3])"),
        ("a, *b, c = range(4); print a, b, c", "0 [1, 2] 3"),
        ("a = b = [1]; a += [2]; a[0] -= 5; print b", "[-4, 2]"),
        ("n = 1; [n for n in range(3)]; n", "[0, 1, 2] 1"),
        ("n = 1; def f() { n = 2; n; return n }; f(); n", "2 1"),
        ("def f() { def g() { return n }; n = 5; return g }; f()()", "5"),
        ("def f() { for i in range(9) { while true { if i == 2 { return i }; break } } }; f()", "2"),
        ("def f(n) { return 1 if n == 0 else 1 + f(n - 1) }; f(990)", "991"),
        ("def f() { len = len([1]); return len }; f()", "1"),
        ("layers = np.ones([1, 1]); layers.flatten()", "[1.]"),
        ("len = 3; len([1]), len", "(1, 3)"),
        ("train = 1; np = 2; type(train.AdamOptimizer) == type(relu), np.pi > 3", "(True, True)"),
        ("tf.nn.relu is relu, tf.compat.v1.relu is nn.relu, tf.range is range", "(True, True, False)"),
        ("history = [1]; history; version = none; version", "[1]"),
        ("नाम = 1; 变量 = 2; µ = 3; नाम + 变量 + μ", "6"),
        ("try { 1 / 0 } catch e { e.kind }\ntry { [][0] }\ncatch { 2 }", "ZeroDivisionError 2"),
        ("x = const 1; x == none, x != none, x is x, x in [x]", "(False, True, True, True)"),
        ("x = const 1; (x == 1).op.type, (2 != x).op.type, (-x).op.type", "('Equal', 'NotEqual', 'Neg')"),
        ("a = const 1; run [a, a]; run (a, a); run [a], a; run a.op", "1 1 (1, 1) [1] 1"),
        ("def f() { run const 1 }; f(); print (run do const 1)", "None"),
        ("with name_scope('a') as s, device('/cpu:0') { t = const 1 }; s, t.device", "('a/', '/device:CPU:0')"),
        (
            "g = Graph(); with g.as_default() { a = const 1 }; relu(a).graph is g, g",
            "(True, <Graph with 2 operations>)",
        ),
        ("v = var 1; init; run v.assign_add(2); v.eval(); v.op.get_attr('dtype')", "3 3 <dtype: 'int32'>"),
        ("a = const(1); [n.name for n in a.graph.as_graph_def().node]", "['Const']"),
        ("+".join(["1"] * 5000), "5000"),
    ],
    ids=lambda text: str(text)[:40],
)
def test_statements(run_tfs, text, want):
    assert " ".join(run_tfs(text).split()) == want


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("reduce_sun(1)", "NameError", "`reduce_sum`"),
        ("total = 1; totl", "NameError", "`total`"),
        ("linspce", "NameError", "`linspace`"),
        ("randn", "NameError", "np.random.randn"),
        ("a = const 1 name='b'; b", "NameError", "`a`"),
        ("f(); def f() { }", "NameError", "nothing is called `f`"),
        ("source(1)", "NameError", "no parentheses"),
        ("source model.tfs", "NameError", 'source "model.tfs"'),
        ("n = 1; def f() { n += 1 }; f()", "UnboundLocalError", "local"),
        ("tf.PaddingFIFOQueue(3, f32)", "AttributeError", "padded_batch"),
        ("tf.train.Checkpoint()", "AttributeError", "Saver"),
        ("tf.nn.rleu", "AttributeError", "tf.nn.relu"),
        ("t = const 1; t.numpy()", "AttributeError", "run t"),
        ("t = const 1; t.shap", "AttributeError", "`shape`"),
        ("t = const 1; t.shape()", "TypeError", "leave out the parentheses"),
        ("matmul(const 1)", "TypeError", "needs a value for `b`"),
        ("reduce_sum(1, axes=0)", "TypeError", "`axis=`"),
        ("relu(1, 'a', 3)", "TypeError", "at most 2 arguments, and got 3"),
        ("relu(1.0, g=2)", "TypeError", "no parameter called `g`"),
        ("const 1 nmae='a'", "TypeError", "`name=`"),
        ("def f(a, b) { }; f(1, a=2)", "TypeError", "`a` twice"),
        ("reset 1", "TypeError", "no arguments"),
        ("a, b = 1, 2, 3", "ValueError", "takes 2 values"),
        ("t = const [1, 2]; a, b = t", "TypeError", "unstack(t)"),
        ("load(data.csv)", "NameError", '"data.csv"'),
        ("import math", "SyntaxError", "np.sqrt"),
        ("for a in 3 { }", "TypeError", "an integer"),
        ("with 3 { }", "TypeError", "cannot enter"),
        ("t = const true; true and t", "TypeError", "&"),
        ("v = var true; while v { }", "TypeError", "while_loop"),
        ("t = const 1; 0 < t < 2", "TypeError", "&"),
        ("var ones([2]) f32[3]", "ValueError", "[3]"),
        ("x = placeholder f32; y = x + 1; x = run y feed x=3; run y feed x=3", "TypeError", "was a placeholder"),
        ("x = placeholder f32; run x feed x", "TypeError", "feed x=..."),
        ("try { assert np.array([1, 0]), 'no' }", "AssertionError", "no"),
        ("assert np.array([])", "AssertionError", "does not hold"),
        ("def f() { f() }; try { f() }", "LimitError", "1,000 calls"),
        ("[n for n in range(10 ** 12)]", "LimitError", "memory"),
    ],
)
def test_errors(error_of, text, kind, words):
    error = error_of(text)
    assert error.kind == kind
    assert words in f"{error.message} {error.help}"
    assert error.span is not None and error.help


@pytest.mark.parametrize(
    "owner",
    ["const 1", "(const 1).op", "relu", "lambda: 1", "tf", "np", "Session()", "Graph()", "f32", "[]", "''.join"],
)
@pytest.mark.parametrize(
    "name", ["__class__", "__dict__", "__call__", "call", "entry", "context", "journal", "MEMBERS"]
)
def test_nothing_reaches_python(error_of, owner, name):
    assert error_of(f"({owner}).{name}").kind == "AttributeError"


def test_a_node_takes_its_first_global_name(workspace):
    workspace.execute("def f() { inner = const 1; kept = const 2; return inner, [kept] }; a, b = f(); c = a")
    assert [op.outputs[0].alias for op in workspace.context.graph.operations] == ["a", "kept"]


def test_a_cond_keeps_its_own_place_after_calling_its_branches(workspace):
    workspace.execute("x = const 1\ny = cond(x > 0, lambda: x + 1, lambda: x - 1)")
    assert workspace.names["y"].op.site.text.startswith("cond(")


def test_print_takes_a_comprehension_in_its_parentheses(run_tfs):
    assert run_tfs("print(i for i in range(2)); print([i for i in range(2)], 3)") == "[0, 1]\n[0, 1] 3\n"
