"""Each rule on both sides: programs that get its warning and no other, and programs like them that get none."""

import re

import pytest

LINE = """
xs = np.linspace(0, 10, 20); ys = 3 * xs + 1
x = placeholder f32[?]; y = placeholder f32[?]; data = {x: xs, y: ys}
w = var 0.0; b = var 0.0
loss = reduce_mean(square(w * x + b - y))
"""
TRAINED = LINE + "train = sgd(0.01).minimize(loss); init\nfor i in range(50) { run train feed data }\n"
COLUMN = "x = placeholder f32[?, 2]; W = var ones([2, 1]); out = x @ W; xs = np.ones([3, 2])\n"
LAYERS = """
x = placeholder f32[?, 2]
W1 = var {}([2, 4]); b1 = var zeros([4]); W2 = var {}([4, 1])
loss = reduce_mean(square(tanh(x @ W1 + b1) @ W2 - 1))
train = sgd(0.1).minimize(loss)
"""
COUNTER = "n = var 1.0; m = var 2.0; init\n"
SCORES = "y = placeholder f32[?, 3]; z = layers.dense(placeholder f32[?, 2], 3)\n"
DECAY = "steps = var 0; w = var 1.0; train = adam(0.1 / cast(steps + 1, f32)).minimize(w * w); init\n"
NORMALIZED = """
x = const [[1.0], [3]]; train = sgd(0.1).minimize(square(layers.batch_normalization(x, training=true, name="n")))
tested = layers.batch_normalization(x, name="n", reuse=true); init
"""

