"""Seeded makers of bad input, for tests/test_fuzz.py and, at length, scripts/fuzz.py.

Each takes a source of chance and a workspace, writes what files it needs in the working folder, and yields
programs. `outcome` runs one, and raises if it ended in anything but a result or a proper error.
"""

import csv
import functools
import gzip
import inspect
import io
import re
import warnings
from pathlib import Path

import numpy as np

from tfsh.api import open_workspace
from tfsh.catalog import Function
from tfsh.display.code import highlight
from tfsh.display.diagnostics import as_text
from tfsh.display.plain import PlainOutput
from tfsh.display.terminal import TerminalOutput
from tfsh.editing.completion import complete
from tfsh.errors import InternalError, TfshError
from tfsh.formats import protos
from tfsh.graph.messages import GraphDef
from tfsh.lang import library
from tfsh.lang.attributes import attribute_names
from tfsh.lang.syntax.parser import is_unfinished
from tfsh.shell.toolbar import signature_lines
from tfsh.tutor.course.copies import students_text
from tfsh.tutor.course.reader import check_syntax, parse_lesson, read_lesson

TESTS = Path(__file__).parent
SETUP = """
x = placeholder f32[?, 2]; u = placeholder f32; k = placeholder i32; v = var [1., 2]; c = const [[1., 2], [3, 4]]
n = 2; s = 'a'; d = {x: [[1, 2]], u: [1, 2], k: 1}; a = np.ones([2, 2]); l = [3, 1]; def f(a, b=1) { return a }
init
"""
VALUES = """
x u k v c n s d f a l 0 1 -1 3 2.5 none true [] [1,2] [[0,1]] [-1] [2,0] (x,v) () {} f32 i32 bool string relu tf np ...
x.op x.shape x.graph v.initializer b'a' f'{n}' '' 'SAME' 'a.npz' 'a.pb' 'a.py' 'a.svg' 'x:0' '%d' 'é\\n'
range(3) [x,[v]] [1,1,1,1]
np.nan np.inf (10**30) (2**31) (-2**63) 1e300 np.zeros([0,2]) np.array(['a']) np.array([true]) np.float32(2) [none]
constant('a') constant(true) constant([1,0]) constant(2) ones([1,2,2,1]) zeros([0]) Session() Graph() adam(0.1)
""".split()  # noqa: SIM905
GRAMMAR_WORDS = """
const var placeholder run feed do print for in break if elif else def return lambda with as try catch
assert and or not is import init undo reset = += == < + - * ** / // % @ & | ~ . , : ; ? ( ) [ ] { }
""".split()  # noqa: SIM905
WORDS = [*VALUES, *GRAMMAR_WORDS, "\n", "\\", "#", '"', "'", "“", "^", "!", "é", "\0", 'f"{', "1e", "0x"]
EXPRESSIONS = [
    *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "/", "//", "%", "**", "@", "<", "==", "&", "in", "and")),
    "(not {})", "(-{})", "({})[{}]", "({})[{}:{}]", "({})[{}, ::{}]", "({})({})", "f({}, b={})", "f(*{})", "f(**{})",
    "[{}, {}]", "{{{}: {}}}", "(const ({}))", "(var {})", "(const 1 f32[{}])", "(run {})", "(run x feed {})",
    "(run x feed {}={})", "[i for i in {}]", "[i for i, j in {}]", "({} if {} else {})", "(lambda: {})",
    "(lambda i: {})",
]  # fmt: skip
STATEMENTS = [
    "{}", "y = {}", "y, z = {}", "l[{}] = {}", "a[{}] = {}", "n += {}", "print {}, {}", "run {} do {}", "assert {}, {}",
    "for i in [{}] {{ {} }}", "with {} as w {{ {} }}", "try {{ {} }}", "if {} {{ {} }}", "try {{ {} }} catch e {{ e }}",
]  # fmt: skip
USES = ["y", "run y feed d", "inspect y", "explain y", "draw y", "trace y feed d", "run gradients(y, [x, u, c]) feed d"]
USES += ["names", "ops", "explain", "undo", 'export "a.py"', 'export "a.pb"', "y.op"]
TOKEN = r"""[\w.]+|"[^"\n]*"|\s+|."""


def new_workspace(chance):
    """A workspace that prints nowhere, and takes every path as a name in the working folder."""
    output = chance.choice([PlainOutput, TerminalOutput])
    workspace = open_workspace(output(io.StringIO(), io.StringIO(), width=chance.choice([20, 80, 100])))
    locate = workspace.context.files.locate
    workspace.context.files.locate = lambda path: Path(locate(path).name.replace("..", "dots"))
    return workspace


