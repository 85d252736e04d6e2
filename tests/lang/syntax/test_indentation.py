"""Blocks with a colon, and what else a cell from a textbook needs."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.editing.indenting import aligned, indent_after
from tfsh.errors import Source, TfshError
from tfsh.lang.syntax.parser import is_unfinished, parse
from tfsh.lang.syntax.transcripts import without_prompts
from tfsh.shell.prompt import take_piped_input
from tfsh.tutor.work.steps import statements_of

SIMPLE = st.sampled_from(
    ["a = 1", "pass", "print(a, b)", "f(1,\n2)", "d = {1: 2}", "x[1:]", "g = lambda: 1", "run a feed x=1", "'''\n:'''"]
)
HEADERS = st.sampled_from(
    [
        ["if a"],
        ["if d == {1: 2}", "elif x[1:]", "else"],
        ["if a", "else"],
        ["for f in lambda: 1, g"],
        ["while not (a\n or b)"],
        ["with s() as t"],
        ["def f(a=lambda: 1)"],
        ["try", "except (A, B) as e", "except"],
        ["try", "catch e"],
    ]
)


def compound(inner):
    return HEADERS.flatmap(lambda heads: st.tuples(*(st.tuples(st.just(head), inner) for head in heads)))


PROGRAMS = st.recursive(
    st.lists(SIMPLE, min_size=1, max_size=2),
    lambda inner: st.lists(SIMPLE | compound(inner), min_size=1, max_size=3),
    max_leaves=8,
)


def in_braces(program):
    return "; ".join(
        each if isinstance(each, str) else " ".join(f"{head} {{ {in_braces(body)} }}" for head, body in each)
        for each in program
    )


def indented(program, chance, margin):
    """Each block has an indentation of its own, and some are on one line or in braces."""
    text = ""
    for each in program:
        for head, body in [(each, None)] if isinstance(each, str) else each:
            text += chance.choice(["", "", "\n", "# why:\n", "         \n"]) + margin + head
            if body is None:
                text += chance.choice(["\n", "  # so\n"])
            elif (form := chance.randrange(5)) == 0:
                text += f" {{\n{indented(body, chance, chance.choice(['', '   ']))}}}\n"
            elif form == 1:
                text += f": {in_braces(body)}\n"
            else:
                text += ":\n" + indented(body, chance, margin + chance.choice([" ", "    ", "\t"]))
    return text


def shape(node):
    return node.text or (node.type, *map(shape, node.children))


def tree(text):
    return shape(parse(Source(text), {}))


@given(PROGRAMS, st.randoms(), st.sampled_from(["", "    "]))
def test_braces_and_indentation_give_one_tree(program, chance, margin):
    text = indented(program, chance, margin)
    assert tree(text) == tree(in_braces(program))
    # This is how a history and a hand-in keep the work.
    assert tree("\n".join(statements_of(text, {}))) == tree(text)
    assert tree(without_prompts(">>> " + text.replace("\n", "\n... "))) == tree(text)


@given(
    st.lists(st.sampled_from([*"\n\n  \t:{}();a", "if a", "else", "try", "except", "lambda", ">>> ", "... ", "'''"]))
)
def test_any_text_is_read_or_refused(pieces):
    text = "".join(pieces)
    assert without_prompts(text).count("\n") == text.count("\n")
    assert isinstance(is_unfinished(text, {}), bool)
    assert not indent_after(text).strip()
    try:
        assert tree(without_prompts(text))[0] == "program"
    except TfshError as error:
        assert error.help


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        (
            "from __future__ import (division,\n print_function)\nif true: pass\nprint(1, 2, sep='-', end='!\\n')",
            "1-2!",
        ),
        ("for i in range(3):\n\xa0\xa0print(i, end='')\nprint()", "012"),
        (
            "try:\n  {}[1]\nexcept ValueError:\n  1\nexcept (OSError, LookupError) as e:\n  print(e)",
            "this dict has no key 1",
        ),
        ("try:\n  run placeholder f32\nexcept tf.errors.OpError as e:\n  print e.kind", "InvalidArgumentError"),
        ("try:\n  try: 1 / 0\n  except KeyError: print 1\nexcept Exception: print 2", "2"),
        ("e = 1\ndef f():\n  try: load('no')\n  except IOError as e: pass\nf()\ne", "1"),
        ("pass, except, from = 1, [2], 3\ntry { }\nexcept.append(pass + from)\nexcept\npass", "[2, 4]\n1"),
        (">>> a = 2\n>>> for i in [a]:\n...     print(i)\n...\n2\n>>> np.eye(1)\narray([[1.]])", "2\n[[1.]]"),
        (">>> a = 2\nprint a\ntfsh> a\na + 1", "2\n2\n3"),
        ('print """\n>>> 1\n... 2"""', "\n>>> 1\n... 2"),
    ],
)
def test_a_cell(run_tfs, program, printed):
    assert run_tfs(program) == printed + "\n"


@pytest.mark.parametrize(
    "cell",
    [
        "class A(object):\n  pass",
        "import os",
        "config.log_device_placement = True",
        "import os, sys",
        "from sklearn.datasets import *",
        "!pip install x",
        "%matplotlib inline",
        "@wraps\ndef f(): pass",
        "try: a\nfinally: b",
        "if a: raise ValueError('no')",
        "import tensorflow as tf\nfor grad, var in pairs: pass",
    ],
)
def test_a_cell_that_needs_python_is_told_so(error_of, cell):
    assert "`tfsh FILE.py`" in error_of(cell).notes[0]


def test_a_failed_assert_passes_every_except(error_of):
    assert error_of("try: assert false\nexcept AssertionError: pass").name == "assert-failed"


def test_a_saved_history_runs_again(run_tfs):
    assert run_tfs("  >>> if false:\n  ...   1\n  ... else:\n  ...   2\n\n  if false: 3\n  else: 4") == "2\n4\n"
    assert run_tfs('history "h.tfs"\nsource "h.tfs"') == "2\n4\n"


def test_a_piped_block_may_hold_empty_lines(workspace, stdout, monkeypatch):
    text = b"for i in [1, 2]:\n  print i\n\n  print -i\nif false: 1\nelse: 1 / 0\nprint 3\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))
    take_piped_input(workspace)
    assert stdout.getvalue().split() == ["1", "-1", "2", "-2", "3"]


def test_the_prompt_indents():
    assert indent_after("for i in x:\n    if i:") == " " * 6
    assert indent_after("for i in x:\n    f(") == " " * 6
    assert aligned("if a:\n  for i in x:\n    b\n    else:").endswith("\nelse:")
    assert aligned("if a:\n  if b:\n    c\n    elif d == 1:").endswith("\n  elif d == 1:")