WARNED = {
    "growing-graph": [
        "x = const 1\nfor i in range(100) { x = x + 1; run x }",
        LINE + "init\nfor i in range(30) { run sgd(0.01).minimize(loss) feed data }",
        COUNTER + "s = Session(); s.run(n.initializer)\nfor i in range(50) { s.run(n.assign(i)) }",
        "def twice(t) { return t * 2 }\nx = const 1; i = 0\nwhile i < 40 { a = twice(x)\nb = a + 1\nb.eval(); i += 1 }",
    ],
    "assign-never-run": [
        COUNTER + "n.assign_add(1)",
        COUNTER + "for i in range(5) { assign_add(n, 1) }",
        COUNTER + "def bump() { assign_add(n, 1) }\nbump(); bump()",
        COUNTER + "def bump() { return assign_add(n, 1) }\nbump()",
        COUNTER + "[v.assign(0) for v in [n, m]]",
        COUNTER + "def yes() { assign(n, 5); return identity(n) }\nrun cond(m > 0, yes, lambda: m + 0)",
        LINE + "sgd(0.1).minimize(loss)",
        "n = var 1\nglobal_variables_initializer()",
    ],
    "accidental-broadcast": [
        COLUMN + "y = placeholder f32[?]\nj = reduce_mean(square(out - y))",
        COLUMN + "y = placeholder f32[?]\nj = reduce_mean(reduce_sum(square(y - out), 1))",
        COLUMN + "y = placeholder f32[?]\nloss = square(out - y)",
        COLUMN + "y = placeholder f32[?]; p = sigmoid(out)\nj = -reduce_mean(y * log(p) + (1 - y) * log(1 - p))",
        COLUMN + "y = placeholder f32[?]\nright = reduce_mean(cast(equal(tf.round(out), y), f32))",
        COLUMN + "y = placeholder f32; j = nn.l2_loss(out - y); init\nrun j feed x=xs, y=[1, 2, 3]",
        COLUMN + "y = placeholder f32; j = reduce_mean(abs(out - y))\n"
        "train = sgd(0.1).minimize(j); init\nrun train feed x=xs, y=[1, 2, 3]",
        COLUMN + "j = reduce_mean(squared_difference(out, [1.0, 2, 3])); init\nrun j feed x=xs",
        "x = placeholder f32; y = placeholder f32; w = var 1.0; j = reduce_sum(pow(x * w - y, 2)) / 6; init\n"
        "run j feed x=1, y=2\nrun j feed x=[1, 2, 3], y=[[1], [2], [3]]",
        "a = placeholder f32[?, 1]; b = placeholder f32[?]\nloss = reduce_mean((a - b) ** 2)",
        COLUMN + 'y = placeholder f32[?]\nwith name_scope("no_grad") { j = reduce_mean(square(out - y)) }',
    ],
    "softmax-twice": [
        "z = placeholder f32[?, 3]\np = softmax(softmax(z))",
        "z = placeholder f32[?, 3]; p = softmax(z)\nl = softmax_cross_entropy_with_logits(labels=z, logits=p)",
        "z = placeholder f32[?, 5, 3]; p = softmax(z)\nl = softmax_cross_entropy_with_logits_v2(z, p)",
        "z = placeholder f32[?, 3]; p = layers.dense(z, 3, activation=softmax)\nl = losses.softmax_cross_entropy(z, p)",
    ],
    "softmax-of-one": [
        COLUMN + "p = softmax(out)",
        COLUMN + "l = softmax_cross_entropy_with_logits(labels=out, logits=out)",
        "p = softmax(const [[1.0, 2.0]], axis=0)",
    ],
    "first-nan": [
        "x = placeholder f32\nr = sqrt(x) + 1\nrun r feed x=4\nrun r feed x=-1",
        "x = placeholder f32\nr = 1 / x\nfor i in range(-500, 500) { v = run r feed x=i }",
        "z = const [1000.0, 1.0]\nrun exp(z) / reduce_sum(exp(z))",
        "w = var 0.0; train = sgd(0.1).minimize(sqrt(w)); init\nfor i in range(5) { run train; run w }",
        "x = const [0.0, 1.0]; y = where(x > 0, log(x), zeros_like(x))\nrun gradients(y, x)",
        TRAINED + "xs[3] = np.nan\nfor i in range(3) { run train feed data }\nrun loss feed data\nrun w",
        "x = const [1.0, -np.inf]\nrun reduce_sum(x * [1.0, 0.0])",
        "finance = np.array([1.0, np.nan])\nx = const finance\nrun reduce_sum(x)",
    ],
    "diverging-loss": [
        LINE + "train = sgd(1.0).minimize(loss); init\nfor i in range(100) { run loss, train feed data }\nrun w",
        LINE + "train = sgd(1.0).minimize(loss); init\nfor i in range(100) { run train feed data }\nrun w",
        LINE + "train = sgd(0.1).minimize(loss); init\nfor i in range(6) { run train feed data; run loss feed data }",
        LINE + "train = sgd(0.031).minimize(loss); init\nfor i in range(200) { run loss, train feed data }",
        LINE + "train = sgd(0.2).minimize(loss); init\n"
        "for i in range(12) { run loss, train feed x=xs[i % 2 :: 2], y=ys[i % 2 :: 2] }",
        LINE + "step_ = assign(w, w - gradients(loss, w)[0]); init\nfor i in range(50) { run step_ feed data }",
    ],
    "integer-mean": ["run reduce_mean([1, 2, 3, 4])", "x = placeholder i64[?, 2]\nm = reduce_mean(x, 0)"],
    "truncated-feed": [
        "x = placeholder i32\nrun x + 1 feed x=2.5",
        "x = placeholder u8[?]; s = Session()\nfor i in range(9) { s.run(x, {x: np.array([0.5, i])}) }",
    ],
    "feed-skips-work": [
        "x = placeholder f32[?]\nx = x / 255\ny = reduce_sum(x)\nrun y feed x=[255, 255]",
        "x = placeholder f32; y = placeholder f32\ny = x * 2\nrun y + 1 feed x=1, y=5",
        "x = placeholder f32[?]\nx -= 1\nx = x * 2\nrun x + 1 feed x=[1]",
    ],
    "empty-device-scope": [
        'a = const 1\nwith device("/cpu:0") { with Session() as s { s.run(a) } }',
        'a = var 1\nwith device("/cpu:0"), Session() as s { s.run(global_variables_initializer()); s.run(a) }',
        'a = const 1\nwith device("/cpu:0") { run a  # no get_variable here\n}',
    ],
    "unordered-read": [
        COUNTER + "bump = assign_add(n, 1); double = n * 2\nfor i in range(3) { run double do bump }",
        COUNTER + "run assign(n, m), assign(m, n)",
        COUNTER + "loss = n * 2; bump = assign_add(n, 1)\nrun loss, bump",
        COUNTER + "run assign(n, 5), assign(n, 6)",
        COUNTER + "double = n * 2; copy = assign(m, double); bump = assign_add(n, 1)\nrun group(copy, bump)",
        COUNTER + "double = n * 2; bump = assign_add(n, 1)\n"
        "with control_dependencies([bump]) { late = identity(double) }\nrun late",
    ],
    "plus-equals": [
        COUNTER + "for i in range(3) { n += 1 }",
        COUNTER + "n *= 2",
        "ws = [var 1.0]\nws[0] -= 0.1",
        COUNTER + "for v in [n, m] { v -= 0.1 }",
        COUNTER + "def bump(v) { v += 1 }\nbump(n)",
    ],
    "zero-weights": [
        LAYERS.format("zeros", "zeros"),
        LAYERS.format("zeros", "zeros") + "init\nrun train feed x=[[1, 2]]",
        "x = placeholder f32[?, 800]\n"
        "def layer(h, n) { return layers.dense(h, n, relu, kernel_initializer=zeros_initializer()) }\n"
        "train = adam().minimize(reduce_sum(layer(layer(x, 300), 2)))",
    ],
    "sigmoid-twice": [SCORES + "l = losses.sigmoid_cross_entropy(y, reshape(sigmoid(z), [-1, 3]))"],
    "relu-on-logits": [SCORES + "l = sigmoid_cross_entropy_with_logits(labels=y, logits=relu(z))"],
    "swapped-labels": [
        SCORES + "l = softmax_cross_entropy_with_logits(labels=z, logits=y)",
        SCORES + "l = sigmoid_cross_entropy_with_logits(labels=z, logits=y)",
    ],
    "round-logits": [SCORES + "l = losses.sigmoid_cross_entropy(y, z)\nguess = tf.round(z)"],
    "integer-overflow": ["a = const 100000\nb = a * a", "a = const [10, 200] u8\nd = a - 20"],
    "cond-outside-effect": [COUNTER + "up = assign(n, 2)\nr = cond(m > 0, lambda: m + 0, lambda: up)"],
    "empty-control-block": [COUNTER + "def f(t) { with control_dependencies([n.assign(1)]) { return t } }\nr = f(m)"],
    "seed-too-late": [SCORES + "set_random_seed(1)\ninit"],
    "one-hot-range": ["k = placeholder f32[?, 1]\nrun one_hot(cast(k, i32), 2) feed k=[[2]]"],
    "step-never-counted": [DECAY + "for i in range(30) { run train }"],
    "update-never-run": [NORMALIZED + "for i in range(5) { run train }\nrun tested"],
    "old-graph": ["a = const 1\nreset\nb = a + 1\nc = b * 2", "w = var 1.0\nreset_default_graph()\nh = relu(w)"],
    "init-wipes-training": [
        TRAINED + "init",
        TRAINED + "run global_variables_initializer()\nrun w",
        TRAINED + "extra = var 1.0\ninit\nrun loss feed data",
        TRAINED + "train = sgd(0.02).minimize(loss)\ninit\nrun loss feed data",
        LINE + "train = sgd(0.01).minimize(loss)\nfor i in range(50) { init; run train feed data }",
    ],
}

