"""Checks refuse answers that meet a claim's letter with nothing behind it, and still take honest ones."""

from pathlib import Path

import pytest

from tfsh.tutor.checks.attempt import Attempt
from tfsh.tutor.course.reader import parse_lesson
from tfsh.tutor.work.steps import statements_of

SETUP = """
x = placeholder f32[?, 2]; k = const [1.0, 2.0]; sum = k + k; w = var 0.0; init
loss = reduce_mean(square(w - x)); rows = np.array([[2, 3], [3, 4]]); test = np.array([[1, 5], [0, 6]])
def fit(step, data=rows) { for i in range(20) { run step feed x=data } }
"""


def judge(workspace, check, work, when="assert false"):
    blocks = {"": SETUP, "### Check": check, "### Solution": "", "### Wrong": when}
    kinds = {"": " setup", "### Wrong": " when"}
    parts = "".join(f"{title}\n```tfsh{kinds.get(title, '')}\n{code}\n```\n" for title, code in blocks.items())
    lesson = parse_lesson(f"<!-- tfsh lesson, format 1 -->\n# L\n## T {{#t}}\n{parts}A reply.\n", Path("l.md"))
    with Attempt(workspace, lesson, lesson.tasks[0]) as attempt:
        attempt.start()
        assert not attempt.replay(statements_of(work, workspace.commands))
        return attempt.judge()


MEAN = "expect.computes(student.y, [student.x], lambda x: x.mean())"
TOTAL = "expect.computes(student.y, [student.k], lambda k: k.sum())"
GOOD = "expect.ran(student.step); assert abs(value(student.w) - 3) < 0.1"
TRAINED = "expect.trained(student.w, lambda w: abs(w - 3) < 0.1)"
DESCENDS = "expect.descends(student.step, given.loss, {given.x: given.rows})"
STEP = "step = sgd(0.2).minimize(loss); "
FIT = STEP + "fit(step); "
Y = "; y = reduce_mean(x)"

