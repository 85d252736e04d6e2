"""The Python side of the browser's page, driven by its own requests."""

import base64
import gzip
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.web.page import connect, running


class Page:
    def __init__(self):
        self.events = []
        self._answer = connect(lambda text: self.events.append(json.loads(text)))

    def ask(self, do, **given):
        return json.loads(self._answer(json.dumps({"do": do, **given})))

    def enter(self, text):
        self.events.clear()
        return self.ask("enter", text=text)

    def put(self, name, text):
        self.ask("put", files={f"work/{name}": base64.b64encode(text.encode()).decode()})

    def run(self, name, text):
        self.put(name, text)
        self.events.clear()
        return self.ask("run", name=name)

    def about(self, name):
        return words(self.ask("node", name=name))

    @property
    def shown(self):
        return "".join(each.get("text") or words(each.get("html", "")) for each in self.events)


def words(html):
    return re.sub("<[^>]*>", "", html)


def boxes_of(drawn):
    packed = re.search('data-scenes="(.*?)"', drawn["html"])[1]
    (scene,) = json.loads(gzip.decompress(base64.b64decode(packed)))["scenes"]
    return scene["boxes"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home/work").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("DATA", "STATE"):
        monkeypatch.delenv(f"XDG_{name}_HOME", raising=False)
    monkeypatch.chdir(tmp_path / "home/work")
    return tmp_path / "home"


@pytest.fixture
def page(home):
    return Page()


def test_an_input_gives_its_output_and_the_statements_that_worked(page):
    page.enter("a = const 3.0")
    assert page.enter("a + nothing")["outcome"] == "failed"
    result = page.enter('print "a is", run a')
    assert page.shown == "a is 3.0\n"
    assert result["earlier"]["statements"] == ["a = const 3.0", 'print "a is", run a']


def test_a_program_starts_from_an_empty_graph(page):
    page.enter("old = const 1")
    for _ in range(2):
        page.run("p.tfs", "print const(1).name")
        assert page.shown == "Const:0\n"
    assert page.enter("old")["outcome"] == "failed"


def test_a_python_program_prints_to_the_page_and_leaves_its_names(page):
    program = "import sys, tensorflow as tf\nz = tf.constant(2) * 4\nprint('out')\nprint('err', file=sys.stderr)"
    assert page.run("p.py", program)["earlier"]["hasPython"]
    streams = {name: "".join(e["text"] for e in page.events if e["stream"] == name) for name in ("stdout", "stderr")}
    assert streams == {"stdout": "out\n", "stderr": "err\n"}
    page.enter("print run z")
    assert page.shown == "8\n"


def test_a_report_does_not_point_at_the_line_that_run_entered(page):
    page.enter("lesson 1")
    page.run("mine.tfs", "def f() { return missing }\nf()")
    assert "f()" in page.shown and "missing" in page.shown and "source" not in page.shown


def test_the_monitor_watches_the_latest_program(page):
    page.enter("monitor")
    for steps in (30, 40):
        program = f"w = var 1.0; t = sgd(0.1).minimize(square(w)); init; for i in range({steps}) {{ run t }}"
        page.run("train.tfs", program)
    page.enter("monitor")
    assert "40 steps" in page.shown and "30 steps" not in page.shown


def test_a_replay_is_silent_and_writes_nothing(page, home):
    statements = ["w = var 2.0", "init", 'print "again"', 'save "w.npz"']
    assert page.ask("replay", statements=statements, python=False)["outcome"] == "done"
    assert not page.events
    assert not (home / "work/w.npz").exists()
    page.enter("print run w")
    assert page.shown == "2.0\n"


@pytest.mark.parametrize("python", [False, True])
def test_a_replay_runs_python_only_when_asked(page, home, python):
    page.put("p.py", "open('made', 'w').close()")
    page.ask("replay", statements=['source "p.py"'], python=python)
    assert (home / "work/made").exists() == python


def test_a_flood_of_prints_comes_in_few_events_and_ends_whole(page, monkeypatch):
    monkeypatch.setattr("tfsh.web.page.output._BURST_SECONDS", 1e6)
    page.enter("for i in range(3000) { print i }")
    assert len(page.events) < 60
    assert page.shown == "".join(f"{i}\n" for i in range(3000))


def test_only_what_python_changed_is_given_back(page):
    page.put("mine.tfs", "1")
    page.put("gone.txt", "1")
    assert page.ask("changes") == {}
    page.run("p.py", "import os\nos.remove('gone.txt')\nos.mkdir('out')\nopen('out/a', 'w').write('hi')")
    assert page.ask("changes") == {"work/out/a": base64.b64encode(b"hi").decode(), "work/gone.txt": None}
    assert page.ask("changes") == {}


def test_a_mend_is_placed_in_the_units_of_javascript(page):
    text = 'print "😀"\nvalue = const 1\nrun valeu'
    page.run("p.tfs", text)
    problem = page.events[-1]["problem"]
    (change,) = problem["mend"]
    units = text.encode("utf-16-le")
    assert units[2 * change["from"] : 2 * change["to"]].decode("utf-16-le") == "valeu"
    assert (change["insert"], problem["place"]["file"]) == ("value", "p.tfs")


def test_any_text_is_read_into_ordered_colours(page):
    @given(st.text('ab 1.0"😀\n#{}=+\t'), st.booleans())
    def reads(text, python):
        found = page.ask("read", text=text, python=python)
        places = [at for start, end, _ in found["colours"] for at in (start, end)]
        if found["problem"] and (place := found["problem"]["place"]):
            assert 0 <= place["from"] <= place["to"] <= len(text.encode("utf-16-le")) // 2 + 1
        assert places == sorted(places)
        assert not places or places[-1] <= len(text.encode("utf-16-le")) // 2

    reads()
    assert page.ask("read", text="x = (\n1 +* 2)", python=True)["problem"]["place"]["from"] == 9


def test_the_graph_is_drawn_again_only_when_it_has_changed(page):
    assert page.ask("graph", across=50, opened=[])["nodes"] == 0
    page.enter("a = const 3.0\nz = a * 2")
    assert {"Const", "mul"} <= {box["node"] for box in boxes_of(page.ask("graph", across=50, opened=[]))}
    page.enter("run z")
    assert page.ask("graph", across=50, opened=[]) is None
    page.enter("undo")
    assert page.ask("graph", across=50, opened=[])["nodes"] == 1


def test_a_box_opens_when_asked_and_is_shut_again_in_a_new_graph(page):
    program = "x = placeholder f32[?, 3]\ntrain = adam(0.1).minimize(reduce_sum(tf.layers.dense(x, 2)))"
    page.enter(program)
    shut = boxes_of(page.ask("graph", across=50, opened=[]))
    name = next(box["shut"] for box in shut if box["shut"])
    assert len(boxes_of(page.ask("graph", across=50, opened=[name]))) > len(shut)
    page.run("p.tfs", program)
    assert page.ask("graph", across=50, opened=[name])["opened"] == []


def test_a_node_shows_its_line_and_its_value_with_the_last_feeds(page):
    page.enter("x = placeholder f32[?]\nw = var 2.0\nz = x * w")
    assert "Line 3:z = x * w" in page.about("mul")
    assert "not initialized" in page.about("mul")
    page.enter("init")
    assert "a run that feeds x" in page.about("mul")
    page.enter("run z feed x=[1, 5]")
    assert "[ 2. 10.]" in page.about("mul")
    assert "[1. 5.]" in page.about("Placeholder")


def test_looking_at_a_node_changes_nothing(page):
    program = 'w = var 1.0\ninit\nup = assign_add(w, 1, name="up")\nr = random_uniform([], seed=1, name="r")'
    page.enter(f"{program}\nprint run r")
    first = page.shown
    page.run("p.tfs", program)
    assert all("Only a real run" in page.about(name) for name in ("up", "r"))
    page.enter("print run r\nprint run w")
    assert page.shown == f"{first}1.0\n"


def test_a_students_words_stay_text(page):
    page.enter('x = const "<img src=x>"  # <b>\nx + 1')
    assert "<img" not in page.ask("node", name="Const") + page.events[-1]["html"]


def test_a_task_goes_to_its_panel_and_the_replies_to_the_transcript(page):
    assert page.enter("lesson 1")["lesson"]["task"] == 1
    assert page.events[0] == {"kind": "task", "title": f"Task 1 of {len(page.ask('task')['tasks'])}: Your first node"}
    assert "<code>c = a + b</code>" in page.ask("task")["text"]
    page.run("answer.tfs", "c = a + b")
    result = page.enter("check")
    assert "✓ Right." in page.shown
    assert result["lesson"]["passed"]
    assert result["earlier"]["statements"] == []
    assert page.ask("course")[0]["passed"][:2] == [True, False]
    assert any(path.endswith(".passed.json") for path in page.ask("changes"))


def test_a_site_has_its_teachers_course_whose_markup_stays_text(home, tmp_path, monkeypatch):
    (tmp_path / "course").mkdir()
    task = "Type <script>x</script>, see [this](http://example.invalid) ![a dog](dog.png) and $x^2$."
    parts = "".join(f"\n### {part}\n\n```tfsh\nassert true\n```\n" for part in ("Check", "Solution"))
    lesson = f"<!-- tfsh lesson, format 1 -->\n# Mine\n\n## One {{#one}}\n\n{task}\n{parts}"
    (tmp_path / "course/mine.md").write_text(lesson)
    monkeypatch.setattr(running, "SITE_COURSE", tmp_path / "course")
    page = Page()
    assert page.ask("course") == [{"title": "Mine", "passed": [False], "isBegun": False, "isLatest": False}]
    page.enter("lesson 1")
    text = page.ask("task")["text"]
    assert 'Type &lt;script&gt;x&lt;/script&gt;, see this a dog and <span class="formula">x²</span>.' in text