LET_PASS = {
    "growing-graph": [
        "x = const 1\nfor i in range(5) { run x * i }",
        "h = const 1\nfor i in range(100) { h = h + 1 }\nrun h",
        "for i in range(40) { reset; run const i + 1 }",
        "for i in range(40) { with Graph().as_default() { run const i + 1 } }",
        "def show(t) { print run t * 2 }\nx = const 1\n" + "show(x)\n" * 30,
    ],
    "assign-never-run": [
        COUNTER + "bump = assign_add(n, 1)\nbump\nrun n\nrun bump",
        COUNTER + "ups = []\nfor v in [n, m] { ups.append(assign(v, 0)) }\nups.pop()\nrun ups",
        COUNTER + "with control_dependencies([assign_add(n, 1)]) { after = n * 2 }\nrun after",
        COUNTER + 'assign_add(n, 1, name="bump")\nrun "bump"',
        COUNTER + 'word = "bump"\nn.assign_add(1, name=word)\nrun word',
        COUNTER + "assign(n, 3).eval(); assign(n, 4).op.run(); assign(n, 5).op",
        COUNTER + "def set(v, to) { u = assign(v, to); run u; return u }\nset(n, 3)",
        COUNTER + "Variable(n * 2); layers.dense(ones([1, 2]), 2); relu(n)",
    ],
    "accidental-broadcast": [
        COLUMN + "y = placeholder f32[?, 1]\nloss = reduce_mean(square(out - y))",
        COLUMN
        + "y = placeholder f32; loss = reduce_mean(square(out - y)); init\nrun loss feed x=xs, y=np.ones([3, 1])",
        "p = var [1.0, 2, 4]\nloss = reduce_sum(square(p[:, none] - p))",
        "p = var [1.0, 2, 4]; q = const [1.0, 2, 3]\nloss = reduce_sum(square(expand_dims(p, 1) - q))",
        "p = var [[1.0], [2], [4]]\nloss = reduce_mean(abs(p - transpose(p)))",
        "p = var [1.0, 2, 4]; col = reshape(p, [-1, 1])\nloss = reduce_mean(abs(col - p))",
        "a = const [[1.0], [2], [3]]; b = const [1.0, 2, 3]\nd = abs(a - b)\nrun d, reduce_mean(d)",
        "x = const [[1.0], [2], [3]]; c = var [0.0, 1, 2]\nloss = reduce_mean(reduce_min(square(x - c), 1))",
        "u = var ones([3, 1]); v = var ones([1, 3])\nloss = reduce_mean(square(u * v - eye(3)))",
        "a = var ones([3, 2]); r = reduce_sum(a * a, 1)\n"
        "loss = reduce_sum(reduce_sum(a * a, 1, keepdims=true) - 2 * a @ transpose(a) + r)",
        "x = placeholder f32[?, 1]; y = placeholder f32[?, 1]; w = var [1.0]\nloss = reduce_mean(square(x * w - y))",
    ],
    "softmax-twice": [
        "z = placeholder f32[?, 3]; p = softmax(z)\nl = softmax_cross_entropy_with_logits(labels=p, logits=z)",
        "z = placeholder f32[?, 3]\nl = softmax_cross_entropy_with_logits(labels=z, logits=log(softmax(z)))",
        "z = placeholder f32[3, 3]\np = softmax(softmax(z) @ z)",
    ],
    "softmax-of-one": ["p = softmax(placeholder f32[1, 3])", "p = softmax(placeholder f32[?, ?, 1], axis=1)"],
    "first-nan": [
        "s = where([true, false], [1.0, 2.0], fill([2], -np.inf))\nrun s, softmax(s), s + 1, reduce_min(s)",
        "run softmax(const [1.0, 2.0] + log([1.0, 0.0]))",
        "x = const [0.0, 1.0]\nrun where(x > 0, x * log(x), zeros_like(x))",
        "x = placeholder f32[?]\nrun x * 2, reduce_sum(where(is_nan(x), zeros_like(x), x)) feed x=[1, np.nan]",
        "run is_inf(1 / const 0.0), sigmoid(const -1000.0), const np.nan + 1",
        "best = var np.inf; keep = assign(best, minimum(best, 3)); init\nrun best\nrun keep",
        "d = var [0.0, np.inf, np.inf]; relax = assign(d, minimum(d, tf.reverse(d, [0]) + 1)); init\nrun relax",
    ],
    "diverging-loss": [
        TRAINED + "for i in range(200) { run loss, w, train feed data }",
        LINE + "train = sgd(0.005).minimize(loss); init\n"
        "for i in range(200) { run loss, train feed x=[xs[i % 20]], y=[ys[i % 20] * (i % 7)] }",
        TRAINED + "for k in [1, 10, 100, 1000, 10000, 100000] { run loss feed x=xs * k, y=ys }",
        "w = var 0.1; cost = square(w); up = sgd(0.1).minimize(-cost); init\nfor i in range(30) { run cost, up }",
        "n = var 1.0; double = assign(n, n * 2); init\nfor i in range(40) { run double }",
    ],
    "integer-mean": ["run reduce_mean([2, 4]), reduce_mean(cast([1, 2], f32)), reduce_sum([1, 2]) / 2"],
    "truncated-feed": ["x = placeholder i32\nrun x feed x=3.0\nrun x feed x=np.ones([2])\nrun x feed x=[true]"],
    "feed-skips-work": [
        "x = placeholder f32; h = x * 2; y = h + 1\nrun y feed h=3",
        "def net(x) { x = x * 2; return x + 1 }\nx = placeholder f32; y = net(x)\nrun y feed x=1",
        "a = placeholder f32; c = a + 1\na = add(2, 5); b = a * 3\nrun b feed a=15",
        "x = placeholder f32; keep = x; x = x * 2\nrun x feed keep=1",
    ],
    "empty-device-scope": [
        'with device("/cpu:0") { a = const 1; run a }',
        'for n in [1, 0] { with device("/cpu:0") { for i in range(n) { a = const 1 } } }',
        'with variable_scope("s") { w = get_variable("w", [1]) }\n'
        'with variable_scope("s", reuse=true), device("/cpu:0") { w = get_variable("w") }',
        'a = const 1\nwith name_scope("s") { run a }',
        'def weight() { with variable_scope("s", reuse=AUTO_REUSE) { return get_variable("w", [1]) } }\n'
        'w = weight()\nwith device("/cpu:0") { again = weight() }',
        'with device("/cpu:0") { a = const 1 }\nboth = group(a)',
    ],
    "unordered-read": [
        COUNTER + "bump = assign_add(n, 1)\nrun n, bump, identity(n), m * 2, bump * 2",
        COUNTER + 'run summary.scalar("n", n), assign_add(n, 1)',
        COUNTER + "new = n + 1\nrun new, assign(n, new)",
        COUNTER + "double = n * 2\nwith control_dependencies([double]) { bump = assign_add(n, 1) }\nrun double, bump",
        COUNTER + "n2 = n + m; m2 = m - n\nrun group(assign(n, n2), assign(m, m2))",
        COUNTER + "run cond(m > 0, lambda: assign_add(n, 1), lambda: assign(n, 0))",
        "a = var 1.0; b = var a * 2; c = var a\ninit",
        LINE + "steps = var 0 trainable=false; rate = 0.01 / cast(steps + 1, f32)\n"
        "train = adam(rate).minimize(loss + w * w, global_step=steps); size = abs(w); init\n"
        "run loss, train, w, size, steps, rate feed data",
        LINE + "dw, db = gradients(loss, [w, b]); ups = [assign_sub(w, 0.01 * dw), assign_sub(b, 0.01 * db)]; init\n"
        "run loss, ups feed data",
        LINE + "up = assign(w, w - 0.01 * reduce_mean((w * x - y) * x)); init\nrun loss, up feed data",
        "w = var 0.0; j = square(w - 3); up = assign(w, w - 0.2 * (w - 3)); init\nrun j, up",
    ],
    "plus-equals": [
        "t = const 1\nt += 1; k = 0; k += 1",
        COUNTER + "total = n\ntotal += m\nrun total",
        COUNTER + "def shift(t) { t += 1; return t }\nrun shift(n)\nh = shift(m) * 2",
        COUNTER + "total = 0\nfor v in [n, m] { total += v }",
    ],
    "zero-weights": [
        LAYERS.format("random_normal", "zeros") + "init\nrun train feed x=[[1, 2]]",
        LAYERS.format("zeros", "zeros") + "init\nrun assign(W1, random_normal([2, 4]))\nrun train feed x=[[1, 2]]",
        "x = placeholder f32[?, 4]; W = var zeros([4, 3]); b = var zeros([3])\n"
        "train = sgd(0.5).minimize(-reduce_sum(log(softmax(x @ W + b))))",
        "x = placeholder f32[?, 2]; A = var zeros([2, 2]); B = var zeros([2, 2])\ny = relu(x @ A) @ B",
    ],
    "sigmoid-twice": [SCORES + "l = sigmoid_cross_entropy_with_logits(labels=sigmoid(z), logits=z)"],
    "relu-on-logits": [SCORES + "l = losses.softmax_cross_entropy(y, layers.dense(relu(z), 3))"],
    "swapped-labels": [SCORES + "l = sigmoid_cross_entropy_with_logits(labels=ones_like(z), logits=z)"],
    "round-logits": [SCORES + "a = tf.round(z); l = losses.sigmoid_cross_entropy(y, z); b = tf.round(sigmoid(z))"],
    "integer-overflow": ["a = const 100000 i64\nb = a * a - 1", "a = placeholder u8\nd = a - 20"],
    "cond-outside-effect": [COUNTER + "up = assign_add(n, 1)\nr = cond(up > 5, lambda: up, lambda: m + 0)"],
    "empty-control-block": [COUNTER + "with control_dependencies([n.assign(1)]) { both = no_op() }"],
    "seed-too-late": ["a = random_normal([], seed=2); unused = random_normal([])\nset_random_seed(1)\nrun a"],
    "one-hot-range": ["k = placeholder i32[?]\nrun one_hot(k, 2) feed k=[-1, 1]"],
    "step-never-counted": [DECAY + "for i in range(30) { run train }\nrun steps.assign(1)"],
    "update-never-run": [
        NORMALIZED + "for i in range(5) { run train, get_collection(GraphKeys.UPDATE_OPS) }\nrun tested"
    ],
    "old-graph": [
        "for i in range(3) { a = const 1; b = a + 1; reset }",
        "a = const 1\nreset\na = const 2\nb = a + 1",
        "a = const 1; g = a.graph\nreset\nwith g.as_default() { b = a + 1 }",
        "a = const 1\nreset\nundo\nb = a + 1",
    ],
    "init-wipes-training": [
        LINE + "rate = placeholder f32[]; train = sgd(rate).minimize(loss)\nfor r in [0.001, 0.01] {\n"
        "init; run loss feed data\nfor i in range(20) { run train feed x=xs, y=ys, rate=r }\nrun w }",
        TRAINED + "for k in range(2) { for i in range(20) { run train feed data }\nrun w; init }",
        TRAINED + "init\nrun loss feed data\nfor i in range(20) { run train feed data }",
        TRAINED + "train = sgd(0.02).minimize(loss)\ninit",
        TRAINED + 'save "w.npz"\ninit\nrun w',
        TRAINED + "v = var 0.0; other = sgd(0.1).minimize(square(v - 1)); init\nrun other\nrun v",
        COUNTER + "run assign_add(n, 1)\ninit\nrun n",
    ],
}


