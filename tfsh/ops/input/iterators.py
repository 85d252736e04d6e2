"""The op types of iterators. An iterator's place in its dataset lives in the session, as a variable's value does."""

from __future__ import annotations

from typing import Any

from tfsh.diagnosis.reading import may_repeat, method_call, names_bound
from tfsh.errors import FailedPreconditionError, InsertBefore, InvalidArgumentError, OutOfRangeError
from tfsh.graph.current import current
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import counted
from tfsh.ops.core.boxes import boxed
from tfsh.ops.input.handles import OUTPUTS, SHARING, Element, Stream, input_op, one, type_text
from tfsh.ops.input.recipes import first_of


class Cursor:
    """An iterator in one session."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.stream: Stream | None = None
        self.given = 0

    def __repr__(self) -> str:
        return "<iterator>"


def _iterator(xp: Namespace, *, op: Operation, state: dict[str, Any]) -> Array:
    if "handle" not in state:
        cursor = Cursor(op)
        if factory := op.attrs.get("dataset_factory"):
            session = state["session"]
            captured = session.inner_run(op.graph, (), list(factory.captured))()
            cursor.stream = factory.bind(session)(*captured)[0].item().start(False)
        state["handle"] = boxed(cursor)
    return state["handle"]


def _make_iterator(xp: Namespace, dataset: Array, iterator: Array) -> tuple[()]:
    cursor = iterator.item()
    cursor.stream, cursor.given = dataset.item().start(False), 0
    return ()


def _not_started(iterator: Operation) -> FailedPreconditionError:
    starters = [op for op in iterator.outputs[0].users if op.kind is MAKE_ITERATOR]
    start = starters[0].alias if starters else ""
    if starters and starters[0].site == iterator.site:
        start = next((f"{name}.initializer" for name in names_bound(iterator.site)), "")
    advice = f"`{start}`" if start else "its `initializer`, or what its `make_initializer` gives,"
    error = FailedPreconditionError(
        "uninitialized-iterator",
        "this iterator has not been initialized in this session, so it has no dataset to read",
        help=f"an iterator is no variable, and has an initializer of its own: run {advice} first",
    ).at(iterator.site, "the iterator was made here")
    if start and (run := current().site) and not may_repeat(run):
        session, method = method_call(run)
        error.suggest(InsertBefore(run, f"{session}.run({start})" if method == "run" else f"run {start}"))
    return error


def _get_next(xp: Namespace, iterator: Array) -> Element:
    cursor = iterator.item()
    if cursor.stream is None:
        raise _not_started(cursor.op)
    element = next(cursor.stream, None)
    if element is None:
        again = "put `.repeat()` on the dataset" if "dataset_factory" in cursor.op.attrs else "initialize it again"
        advice = f"catch this error to end the epoch; for another pass, {again}"
        error = OutOfRangeError("end-of-input", "End of sequence", help=advice)
        raise error.note(f"the iterator has given {counted(cursor.given, 'element')}, and its dataset has no more")
    cursor.given += 1
    return element


def _from_string(xp: Namespace, string_handle: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    name = one(string_handle, "an iterator's handle").decode(errors="replace")
    named = op.graph.by_name.get(name)
    is_iterator = named is not None and named.op_def in (ITERATOR, ONE_SHOT)
    if named is None or not is_iterator or "handle" not in state["session"].state(named):
        message = f"{name!r:.60} is not the handle of an iterator in this session"
        raise InvalidArgumentError("bad-feed", message, help="feed what a run of `iterator.string_handle()` gave")
    wanted, found = ((each.attrs["output_types"], each.attrs["output_shapes"]) for each in (op, named))
    if wanted[0] != found[0] or not all(map(Shape.fits, wanted[1], found[1])):
        message = f"this handle's iterator gives {type_text(*found)}, and {type_text(*wanted)} is needed"
        raise InvalidArgumentError("structure-mismatch", message, help="give all the datasets the same structure")
    return state["session"].state(named)["handle"]


_EXAMPLE = first_of("data.Dataset.range(3)")
_BY_HANDLE = (
    "which = placeholder string[]\nn = data.Iterator.from_string_handle(which, i64).get_next()\n"
    "handle = run data.Dataset.range(5, 9).make_one_shot_iterator().string_handle()\nrun n feed which=handle"
)

ITERATOR = input_op(
    "IteratorV2",
    "-> handle: resource",
    {"shared_name": Attr("string"), "container": Attr("string"), **OUTPUTS},
    _iterator,
    "Keeps a place in a dataset, once it has been initialized.",
    _EXAMPLE,
)
ONE_SHOT = input_op(
    "OneShotIterator",
    "-> handle: resource",
    {"dataset_factory": Attr("func"), **OUTPUTS, **SHARING},
    _iterator,
    "Keeps a place in a dataset, which it goes through once in each session.",
    "n = data.Dataset.range(3).make_one_shot_iterator().get_next()\nrun n\nrun n",
)
MAKE_ITERATOR = input_op(
    "MakeIterator",
    "dataset: variant, iterator: resource ->",
    {},
    _make_iterator,
    "Puts an iterator at the start of a dataset.",
    _EXAMPLE,
)
GET_NEXT = input_op(
    "IteratorGetNext",
    "iterator: resource -> components: output_types",
    OUTPUTS,
    _get_next,
    "Gives an iterator's next element, and moves it on.",
    _EXAMPLE,
    shape=lambda op: op.attrs["output_shapes"],
)
TO_STRING_HANDLE = input_op(
    "IteratorToStringHandle",
    "resource_handle: resource -> string_handle: string",
    {},
    lambda xp, iterator: boxed(iterator.item().op.name.encode()),
    "Gives a string that stands for an iterator.",
    _BY_HANDLE,
)
FROM_STRING_HANDLE = input_op(
    "IteratorFromStringHandleV2",
    "string_handle: string -> resource_handle: resource",
    OUTPUTS,
    _from_string,
    "Gives the iterator that a string stands for.",
    _BY_HANDLE,
)
