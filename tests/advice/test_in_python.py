"""Every warning in a Python program, at the Python line, and the Python idioms that must get none."""

import re

import pytest

from tests.advice.test_rules import names_in

HEAD = "import numpy as np\nimport tensorflow as tf\n"
START = "sess = tf.Session()\nsess.run(tf.global_variables_initializer())\n"
COUNTER = "n = tf.Variable(1.0); m = tf.Variable(2.0)\n" + START
LINE = """
xs = np.linspace(0, 10, 20); x = tf.placeholder(tf.float32, [None]); data = {x: xs}
w = tf.Variable(0.0)
loss = tf.reduce_mean(tf.square(w * x - 3 * x))
"""
SGD = "train = tf.train.GradientDescentOptimizer({}).minimize(loss)"
TRAIN = "for i in range(50):\n    sess.run([loss, train], data)\n"
SCORES = "y = tf.placeholder(tf.float32, [None, 3]); z = tf.layers.dense(y, 3)\n"
MEAN = "tf.reduce_mean([1, 2])"

# Each must be reported at the line that is marked.
WARNED = {
    "plus-equals": [
        COUNTER + "for i in range(3):\n    n += 1  #!\n    sess.run(n)",
        "def main():\n    w = tf.Variable(1.0)\n    w /= 2  #!\nmain()",
        "class Net:\n    def __init__(self):\n        self.w = tf.Variable(1.0)\n        self.w -= 0.1  #!\nNet()",
        COUNTER + "for v in [n, m]:\n    v -= 0.1  #!\nsess.run(n)",
    ],
    "assign-never-run": [
        COUNTER + "tf.assign(n, 10)  #!\nsess.run(n)",
        COUNTER + "def bump():\n    n.assign_add(1)  #!\nbump()",
        COUNTER + "def bump():\n    return n.assign_add(1)\nbump()  #!",
        COUNTER + "[v.assign(0) for v in [n, m]]  #!",
        COUNTER + "bump = tf.assign_add(n, 1)  #!\nprint(bump)\nsess.run(n)",
        "n = tf.Variable(1)\ntf.global_variables_initializer()  #!",
        LINE + "tf.train.AdamOptimizer().minimize(loss)  #!",
    ],
    "growing-graph": [
        COUNTER + "for i in range(30):\n    sess.run(n * 2)  #!",
        COUNTER + "def twice():\n    return sess.run(n * 2)  #!\ndef main():\n    [twice() for i in range(30)]\nmain()",
    ],
    "empty-device-scope": [
        "a = tf.constant(1)\nwith tf.device('/cpu:0'):  #!\n    tf.Session().run(a)",
        "a = tf.constant(1)\nwith tf.Session() as sess, tf.device('/cpu:0'):  #!\n    sess.run(a)",
    ],
    "accidental-broadcast": [
        "x = tf.placeholder(tf.float32, [None, 2]); y = tf.placeholder(tf.float32, [None])\n"
        "out = tf.layers.dense(x, 1)\nj = tf.reduce_mean(tf.square(out - y))  #!",
    ],
    "softmax-twice": [
        "def net(x):\n    return tf.nn.softmax(x)\nz = tf.placeholder(tf.float32, [None, 3])\n"
        "tf.losses.softmax_cross_entropy(z, net(z))  #!",
    ],
    "softmax-of-one": ["z = tf.placeholder(tf.float32, [None, 1])\np = tf.nn.softmax(z)  #!"],
    "integer-mean": [f"def main():\n    m = {MEAN}  #!\nmain()", f"import sys\nprint({MEAN})  #!\nsys.exit()"],
    "first-nan": ["x = tf.placeholder(tf.float32)\nr = tf.sqrt(x) + 1  #!\ntf.Session().run(r, {x: -1})"],
    "diverging-loss": [LINE + SGD.format(1.0) + "  #!\n" + START + TRAIN],
    "truncated-feed": ["x = tf.placeholder(tf.int32)\ny = x + 1\ntf.Session().run(y, {x: 2.5})  #!"],
    "feed-skips-work": [
        "x = tf.placeholder(tf.float32)\nx = x / 255\ny = x + 1\ntf.Session().run(y, {x: 255})  #!",
        "def main():\n    x = tf.placeholder(tf.float32)\n    x = x / 255\n    y = x + 1\n"
        "    tf.Session().run(y, {x: 255})  #!\nmain()",
    ],
    "unordered-read": [COUNTER + "bump = tf.assign_add(n, 1); double = n * 2\nsess.run([bump, double])  #!"],
    "zero-weights": [
        "x = tf.placeholder(tf.float32, [None, 2])\nA = tf.Variable(tf.zeros([2, 4]))  #!\n"
        "B = tf.Variable(tf.zeros([4, 1]))\nloss = tf.reduce_sum(tf.tanh(x @ A) @ B)\n" + SGD.format(0.1),
    ],
    "old-graph": ["a = tf.constant(1)\ntf.reset_default_graph()\nb = a + 1  #!"],
    "init-wipes-training": [
        LINE + SGD.format(0.01) + "\n" + START + TRAIN + "sess.run(w.initializer)  #!\nsess.run(w)",
        LINE + SGD.format(0.01) + "\nstart = tf.global_variables_initializer()\nwith tf.Session() as sess:\n"
        "    for i in range(20):\n        sess.run(start)  #!\n        sess.run(train, data)",
    ],
    "guessed-trainable": [
        "loss = tf.square(tf.Variable(1.0), name='loss')\nsaved = loss.graph.as_graph_def()\n"
        "tf.reset_default_graph()\nloss, = tf.import_graph_def(saved, return_elements=['loss:0'])\n"
        + SGD.format(0.1)
        + "  #!",
    ],
    "sigmoid-twice": [SCORES + "tf.losses.sigmoid_cross_entropy(y, tf.sigmoid(z))  #!"],
    "relu-on-logits": [SCORES + "tf.losses.softmax_cross_entropy(y, tf.nn.relu(z))  #!"],
    "swapped-labels": [SCORES + "tf.nn.softmax_cross_entropy_with_logits_v2(labels=z, logits=y)  #!"],
    "round-logits": [SCORES + "tf.losses.sigmoid_cross_entropy(y, z)\nguess = tf.round(z)  #!"],
    "integer-overflow": ["power = tf.constant(40) ** 7  #!"],
    "cond-outside-effect": [COUNTER + "up = n.assign(2)\nr = tf.cond(m > 0, lambda: up, lambda: m + 0)  #!"],
    "empty-control-block": [COUNTER + "with tf.control_dependencies([n.assign(2)]):  #!\n    out = m"],
    "seed-too-late": ["noise = tf.random_normal([])  #!\ntf.set_random_seed(1)\ntf.Session().run(noise)"],
    "one-hot-range": ["k = tf.placeholder(tf.int32)\nhot = tf.one_hot(k, 2)  #!\ntf.Session().run(hot, {k: 2})"],
    "step-never-counted": [
        LINE + "rate = tf.train.exponential_decay(0.01, tf.Variable(0), 9, 0.5)\n"
        f"{SGD.format('rate')}  #!\n{START}{TRAIN}",
    ],
    "update-never-run": [
        LINE + "seen = tf.Variable(0)\nwith tf.control_dependencies([seen.assign_add(1)]):\n    loss = loss + 0\n"
        f"{SGD.format(0.01)}  #!\n{START}for i in range(5):\n    sess.run(train, data)",
    ],
    "closed-writer": [
        "s = tf.summary.scalar('a', 1.0)\nwriter = tf.summary.FileWriter('logs')\nwriter.close()\n"
        "writer.add_summary(tf.Session().run(s), 0)  #!",
    ],
}

