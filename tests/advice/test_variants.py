"""Each kind of mistake in other words and shapes. Every program is valid in both front ends, and is tried in both."""

import re

import pytest

START = "s = tf.Session()\ns.run(tf.global_variables_initializer())\n"
ROWS = "x = tf.placeholder(tf.float32, [None, 2])\n"
FIT = "cost = tf.reduce_mean(tf.square(tf.layers.dense(h, 1) - 1))\nstep = tf.train.AdamOptimizer().minimize(cost)\n"
LOOP = FIT + START + "for i in range(4):\n    s.run(step, {x: [[1, 2]]%s})\n"
KEEP = ROWS + "k = tf.placeholder(tf.float32)\nh = tf.nn.dropout(x, k)\n" + LOOP % ", k: 0.5"
FLAG = ROWS + "on = tf.placeholder_with_default(False, [])\nh = tf.layers.dropout(x, 0.3, training=on)\n"
SWAP = (
    "a = tf.Variable(1.0)\nb = tf.Variable(2.0)\nold = %s\nwith tf.control_dependencies([old]):\n"
    "    one = tf.assign(a, b)\nwith tf.control_dependencies([one]):\n    two = tf.assign(b, old)\n"
    + START
    + "s.run(two.op)\n"
)
SAVED = "a = tf.Variable(1.0)\nb = tf.Variable(2.0)\nkeeper = tf.train.Saver()\n" + START + "keeper.save(s, './m')\n"
RESTORED = SAVED + "keeper.restore(s, './m')\n"
TARGET = ROWS + "w = tf.Variable([1.0, 2.0])\ny = tf.placeholder(tf.float32, [None, 1])\n"
CURVE = "v = tf.placeholder(tf.float32)\nc = tf.summary.scalar('v', v)\nlog = tf.summary.FileWriter('logs')\n" + START
TWINS = (
    "p = tf.ones([1, 4, 4, 1])\nq = tf.zeros([1, 4, 4, 1])\n"
    "def tower(x):\n    return tf.layers.conv2d(tf.layers.conv2d(x, 2, 1), 2, 1)\n"
    "with tf.variable_scope('net', reuse=tf.AUTO_REUSE):\n"
)
NORMED = (
    ROWS + "out = tf.layers.batch_normalization(x, training=True)\nkeeper = tf.train.Saver(%s)\n" + START
    + "s.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS), {x: [[1, 2], [5, 8]]})\nkeeper.save(s, './m')\n"
)  # fmt: skip
RNN = "o, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.BasicRNNCell(4), tf.ones([3, 5, 2]), dtype=tf.float32)\n"
PAIRS = (
    "it = tf.data.Dataset.from_tensor_slices({'a': [1, 2], 'b': [3, 4]}).make_initializable_iterator()\n"
    "e = it.get_next()\ntwice = e['a'] * 2\ns = tf.Session()\n"
)
GO = "s.run(it.initializer)\n"
METRIC = "m, add = tf.metrics.mean([1.0, 2.0])\ns = tf.Session()\n"
LOCALS = "s.run(tf.local_variables_initializer())\n"

