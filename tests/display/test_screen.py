"""Views as HTML and SVG. `Page` reads a fragment as a browser would, and `replay` does what the script does."""

import base64
import gzip
import io
import json
import re
from html.parser import HTMLParser
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import tfsh

LINE = "x = placeholder f32[]; y = placeholder f32[]; w = var 3.0; p = w * x; miss = p - y; loss = miss ** 2; init\n"
NETWORK = """x = placeholder f32[?, 4]; h = x
for i in range(3) { h = layers.dense(h, 3, activation=sigmoid) }
loss = reduce_mean(square(h)); train = sgd(0.1).minimize(loss); init
"""
HOSTILE = "</script><evil a='\"&$x$\x01]]>"
TAGS = {"div", "pre", "span", "img", "table", "thead", "tbody", "tr", "th", "td", "wbr", "tfsh-player-v1", "script"}
SHAPES = {"svg", "g", "title", "rect", "path", "text", "tspan", "image"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.text, self.script, self.rows, self.pictures, self.data = html, [], "", "", [], [], {}
        self.in_cell = False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        assert set(attrs) <= {"class", "style", "colspan", "src", "alt", "data-scenes"}
        self.tags.append(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self.in_cell = True
        elif tag == "img":
            self.pictures.append(ElementTree.fromstring(unpacked(attrs["src"], "image/svg+xml")))
        elif "data-scenes" in attrs:
            self.data = json.loads(gzip.decompress(base64.b64decode(attrs["data-scenes"])))

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if self.cdata_elem:
            self.script += data
            return
        self.text += data
        if self.in_cell:
            self.rows[-1][-1] += data

    def panel(self, subject):
        return Page(self.data["panels"][subject["panel"]]).text


def unpacked(address, kind):
    head, _, packed = address.partition(",")
    assert head == f"data:{kind};base64"
    return base64.b64decode(packed)


@pytest.fixture
def last_view(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def last_view(program, outcome="done", **names):
        events = []
        shell = tfsh.Workspace(on_event=events.append)
        for name, value in names.items():
            shell[name] = value
        assert shell.enter(program) == outcome, events[-1].text()
        return [each for each in events if each.kind == "view"][-1]

    return last_view


@pytest.fixture
def page(last_view):
    return lambda *given, **names: Page(last_view(*given, **names).html())


def boxes(scene):
    return ElementTree.fromstring(scene["svg"]).findall("{*}g")


def titles(scene):
    return [box.findtext("{*}title") for box in boxes(scene)]


def slots(box):
    return [each.text for each in box.iterfind(".//{*}tspan[@class='slot']")]


def replay(scene, count=None):
    """Each box's state and values after so many stops."""
    found = [["", *[""] * len(slots(box))] for box in boxes(scene)]
    for box, state, *value in (mark for stop in scene["stops"][:count] for mark in stop["marks"]):
        found[box][0] = state or found[box][0]
        if value:
            found[box][1 + value[0]] = value[1]
    return dict(zip(titles(scene), found, strict=True))


def words(svg):
    return " ".join(svg.itertext())


def test_a_drawing_has_a_still_picture_and_each_nodes_properties(page):
    found = page(LINE + "draw p")
    (scene,) = found.data["scenes"]
    assert "Mul" in words(found.pictures[0])
    about = dict(zip(titles(scene), map(found.panel, scene["boxes"]), strict=True))
    assert re.search(r"inputs +Variable/read:0", about["p"])
    assert re.search(r"type +VariableV2", about["w"])
    assert found.script == files("tfsh.display.screen").joinpath("player.js").read_text(encoding="utf-8")
    assert f'define("{found.tags[1]}"' in found.script
    assert not re.search(r"https?:|\b(fetch|import|url)\b", found.script + found.data["style"])


def test_each_shut_box_opens_onto_its_nodes(page):
    scenes = page(NETWORK + "draw").data["scenes"]
    first = zip(titles(scenes[0]), boxes(scenes[0]), scenes[0]["boxes"], strict=True)
    opens = {title: box["opens"] for title, shape, box in first if shape.get("class") == "scope"}
    assert None not in opens.values()
    assert "dense_1/MatMul" not in titles(scenes[0])
    assert {"dense_1/MatMul", "dense/"} <= set(titles(scenes[opens["dense_1/"]]))


def test_step_plays_its_values(page):
    found = page(LINE + "step loss feed x=2, y=1")
    (scene,) = found.data["scenes"]
    assert (replay(scene, 2)["p"], replay(scene, 2)["loss"]) == (["done", "6.0"], ["", ""])
    assert replay(scene)["loss"] == ["done", "25.0"]
    assert re.search(r"out +p +f32\[\] +6.0", found.panel(scene["stops"][1]))
    assert "25.0" in words(found.pictures[0])
    assert found.rows[-1][-1] == "25.0"


def test_step_shows_the_dead_the_first_nan_and_a_failure(page):
    scene = page("a = const 1.0; b = cond(a > 0, lambda: a + 1, lambda: exp(a)); step b").data["scenes"][0]
    assert replay(scene)["cond/Exp"][0] == "dead"
    found = page(NETWORK + "step train feed x=[[np.nan, 0, 0, 0]]")
    (flaw,) = [stop for stop in found.data["scenes"][0]["stops"] if stop["flaw"]]
    assert "the first nan" in found.panel(flaw)
    found = page("v = var 1.0; step v + 1", "failed")
    assert found.data["scenes"][0]["stops"][-1]["flaw"]


def test_backprop_plays_forward_and_then_backward(page):
    found = page(LINE + "backprop loss feed x=2, y=1")
    (scene,) = found.data["scenes"]
    assert replay(scene, 6)["w"] == ["done", "3.0", ""]
    assert replay(scene)["w"] == ["back", "3.0", "grad 20.0"]
    assert all(state for state, *_ in replay(scene).values())
    assert "d loss / d w  20.0  = 10.0 * x" in found.panel(scene["stops"][-1])
    assert "d loss / d w" in found.text


@pytest.mark.parametrize("command", ["step train", "backprop loss"])
def test_every_scene_ends_as_its_still_picture_does(page, command):
    scenes = page(NETWORK + command + " feed x=np.eye(4)").data["scenes"]
    assert len(scenes) > 3
    for scene in scenes:
        assert [values for _, *values in replay(scene).values()] == [slots(box) for box in boxes(scene)]


@pytest.mark.parametrize(
    ("command", "row"),
    [
        ("ops", ["x", "Placeholder", "Placeholder", "", "f32[?, 4]"]),
        ("model", ["dense", "dense sigmoid", "[?, 3]", "kernel [4, 3], bias [3]", "15", "12"]),
        ("inspect h", ["dtype", "float32"]),
        ("trace x * 2 feed x=[[1, 2, 3, 4]]", ["2", "", "mul", "Mul", "x, #1", "f32[1,4]", "[[2. 4. 6. 8.]]"]),
        ("profile const 1", ["time", "node", "op"]),
    ],
)
def test_tables_are_tables(page, command, row):
    assert row in page(NETWORK + command).rows


def test_monitor_is_a_curve_from_zero_and_a_table(page):
    found = page(NETWORK + "monitor; for i in range(5) { run train feed x=np.eye(4) }; monitor")
    assert "0" in [each.text for each in found.pictures[0].iterfind("{*}text[@text-anchor='end']")]
    assert [row[0] for row in found.rows] == ["layer", "dense", "dense_1", "dense_2"]


def test_a_plot_puts_its_points_on_its_ticks(last_view):
    view = last_view("plot [0, 1, 2, 3], [1, 100, np.nan, 10] logy=true")
    svg = ElementTree.fromstring(view.svg())
    ticks = {each.text: float(each.get("y")) - 4 for each in svg.iterfind("{*}text[@text-anchor='end']")}
    heights = [float(each) for each in svg.find("{*}path[@stroke-width='2']").get("d").split()[1::2]]
    assert heights == [ticks["1"], ticks["100"], ticks["10"]]
    assert "1 point not drawn" in view.html()


@pytest.mark.parametrize("logy", ["true", "false"])
@pytest.mark.parametrize("kind", ["line", "scatter", "hist", "bar"])
@pytest.mark.parametrize("values", ["[3]", "[0, 0]", "[np.nan, np.inf]", "[-1e200, 1e200]", "[1e-3, -2, 50]"])
def test_awkward_plots_stay_in_their_picture(last_view, values, kind, logy):
    svg = ElementTree.fromstring(last_view(f'plot {values} kind="{kind}" logy={logy}').svg())
    for path in (each.get("d") for each in svg.iterfind("{*}path")):
        assert not re.search("nan|inf", path)
        assert all(0 <= float(y) <= float(svg.get("height")) for y in re.findall(r"(?:M\S+ |V)(-?[\d.]+)", path))


def test_an_image_keeps_its_pixels(page):
    (svg,) = page("image [[[1, 0, 0], [0, 0, 1]]]").pictures
    png = Image.open(io.BytesIO(unpacked(svg.find("{*}image").get("href"), "image/png")))
    assert np.array(png).tolist() == [[[255, 0, 0], [0, 0, 255]]]


@pytest.mark.parametrize(
    "command",
    [
        "draw s",
        "step s",
        "trace s",
        "inspect s",
        "names",
        "run s",
        "u = string_join([s, s], separator=bad); draw u",
        "plot [1, 2] title=bad xlabel=bad ylabel=bad label=bad",
        'plot [bad, "b"], [1, 2] kind="bar"',
    ],
)
def test_names_and_strings_stay_text(page, command):
    found = page("s = const bad\n" + command, bad=HOSTILE)
    panels = [Page(each) for each in found.data.get("panels", ())]
    pictures = found.pictures + [ElementTree.fromstring(each["svg"]) for each in found.data.get("scenes", ())]
    assert {tag for each in (found, *panels) for tag in each.tags} <= TAGS
    assert {shape.tag.partition("}")[2] for each in pictures for shape in each.iter()} <= SHAPES
    assert found.tags.count("script") == bool(found.data)
    shown = " ".join([found.text, *(each.text for each in panels), *map(words, pictures)])
    assert "</script><evil" in shown
    assert "\x01" not in shown
    assert "mathjax_ignore" in found.html


@pytest.mark.parametrize(
    "program",
    [
        "a = const 1.0; for i in range(1500) { a = -a }; ops",
        "a = const 1.0; for i in range(300) { a = -a }; draw",
        "a = const 1.0; for i in range(40) { with name_scope('s') { for j in range(8) { a = -a } } }; step a",
        "plot np.random.rand(200000)",
        'plot np.random.rand(100000, 2) kind="scatter"',
        "image np.random.rand(1500, 1500)",
    ],
)
def test_output_is_bounded(last_view, program):
    assert len(last_view(program).html()) < 700_000


def test_a_long_run_keeps_both_ends(page):
    found = page("a = const 1.0; for i in range(451) { a = -a }; step a with open=true")
    (scene,) = found.data["scenes"]
    assert len(scene["stops"]) == 400
    assert replay(scene)["a"] == ["done", "-1.0"]
    assert all(state == "done" for state, *_ in replay(scene).values())