def outcome(workspace, text):
    is_unfinished(text, workspace.commands)
    try:
        with warnings.catch_warnings(record=True, action="always", category=RuntimeWarning) as leaked:
            workspace.execute(text)
        assert not leaked, f"Python's warning got out: {leaked[0]}"
    except InternalError as error:
        raise error.__cause__ from None
    except TfshError as error:
        assert error.span and "\nhelp: " in as_text(error.diagnostic), f"{error.name} lacks a place or a help line"
        workspace.context.output.report(error.diagnostic)
        return error.name
    return "worked"


def programs(chance, workspace):
    yield SETUP
    for _ in range(10):
        make = chance.choice([_soup, _statement, _call, _call, _method, _command, _example, _example])
        yield (text := make(chance, workspace))
        typed = text[: chance.randint(0, len(text))]
        highlight(typed, workspace.commands)
        signature_lines(workspace, typed, 80)
        if chance.random() < 0.2:
            complete(workspace, typed, "")
        if "y" in workspace.names:
            yield chance.choice(USES)


def _expression(chance, depth):
    if depth == 0:
        return chance.choice(VALUES)
    return chance.choice(EXPRESSIONS).format(*(_expression(chance, chance.randrange(depth)) for _ in range(3)))


def _soup(chance, _):
    return chance.choice([" ", " ", ""]).join(chance.choices(WORDS, k=chance.randint(1, 7)))


def _statement(chance, _):
    return chance.choice(STATEMENTS).format(_expression(chance, 2), _expression(chance, 2))


def _arguments(chance, call):
    words = []
    for each in inspect.signature(call).parameters.values():
        if each.name not in ("g", "context", "workspace"):
            value = _expression(chance, chance.random() < 0.1)
            if each.default is each.empty:
                words.append(value)
            elif chance.random() < 0.25:
                words.append(f"{each.name}={value}")
    return ", ".join(words)


@functools.cache
def _functions():
    return [(path, each) for path, each in library.table().items() if isinstance(each, Function)]


def _call(chance, _):
    path, entry = chance.choice(_functions())
    return f"y = {path.removeprefix('builtins.')}({_arguments(chance, entry.call)})"


def _method(chance, workspace):
    name = chance.choice(sorted(workspace.names) or ["y"])
    member = chance.choice(sorted(attribute_names(workspace.names.get(name))) or ["__class__"])
    arguments = ", ".join(chance.choices(VALUES, k=chance.randrange(3)))
    return f"y = {name}.{member}" + chance.choice(["", f"({arguments})", f"({arguments})"])


def _commands(workspace):
    """All but the lessons', which keep the user's progress, and `quit`."""
    return [c for c in workspace.commands.values() if "tutor" not in c.call.__module__ and "quit" not in c.words]


def _command(chance, workspace):
    command = chance.choice(_commands(workspace))
    return f"{command.words[0]} {_arguments(chance, command.call)}"


def _example(chance, workspace):
    """An example from the help, with a value or two changed: nearly right, so it reaches far in."""
    entry = chance.choice(_commands(workspace)) if chance.random() < 0.1 else chance.choice(_functions())[1]
    tokens = re.findall(TOKEN, entry.example)
    places = [at for at, token in enumerate(tokens) if re.fullmatch(r'[\d.]+|".*|\w|[fi]\d\d', token)]
    for at in chance.sample(places, min(len(places), chance.randint(1, 2))):
        tokens[at] = chance.choice(VALUES)
    return "".join(tokens)


CELLS = ["1", "-2.5", "3,5", "1e400", "", "NA", "?", "a", "é", "1 000", "9" * 30, "5%", "true"]
CELLS += ['"', "\0", "#", "١", "\n"]
READINGS = ["", "", "header=true", "header=false", "dtype=i32", "dtype=string", "dtype=bool", "dtype=u8", "columns=0"]
READINGS += ['columns=["a", -1]', 'decimal=","', "columns=[1, 1], dtype=f16", 'sep=";"', 'encoding="gbk"']


def tables(chance, _):
    width, text = chance.randint(1, 4), io.StringIO()
    writer = csv.writer(text, delimiter=chance.choice(",,;\t |"), lineterminator=chance.choice(["\n", "\r\n", "\r"]))
    for _ in range(chance.randrange(6)):
        cells = chance.choice([CELLS[:2], CELLS[:2], CELLS])
        writer.writerow(chance.choices(cells, k=width if chance.random() < 0.9 else chance.randrange(6)))
    data = text.getvalue().encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]), "replace")
    if chance.random() < 0.2:
        array = np.zeros(chance.choice([(), (0,), (2, 3)]), chance.choice(["f4", ">i8", "?", "U2", "O", "c8", "i1,f4"]))
        chance.choice([np.save, np.savez, np.savez_compressed])(file := io.BytesIO(), array)
        data = file.getvalue()
    data = gzip.compress(data, mtime=0) if chance.random() < 0.1 else data
    Path("t.csv").write_bytes(_damaged(chance, data))
    for reading in chance.sample(READINGS, 3):
        yield f'load("t.csv", {reading})'


