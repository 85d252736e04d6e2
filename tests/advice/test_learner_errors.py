"""Mistakes as a new user types them. Each report names the cause, is short, and gives a fix that works."""

import re

import pytest

from tfsh.diagnosis.mending import mended
from tfsh.display.diagnostics import as_text

SETUP = """\
x = placeholder f32[?, 3]
t = const [1.0, 2.0]
w = var 1.0
loss = w * w
X = np.ones([4, 3])
"""

# The program, with "; " between its lines; the error's name; and words of its report.
MISTAKES = [
    ('with device("/gpu:99") { total = const 1.0 + 2 }; run total', "no-such-device", "a part of `total`"),
    ("p = placeholder f32; y = p @ X; run y feed p=X", "matmul-sizes", "| ^^^        ^ p has 3 columns"),
    ('X["price"]', "bad-index", "columns='price'"),
    ("run train", "bad-fetch", "no node of yours is called `train`"),
    ("Session().run([w, train])", "bad-fetch", "train = sgd(0.1).minimize(loss)"),
    ("init w", "bad-argument", "run w.initializer"),
    ("learn", "unknown-name", "`lesson`"),
    ("help pandas", "unknown-name", 'load("data.csv")'),
    ("i = 3; max(run t, i)", "bad-fetch", "(run t), i"),
    (
        'get_variable("v", []); with name_scope("a") { get_variable("v", []) }',
        "variable-sharing",
        "name_scope will not",
    ),
    ("x.shape()", "not-callable", "is a static shape, not a function"),
    ("tf.Variable(shape=[3, 4])", "unknown-argument", "Variable(zeros([3, 4]))"),
    ("v = var 1.0 requires_grad=true", "unknown-argument", "`trainable=`"),
    ("var zeros([x.shape[0], 2])", "bad-constant", "a variable needs fixed sizes"),
    ("p = placeholder f32[3]; v = var p; init", "missing-feed", "`init` feeds nothing"),
    ("len(x)", "needs-a-value", "tf.shape(x)[0]"),
    ("range(shape(x)[0])", "needs-a-value", "value = run shape(x)[0]"),
    ("x.view(-1)", "unknown-attribute", "reshape(x, "),
    ("loss.backward()", "unknown-attribute", "minimize(loss)"),
    ("mean(x)", "unknown-name", "reduce_mean(x)"),
    ("tf.cat([x, x], 0)", "unknown-attribute", "concat([a, b], 0)"),
    ("nn.Linear(3, 4)", "unknown-attribute", "tf.layers.dense"),
    ("torch.relu(x)", "unknown-name", "need no prefix"),
    ("x @ np.ones([4, 2])", "matmul-sizes", "give `np.ones([4, 2])` the shape [3, 2]"),
    ("x @ (var zeros([4, 2]))", "matmul-sizes", "give `(var zeros([4, 2]))` the shape [3, 2]"),
    ("def half(a) { return a * 0.5 }; n = const 1; half(n)", "dtype-mismatch", "cast(a, f32)"),
    ("t / size(t)", "dtype-mismatch", "cast(size(t), f32)"),
    ("reshape(t, [2 / 1, 1])", "dtype-not-allowed", "`//` does not"),
    ("x[1.0]", "bad-argument", "not 1.0"),
    ("t.shape[0] / 2", "bad-operands", ".value"),
    ("def layer(a) { b = a * 2 }; h = layer(x); relu(h)", "bad-constant", "no `return`"),
    ("run x feed x=X.T", "feed-shape", "fix: run x feed x=X"),
    ("s = Session(); row = X[0]; s.run(x, {x: row})", "feed-shape", "row has the shape [3]"),
    ("for b in batches(X, X[:, 0], size=2) { run x feed x=b }", "bad-feed", "a tuple of 2 arrays"),
    ("y = x * 2; x = placeholder f32; run y feed x=1", "missing-feed", "enter again the lines that use `x`"),
    ("train = sgd(0.1).minimize(w * x); init; run train", "missing-feed", "`train` needs `x`"),
    ("s = Session(); s.run(x, x=3)", "unknown-argument", "feed_dict={x: ...}"),
    ("s = Session; s.run(x)", "unknown-attribute", "call it first"),
    ("run x.shape", "bad-fetch", "shape(x)"),
    ("init; for i in range(2) { loss = run loss }", "name-rebound", "`loss` was a tensor until line 7"),
    ("init; loss = run loss; sgd(0.1).minimize(loss)", "name-rebound", "`loss_value`"),
    ("init; b = var 2.0; run w + b", "uninitialized", "`run b.initializer`"),
    ("init; train = adam(0.1).minimize(loss); run train", "uninitialized", "the optimizer made this variable"),
    ("adam([w], 0.1)", "bad-argument", "first argument is its learning rate"),
    ("opt = adam(0.1); opt.step()", "unknown-attribute", "train = opt.minimize(loss)"),
    ("opt = adam(0.1); run opt", "bad-fetch", "not an optimizer"),
    ("train = sgd(0.1).minimize(loss); train()", "not-callable", "run train"),
    ("train = sgd(0.1).minimize(loss); train + 1", "bad-operands", "an effect and no value"),
    ('train = sgd(0.1).minimize(loss); init; l = run train; f"{l:.3f}"', "bad-format", "run loss do train"),
    ("g = gradients(loss, w); w - 0.1 * g", "bad-operands", "pick one with `[0]`"),
    ('max_pool(ones([1, 4, 4, 1]), [2, 2], [1, 2, 2, 1], "SAME")', "bad-argument", "ksize=[1, 2, 2, 1]"),
    ("conv2d(x, x, [1, 1, 1, 1], SAME)", "unknown-name", 'padding="SAME"'),
    ('softmax(t, "last")', "bad-argument", "`axis` is a whole number"),
    ("cond(w > 0, loss, -loss)", "bad-argument", "lambda: loss"),
    ("cond(w > 0, lambda a: a, lambda a: -a)", "bad-argument", "with no arguments"),
    ("while_loop(lambda i: i < 3, lambda i, s: [i + 1, s], [0, 0])", "bad-argument", "the 2 loop variables"),
    ("while_loop(lambda i: i < 3, lambda i: i + 0.5, [0])", "dtype-mismatch", "start this one as a float"),
    ("X.next_batch(100)", "unknown-attribute", "batches(X, y"),
    ("X[:len(X) * 0.8]", "bad-index", "the ends of a slice"),
    ("X @ X", "matmul-sizes", "X has the shape [4, 3]"),
    ("range(len(X) / 2)", "host-error", "a whole number is needed here, not a float"),
    ("len(none)", "host-error", "none has no length"),
    ("n = 3 // comment", "unknown-name", "a comment starts with `#`"),
    ("def f(a: int) { }", "syntax", "without types"),
    ("@tf.function", "syntax", "a decorator needs real Python"),
]

