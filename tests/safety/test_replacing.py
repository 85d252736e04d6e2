"""No command replaces somebody's work, and no replay writes."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest

import tfsh
from tfsh.runtime.writing import Kind, replacing

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"
WRITERS = {
    "w.npz": 'save "w.npz"',
    "m.py": 'export "m.py"',
    "m.pb": 'export "m.pb"',
    "m.pbtxt": 'export "m.pbtxt"',
    "g.svg": 'draw file="g.svg"',
    "h.tfs": 'history "h.tfs"',
    "a.npy": 'np.save("a.npy", (run w))',
}


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Runs a program in a new shell, and gives what it printed or else the name of its error."""
    monkeypatch.chdir(tmp_path)

    def run(text, typed=False):
        shell = tfsh.Workspace(stdout=(out := io.StringIO()), stderr=io.StringIO())
        shell._workspace.is_typed = typed
        try:
            shell.execute(text)
        except tfsh.TfshError as error:
            return error.name
        return out.getvalue()

    return run


def writing(name, value=1.0):
    return f"w = var {value}; init; {WRITERS[name]}"


@pytest.mark.parametrize("name", WRITERS)
def test_a_persons_file_is_spared(fresh, name):
    Path(name).write_text("my own work\n")
    assert fresh(writing(name)) == "file-in-the-way"
    assert {each.name: each.read_text() for each in Path().iterdir()} == {name: "my own work\n"}


@pytest.mark.parametrize("name", WRITERS)
def test_a_program_replaces_its_own_file_unless_that_is_read_only(fresh, name):
    fresh(writing(name))
    first = Path(name).read_bytes()
    fresh(writing(name, [2.0, 3.0]))
    assert Path(name).read_bytes() != first
    Path(name).chmod(0o444)
    assert fresh(writing(name)) == "cannot-write"


@pytest.mark.parametrize("name", ["m.py", "m.pbtxt", "h.tfs", "a.npy"])
@pytest.mark.parametrize("edit", [lambda old: old + b"# mine\n", lambda old: b"# mine\n" + old.partition(b"\n")[2]])
def test_an_edited_file_is_the_persons(fresh, name, edit):
    fresh(writing(name))
    Path(name).write_bytes(edit(Path(name).read_bytes()))
    assert fresh(writing(name, 2.0)) == "file-in-the-way"


def test_an_array_from_numpy_is_spared_and_a_moved_one_of_ours_is_not(fresh):
    np.save("a.npy", np.eye(2))
    assert fresh(writing("a.npy")) == "file-in-the-way"
    fresh('np.save("b.npy", [1])')
    Path("b.npy").replace("a.npy")
    assert fresh(writing("a.npy")) == ""


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("", "", ""),
        ("\nif __name__", "\nprint(w)\nif __name__", "file-in-the-way"),
        ("\nif __name__", "\nz = tf.square(y)\nif __name__", "file-in-the-way"),
        ("        # For example", "        print(session.run(w))\n        # For example", "file-in-the-way"),
    ],
)
def test_an_unsealed_export_is_known_by_its_form(fresh, old, new, outcome):
    Path("m.py").write_text((SAMPLES / "exported_v0.py.txt").read_text().replace(old, new))
    assert fresh(writing("m.py")) == outcome


def test_typed_work_is_replaced_only_by_a_history_that_continues_it(fresh):
    fresh('a = const 1; history "h.tfs"', typed=True)
    for program in ("", "b = 2;", 'source "h.tfs"; b = 2;'):
        assert {fresh(f'{program} history "h.tfs"', typed) for typed in (True, False)} == {"file-in-the-way"}
    assert fresh('a = const 1; history "h.tfs"; b = a + 1; history "h.tfs"', typed=True) == ""
    assert fresh('source "h.tfs"; run b') == "2\n"


@pytest.mark.parametrize("program", ["", 'source "h.tfs"; b = 2;'])
def test_a_programs_history_is_not_replaced_by_nothing_or_by_its_own_name(fresh, program):
    fresh('a = const 1; history "h.tfs"')
    assert fresh(f'{program} history "h.tfs"') == "file-in-the-way"


def test_a_replay_writes_nothing_and_reads_what_it_would_have_written(fresh):
    writers = "\n".join(statement for name, statement in WRITERS.items() if name != "h.tfs")
    logs = 'log = summary.FileWriter("logs"); log.add_graph(get_default_graph())'
    fresh(f'w = var 1.0; init\n{writers}\n{logs}\nrestore "w.npz"; a = load("a.npy"); history "h.tfs"')
    shutil.rmtree("logs")
    for name in WRITERS.keys() - {"h.tfs"}:
        Path(name).unlink()
    assert fresh('source "h.tfs"; print a').endswith("1.0\n")
    assert [each.name for each in Path().iterdir()] == ["h.tfs"]
    Path("h.tfs").write_text(Path("h.tfs").read_text() + 'save "added.npz"\n')
    fresh('source "h.tfs"; log.add_graph(get_default_graph())')
    assert sorted(each.name for each in Path().iterdir()) == ["added.npz", "h.tfs", "logs"]


def test_the_first_version_of_a_history_file_is_a_replay(fresh):
    shutil.copy(SAMPLES / "replay_v1.tfs", ".")
    assert fresh('source "replay_v1.tfs"; run w') == "5.0\n"
    assert not list(Path().glob("*.npz"))


def test_the_next_write_sweeps_away_only_the_drafts_of_killed_shells(tmp_path):
    for name in (".other.npz.0123abcd.tfsh.tmp", ".a.0123abcd.tmp", ".theirs.0123abcd.tmp"):
        (tmp_path / name).write_text("half")
    with replacing(tmp_path / "b", Kind("a test")) as under_way, replacing(tmp_path / "a", Kind("a test")):
        under_way.write(b"whole")
    assert sorted(each.name for each in tmp_path.iterdir()) == [".theirs.0123abcd.tmp", "a", "b"]