def _damaged(chance, data):
    data = bytearray(data)
    if data and chance.random() < 0.3:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data[: chance.randrange(len(data))] if data and chance.random() < 0.05 else data)


PIECES = ["```", "~~~tfsh when", "```tfsh setup", "#", "## ", "### Wrong", "{#a}", "> ", "- ", "    ", "===", "---"]
PIECES += ["<!--", "-->", "<div>", "\n", "\x0c", "\u2028", "\t", "[a]: b", "é", "\0", "\r"]
PIECES += ["{#b points=-1}", "### Hint"]


def lessons(chance, workspace):
    lines = (TESTS / "tutor/samples/format_v1.md").read_text(encoding="utf-8").split("\n")
    for _ in range(chance.randint(1, 4)):
        at, piece = chance.randrange(len(lines)), chance.choice(PIECES)
        changes = [[], [piece + lines[at]], [lines[at] + piece], [piece, lines[at]], [chance.choice(lines), lines[at]]]
        lines[at : at + 1] = chance.choice(changes)
    file = Path("lesson.md")
    file.write_bytes(_damaged(chance, "\n".join(lines).encode()))
    try:
        lesson = read_lesson(file)
        check_syntax(lesson, workspace.commands)
    except TfshError as error:
        assert "\nhelp: " in as_text(error.diagnostic), f"{error.name} lacks a help line"
        yield "refused"
        return
    copy = parse_lesson(students_text(lesson), file)
    assert [task.id for task in copy.tasks] == [task.id for task in lesson.tasks], "the students' copy lost a task"
    assert not any(task.solution or task.also_right for task in copy.tasks), "the students' copy holds an answer"
    yield from (code.text for code in lesson.tasks[0].setup)


MODEL = """
x = placeholder_with_default([[1., 2]], [?, 2], name="x"); w = var truncated_normal([2, 1], seed=1) name="w"
y = cond(reduce_sum(x) > 0, lambda: x @ w, lambda: x[:, :1]); train = adam(0.1).minimize(reduce_mean(square(y - 1)))
n = while_loop(lambda i: i < 3, lambda i: i + 1, [0], name="count")
"""


def graphdefs(chance, workspace):
    yield MODEL if chance.random() < 0.3 else chance.choice(_functions())[1].example
    message = protos.graph_def(workspace.context.graph)
    if not message.node:
        return
    file, message = chance.choice(["m.pb", "m.pb", "m.pbtxt"]), _rewired(chance, message)
    data = message.SerializeToString(deterministic=True) if file == "m.pb" else protos.proto_text(message).encode()
    Path(file).write_bytes(_damaged(chance, data))
    yield f'reset\nimport "{file}"\nimported = true'
    if "imported" not in workspace.names:
        assert not workspace.context.graph.operations, "a refused file left nodes behind"
        return
    yield from ("init", "ops", "draw", 'export "again.py"', 'export "again.pb"')
    if not any(op.type == "NextIteration" for op in workspace.context.graph.operations):  # It may well never end.
        yield "for op in get_default_graph().get_operations()[-4:] { try { run op, op.outputs }; inspect op }"
    compile(Path("again.py").read_bytes(), "again.py", "exec")
    assert outcome(workspace, 'reset\nimport "again.pb"') == "worked", "an exported graph does not import"


def _rewired(chance, message):
    """A copy in which a few nodes have taken a part from another node, or lost one."""
    copy = GraphDef.FromString(message.SerializeToString())
    for _ in range(chance.randint(1, 3)):
        one, other = chance.choice(copy.node), chance.choice(message.node)
        keys, theirs = sorted(one.attr), sorted(other.attr)
        match chance.randrange(8):
            case 0:
                one.op = chance.choice([other.op, "Unheard"])
            case 1 if one.input:
                one.input[chance.randrange(len(one.input))] = other.name + chance.choice(["", "", ":1"])
            case 2:
                one.input.append(chance.choice(["", "^", "^"]) + other.name)
            case 3 if keys:
                del one.attr[chance.choice(keys)]
            case 4 if keys and theirs:
                one.attr[chance.choice(keys)].CopyFrom(other.attr[chance.choice(theirs)])
            case 5 if keys:
                one.attr[chance.choice(keys)].i = chance.choice([-1, 0, 2, 2**40])
            case 6 if "value" in keys:
                one.attr["value"].tensor.tensor_shape.dim.add(size=chance.choice([-1, 0, 1, 2, 2**40]))
            case _:
                chance.shuffle(one.input)
    return copy


MAKERS = {maker.__name__: maker for maker in (programs, tables, lessons, graphdefs)}
