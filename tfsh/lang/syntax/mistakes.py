"""Says what is wrong with a program that does not parse, in the program's terms and not the parser's.

Each rule looks at the place where the parser stopped, and gives an error if it knows the mistake.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection

from tfsh.errors import Source, TfshSyntaxError
from tfsh.lang.syntax import habits, indentation, python_only
from tfsh.lang.syntax.layout import HEADERS, STATEMENT_ENDS, LaidOutTokens
from tfsh.lang.syntax.stop import Stop
from tfsh.lang.syntax.tree import Node
from tfsh.lang.syntax.words import CLOSERS

_LOOK_ALIKES = {
    **dict.fromkeys("“”„″«»", '"'), **dict.fromkeys("‘’‚′´`", "'"), **dict.fromkeys("−–—‐‑", "-"),
    "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "…": "...", "²": " ** 2", "³": " ** 3",
}  # fmt: skip
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "@=")
_ENDS = ("NEWLINE", "SEMICOLON", "BLOCK_END", "$END")


def syntax_error(source: Source, layout: LaidOutTokens, token: Node, expected: Collection[str]) -> TfshSyntaxError:
    stop = Stop(source, layout, token, expected)
    rules = (
        _indentation,
        _look_alike,
        python_only.needs_python,
        habits.comment,
        _open_string,
        *habits.RULES,
        _brackets,
        _reserved_word,
        _short_form,
        _missing_block,
        _misplaced,
    )
    error = next(filter(None, (rule(stop) for rule in rules)), None) or _anything_else(stop)
    is_pythons_too = token.type in indentation.FAULTS or error.notes
    return error.note(python_only.AS_PYTHON) if python_only.looks_like_python(stop) and not is_pythons_too else error


def _indentation(stop: Stop) -> TfshSyntaxError | None:
    if stop.token.type == indentation.NO_BODY:
        return stop.error("no indented line follows this colon", "indent the block's lines; an empty one holds `pass`")
    if stop.token.type not in indentation.FAULTS:
        return None
    advice = "start it exactly under the lines of the block that it belongs to"
    if re.search(r"(?m)^ *\t", stop.source.text) and re.search(r"(?m)^\t* ", stop.source.text):
        advice += "; some lines here are indented with tabs and some with spaces, so use only one of the two"
    if stop.token.type == indentation.TOO_DEEP:
        return stop.error("this line is indented further, and the line before opens no block", advice)
    return stop.error("this line's indentation matches no block around it", advice)


def _plain(character: str) -> str:
    is_wide = "\uff01" <= character <= "\uff5e"
    return unicodedata.normalize("NFKC", character) if is_wide else _LOOK_ALIKES.get(character, character)


def _look_alike(stop: Stop) -> TfshSyntaxError | None:
    text = stop.token.text
    if stop.token.type != "STRAY" or _plain(text) == text:
        return None
    name = "a curly quote" if _plain(text) in "\"'" and text not in "`´" else f"a {unicodedata.name(text).lower()}"
    line = "".join(map(_plain, stop.span.line_text)).strip()
    return stop.error(
        f"{text} is {name}, as slides and word processors write; a program needs {_plain(text).strip()}",
        f"write: {line}",
    )


def _open_string(stop: Stop) -> TfshSyntaxError | None:
    if stop.token.type != "OPEN_STRING":
        return None
    text = stop.token.text
    quote = text[:3] if text[:3] == text[0] * 3 else text[0]
    if any(_plain(character) == quote for character in text[1:] if character != quote):
        return stop.error(
            "this string ends with a curly quote, which does not close it", f"end it with a straight {quote}"
        )
    if quote == "'" and stop.previous.end == stop.token.start and stop.previous.type == "NAME":
        return stop.error(
            "a `'` starts a string, and cannot be part of a name",
            f"write {stop.previous.text}_new; transpose(a) transposes",
        )
    return stop.error("this string is never closed", f"end it with {quote}" + " on the same line" * (len(quote) == 1))


def _brackets(stop: Stop) -> TfshSyntaxError | None:
    token, opener = stop.token, stop.open[-1] if stop.open else None
    if opener is None or (opener.type == "BLOCK_START" and token.type in ("RPAR", "RSQB")):
        if token.type in ("RPAR", "RSQB", "RBRACE"):
            return stop.error(f"this `{token.text}` closes nothing", stop.rewritten(token, ""))
        return None
    closer, opened = CLOSERS[opener.text], stop.span_of(opener)
    is_closer = token.text in CLOSERS.values()
    if is_closer and token.text != closer and opened.line == stop.span.line:
        error = stop.error(
            f"the `{opener.text}` is still open at this `{token.text}`", f"close it first, with `{closer}`"
        )
        return error.at(opened, "opened here").at(stop.span, f"`{closer}` is needed before this")
    starts_line = "\n" in stop.source.text[stop.previous.end : token.start] and opener.type != "BLOCK_START"
    if opener not in stop.layout.unclosed or not (token.type == "$END" or starts_line or is_closer):
        return None
    if opener.type == "BLOCK_START":
        return stop.error("the block that opens here is never closed", "end it with `}`", opener)
    last = stop.previous
    advice = stop.rewritten(last, stop.span_of(last).text + closer) if last.text != "," else f"end it with `{closer}`"
    return stop.error(f"the `{opener.text}` opened on line {opened.line} is never closed", advice, opener)


def _reserved_word(stop: Stop) -> TfshSyntaxError | None:
    token, previous = stop.token, stop.previous
    is_bound = token.text in _ASSIGNMENTS or (token.type == "IN" and stop.first.type == "FOR")
    is_used = previous.type in ("VAR", "CONST", "PLACEHOLDER") and token.text in (",", ")", "]", ".")
    if _is_reserved(previous) and (is_bound or is_used) and not (previous.type == "FOR" and token.type == "IN"):
        word = previous
    elif _is_reserved(token) and "NAME" in stop.expected and _stands_as_name(stop):
        word = token
    else:
        return None
    message = f"`{word.text}` is a reserved word, so it cannot be a name"
    return stop.error(message, stop.rewritten(word, f"my_{word.text}"), word)


def _is_reserved(token: Node) -> bool:
    return token.text.isidentifier() and token.type not in ("NAME", "WORD") and not token.type.endswith("COMMAND")


def _stands_as_name(stop: Stop) -> bool:
    if stop.following.text == "=" or stop.previous.type in ("DEF", "AS", "CATCH", "LAMBDA"):
        return True
    return stop.first.type in ("DEF", "FOR") and stop.following.text in (",", ")", "in")


def _short_form(stop: Stop) -> TfshSyntaxError | None:
    token, previous = stop.token, stop.previous
    if previous.type == "PLACEHOLDER" or (previous.type == "NAME" and stop.before(2).type == "PLACEHOLDER"):
        return stop.error(
            "a placeholder needs a dtype, and then perhaps a shape", "write: x = placeholder f32[?, 3]", previous
        )
    if previous.type == "DTYPE" and token.text == "(":
        return stop.error("a shape goes in square brackets", f"write: {previous.text}[?, 3]")
    if previous.type in ("FEED", "DO") and token.type in _ENDS:
        return stop.error(f"nothing follows `{previous.text}`", "write: run z feed x=3 do update", previous)
    if previous.type in ("CONST", "VAR") and token.type in _ENDS:
        return stop.error(f"`{previous.text}` needs a value", f"write: a = {previous.text} 3.0", previous)
    after_value = stop.before(2).type in ("DTYPE", "NUMBER", "RSQB", "RPAR", "NAME")
    if (
        previous.type == "NAME"
        and after_value
        and "EQUAL" in stop.expected
        and stop.holds("CONST", "VAR", "PLACEHOLDER")
    ):
        advice = 'a dtype such as f32 may follow the value, and then options such as name="a"'
        return stop.error(f"`{previous.text}` is neither a dtype nor an option", advice, previous)
    if token.type in ("VAR", "RUN", "LAMBDA") and "NUMBER" in stop.expected:
        message = f"`{token.text}` takes everything to its right, so here it needs parentheses"
        return stop.error(message, f"write ({token.text} ...), or bind it to a name on the line before")
    if token.type in ("FEED", "DO") and not stop.holds("RUN", "RUN_COMMAND"):
        return stop.error(f"`{token.text}` is a part of a `run`", _with_run(stop))
    return None


def _with_run(stop: Stop) -> str:
    """Help for `print y feed x=3`, `image y feed x=3`, `z = y feed x=3` and `y feed x=3`."""
    words = stop.statement
    is_operand = stop.first.type == "PRINT" or stop.first.type.endswith("COMMAND")
    start = 2 if len(words) > 1 and words[1].text == "=" else int(is_operand)
    if (
        stop.in_brackets
        or stop.in_header
        or start >= len(words)
        or "\n" in stop.source.text[stop.first.start : stop.token.start]
    ):
        return "write: run z feed x=3 do update"
    rest = stop.rest_of_line(words[start])
    return stop.rewritten(rest, f"(run {rest.text})" if start == 1 else f"run {rest.text}")


def _missing_block(stop: Stop) -> TfshSyntaxError | None:
    first, token = stop.first, stop.token
    if first is token or first.type not in HEADERS or stop.in_brackets:
        return None
    if first.type == "DEF" and "LPAR" in stop.expected and len(stop.statement) == 2:
        return stop.error(
            "a function's name is followed by parentheses", f"write: def {stop.previous.text}() {{ ... }}"
        )
    if first.type == "FOR" and "IN" in stop.expected and not stop.holds("IN"):
        return stop.error("`for` needs `in` and something to go through", "write: for i in range(10) { ... }")
    if token.type == "BLOCK_START" or "BLOCK_START" not in stop.expected:
        return None
    if first.type == "ELSE" and token.type not in _ENDS and re.search("[{:]", stop.span.line_text[stop.span.column :]):
        return stop.error("`else` takes no condition", stop.rewritten(first, "elif"))
    head = stop.source.text[first.start : stop.previous.end]
    return stop.error(f"`{first.text}` needs a block, after a colon or in braces", f"write: {head}:")


def _misplaced(stop: Stop) -> TfshSyntaxError | None:
    token = stop.token
    if token.type in ("ELSE", "ELIF", "CATCH", "EXCEPT") and stop.previous.type in STATEMENT_ENDS:
        owner = "if" if token.type in ("ELSE", "ELIF") else "try"
        advice = f"put it right after the block of its `{owner}`, and indent it as far as that word"
        if not stop.source.text[: token.start].strip():
            advice += f"\nthe prompt runs a block when it ends, so keep `{token.text}` on the line of its `}}`"
        return stop.error(f"this `{token.text}` follows no `{owner}` block", advice)
    if token.type == "PRINT" or token.type == "ASSERT":
        return stop.error(
            f"`{token.text}` is a statement, and gives no value", "put it on a line of its own, or after `;`"
        )
    is_cut_short = token.type in _ENDS or token.text in (")", "]", "for")
    if is_cut_short and "ELSE" in stop.expected and "NEWLINE" not in stop.expected and stop.holds("IF"):
        return stop.error("this choice has an `if` and no `else`", "write `a if c else b`; a filter follows the `for`")
    if token.type == "STRAY":
        name = unicodedata.name(token.text, f"U+{ord(token.text):04X}").lower()
        advice = "a `\\` continues a line only at its very end" if token.text == "\\" else stop.rewritten(token, "")
        return stop.error(f"this character ({name}) has no meaning outside a string", advice)
    return None


def _anything_else(stop: Stop) -> TfshSyntaxError:
    token, previous = stop.token, stop.previous
    shown, before = stop.brief(token), stop.brief(previous)
    if previous.type == "DOT":
        return stop.error("a name must follow this dot", "write an attribute, as in x.shape", previous)
    if token.type in (*_ENDS, "BLOCK_START"):
        advice = "finish it; to go on in the next line, put the expression in parentheses or end this line with \\"
        return stop.error(f"the statement stops short after {before}", advice, previous)
    if previous.type == "BLOCK_END":
        if token.text in ("elseif", "elsif"):
            return stop.error(f"tfsh has no `{token.text}`", stop.rewritten(token, "elif"))
        return stop.error(f"{shown} cannot follow a block", "start a new line after the `}`, or write `;` there")
    if previous.type in STATEMENT_ENDS:
        advice = "to go on from the line before, put the whole expression in parentheses"
        return stop.error(f"a statement cannot start with {shown}", advice)
    if "COMMA" not in stop.expected and "NUMBER" in stop.expected:
        return stop.error(f"a value is missing between {before} and {shown}", "put one there, or remove one of the two")
    if not (token.text[0].isalnum() or token.type in ("STRING", "NAME")):
        return stop.error(f"{shown} cannot follow {before}", "remove it, or look for a missing bracket before it")
    text = stop.span.text
    if previous.type == "NUMBER" and previous.end == token.start:
        return stop.error(
            f"nothing joins {before} and {shown}",
            stop.rewritten(token, f" * {text}") + "\na name cannot start with a digit",
        )
    if stop.in_brackets:
        return stop.error(
            f"a comma or an operator is missing before {shown}",
            stop.rewritten(previous, stop.span_of(previous).text + ","),
        )
    return habits.two_words(stop) or stop.error(
        f"nothing joins {before} and {shown}", "put an operator or a comma between them, or `;` between two statements"
    )