# For each warning, the programs that must get it, and the look-alikes that must not.
WARNINGS = {
    "dropout-at-test": (
        [
            KEEP + "s.run(cost, {x: [[3, 4]], k: 0.5})",
            FLAG + LOOP % ", on: True" + "s.run(cost, {x: [[3, 4], [5, 6]], on: True})",
        ],
        [
            KEEP + "s.run(cost, {x: [[1, 2]], k: 0.5})\ns.run(cost, {x: [[3, 4]], k: 1})\n"
            "s.run(h, {x: [[3, 4]], k: 0.5})",
            FLAG + LOOP % ", on: True" + "s.run(cost, {x: [[3, 4]]})",
            ROWS + "h = tf.nn.dropout(x, 0.5)\n" + LOOP % "" + "s.run(cost, {x: [[1, 2]]})",
        ],
    ),
    "dropout-never-on": (
        [FLAG + LOOP % "", ROWS + "h = tf.layers.Dropout(0.2)(x)\n" + LOOP % ""],
        [ROWS + "h = tf.layers.dropout(x, training=False)\n" + LOOP % "", FLAG + LOOP % ", on: False"],
    ),
    "rate-is-not-keep": (
        [KEEP + "s.run(h, {x: [[1, 2]], k: 0})"],
        [
            "r = tf.placeholder(tf.float32, [])\non = tf.placeholder(tf.bool, [])\n"
            "h = tf.layers.dropout(tf.ones([2]), r, training=on)\ntf.Session().run(h, {r: 1, on: False})"
        ],
    ),
    "identity-is-no-copy": (
        [SWAP % "tf.identity(a)"],
        [
            SWAP % "a * 1",
            "w = tf.Variable(1.0)\nout = tf.identity(w, 'out')\nstep = tf.train.AdamOptimizer().minimize(out * out)\n"
            + START
            + "s.run([out, step])",
        ],
    ),
    "init-after-restore": (
        [RESTORED + "s.run(tf.global_variables_initializer())"],
        [RESTORED + "s.run(b.initializer)", RESTORED + "s.run(a)\ns.run(tf.global_variables_initializer())"],
    ),
    "sum-loses-batch": (
        [TARGET + "d = tf.reduce_sum(x * w) + tf.Variable(0.0) - y"],
        [TARGET + "d = tf.reduce_sum(x * w, 1, keepdims=True) - y", TARGET + "d = y - tf.reduce_sum(y * w)"],
    ),
    "summary-never-written": (
        [CURVE + "for i in range(4):\n    s.run(c, {v: i})"],
        [CURVE + "for i in range(4):\n    r = s.run(c, {v: i})\n    if i == 99:\n        log.add_summary(r, i)"],
    ),
    "summary-without-step": (
        [CURVE + "for i in range(4):\n    log.add_summary(s.run(c, {v: i}))"],
        [CURVE + "log.add_summary(s.run(c, {v: 1}))"],
    ),
    "unnamed-layers-not-shared": (
        [TWINS + "    a = tower(p)\n    b = tower(q)"],
        [TWINS + "    a = tower(p)\n    b = tower(p)", TWINS + "    a = tower(p)\nb = tower(q)"],
    ),
    "averages-not-saved": (
        [NORMED % "tf.trainable_variables()"],
        [NORMED % "", NORMED % "tf.trainable_variables()[:1]"],
    ),
    "last-of-the-batch": (
        [RNN + "y = tf.matmul(o[-1, :, :], tf.ones([4, 1]))", RNN + "y = tf.layers.dense(tf.gather(o, 2), 1)"],
        [RNN + "y = tf.layers.dense(tf.transpose(o, [1, 0, 2])[-1], 1)", RNN + "y = tf.layers.dense(o[:, -1, :], 1)"],
    ),
    "dataset-dropped": (
        ["def rows():\n    d = tf.data.Dataset.range(4)\n    d.shuffle(4).repeat()\n    return d\nd = rows()"],
        ["def rows():\n    d = tf.data.Dataset.range(4)\n    return d.repeat()\nrows()"],
    ),
    "metric-never-updated": ([METRIC + LOCALS + "s.run(m * 100)"], [METRIC + LOCALS + "s.run(m)\ns.run(add)"]),
    "pairs-pulled-apart": (
        [PAIRS + GO + "s.run(twice)\ns.run(e['b'])"],
        [
            PAIRS + GO + "s.run(twice)\n" + GO + "s.run(e['b'])",
            "a, b = tf.data.Dataset.from_tensors((1, 2)).make_one_shot_iterator().get_next()\n"
            "tf.Session().run(a)\ntf.Session().run(b)",
        ],
    ),
    "unused-feed": (
        [ROWS + "z = tf.constant(3.0) + 1\ntf.Session().run(z, {x: [[1, 2]]})"],
        [ROWS + "w = tf.Variable(1.0)\n" + START + "s.run(w, {x: [[1, 2]]})\ns.run(x, {x: [[1, 2]]})"],
    ),
}  # fmt: skip

IMAGES = "x = tf.placeholder(tf.float32, [%s, 6, 6, 2])\nz = tf.layers.dense(tf.reshape(x, [-1, 36]), 3)\n"
SCORES = "y = tf.placeholder(tf.int32, [None])\nz = tf.layers.dense(tf.ones([2, 2]), 3)\n"
GREY = "x = tf.placeholder(tf.float32, [None, 8, 8, 1])\ntf.Session().run(x, {x: %s})"

