"""What parses, how it groups, and when the prompt should wait for more."""

import pytest

from tfsh.catalog import Command
from tfsh.errors import LimitError, Source
from tfsh.lang.syntax.parser import is_unfinished, parse
from tfsh.lang.syntax.scanner import tokens

COMMANDS = {
    word: Command((word,), print, "", takes) for word, takes in [("plot", "values"), ("step", "run"), ("help", "word")]
}


def written(node):
    return node.text or f"({' '.join([node.type, *map(written, node.children)])})"


def tree(text):
    return " ".join(map(written, parse(Source(text), COMMANDS).children))


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("const 3 + const 4", "(show (sum (const 3) + (const 4)))"),
        ("const -2 ** 2", "(show (power (const (unary - 2)) ** 2))"),
        ("const (1) f32[2]", "(show (const (group 1) (type f32 (list 2))))"),
        ("const(1)", "(show (call const 1))"),
        ("const 1 tf.int32", "(show (const 1 (type (attribute tf int32))))"),
        ("var a + b f32 k=1", "(show (var (sum a + b) (type f32) (option k 1)))"),
        (
            "run a, b feed x=1 y=-2, d do t",
            "(show (run (fetches a b) (feeds (pair x 1) (pair y (unary - 2)) d) (run_targets t)))",
        ),
        ('run a feed s="p" "x:0"=1', '(show (run (fetches a) (feeds (pair s (string "p")) (pair (string "x:0") 1))))'),
        ("f(1, run a, b)", "(show (call f 1 (run (fetches a b))))"),
        (
            "s.run(x, feed=1, var=2).print",
            "(show (attribute (call (attribute s run) x (keyword feed 1) (keyword var 2)) print))",
        ),
        ("print(a, b)", "(print a b)"),
        ("print(a) * 2, b", "(print (product (group a) * 2) b)"),
        ("if a {b}\n\n# why\nelse if c {d}\nelse {e}", "(if a (block (show b)) c (block (show d)) (block (show e)))"),
        ("if a\n{\n}", "(if a (block))"),
        (
            "if x in {1: 2} { a if b else {} }",
            "(if (comparison x in (dict (entry 1 2))) (block (show (choice a b (dict)))))",
        ),
        ("a = 1,\n 2", "(assign a (tuple 1 2))"),
        ("a = 1 + \\\n 2", "(assign a (sum 1 + 2))"),
        ("a\xa0= 1\n\u200ba", "(assign a 1) (show a)"),
    ],
)
def test_grouping(text, want):
    assert tree(text) == want


@pytest.mark.parametrize(
    "text",
    ["plot", "plot x", "plot [1, 2]", "plot (a), b k=1", "step z feed x=1", "help if", "help tf.nn.relu", "help @"],
)
def test_a_command(text):
    assert tree(text).startswith("(command ")


@pytest.mark.parametrize(
    "text",
    [
        "step += 1",
        "step = 1",
        "step, a = b",
        "plot.append(1)",
        "plot[0]",
        "plot(x)",
        "step -1",
        "step in a",
        "step not in a",
        "step if a else b",
        "step == 1",
        "help is none",
        "x = step",
    ],
)
def test_not_a_command(text):
    assert "(command " not in tree(text)


@pytest.mark.parametrize(
    "text",
    [
        "f(1,",
        "[1",
        "if a {",
        "if a {\n b\n",
        "a = 1,",
        "a = 1 + \\",
        "s = '''a\n",
        "run a,",
        "for i in x:",
        ">>> if a:\n...   b",
        "if a: b",
        "if a:\n  f(\n",
    ],
)
def test_unfinished(text):
    assert is_unfinished(text, COMMANDS)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a",
        "if a { b }",
        "a = 1 +",
        "for i in x:\n",
        "for i in x: a",
        "if a:\n  b\n  ",
        "if a:\n  b\nc",
        "f(1 2",
        "s = 'a",
        "a # (",
        "a)",
    ],
)
def test_finished_or_wrong_already(text):
    assert not is_unfinished(text, COMMANDS)


def test_tokens_forgive_anything():
    found = [(token.type, token.text) for token in tokens("run f32 $ 'a # b")]
    assert found == [("RUN", "run"), ("DTYPE", "f32"), ("STRAY", "$"), ("OPEN_STRING", "'a # b")]


@pytest.mark.parametrize(
    "text", ["(" * 100_000, "if a {" * 101 + "}" * 101, "-" * 2000 + "1", "a" + ".b" * 2000], ids=len
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(LimitError, match="more than"):
        tree(text)
