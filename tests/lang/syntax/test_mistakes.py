"""Syntax errors name the cause, and give the line as it should be."""

import pytest


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("for i in range(3)\n    print(i)", "colon", "for i in range(3):"),
        ("for i in range(3):\nprint(i)", "no indented line", "`pass`"),
        ("if a:", "no indented line", "`pass`"),
        ("if a:\n  b\n    c", "indented further", "exactly under"),
        ("if a: b\n  c", "indented further", "exactly under"),
        ("if a:\n    b\n  c", "matches no block", "exactly under"),
        ("if a:\n\tif b:\n\t\tc\n    else:\n\t\td", "matches no block", "tabs"),
        ("if x > 0: { print x }", "not both", "if x > 0 { print x }"),
        ("if a:\n  b\nelse c:\n  d", "no condition", "elif c:"),
        ("if a:\n  b)", "closes nothing", "b"),
        ("if a +:\n  b", "stops short", "finish"),
        ("y = x ^ 2", "power", "y = x ** 2"),
        ("if a && b { 1 }", "`and`", "if a and b { 1 }"),
        ("i++", "`++`", "i += 1"),
        ("x = 1 // don't", "comment", "x = 1 # don't"),
        ("from x import y", "always there", "leave"),
        ("import pandas as pd", "cannot import", "load("),
        ("if x = 3 { 1 }", "comparison", "if x == 3 { 1 }"),
        ("for g, var in gs { 1 }", "`var` is a reserved", "for g, my_var in gs"),
        ("string = 'a'", "`string` is a reserved", "my_string"),
        ("run = 1", "`run` is a reserved", "my_run"),
        ("m = const [[1, 2], [3, 4]\nrun m", "opened on line 1", "[[1, 2], [3, 4]]"),
        ("m = f(1, [2, 3)", "still open", "`]`"),
        ("if x { print 1", "never closed", "`}`"),
        ("x = 1)", "closes nothing", "x = 1"),
        ('print "abc', "never closed", '"'),
        ("print “hello”", "curly quote", 'print "hello"'),
        ("x = 3 − 2", "minus sign", "x = 3 - 2"),
        ("x = placeholder [?, 3]", "needs a dtype", "f32[?, 3]"),
        ("a = 1 + var 0", "parentheses", "(var ...)"),
        ("source ./m.tfs", "quotes", 'source "./m.tfs"'),
        ("X = load(2020.csv)", "quotes", 'load("2020.csv")'),
        ("y = 2x", "nothing joins", "y = 2 * x"),
        ("y = relu x", "parentheses", "y = relu(x)"),
        ("prnt x", "`prnt`", "print x"),
        ("run z x=3", "`feed`", "feed x=3"),
        ("run z, feed_dict={x: 3}", "`feed`", "run z feed {x: 3}"),
        ("[run a, run b]", "inside another", "run a, b"),
        ("x = 1\nexcept: 2", "follows no `try`", "its `try`"),
        ("try: 1\nexcept ValeuError: 2", "no kind of error", "ValueError"),
        ("if a { 1 } else b { 2 }", "no condition", "elif b"),
        ("x = 1 +", "stops short", "parentheses"),
        ("break", "not inside a loop", "`for`"),
        ("for i in x { def f() { continue } }", "not inside a loop", "`for`"),
        ("return 1", "`def`", "quit"),
        ("f(a=1, 2)", "follows one with a name", "first"),
        ("f(a=1, a=2)", "twice", "remove"),
        ("def f(a=1, b) { }", "`b`", "defaults last"),
        ("x.shape = 1", "attribute", "set_shape"),
        ("a + b = 1", "assigned to", "=="),
        ('g = const 9.8, name="g"', "no comma", 'g = const 9.8 name="g"'),
        ('w = var 1.0, name="a, b=1", trainable=false', "no comma", 'w = var 1.0 name="a, b=1" trainable=false'),
        ("const a = 3", "name comes first", "a = const 3"),
        ("image y feed x=1", "part of a `run`", "image (run y feed x=1)"),
        ("z = y + 1 feed x=1", "part of a `run`", "z = run y + 1 feed x=1"),
        ("y feed x=1", "part of a `run`", "write: run y feed x=1"),
        ("else { 1 }", "follows no `if`", "keep `else` on the line of its `}`"),
        ("007", "number", "7"),
        ('f"{x"', "never closed", "{{"),
        ('"C:\\users"', "backslash", "/"),
    ],
)
def test_the_cause_and_the_fix(error_of, text, cause, fix):
    error = error_of(text)
    assert error.kind == "SyntaxError"
    assert cause in error.message
    assert fix in error.help


def test_nothing_runs_before_a_syntax_error(error_of, stdout):
    assert error_of('print "first"\nif false { f"{1 +}" }').span.line == 2
    assert stdout.getvalue() == ""