def cases(table):
    return [
        pytest.param(name, program, id=f"{name}-{number}")
        for name, programs in table.items()
        for number, program in enumerate(programs)
    ]


def names_in(report):
    return re.findall(r"^warning\[(.*?)\]", report, re.MULTILINE)


@pytest.mark.parametrize(("name", "program"), cases(WARNED))
def test_warns_once(name, program, run_tfs, stderr):
    run_tfs(program)
    report = stderr.getvalue()
    assert names_in(report) == [name], report
    assert "\nhelp: " in report
    assert len(report.splitlines()) <= 20


@pytest.mark.parametrize(("name", "program"), cases(LET_PASS))
def test_lets_pass(name, program, run_tfs, stderr):
    run_tfs(program)
    assert not names_in(stderr.getvalue()), stderr.getvalue()


def test_every_rule_is_tried_on_both_sides():
    assert WARNED.keys() == LET_PASS.keys()


def test_the_fix_for_a_nan_never_offers_a_nodes_name_as_code(run_tfs, stderr):
    run_tfs(
        "point = var [3.0]; target = const [3.0]; loss = sqrt(reduce_sum(square(point - target), axis=0))\n"
        "train = sgd(0.1).minimize(loss); init; run train"
    )
    assert "SqrtGrad gave inf" in stderr.getvalue()
    assert "sqrt(maximum(..., 1e-10))" in stderr.getvalue()


@pytest.mark.parametrize("symbol", ["*", "//", "**"])
def test_the_update_offered_for_an_augmented_assignment_keeps_its_operator(symbol, run_tfs, stderr):
    run_tfs(f"n = var 7; n {symbol}= 2")
    assert f"`update = assign(n, n {symbol} (2))`" in stderr.getvalue()