LET_PASS = [
    COUNTER + "total = n\ntotal += m\nsess.run(total)",
    COUNTER + "total = 0\nfor v in [n, m]:\n    total += v",
    COUNTER + "def add(vs):\n    total = vs[0]\n    total += vs[1]\n    return total * 2\nadd([n, m])",
    COUNTER + "sess.run(tf.assign(n, 3)); n.assign(4).eval(session=sess); n.load(5, sess)",
    COUNTER + "ups = []\nups.append(n.assign(0))\ndef zero(v):\n    return v.assign(0)\nups.extend(map(zero, [m]))",
    COUNTER + "tf.assign_add(n, 1, name='bump')\nsess.run('bump')",
    COUNTER + "tf.Variable(n * 2)\ntf.layers.dense(tf.ones([1, 2]), 2)\ntf.add_to_collection('u', n.assign(1))",
    COUNTER + "clear = n.assign(0)\nif sess.run(n) > 10:\n    sess.run(clear)",
    COUNTER + "class Net:\n    def __init__(self):\n        self.clear = n.assign(0)\nNet()\nsess.run(n)",
    COUNTER + "def show(t):\n    sess.run(t * 2)\ndef main():\n" + "    show(n)\n" * 30 + "main()",
    COUNTER + "def show(t):\n    sess.run(t * 2)\n" + "for i in range(2):\n    show(n)\n" * 15,
    "for i in range(30):\n    with tf.Graph().as_default(), tf.Session() as sess:\n        sess.run(tf.constant(i))",
    "def weight():\n    with tf.variable_scope('s', reuse=tf.AUTO_REUSE), tf.device('/cpu:0'):\n"
    "        return tf.get_variable('w', [1])\nwith tf.device('/cpu:0'):\n    weight()\n"
    "with tf.device('/cpu:0'):\n    weight()",
    "try:\n    with tf.device('/cpu:0'):\n        raise KeyError\nexcept KeyError:\n    pass",
    "def net(x):\n    x = x * 2\n    return x\nx = tf.placeholder(tf.float32)\nh = net(x)\ntf.Session().run(h, {h: 1})",
    f"m = {MEAN}  # allow: integer-mean",
    f"def main():\n    for i in range(2):  # allow: integer-mean\n        a = 1\n        m = {MEAN}\nmain()",
]


