"""`train.Saver` and its kin, as programs use them."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tfsh.tutor.course.task_files import TaskFiles
from tfsh.tutor.sandbox.files import MemoryFiles, ReadOnlyFiles

SAMPLES = Path(__file__).parent / "samples"
MODEL = 'w = var [1.0, 2.0] name="w"; n = var 7 name="n"; saver = train.Saver(max_to_keep=2)\n'
READY = f"{MODEL}s = get_default_session(); init\n"
SAVED = f'{READY}path = saver.save(s, "kept/model", n)\n'
THREE_SAVES = 'for i in range(3) { run do n.assign(i); path = saver.save(s, "kept/model", n) }\n'
# What TensorFlow 1.13.1 printed when it wrote the sample.
LOSSES = [0.22951090335845947, 0.1889413446187973, 0.17532388865947723, 0.1606084555387497, 0.14604711532592773]


@pytest.mark.parametrize("action", ["start", "resume"])
def test_training_goes_on_as_it_did_in_tensorflow(python, tmp_path, action):
    shutil.copytree(SAMPLES / "tensorflow_1_13", tmp_path / "kept")
    ran = python((SAMPLES / "resumed_training.py").read_text(encoding="utf-8"), action, "kept")
    assert (json.loads(ran.out), ran.err) == (pytest.approx(LOSSES, rel=1e-4), "")


def test_a_meta_file_of_the_first_version_is_read(run_tfs):
    program = (
        f'p = train.latest_checkpoint({str(SAMPLES / "saver_v1")!r}); saver = train.import_meta_graph(p + ".meta")'
    )
    assert run_tfs(f"{program}\nsaver.restore(get_default_session(), p); run global_variables()[0]") == "[1. 2.]\n"


def test_the_nodes_are_tensorflows(run_tfs):
    listed = run_tfs(f'{MODEL}print " ".join([op.name for op in get_default_graph().get_operations()[8:]])')
    assert listed.replace("save/", "").split() == [
        *("filename/input", "filename", "Const", "SaveV2/tensor_names", "SaveV2/shape_and_slices", "SaveV2"),
        *("control_dependency", "RestoreV2/tensor_names", "RestoreV2/shape_and_slices", "RestoreV2"),
        *("Assign", "Assign_1", "restore_all"),
    ]


def test_only_the_latest_are_kept_and_the_folder_can_be_moved(run_tfs):
    assert run_tfs(f"{READY}{THREE_SAVES}saver.last_checkpoints") == "['kept/model-1', 'kept/model-2']\n"
    os.rename("kept", "moved")
    assert {name.partition(".")[0] for name in os.listdir("moved")} == {"checkpoint", "model-1", "model-2"}
    found = run_tfs('train.get_checkpoint_state("moved").all_model_checkpoint_paths; train.load_variable("moved", "n")')
    assert found == "['moved/model-1', 'moved/model-2']\n2\n"


def test_one_checkpoint_under_two_spellings_is_not_deleted(run_tfs):
    run_tfs(f'{READY}one = train.Saver(max_to_keep=1); one.save(s, "m"); one.save(s, "./m")')
    assert run_tfs('train.list_variables("m")') == "[('n', []), ('w', [2])]\n"


def test_a_checkpoint_made_read_only_is_not_deleted(run_tfs):
    run_tfs(SAVED)
    os.chmod("kept/model-7.index", 0o444)
    assert run_tfs(f'{THREE_SAVES}train.load_variable("kept/model-7", "n")') == "7\n"


@pytest.mark.parametrize("name", ["checkpoint", "model.index", "model.meta"])
def test_somebodys_file_stops_a_save_before_anything_is_written(run_tfs, error_of, name):
    Path(name).write_text("my notes")
    assert error_of(f'{READY}saver.save(s, "model")').name == "file-in-the-way"
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [(name, "my notes")]


@pytest.mark.parametrize("path", ["kept", "kept/model-7", "kept/model-7.index", "kept/model-7.data-00000-of-00001"])
def test_the_restore_command_takes_a_checkpoint(run_tfs, path):
    assert run_tfs(f'{SAVED}reset; v = var [0.0, 0.0]; restore "{path}" vars={{"w": v}}; run v') == "[1. 2.]\n"


@pytest.mark.parametrize(
    ("variable", "options", "kind", "name"),
    [
        ('var [0.0, 0.0] name="x"', "", "NotFoundError", "not-in-checkpoint"),
        ('var [0.0] name="w"', "", "InvalidArgumentError", "shape-mismatch"),
        ('var [0, 0] name="w"', "", "InvalidArgumentError", "dtype-mismatch"),
        ('var [0.0] name="w"', "reshape=true", "InvalidArgumentError", "reshape-size"),
    ],
)
def test_a_restore_that_does_not_fit_changes_nothing(run_tfs, error_of, variable, options, kind, name):
    run_tfs(f'{SAVED}reset; n = var 0 name="n"; v = {variable}; saver = train.Saver({options}); init')
    error = error_of("saver.restore(get_default_session(), path)")
    assert (error.kind, error.name, run_tfs("run n")) == (kind, name, "0\n")


@pytest.mark.parametrize(
    ("program", "kind", "advice"),
    [
        ('saver.restore(s, "kept/model")', "ValueError", '"kept/model-7"'),
        ('saver.restore(s, "kept")', "ValueError", 'write "kept/model-7"'),
        ('saver.restore(s, path + ".meta")', "ValueError", 'write "kept/model-7"'),
        ('saver.restore(s, train.latest_checkpoint("other"))', "ValueError", "latest_checkpoint"),
        ('restore "kept/model"', "ValueError", '"kept/model-7"'),
        ('saver.restore(s, "kept/checkpoint")', "ValueError", "before 0.12"),
        (
            'w = var [0.0, 0.0] name="w"; train.Saver().restore(s, path)',
            "NotFoundError",
            "built twice",
        ),
        ('train.NewCheckpointReader("other")', "NotFoundError", "other.index"),
        ('train.load_variable("kept", "W")', "NotFoundError", '"w"'),
        ("train.import_meta_graph(path)", "ValueError", "model-7.meta"),
        ('import "kept/model-7.meta"', "ValueError", "import_meta_graph"),
        ('saver.save("model", s)', "TypeError", "session"),
        ('saver.save(s, "model", w)', "TypeError", "count"),
        ('saver.save(s, "checkpoint")', "ValueError", "prefix"),
        ('saver.save(Session(), "model")', "FailedPreconditionError", "initial"),
        ("train.Saver([w * 2])", "TypeError", "global_variables"),
        ("train.Saver(w)", "TypeError", "[w, b]"),
        ("reset; train.Saver()", "ValueError", "after the model"),
    ],
)
def test_an_error_names_the_fix(error_of, program, kind, advice):
    error = error_of(SAVED + program)
    assert (error.kind, advice in error.help, os.listdir()) == (kind, True, ["kept"])


def test_a_damaged_list_of_checkpoints_is_not_taken_for_none(run_tfs, error_of):
    run_tfs(SAVED)
    Path("kept/checkpoint").write_text('model_checkpoint_path: "mod')
    assert error_of('train.latest_checkpoint("kept")').kind == "DataLossError"
    assert run_tfs('saver.save(s, "kept/model"); train.latest_checkpoint("kept")') == "kept/model\n" * 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_of_checkpoints_that_was_edited_on_windows_is_read(run_tfs, encoding):
    run_tfs(READY + THREE_SAVES)
    Path("kept/checkpoint").write_text('model_checkpoint_path: "model-1"\n', encoding, newline="\r\n")
    assert run_tfs('train.load_variable("kept", "n")') == "1\n"


@pytest.mark.parametrize("as_text", ["true", "false"])
def test_collections_come_back_inside_a_scope(run_tfs, as_text):
    run_tfs(f'{SAVED}add_to_collection("out", w * 2); add_to_collection("size", 3); add_to_collection("f", relu)')
    run_tfs(f'm = saver.export_meta_graph("m.meta", as_text={as_text}); reset')
    run_tfs('train.import_meta_graph("m.meta", import_scope="old").restore(get_default_session(), path)')
    found = run_tfs('run get_collection("out")[0]; get_collection("size"); [v.name for v in trainable_variables()]')
    assert found == "[2. 4.]\n[3]\n['old/w:0', 'old/n:0']\n"


def test_importing_over_the_same_model_restores_that_model_with_a_warning(run_tfs, stderr):
    run_tfs(f'{SAVED}run do n.assign(0); train.import_meta_graph(path + ".meta").restore(s, path)')
    assert run_tfs("run n; len(global_variables())") == "7\n2\n"
    assert "renamed-on-import" in stderr.getvalue()


def test_a_frozen_graph_is_written_and_runs_alone(run_tfs):
    run_tfs(f'{READY}y = multiply(w, placeholder(f32, name="x"), name="y"); plan = get_default_graph().as_graph_def()')
    run_tfs('frozen = graph_util.convert_variables_to_constants(s, plan, ["y"])')
    assert run_tfs("[each.op for each in frozen.node]") == "['Const', 'Identity', 'Placeholder', 'Mul']\n"
    found = run_tfs('train.write_graph(frozen, "out", "g.pbtxt"); reset; import "out/g.pbtxt"; run "y:0" feed "x:0"=3')
    assert found == "out/g.pbtxt\n[3. 6.]\n"


@pytest.mark.parametrize("more", ["", 'reset; train.import_meta_graph(path + ".meta")'])
def test_a_drawing_folds_the_savers_nodes(run_tfs, more):
    run_tfs(f'{READY}y = relu(w); path = saver.save(s, "m"); {more}')
    drawn = run_tfs("draw")
    assert [word in drawn for word in ("left out: save", "Relu", "RestoreV2", "Assign")] == [True, True, False, False]
    assert "RestoreV2" in run_tfs('draw open="save"')


def test_saved_training_may_be_started_again_with_no_warning(run_tfs, stderr):
    run_tfs("w = var 1.0; step = sgd(0.1).minimize(w * w); saver = train.Saver(); init; run step; run step")
    run_tfs('saver.save(get_default_session(), "m"); init; run w')
    assert stderr.getvalue() == ""


def test_the_sandbox_neither_writes_nor_reads_outside(workspace, run_tfs, error_of, tmp_path):
    run_tfs(f"{SAVED}reset; {READY}")
    (tmp_path / "box").mkdir()
    (tmp_path / "box" / "checkpoint").write_text('model_checkpoint_path: "../kept/model-7"')
    workspace.context.files = ReadOnlyFiles(tmp_path / "box")
    assert error_of('saver.save(s, "m")').name == "cannot-write"
    assert error_of('run "save/SaveV2"').name == "cannot-write"
    assert error_of('run "save/restore_all" feed "save/Const:0"="../kept/model-7"').name == "no-checkpoint"
    assert error_of('train.list_variables(".")').name == "no-checkpoint"
    assert error_of('train.import_meta_graph("../kept/model-7.meta")').kind == "PermissionError"
    assert os.listdir(tmp_path / "box") == ["checkpoint"]


@pytest.mark.parametrize("is_task", [False, True])
def test_graded_work_saves_to_memory(workspace, run_tfs, tmp_path, is_task):
    files = MemoryFiles(tmp_path, lambda path: False)
    workspace.context.files = TaskFiles(files, tmp_path) if is_task else files
    run_tfs(f"{READY}{THREE_SAVES}{THREE_SAVES}saver.save(s, path); init")
    found = run_tfs('saver.restore(s, train.latest_checkpoint("kept")); run n; train.checkpoint_exists("kept/model-0")')
    assert (found, os.listdir()) == ("2\nFalse\n", [])


def test_a_replay_neither_replaces_nor_deletes(workspace, run_tfs):
    run_tfs(READY + THREE_SAVES)
    before = {each: each.read_bytes() for each in Path("kept").iterdir()}
    with workspace.context.files.replaying():
        run_tfs(f"run do w.assign([0.0, 0.0]); {THREE_SAVES}{THREE_SAVES}init; saver.restore(s, path)")
    assert run_tfs("run w") == "[0. 0.]\n"
    assert {each: each.read_bytes() for each in Path("kept").iterdir()} == before
