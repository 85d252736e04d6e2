"""The words in a folded box, which stands for many nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from tfsh.display.brief import shell_name, some_of
from tfsh.display.diagram.groups import Group, common_scope
from tfsh.display.learning.names import gradient_name
from tfsh.display.view import NAME, OP, QUIET, TYPE, VARIABLE, Line, clip, escape, width_of
from tfsh.graph.aliases import is_global_name
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, stored_by, variables_among
from tfsh.graph.wording import counted, first_few

_LONGEST_TYPE = 24
_LONGEST_LINK = 36
_MOST_LINKS = 14  # lines of a chain
_MOST_TYPES = 4


def global_name(op: Operation) -> str:
    """A node's shell name, unless that was only a function's local name."""
    variable = stored_by(op)
    nodes: list[Node] = [op, *op.outputs, *([variable] if variable else [])]
    return shell_name(op) if any(node.superseded or is_global_name(node) for node in nodes) else ""


def type_label(tensor: Tensor) -> str:
    return clip(tensor.type_text.replace(", ", ","), _LONGEST_TYPE)


def title(group: Group) -> str:
    if group.kind == "chain":
        last = group.parts[-1]
        return title(last) if last.is_folded else global_name(last.ops[0]) or escape(last.name)
    if group.kind == "stretch":
        return escape(f"{group.ops[0].name}…")
    if group.kind in ("layer", "repeat"):
        return global_name(group.steps[-1]) or escape(group.steps[-1].name)
    return escape(group.name + "/")


def caption(group: Group) -> list[Line]:
    if group.kind == "chain":
        return _chain(group)
    size: Line = [(counted(len(group.ops), "node"), QUIET)]
    if group.kind == "stretch":
        commonest = [f"{count:,} {name}" for name, count in Counter(op.type for op in group.ops).most_common(3)]
        span = escape(f"{group.ops[0].name} … {max(group.ops, key=lambda op: op.id).name}")
        lines = [_names(group), size, [(span, "")], *([(text, QUIET)] for text in commonest)]
    elif group.kind == "gradients":
        lines = [_names(group), [(_work(group), OP)], size, [(_slopes(group), NAME)]]
    elif group.kind == "update":
        lines = [_names(group), [(_work(group), OP)], size, [(_changed(group), VARIABLE)]]
    else:
        lines = [_names(group), [(_work(group), OP)], [(_listed(_variables(group.ops)), VARIABLE)]]
        lines.insert(2, [("a loop" * any(op.op_def.role == "loop_cond" for op in group.ops), QUIET)])
        lines += [size] if group.kind == "scope" and not width_of(lines[-1]) else []
    return [line for line in lines if width_of(line)]


def _names(group: Group) -> Line:
    names = [name for op in group.steps if (name := global_name(op)) and not name.startswith("old ")]
    return [(some_of(list(dict.fromkeys(names)), 2), NAME)]


def _work(group: Group) -> str:
    """Its scope, or else the types of its steps."""
    if group.kind not in ("layer", "repeat", "node"):
        return title(group)
    steps = group.steps
    types = list(dict.fromkeys(op.type for op in steps))
    text = " ".join(types if len(types) <= _MOST_TYPES else [*types[: _MOST_TYPES - 2], "…", steps[-1].type])
    if scope := common_scope(steps):
        text = escape(scope + "/") if len(steps) > 1 else escape(steps[0].name)
    return f"{text} × {group.times:,}" if group.kind == "repeat" else text


def _variables(ops: Iterable[Operation]) -> list[Variable]:
    return sorted(variables_among(ops), key=lambda variable: variable.op.id)


def _listed(variables: list[Variable]) -> str:
    names = [escape(each.alias or each.op.name.rpartition("/")[2]) for each in variables]
    return ", ".join(names) if len(set(names)) == len(names) <= 4 else counted(len(names), "variable")


def _slopes(group: Group) -> str:
    """The gradients for variables, or else for the earliest tensor, at which the walk ended."""
    found = [(of, op) for op in group.ops if op.derivative and (of := op.derivative.tensor) is not None]
    found.sort(key=lambda pair: pair[0].op.id)
    wanted = [pair for pair in found if pair[0].variable] or [pair for pair in found if pair[0] is found[0][0]]
    slopes = (gradient_name(tensor).removeprefix("part of ") for _, op in wanted for tensor in op.outputs)
    return first_few(list(dict.fromkeys(filter(None, slopes))), 1)


def _changed(group: Group) -> str:
    own = set(group.ops)
    refs = (tensor for op in group.steps for tensor in op.inputs if tensor.dtype.is_ref and tensor.op not in own)
    variables = _variables(dict.fromkeys(tensor.op for tensor in refs))
    return f"changes {_listed(variables)}" if variables else ""


def _chain(group: Group) -> list[Line]:
    half = _MOST_LINKS // 2
    hidden = group.parts[half : 1 - half] if len(group.parts) > _MOST_LINKS else []
    parts = [part for part in group.parts if part not in hidden]
    links = [_link(part) for part in parts]
    widest = max(map(width_of, links))
    lines = [
        [*link, (" " * (widest + 2 - width_of(link)), ""), ("".join(map(type_label, part.steps[-1].outputs[:1])), TYPE)]
        for link, part in zip(links, parts, strict=True)
    ]
    if hidden:
        lines.insert(half, [(f"… {len(hidden):,} more", QUIET)])
    return lines


def _link(part: Group) -> Line:
    names = _names(part)
    line = [*names, ("  ", "")] if width_of(names) else []
    return [*line, (clip(_work(part), max(_LONGEST_LINK - width_of(line), _LONGEST_TYPE)), OP)]
