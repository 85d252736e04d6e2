"""The vocabulary of checks, and that a check leaves no trace."""

from pathlib import Path

import numpy as np
import pytest

from tfsh.tutor.checks.attempt import Attempt
from tfsh.tutor.course.reader import parse_lesson
from tfsh.tutor.work.steps import statements_of

SETUP = "x = placeholder f32[?]; k = const 3.0; w = var 1.0; data = np.arange(3); def total() { return sum(data) }"


def lesson_with(check):
    parts = f"```tfsh setup\n{SETUP}\n```\n### Check\n```tfsh\n{check}\n```\n### Solution\n```tfsh\n```"
    lesson = parse_lesson(f"<!-- tfsh lesson, format 1 -->\n# L\n## T {{#t}}\n{parts}", Path("l.md"))
    return lesson, lesson.tasks[0]


WAITS = "with control_dependencies([k]) { y = x + 1 }"
SQUARES = "with Graph().as_default() { p = placeholder f32; expect.computes(student.f(p), p, lambda p: p * p) }"

# A check, work that passes it, work that fails it, and words of that failure.
CASES = [
    ("student.y", "y = 1", "z = 1", "nothing is called `y` yet"),
    ("expect.tensor(student.y, f32, [?])", "y = -x", "y = 3", "`y` is a"),
    ("expect.tensor(student.y, f32)", "y = w", "y = const 1", "dtype int32, and should have float32"),
    ("expect.tensor(student.y, shape=[?])", "y = -x", "y = ones([2])", "shape `[2]`, and should have `[?]`"),
    ("expect.variable(student.y)", "y = var 0", "y = w + 1", "should be a variable"),
    ('expect.operation(student.y, "NoOp")', "y = group(k)", "y = k.op", "type Const, not NoOp"),
    ("expect.equal(student.y, 3)", "y = run k", "y = k", "part of the graph"),
    ("expect.equal(student.y, 3)", "y = 3.00001", "y = [3]", "`[3]` is not the answer"),
    ("expect.equal(student.y, [none, 2])", "y = placeholder(f32, [?, 2]).shape", "y = (1, 2)", "not the answer"),
    ('expect.equal(student.y, "a")', 'y = run const "a"', "y = np.zeros(2)", "not the answer"),
    ("expect.equal(student.y, f32)", "y = w.dtype", "y = i32", "not the answer"),
    ('expect.equal(student.y, {"a": [1]})', 'y = {"a": np.ones(1)}', 'y = {"a": 1}', "not the answer"),
    ("expect.value(student.y, [2], {given.x: [1]})", "y = x + x", "y = -x", "with `x` = `[1]`, `y` gives"),
    ("expect.value(given.w, 5)", "run assign(w, 5.0)", "assign(w, 5.0)", "has no value in this session"),
    ("expect.computes(student.y, given.k, lambda k: k + 1)", "y = 1 + k", "y = const 4.0", "does not depend on `k`"),
    ("expect.computes(student.y, given.k, lambda k: k + 1)", "y = 1 + k", "y = 0 * k + 4", "should give"),
    ("expect.computes(student.y, given.x, lambda x: x.mean())", "y = reduce_mean(x)", "y = reduce_sum(x) / 3", "gives"),
    ("expect.computes(student.y, given.x, lambda x: x)", "y = identity(x)", "y = x[:, none]", "of shape `[3, 1]`"),
    ("expect.computes(student.y, given.w, lambda w: w * w)", "y = square(w)", "y = w * 1", "should give"),
    ("expect.depends(student.y, given.x)", "y = -x", "x = placeholder f32; y = -x", "`lesson restart`"),
    ('expect.depends(student.y, given.k, by="data")', "y = x + k", WAITS, "take any value from `k`"),
    ('expect.depends(student.y, given.k, by="control")', WAITS, "y = x + k", "control edge"),
    ("expect.independent(student.y, [given.k, given.w])", "y = -x", "y = x * w", "depends on `w`"),
    ('expect.uses(student.y, "Mul", "Square")', "y = square(x)", "y = x + x", "no Mul or Square node"),
    ('expect.avoids(student.y, "Mul")', "x * 2; y = x + x", "y = -(x * 2)", "of type Mul"),
    ("expect.count(work.nodes, most=2)", "x + 1", "x + 1 + 1", "4 nodes, and should take at most 2"),
    ('expect.count(needed(student.y, "Neg"), 2)', "y = -(-x)", "-x; y = -x", "1 node,"),
    ("expect.ran(given.k, 2)", "run k; trace k + 1", "run k", "has run 1 time"),
    ("expect.ran(student.y, feed={given.x: [1]})", "y = -x; run y feed x=[1]", "y = -x; run y feed x=[2]", "`x` ="),
    ("expect.ran(given.k, gave=student.n)", "n = k.eval()", "run k; n = 4", "no run has fetched `4`"),
    ('assert "3.0" in work.printed, "print it"', "run k", "n = run k", "print it"),
    ('assert "missing-feed" in work.errors', "run x", "run k", "not yet what the task asks for"),
    ('assert "assign-never-run" in work.warnings', "assign(w, 2.0); run k", "run k", "not yet"),
    ("expect.tensor(student.y)", "y = -x", "y = run -x feed x=[1]", "build it without `run`"),
    ('expect.equal(student.y, "Add")', 'y = "Add"', 'y = "add"', "mind the capitals"),
    ('assert work.written == ["a/b.npy"]', 'np.save("a/b", data)', "data", "not yet"),
    ('assert "draw" in work.commands', "draw k", "draw = 1; draw", "not yet"),
    ("assert work.runs[-1].fetched[given.k] == 3", "run k", "", "gave an error"),
    ('assert len(work.runs[0].nodes) == 1 and "n" in work.names', "n = run k", "n = run -k", "not yet"),
    ("expect.equal(student.n, given.total())", "data = 0; n = 3", "sum = lambda a: 4; n = 4", "not the answer"),
    ("expect.equal(student.n, given.data.sum())", "n = 3", "data[0] = 1; n = 4", "not the answer"),
    ("expect.value(gradients(student.y, given.k)[0], 6)", "y = k * k; k.graph.finalize()", "y = k * 2", "should give"),
    ("expect.value(student.y, 2)", "with Graph().as_default() { y = const 2 }", "y = k", "should give"),
    (SQUARES, "def f(t) { return t * t }", "def f(t) { quit; return t }", "should give"),
    ("expect.equal(len(student.y), 1)", "y = [0]", "y = []; len = lambda a: 1; expect = student = 0", "not the"),
]