# The mended line of these, or else the code that ends their help, is run in place of the last line.
REWRITTEN = [
    ("tf.placeholder([None, 3])", "tf.placeholder(f32, [None, 3])"),
    ("tf.placeholder([None, 3], tf.float32)", "tf.placeholder(tf.float32, [None, 3])"),
    ("min(x, axis=0)", "reduce_min(x, axis=0)"),
    ("max(X, axis=1)", "np.max(X, axis=1)"),
    ("cast(i32, x)", "cast(x, i32)"),
    ("random_normal(3, 4)", "random_normal([3, 4])"),
    ("reshape(x, -1, 1)", "reshape(x, [-1, 1])"),
    ("const(1, 2, 3)", "const([1, 2, 3])"),
    ("np.zeros(3, 4)", "np.zeros([3, 4])"),
    ("np.random.randn([3, 4])", "np.random.randn(*[3, 4])"),
    ("x.unsqueeze(0)", "expand_dims(x, 0)"),
    ("x.float()", "cast(x, f32)"),
    ('print "t is " + t', "print('t is', run t)"),
    ("run x * 2", "run x * 2 feed x=np.zeros([1, 3])"),
    ("k = placeholder f32; run x * k feed x=X", "run x * k feed x=X, k=1.0"),
    ("x.eval()", "x.eval(feed_dict={x: np.zeros([1, 3])})"),
    ("s = Session(); s.run([x, t])", "s.run([x, t], feed_dict={x: np.zeros([1, 3])})"),
    ("s = Session(); init; s.run(w)", "s.run(global_variables_initializer())"),
    ("run(x, feed_dict={x: X})", "run x feed {x: X}"),
    ("run x, x=X", "run x feed x=X"),
    ("run x with x=X", "run x feed x=X"),
    ("s = Session(); s.run(x, feed_dict={x, X})", "s.run(x, feed_dict={x: X})"),
    ("var v = 1.0", "v = var 1.0"),
    ("float rate = 0.1", "rate = 0.1"),
]

WRONG_KINDS = ["none", '"a"', '{"a": 1}', "relu", "no_op()", "adam(0.1)", "np.float32(2.5)", "f32"]
CALLS = [
    "cast(t, {})", "relu(t, name={})", "range({})", "abs({})", "round({})", "np.sqrt({})", "max({}, 1)",
    "eye(2, batch_shape={})", "group({})", "np.transpose(X, {})", "layers.dense(x, {})", "X[{}]", "run {}",
]  # fmt: skip
OF_PYTHON = r"NoneType|' object|<class|<function|<tf\.|ufunc|_Adam|LibraryFunction|DType|np\.float32\(2|__\w+__"


@pytest.fixture
def report_of(run_tfs, error_of):
    def report(program):
        *before, last = program.split("; ")
        run_tfs(SETUP + "\n".join(before) + "\n" * bool(before))
        error = error_of(last)
        text = as_text(error.diagnostic)
        assert len(text.splitlines()) <= 20
        assert "\nhelp: " in text
        return error, text

    return report


@pytest.mark.parametrize(("program", "name", "words"), MISTAKES)
def test_the_report_names_the_cause(report_of, program, name, words):
    error, text = report_of(program)
    assert error.name == name
    assert words in text


@pytest.mark.parametrize(("program", "fix"), REWRITTEN)
def test_the_fix_works(report_of, run_tfs, program, fix):
    error, _ = report_of(program)
    assert fix in (mended(error.diagnostic) or "").split("\n") or error.help.rstrip("`").endswith(fix)
    run_tfs(fix)


@pytest.mark.parametrize("call", CALLS)
def test_no_report_speaks_of_python(run_tfs, call):
    run_tfs(SETUP)
    for value in WRONG_KINDS:
        message = run_tfs(f"try {{ result = {call.format(value)} }}")
        assert not re.search(OF_PYTHON, message), value


@pytest.mark.parametrize("failed", ["loss = nothing * 2", "a, loss = 1, 2 +", "def loss(a) { a ^ 2 }"])
def test_a_name_whose_line_failed_points_to_that_line(error_of, failed):
    error_of(failed)
    error_of("unrelated")
    assert error_of("print loss").help.endswith(f"mend that first: {failed}")


def test_running_train_after_its_line_failed_points_to_that_line(error_of):
    error_of("train = sgd(0.1).minimize(los)")
    assert error_of("run train").help.endswith("train = sgd(0.1).minimize(los)")
