"""A program loads only the modules whose names it uses, in either front end, and that changes no name's meaning."""

import subprocess
import sys

import pytest

from tfsh import catalog
from tfsh.graph.later import Later, later
from tfsh.lang import library
from tfsh.tf import names
from tfsh.v1 import modules, paths

STALE = "run: python scripts/make_reference.py"
# Only what no small program can do without may be added to these.
FOLDERS = {
    *("", "advice", "advice.building", "advice.running", "diagnosis", "diagnosis.causes", "display", "formats"),
    *("graph", "lang", "lang.host", "lang.host.numpy", "lang.syntax", "ops", "runtime", "tf", "tutor"),
    *("tutor.sandbox", "v1", "web", "web.platform"),
    *(f"ops.{family}" for family in ("arrays", "control", "core", "input", "math", "nn", "random", "state")),
}
MOST_MODULES = 260
SLOW = {"google", "jax", "lark", "markdown_it", "prompt_toolkit", "rich"}


def test_the_index_gives_what_the_whole_library_does(workspace):
    assert library._spellings(False) == library._spellings(True), STALE
    assert dict(library._marked(False)) == dict(library._marked(True)), STALE
    assert dict(names.only_in_python(False)) == names.only_in_python(True), STALE
    assert dict(catalog.Index("commands")) == workspace.commands._table, STALE
    assert paths.children(False) == paths.children(True)


def test_a_name_that_the_index_lacks_or_has_wrong_is_found_all_the_same(monkeypatch):
    library._spellings(False), library._spellings(True)  # These are cached, and must not be made of what follows.
    stale = catalog.Index("both")
    stale._modules = {"nn.relu": "tfsh.ops.nn.renamed", "nn.elu": "tfsh.ops.math.unary"}
    tree = names.tree
    monkeypatch.setattr(names, "tree", lambda is_whole: tree(True) if is_whole else stale)
    monkeypatch.setattr(library, "_marked", names.tree)
    for name in ("relu", "elu", "selu"):
        assert f"nn.{name}" not in stale
        assert library.find(name).call is modules._find("nn", name) is tree(True)[f"nn.{name}"].call


def test_each_later_function_has_a_home():
    assert all(callable(getattr(later, name)) for name in Later.__annotations__.keys() - {"homes"})


def loaded_by(program, file, folder):
    (folder / file).write_text(program)
    code = "import sys; from tfsh.__main__ import main; main(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, file], cwd=folder, capture_output=True, text=True)
    *printed, loaded = done.stdout.splitlines()
    return printed, done.stderr, set(loaded.split())


@pytest.mark.parametrize(
    ("file", "program"),
    [
        ("small.tfs", "x = tf.nn.relu(const 3.0) + abs(-4)\nprint (run x), x.shape"),
        (
            "small.py",
            "import tensorflow as tf\nx = tf.nn.relu(tf.constant(3.0)) + 4\nprint(tf.Session().run(x), x.shape)",
        ),
    ],
    ids=["language", "python"],
)
def test_a_small_program_loads_little(file, program, tmp_path):
    printed, errors, loaded = loaded_by(program, file, tmp_path)
    assert printed[0].startswith("7.0"), errors
    ours = {name for name in loaded if name.startswith("tfsh.")}
    assert {name.rpartition(".")[0].removeprefix("tfsh").lstrip(".") for name in ours} <= FOLDERS
    assert len(ours) <= MOST_MODULES
    assert loaded.isdisjoint(SLOW)


def test_python_reaches_what_is_not_loaded_yet(tmp_path):
    program = """import tensorflow as tf
x = tf.constant([1, 2])
print(x.graph.create_op("Neg", [x], attrs={"T": x.op.node_def.attr["dtype"]}).type, x.shape.as_proto().dim[0].size)
print(tf.data.Dataset.range(3).output_types.name)
tf.image.resize_image
"""
    printed, errors, _ = loaded_by(program, "rare.py", tmp_path)
    assert printed == ["Neg 2", "int64"]
    assert "resize_images" in errors