@pytest.mark.parametrize(("check", "right", "wrong", "words"), CASES)
def test_a_claim_tells_right_from_wrong(workspace, stdout, stderr, check, right, wrong, words):
    def verdict(work):
        with Attempt(workspace, *lesson_with(check)) as attempt:
            attempt.start()
            attempt.replay(statements_of(work, workspace.commands))
            return attempt.judge()

    assert verdict(right).passed, verdict(right).reason
    assert not verdict(wrong).passed
    assert words in verdict(wrong).reason
    assert stdout.getvalue() + stderr.getvalue() == ""


WORK = """
noise = random_uniform([], seed=1); np.random.seed(4); log = []
other = Session(); other.run(w.initializer); init
train = sgd(0.1).minimize(w * w); run train
def meddle() {
    v = w; v += 1; assign(w, 3.0); with device("/cpu:0") { }
    print "noise"; log.append(1); data[0] = 9; np.random.rand(); other.run(train); run noise
    with variable_scope("s") { get_variable("v", []) }
    reset; undo; skip; quit
}
last = k + 1
"""
MEDDLING = """
for turn in range(3) { run student.train, student.noise }
unnamed = student.last.op.inputs[1]; student.x.set_shape([7]); set_random_seed(3); add_to_collection("c", 1)
student.meddle(); student.other.close(); init; run Print(log(0.0), [1]); InteractiveSession(); reset_default_graph()
"""


@pytest.mark.parametrize("ending", ["", "assert false", "run student.x"])
def test_a_check_leaves_no_trace(workspace, run_tfs, stdout, stderr, ending):
    def state():
        graph = workspace.context.graph
        nodes = [
            (op.name, [(each.alias, str(each), len(each.users)) for each in op.outputs]) for op in graph.operations
        ]
        names = {name: id(value) for name, value in workspace.names.items()}
        written = stdout.getvalue() + stderr.getvalue()
        return (
            nodes,
            names,
            [*workspace.history],
            graph.seed,
            graph.get_collection("c"),
            workspace.last_diagnostic,
            written,
        )

    with Attempt(workspace, *lesson_with(MEDDLING + ending)) as attempt:
        attempt.start()
        run_tfs(WORK)
        before = state()
        verdict = attempt.judge()
        assert verdict.passed == (not ending), verdict.reason
        assert state() == before
        assert run_tfs("run w; other.run(w); log; data") == "0.8\n1.0\n[]\n[0 1 2]\n"
        assert run_tfs("run noise") == run_tfs("Session().run(noise)")
        assert float(run_tfs("np.random.rand()")) == np.random.RandomState(4).rand()
        assert stderr.getvalue() == ""
        run_tfs("undo")
        assert "last" not in workspace.names
        assert run_tfs('with variable_scope("s") { print get_variable("v", []).name }') == "s/v:0\n"


def test_a_replay_draws_the_numbers_that_the_student_saw(workspace):
    draw = "drawn = [(run random_normal([])), np.random.rand(), Session().run(random_normal([]))]"
    seen = []
    for checks_between in (0, 2):
        with Attempt(workspace, *lesson_with("run random_normal([])")) as attempt:
            attempt.start()
            for _ in range(checks_between):
                attempt.judge()
            workspace.execute(draw)
            seen.append(workspace.names["drawn"])
    workspace.execute(draw)
    assert seen[0] == seen[1] != workspace.names["drawn"]
    assert len(set(seen[0])) == 3
