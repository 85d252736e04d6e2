"""Summaries and event files, as the real TensorBoard reads them."""

import io

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tfsh.ops.reporting.summaries import decoded


def read(folder):
    return EventAccumulator(folder, size_guidance={"histograms": 0, "images": 0}).Reload()


def test_tensorboard_reads_a_training_run_whose_writer_was_never_closed(run_tfs):
    run_tfs("""
        w = var [4.0, -4.0]
        summary.scalar("my loss", reduce_sum(w * w)); summary.histogram("w", w)
        summary.image("w", reshape(w, [1, 1, 2, 1]))
        everything = summary.merge_all()
        halve = w.assign(w / 2)
        writer = summary.FileWriter("logs/a", get_default_graph())
        init
        for i in range(3) { writer.add_summary((run everything), i * 10); run do halve }
    """)
    events = read("logs/a")
    assert [(each.step, each.value) for each in events.Scalars("my_loss")] == [(0, 32), (10, 8), (20, 2)]
    assert [each.histogram_value.max for each in events.Histograms("w")] == [4, 2, 1]
    picture = Image.open(io.BytesIO(events.Images("w_1/image/0")[0].encoded_image_string))
    assert np.array(picture).tolist() == [[255, 1]]
    assert "Merge/MergeSummary" in [node.name for node in events.Graph().node]


def test_the_command_writes_the_newest_graph_with_its_shapes(run_tfs):
    said = run_tfs('tensorboard "my logs"\nx = placeholder f32[?, 3]\ntensorboard "my logs"')
    assert "tensorboard --logdir 'my logs'" in said
    [node] = read("my logs").Graph().node
    assert [dim.size for dim in node.attr["_output_shapes"].list.shape[0].dim] == [-1, 3]


def test_summaries_hold_what_tensorflows_do(run_tfs, workspace):
    run_tfs("""
        with name_scope("s") { number = run summary.scalar("my loss", 2, family="f") }
        spread = run summary.histogram("h", [1.0, -2.0, 0.0, 1e30])
        picture = run summary.image("i", reshape([-1, 0.5, np.nan, 0.25], [1, 2, 2, 1]), max_outputs=1)
    """)
    assert workspace.names["number"] == b"\n\x14\n\rf/s/f/my_loss\x15\x00\x00\x00@"
    histogram = decoded(workspace.names["spread"]).value[0].histo
    assert histogram.bucket == [0, 1] * 4
    assert histogram.bucket_limit == [
        *(-2.1628190051144287, -1.9661990955585713, 0.0, 1e-12, 0.917246389039776, 1.0089710279437536),
        *(9.920775621859783e19, 1.7976931348623157e308),
    ]
    [value] = decoded(workspace.names["picture"]).value
    assert value.tag == "i/image"
    assert np.array(Image.open(io.BytesIO(value.image.encoded_image_string))).tolist() == [[1, 191], [255, 159]]


@pytest.mark.parametrize(
    ("program", "kind"),
    [
        ('run summary.scalar("a", [1.0])', "InvalidArgumentError"),
        ('run summary.histogram("a", [np.nan])', "InvalidArgumentError"),
        ('run summary.image("a", ones([1, 2, 2, 2]))', "InvalidArgumentError"),
        ('a = summary.scalar("a", 1); run summary.merge([a, a])', "InvalidArgumentError"),
        ('run summary.merge(["x"])', "InvalidArgumentError"),
        ("summary.merge([])", "ValueError"),
        ('summary.scalar("a", true)', "TypeError"),
        ('summary.FileWriter("logs").add_summary(summary.scalar("a", 1))', "TypeError"),
        ('summary.FileWriter("logs").add_summary(0.5, 1)', "TypeError"),
        ('summary.FileWriter("logs", Session())', "TypeError"),
        ('export "logs.pb"; tensorboard "logs.pb"', "OSError"),
    ],
)
def test_mistakes_are_refused(error_of, program, kind):
    assert error_of(program).kind == kind


def test_a_closed_writer_warns(run_tfs, stderr):
    run_tfs('with summary.FileWriter("logs") as w { }\nw.add_summary((run summary.scalar("a", 1)), 0)')
    assert "closed-writer" in stderr.getvalue()
    assert read("logs").Tags()["scalars"] == []


def test_merge_all_takes_a_scope_as_get_collection_does(run_tfs, error_of):
    run_tfs('a = summary.scalar("train/a", 1.0); b = summary.scalar("test/b", 2.0)')
    assert run_tfs('print [each.name for each in summary.merge_all(scope="train").op.inputs]') == "['train/a:0']\n"
    assert error_of('summary.merge_all(scope="(")').name == "bad-argument"
