"""tfsh's report for an error that a Python program did not catch: the program's own line, and none of our frames."""

from __future__ import annotations

import builtins
import linecache
import traceback
from types import FrameType

from tfsh import limits
from tfsh.diagnosis.pointing import point
from tfsh.errors import LimitError, Span, TfshError, TfshSyntaxError, internal_error
from tfsh.graph.nodes import Node
from tfsh.graph.wording import nearest
from tfsh.lang.hints.names import did_you_mean
from tfsh.lang.host.errors import from_python
from tfsh.v1 import misnamed, naming, operands, sites
from tfsh.v1.elsewhere import not_in_a_browser
from tfsh.v1.spelling import in_python

_MOST_CALLS_SHOWN = 3
_DOCUMENTED = "this error comes from Python or from a library"
if not limits.IN_BROWSER:
    _DOCUMENTED += "; --debug shows the whole traceback"


def as_error(exception: Exception) -> TfshError:
    """The same error if it is tfsh's own, placed in the program. A Python exception keeps its kind and its words."""
    places = _places(exception)
    naming.name_nodes(frame for frame, _ in places)
    if isinstance(exception, TfshError):
        error = exception
    elif isinstance(exception, SyntaxError):
        error = _syntax_error(exception, is_main=not places)
    elif _is_our_fault(exception):
        error = internal_error(exception)
    else:
        error = _from_python(exception, places[-1] if places else None)
    if places:
        mentions = operands.mentions(*places[-1])
        error = operands.rebound(error, places[-1][1], mentions) or error
        if error.span is not None and error.span.source is not places[-1][1].source:
            error.at(places[-1][1], "in this call")
        point(error, places[-1][1], mentions)
        callers = list(dict.fromkeys(span for _, span in places[:-1] if span != places[-1][1]))
        for span in [*callers[:1], *callers[1:][1 - _MOST_CALLS_SHOWN :]][::-1]:
            error.at(span, "in this call")
    spelt = in_python(error.diagnostic._replace(span=places[-1][1] if places else error.span))
    error.help, error.suggestion = spelt.help, spelt.suggestion
    if isinstance(exception, TfshError):  # The words of any other exception are not ours.
        error.message, error.notes = spelt.message, list(spelt.notes)
    _note_cause(error, exception)
    return error


def _places(exception: BaseException) -> list[tuple[FrameType, Span]]:
    """The program's frames that the exception passed through, the outermost first."""
    found, link = [], exception.__traceback__
    while link is not None:
        if span := sites.site_of(link.tb_frame, link.tb_lasti):
            found.append((link.tb_frame, span))
        link = link.tb_next
    return found


def _is_our_fault(exception: Exception) -> bool:
    """Whether it came out of the core. This front end's own extras, such as `gfile`, let Python's errors through."""
    for frame, _ in reversed(list(traceback.walk_tb(exception.__traceback__))):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("tfsh.") or sites.site_of(frame):
            is_core = module.startswith("tfsh.") and not module.startswith("tfsh.v1.")
            return is_core and not isinstance(exception, RecursionError | MemoryError)
    return False


def _from_python(exception: Exception, place: tuple[FrameType, Span] | None) -> TfshError:
    message = str(exception).strip() or "it gave no message"
    error = TfshError("python-error", message, help=_DOCUMENTED)
    if limits.IN_BROWSER and (refusal := not_in_a_browser(exception)):
        error = refusal
    elif isinstance(exception, MemoryError):
        error = from_python(exception)
    elif isinstance(exception, RecursionError):
        error = LimitError("too-deep", message, help="give the function a case in which it does not call itself")
    elif isinstance(exception, NameError) and exception.name and place:
        error = TfshError("unknown-name", message)
        error.help = _for_name(error, exception.name, *place)
    elif isinstance(exception, AttributeError) and exception.name and place:
        error = TfshError("unknown-attribute", message, help=_for_attribute(exception.obj, exception.name, place[1]))
    elif isinstance(exception, ModuleNotFoundError):
        error.help = "put that module beside the program, or install its package where tfsh is installed"
    error.kind = type(exception).__name__  # type: ignore[misc]
    error.notes += getattr(exception, "__notes__", ())
    return error


def _for_name(error: TfshError, name: str, frame: FrameType, span: Span) -> str:
    if name in ("tf", "np"):
        return f"begin the file with: import {'tensorflow' if name == 'tf' else 'numpy'} as {name}"
    if advice := misnamed.for_name(name, span.source):
        return advice
    meant = nearest(name, [*frame.f_locals, *frame.f_globals, *vars(builtins)])
    return did_you_mean(error, span, meant) if meant and span.text == name else "give it a value on an earlier line"


def _for_attribute(owner: object, name: str, span: Span) -> str:
    known = [each for each in dir(owner) if not each.startswith("_")]
    if isinstance(owner, Node):
        from tfsh.lang.attributes import attribute_names
        from tfsh.lang.hints.attributes import unknown_attribute

        return unknown_attribute(owner, name, attribute_names(owner), span).help
    if owner is None:
        return "a function with no `return` gives None, and so does the run of an operation"
    meant = nearest(name, known)
    return f"did you mean `{meant}`?" if meant else "dir() of a value lists its attributes"


def _syntax_error(fault: SyntaxError, is_main: bool) -> TfshError:
    advice = "look at this line and the one before it, for a missing colon, comma, bracket or quote"
    if isinstance(fault, IndentationError):
        advice = "indent the lines of a block alike, with four spaces and no tabs"
    elif "Missing parentheses" in fault.msg:
        advice = "this is Python 2; in Python 3, print is a function, so its values go in parentheses"
    error = TfshSyntaxError("python-error", fault.msg, help=advice)
    error.kind = type(fault).__name__  # type: ignore[misc]
    linecache.checkcache(fault.filename)
    if text := "".join(linecache.getlines(fault.filename or "")):
        source = sites.source_of(text, fault.filename or "")
        line = sites.line_span(source, max(fault.lineno or 1, 1))
        start = min(line.start - line.column + max(fault.offset or 1, 1), line.end)
        length = (fault.end_offset or 0) - (fault.offset or 0) if fault.end_lineno == fault.lineno else 1
        error.span = Span(source, start, min(start + max(length, 1), len(text)))
        return (is_main and misnamed.for_syntax(error.span, fault)) or error
    return error


def _note_cause(error: TfshError, exception: BaseException) -> None:
    """An error that the program was handling when this one came."""
    cause = exception.__cause__ or (None if exception.__suppress_context__ else exception.__context__)
    if cause is not None and cause is not exception and (places := _places(cause)) and error.name != "internal":
        kind = getattr(cause, "kind", type(cause).__name__)
        error.note(f"it followed this error at {places[-1][1]}: {kind}: {cause}")
