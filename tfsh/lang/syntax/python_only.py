"""Syntax errors in a pasted cell that only real Python can run."""

from __future__ import annotations

from tfsh.errors import TfshSyntaxError
from tfsh.lang.syntax.stop import Stop

AS_PYTHON = "to run it as it is, save it in a .py file: `tfsh FILE.py` runs that in real Python"

# Python's statements, and how the language does the same.
_STATEMENTS = {
    "class": "use functions, and keep related values in a dict",
    "finally": "put those statements after the `try`",
    "raise": 'stop with: assert false, "message"',
    "del": "bind the name to `none`; `undo` takes a statement back",
    **dict.fromkeys(("global", "nonlocal"), "return the new value, or keep it in a list or a dict"),
    "yield": "build a list, and return it",
    **dict.fromkeys(("async", "await"), "call the function directly"),
    **dict.fromkeys(("from", "import"), "leave this line out: `tf` and `np` are always there"),
}


def needs_python(stop: Stop) -> TfshSyntaxError | None:
    first, token = stop.first, stop.token
    if first is token and token.text in ("!", "%") and stop.following.type == "NAME":
        advice = "leave it out, or type it in your system's shell" if token.text == "!" else "leave it out"
        message = f"a line that starts with `{token.text}` is for a notebook, which needs real Python"
        return stop.error(message, f"{advice}; to negate, write `not`").note(AS_PYTHON)
    if first is token and token.text == "@":
        what, advice = "a decorator", "leave this line out: a function on tensors always builds a graph"
    elif first.type == "DEF" and ((token.text == ":" and stop.in_brackets) or stop.starts_with("->")):
        what, advice = "a function with types", "write it without types: def name(a, b):"
    elif first.type == "IMPORT" or (first.text in _STATEMENTS and first.type == "NAME" and len(stop.statement) <= 1):
        what, advice, token = f"this `{first.text}` statement", _STATEMENTS[first.text], first
    elif token.text in _STATEMENTS and stop.previous.type == "BLOCK_END":
        what, advice = f"this `{token.text}` statement", _STATEMENTS[token.text]
    else:
        return None
    return stop.error(f"{what} needs real Python", advice, token).note(AS_PYTHON)


def looks_like_python(stop: Stop) -> bool:
    """The language needs no imports, so a program that has some was written for Python."""
    return any(token.type in ("IMPORT", "FROM") for token in stop.layout.tokens)
