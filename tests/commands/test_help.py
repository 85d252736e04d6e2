import io
import re

import pytest

from tfsh.api import open_workspace
from tfsh.display import manual
from tfsh.display.help import overview, topics
from tfsh.display.plain import PlainOutput
from tfsh.display.view import width_of
from tfsh.lang.syntax.scanner import reserved_words

COMMANDS = open_workspace(PlainOutput(io.StringIO())).commands


def test_every_topic_has_a_page_that_fits():
    known = manual.every_topic(COMMANDS)
    assert {*reserved_words(), *COMMANDS, "relu", "tf.range", "np.zeros", "len", "MatMul"} <= set(known)
    for word in known:
        lines = [line for view in topics(word, COMMANDS) for line in view.lines(60)]
        assert len(lines) > 4, word
        assert max(map(width_of, lines)) <= 60, word


@pytest.mark.parametrize("page", manual.pages(), ids=lambda page: page.words[0])
def test_a_page_has_an_example_that_runs_without_a_warning(page, run_tfs, stderr):
    [example] = re.findall(r"(?s)```tfsh\n(.*?)```", page.body)
    run_tfs(example)
    assert "warning" not in stderr.getvalue()
    for word in re.findall(r"`help ([\w-]+)`", page.body):
        assert run_tfs(f"help {word}")


@pytest.mark.parametrize("word", sorted(COMMANDS))
def test_a_command_has_an_example_that_runs(word, workspace):
    command = COMMANDS[word]
    assert command.call.__doc__
    assert command.words[0] in command.example
    try:
        workspace.execute(command.example)
    except SystemExit as leaving:
        assert leaving.code == 0


@pytest.mark.parametrize(
    ("topic", "words"),
    [
        ("", ["draw", "Concepts:", "broadcasting"]),
        ("tf.nn.relu", ["nn.relu(features, name=none)"]),
        ("range", ["`range(", "`tf.range("]),
        ("placeholder", ["keyword", "function"]),
        ("Add", ["op type", 'input_arg { name: "x" type_attr: "T" }']),
        ("if", ["elif"]),
        ("@", ["multiplies matrices"]),
        ("f32", ["dtype"]),
        ("tensors", ["one output of a node"]),
        ("np.random", ["seed"]),
        ("functions", ["Reductions:", "reduce_sum"]),
        ("op-types", ["MatMul"]),
        ("missing-feed", ["error or warning", "Wrong", "Right"]),
        ("mine", ["inspect mine"]),
    ],
)
def test_help_finds_what_is_meant(run_tfs, topic, words):
    shown = run_tfs(f"mine = const 1\nhelp {topic}")
    assert all(each in shown for each in words)


def test_an_unknown_topic_gets_the_nearest(error_of):
    assert "`help matmul`" in error_of("help matmull").help


def test_no_line_of_the_overview_is_cut_within_a_phrase(workspace):
    for line in overview(workspace.commands)[0].plain(80).splitlines():
        assert "…" not in line
        assert line.count("(") == line.count(")")
