"""Whatever is typed, the outcome is a result or an error of the program's, with a place and a help line."""

import random

import pytest

from tfsh.display.diagnostics import as_text
from tfsh.errors import InternalError, TfshError
from tfsh.lang.syntax.parser import is_unfinished

SETUP = "x = placeholder f32[?, 2]; v = var [1, 2]; n = 2; s = 'a'; d = {x: [[1, 2]]}; def f(a, b=1) { return a }"
VALUES = """
x v n s d f 0 -1 2.5 none true [] [1,2] (x,v) f32 relu tf np.ones([2]) x.op x.shape x.graph b'a' f'{n}' ...
""".split()  # noqa: SIM905
GRAMMAR_WORDS = """
const var placeholder run feed do print for in break if elif else def return lambda with as try catch
assert and or not is import init undo reset = += == < + - * ** / // % @ & | ~ . , : ; ? ( ) [ ] { }
""".split()  # noqa: SIM905
WORDS = [*VALUES, *GRAMMAR_WORDS, "\n", "\\", "#", '"', "'", "“", "^", "!", "é", "\0", 'f"{', "1e", "0x"]
FORMS = [
    "({} + {})", "({} * {})", "({} @ {})", "({} < {})", "({} == {})", "({} in {})", "({} and {})", "(not {})", "(-{})",
    "({})[{}]", "({})[{}:{}]", "({})({})", "f({}, b={})", "f(*{})", "f(**{})", "[{}, {}]", "{{{}: {}}}", "(const ({}))",
    "(var {})", "(const 1 f32[{}])", "(run {})", "(run x feed {})", "(run x feed {}={})", "({}).shape", "({}).eval({})",
    "[k for k in {}]", "[k for k, j in {}]", "({} if {} else {})", "({}).get_attr({})", "({}).assign({})", "str({})",
]  # fmt: skip


def expression(chance, depth):
    if depth == 0:
        return chance.choice(VALUES)
    return chance.choice(FORMS).format(*(expression(chance, chance.randrange(depth)) for _ in range(3)))


def soup(chance):
    return chance.choice([" ", " ", ""]).join(chance.choices(WORDS, k=chance.randint(1, 7)))


@pytest.mark.parametrize("make", [soup, lambda chance: expression(chance, 3)], ids=["soup", "expressions"])
def test_no_text_breaks_tfsh(workspace, make):
    chance, outcomes = random.Random(1), set()
    for turn in range(2000):
        if turn % 20 == 0:
            workspace.execute(f"reset; {SETUP}")
        text = make(chance)
        is_unfinished(text, workspace.commands)
        try:
            workspace.execute(text)
            outcomes.add("worked")
        except TfshError as error:
            assert not isinstance(error, InternalError), text
            assert error.span and "\nhelp: " in as_text(error.diagnostic), text
            outcomes.add(error.kind)
    assert {"worked", "TypeError"} <= outcomes