# A program that fails, and what its report must say.
ERRORS = [
    ("y = tf.placeholder(tf.float32, [None])\ntf.Session().run(tf.argmax(y, axis=1), {y: [1]})", "class numbers"),
    ("x = tf.placeholder(tf.float32, [None, 1, 28, 28])\ntf.layers.conv2d(x, 4, 5)", "channels first"),
    ("x = tf.placeholder(tf.float32, [9, 3, 8, 8])\n"
     "tf.nn.conv2d(x, tf.ones([2, 2, 3, 4]), [1, 1, 1, 1], 'SAME')", "channels first"),
    (GREY % "np.ones([2, 1, 8, 8])", "transpose|reshape"),
    (GREY % "np.ones([2, 8, 8, 3])", "colour"),
    (GREY % "np.ones([3, 64])[5:]", "empty"),
    ("w = tf.Variable(1.0)\n" + START + "with tf.Session():\n    w.eval()", r"s\.run\(w\)"),
    (IMAGES % "None" + "y = tf.placeholder(tf.int32, [None])\nj = tf.losses.sparse_softmax_cross_entropy(y, z)\n"
     + START + "s.run(j, {x: np.ones([2, 6, 6, 2]), y: [0, 1]})", "2 examples into 4 rows"),
    (IMAGES % "5" + "d = z - tf.ones([5, 3])", r"\[-1, 72\]"),
    (IMAGES % "5" + "d = z - tf.ones([7, 3])", "^(?!.*reshape turned)"),
    (SAVED + "tf.reset_default_graph()\ntf.train.import_meta_graph('./m.meta')\n"
     "tf.Session().run('Variable:0')", "restore"),
    ("if tf.equal([1, 2], [1, 2]):\n    print(1)", "reduce_all"),
    ("with tf.name_scope('net'):\n    tf.constant(1, name='k')\n"
     "tf.get_default_graph().get_operation_by_name('k')", "net/k"),
    ("tf.layers.dense(tf.ones([1, 2]), 3, tf.nn.relu, name='fc')\ntf.Session().run('fc:0')", "fc/Relu:0"),
    ("t = tf.eye(3)\nt[[0, 1], [1, 2]]", "gather_nd"),
    ("w = tf.Variable(2)\ng = tf.gradients(w * w, [w])\ntf.Session().run(g)", "int32"),
    ("w = tf.Variable(2.0)\ng = tf.gradients(tf.round(w), w)[0]\nw - 0.1 * g", "Round"),
    ("w = tf.constant(2.0)\nm = tf.summary.merge_all()\ntf.Session().run([w, m])", "merge_all"),
    (ROWS + "tf.summary.histogram('x', x)\nm = tf.summary.merge_all()\ntf.Session().run(m)", "merge_all"),
    ("with tf.name_scope('g'):\n    j = tf.get_variable('w', []) * 2\n"
     "tf.train.AdamOptimizer().minimize(j, var_list=tf.get_collection('trainable_variables', 'g'))", "variable_scope"),
    ("c = tf.constant(1.0)\ntf.train.AdamOptimizer().minimize(c * c, var_list=[c])", "make .* a variable"),
    ("with tf.variable_scope('a'):\n    w = tf.get_variable('w', [])\nwith tf.variable_scope('a', reuse=True):\n"
     "    tf.train.MomentumOptimizer(0.1, 0.9).minimize(w * w)", "optimizer outside"),
    (SCORES + "tf.losses.sparse_softmax_cross_entropy(z, y)", "swap"),
    ("z = tf.layers.dense(tf.ones([1, 2]), 2)\nj = tf.losses.softmax_cross_entropy(z, [[1.0, 0.0]])\n"
     "tf.train.AdamOptimizer().minimize(j)", "swap"),
    (PAIRS + "s.run(twice)", r"it\.initializer"),
    (METRIC + "s.run(add)", "local_variables_initializer"),
    ("p = tf.placeholder(tf.float32)\nq = p * 2\nwith tf.control_dependencies([q]):\n    r = tf.no_op()\n"
     "tf.Session().run(r, {q: 1})", r"identity\(q\)"),
]  # fmt: skip


@pytest.fixture(params=["tfs", "py"])
def report_on(request, python):
    head = "import numpy as np\nimport tensorflow as tf\n" * (request.param == "py")
    return lambda program: python(f"{head}{program}\n", name=f"lab.{request.param}")


def programs(side):
    listed = ((name, n, each) for name, sides in WARNINGS.items() for n, each in enumerate(sides[side]))
    return [pytest.param(name, program, id=f"{name}-{n}") for name, n, program in listed]


@pytest.mark.parametrize(("name", "program"), programs(0))
def test_warns_once(name, program, report_on):
    done = report_on(program)
    assert (done.status, re.findall(r"(?m)^warning\[(.*?)\]", done.err)) == (0, [name]), done.err


@pytest.mark.parametrize(("name", "program"), programs(1))
def test_lets_pass(name, program, report_on):
    done = report_on(program)
    assert (done.status, done.err) == (0, "")


@pytest.mark.parametrize(("program", "words"), ERRORS, ids=range(len(ERRORS)))
def test_the_error_names_its_cause(program, words, report_on):
    done = report_on(program)
    advice = " ".join(re.findall(r"(?m)^(?:help|note).*", done.err))
    assert done.status == 1
    assert re.search(words, advice), done.err


def test_following_the_help_leads_a_newcomer_to_a_line_that_works(error_of, run_tfs, workspace):
    line = "a = const 3.0 f32; z = a + b; run z feed x=3"
    assert "`b = const 1.0`" in error_of(line).help
    assert "`x = placeholder f32`" in error_of(f"b = const 1.0; {line}").help
    run_tfs(f"x = placeholder f32; {line}")
    assert "write `x` in the expression" in workspace.last_diagnostic.help
    assert run_tfs(line.replace("+ b", "+ x")) == "6.0\n"