@pytest.mark.parametrize(
    ("name", "program"),
    [pytest.param(name, HEAD + each, id=f"{name}-{n}") for name in WARNED for n, each in enumerate(WARNED[name])],
)
def test_warns_once_at_the_python_line(name, program, python):
    done = python(program)
    assert (done.status, names_in(done.err)) == (0, [name]), done.err
    line = program.count("\n", 0, program.index("#!")) + 1
    assert re.search(r"lab\.py:(\d+)", done.err)[1] == str(line), done.err


@pytest.mark.parametrize("program", LET_PASS, ids=range(len(LET_PASS)))
def test_lets_pass(program, python):
    done = python(HEAD + program)
    assert (done.status, done.err) == (0, "")


def test_every_rule_is_tried(request):
    manual = (request.config.rootpath / "docs" / "warnings.md").read_text(encoding="utf-8")
    rules = set(re.findall(r"(?m)^\| `([\w-]+)` \|", manual))
    assert "plus-equals" in rules
    in_both = (request.path.parent / "test_variants.py").read_text(encoding="utf-8")
    rules.remove("cell-run-twice")  # It needs a notebook, and tests/jupyter tries it.
    assert rules <= WARNED.keys() | set(re.findall(r'"([\w-]+)": \(', in_both))


@pytest.mark.parametrize(
    ("flags", "status", "out", "err"),
    [
        ([], 0, "on\n", "warning[integer-mean]"),
        (["--no-warnings"], 0, "on\n", ""),
        (["--strict"], 1, "", "error[integer-mean]"),
    ],
)
def test_the_flags(flags, status, out, err, python):
    done = python(f"{HEAD}try:\n    m = {MEAN}\nexcept Exception:\n    pass\nprint('on')", flags=flags)
    assert (done.status, done.out, done.err.partition(":")[0]) == (status, out, err)


@pytest.mark.parametrize(
    "runner",
    ["exec(compile(ast.parse(open('cell.py').read()), 'cell.py', 'exec'), {})", "exec(open('cell.py').read(), {})"],
)
def test_code_that_exec_runs_is_warned_of(runner, python, tmp_path):
    (tmp_path / "cell.py").write_text(HEAD + COUNTER + "n += 1\nm.assign(3)\n")
    done = python(f"import ast\n{runner}")
    assert names_in(done.err) == ["plus-equals", "assign-never-run"]
    assert "m.assign(3)" in done.err


def test_a_warning_comes_before_an_error_that_follows_it(python):
    done = python(f"{HEAD}def main():\n    m = {MEAN}\n    1 / 0\nmain()")
    assert re.findall(r"(?m)^(warning|error)\[", done.err) == ["warning", "error"]


def test_nodes_take_the_programs_names(python):
    program = """
def layer(x):
    inner = x * 2
    hidden = inner + 1
    return hidden
class Net:
    def __init__(self):
        self.w = tf.Variable(1.0)
a, b = tf.constant(1.0), tf.constant(2.0)
left, right = tf.split([1, 2], 2)
logits = layer(a)
first = [a]
tf.Session().run(logits)
a = a + 1
nodes = first[0], b, right, logits, logits.op.inputs[0], Net().w
print(*(each.alias for each in nodes), first[0].superseded)
"""
    assert python(HEAD + program).out == "a b right logits inner self.w True\n"