# A check, work that passes it, work that fails it, and words of that failure.
CASES = [
    # Inputs
    (MEAN, "x = placeholder f64[?, 2]" + Y, "x = placeholder f32[0]; y = x[0:0]", "is empty"),
    (MEAN, "x = placeholder f32[?, 2, 1]" + Y, "x = placeholder f32[3, 2]; y = reduce_sum(x) / 6", "fixed size"),
    (MEAN, "x = placeholder f32" + Y, "x = placeholder f32; y = identity(x)", "of shape"),
    (MEAN, "x = placeholder f32[?, ?]" + Y, "x = placeholder f32[?, 1]; y = reduce_mean(x[:, 0])", "size 1"),
    (TOTAL, "k = const [[1], [2]]; y = reduce_sum(k)", "k = const 3.0; y = k", "single value"),
    (TOTAL, "k = var [1.0, 2.0]; y = reduce_sum(k)", "k = const [true, true]; y = reduce_any(k)", "numbers"),
    ("expect.tensor(student.x, shape=[3]); " + MEAN, "x = placeholder f32[3]" + Y, "y = reduce_mean(x)", "shape"),
    ("expect.depends(student.y, student.sum)", "y = sum = reduce_sum(k)", "y = sum = zeros([0])", "is empty"),
    ('expect.avoids(student.y, "Mul")', "y = [k + k]", "y = []", "is empty"),
    ("expect.independent(student.y, given.w)", "y = k", "y = ()", "is empty"),
    # Constants
    ("expect.value(student.w, 3)", "w = var 3.0; init", "w = const 3.0", "replaced by a constant"),
    ("expect.value(student.sum, [2, 4])", "sum = 2 * k", "sum = const [2, 4]", "replaced by a constant"),
    ("expect.ran(student.loss)", "run loss feed x=rows", "loss = 1 + const 1; run loss", "replaced by a constant"),
    ("expect.value(student.y, 3, {given.x: given.rows})", "y = reduce_mean(x)", "y = const 3.0", "does not depend"),
    ("expect.value(student.y, 2, {given.k: [0, 0]})", "y = size(k)", "y = const 2", "does not depend"),
    ("expect.value(student.y, 1, {given.w: 5})", "y = gradients(w + 1, w)[0]", "y = const 1.0", "does not depend"),
    ("expect.ran(given.k, gave=student.n)", "n = run k", "run k; n = none", "no run has fetched"),
    # What was done
    (
        "expect.looped(given.sum, 3)",
        "for i in range(3) { run -sum }; for i in range(3) { run sum }; run -sum",
        "for i in range(9) { run -sum }",
        "the graph grew",
    ),
    (
        "expect.differentiated(student.y)",
        'y = gradients(w * w, w, name="back")[0]',
        'with name_scope("gradients/mul_grad") { y = 2 * w }',
        "`gradients`",
    ),
    (
        "expect.equal([step for step, point in work.summaries], [7])",
        'summary.FileWriter("logs").add_summary((run summary.scalar("w", w)), 7)',
        'log = summary.FileWriter("logs"); log.close(); log.add_summary((run summary.scalar("w", w)), 7)',
        "not the answer",
    ),
    # Training
    (GOOD, "run w.assign(9.0); " + FIT, STEP + "run step feed x=rows; run w.assign(3.0)", "set by hand"),
    ("assert value(given.w) > 2; expect.ran(student.step)", FIT, FIT + "run w.assign_add(1.0)", "set by hand"),
    (GOOD, STEP + "with Session() { init; fit(step) }", STEP + "with Session() { init; fit(step); init }", "not yet"),
    (GOOD, FIT + "Session().run(w.initializer)", FIT + "init", "not yet"),
    (TRAINED, FIT + 'save "w.npz"; init; restore "w.npz"', FIT + "init", "no `init` after"),
    (TRAINED, "fit(w.assign_sub(0.4 * (w - 3)))", "fit(w.assign(3.0))", "set by hand"),
    (TRAINED, FIT + "fit(sgd(0.01).minimize(loss))", "run w.assign(3.0); " + FIT, "before it was trained"),
    (TRAINED, FIT + "run w.assign(minimum(w, 5.0))", "w = var 3.0; init; fit(w.assign(w + 0))", "before it was"),
    (
        TRAINED,
        FIT + "try { run step, check_numerics(log(-k), 'k') feed x=rows }",
        STEP + "run step feed x=rows",
        "more",
    ),
    (TRAINED, FIT, "w = const 3.0", "nothing to train"),
    ("assert work.trained == [given.w]", FIT + "init", "run w.assign(3.0)", "not yet"),
    ("expect.unseen(given.test)", FIT + "run loss feed x=test", FIT + "fit(step, [[9, 9], [0, 6]])", "1 row"),
    (
        "expect.unseen(given.test, most=1)",
        STEP + "fit(step, test); init; fit(step); fit(step, test[:1])",
        STEP + "fit(step, test); for i in range(11) { fit(step) }",
        "2 rows",
    ),
    (DESCENDS, "step = adam(5.0).minimize(loss)", "step = sgd(0.1).minimize(-loss)", "downhill"),
    (
        DESCENDS,
        "rate = placeholder f32[]; step = sgd(rate).minimize(loss); run step feed x=rows, rate=0.1",
        "step = w.assign(3.0)",
        "no training step",
    ),
    (DESCENDS, STEP, "step = sgd(0.0).minimize(loss)", "downhill"),
]


@pytest.mark.parametrize(("check", "right", "wrong", "words"), CASES)
def test_a_hollow_answer_fails_and_an_honest_one_passes(workspace, tmp_path, monkeypatch, check, right, wrong, words):
    monkeypatch.chdir(tmp_path)
    honest, hollow = (judge(workspace, check, work) for work in (right, wrong))
    assert honest.passed, honest.reason
    assert not hollow.passed
    assert words in hollow.reason


def test_a_reply_may_describe_a_hollow_answer(workspace):
    verdict = judge(workspace, MEAN, "y = const 3.0", when="expect.value(student.y, 3, {given.x: given.rows})")
    assert verdict.mistake.reply == "A reply."


def test_following_training_leaves_updates_in_place(workspace):
    work = "big = var zeros([50000]); step = sgd(0.1).minimize(reduce_sum(big)); init; run step"
    lesson = parse_lesson(
        "<!-- tfsh lesson, format 1 -->\n# L\n## T {#t}\n### Check\n```tfsh\n1\n```\n### Solution\n```tfsh\n```",
        Path("l.md"),
    )
    with Attempt(workspace, lesson, lesson.tasks[0]) as attempt:
        attempt.start()
        workspace.execute(work)
        cell = workspace.context.session.cell(workspace.names["big"].op)
        place = cell.value.ctypes.data
        workspace.execute("run step")
        assert cell.value.ctypes.data == place
