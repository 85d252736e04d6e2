"""Find a model's layers in its graph, whether a library call or the program's own arithmetic made them.

A layer begins where a weight meets data, as in `x @ W`. It takes in what is then added to that product, the
activation that follows, and the rest of the library call that it stands in.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from posixpath import commonpath, dirname

from tfsh.display.learning.names import distinct_name, shortened
from tfsh.display.view import escape
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.arranging import TRANSPOSE
from tfsh.ops.arrays.gathers import GATHER, OLD_GATHER
from tfsh.ops.arrays.shapes import EXPAND_DIMS, RESHAPE, SQUEEZE
from tfsh.ops.arrays.splits import SPLIT
from tfsh.ops.control.branches import REF_SWITCH, SWITCH
from tfsh.ops.control.frames import ENTER
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.math.arithmetic import ADD, ADD_N, SUB
from tfsh.ops.math.imported_arithmetic import ADD_V2
from tfsh.ops.nn.biases import BIAS_ADD
from tfsh.ops.nn.pooling import AVG_POOL, MAX_POOL

POOLS = (MAX_POOL, AVG_POOL)
LOOKUPS = (OLD_GATHER, GATHER)
# These hand on the numbers of their first input, at most in another arrangement.
REARRANGING = (IDENTITY, RESHAPE, EXPAND_DIMS, SQUEEZE, TRANSPOSE, CAST, ENTER, SWITCH, REF_SWITCH)
_SUMS = (ADD, ADD_V2, ADD_N, BIAS_ADD)


class ModelLayer:
    def __init__(self) -> None:
        self.name = ""
        self.variables: list[Variable] = []
        self.ops: list[Operation] = []
        self.uses: list[Operation] = []  # the nodes at which its variables meet data
        self.output: Tensor

    @property
    def activations(self) -> list[Operation]:
        return [op for op in self.ops if op.kind.activation]


def weights_behind(ops: Iterable[Operation]) -> dict[Tensor, Variable]:
    """The tensors that only hand on a variable's numbers, each with that variable."""
    found: dict[Tensor, Variable] = {}
    for op in ops:
        variable = op.outputs[0].variable if op.outputs else None
        if variable is None and op.kind in REARRANGING:
            variable = found.get(op.inputs[0])
        if variable is not None and variable.dtype.is_floating:
            found.update(dict.fromkeys(op.outputs, variable))
    return found


def forward_ops(roots: Iterable[Operation], fed: Collection[Tensor] = ()) -> list[Operation]:
    return [op for op in ancestors(roots, fed) if not op.is_gradient]


def find_layers(ops: Sequence[Operation]) -> list[ModelLayer]:
    """The layers among these nodes, from the input on."""
    finder = _Finder(ops)
    for op in ops:
        if op.outputs and op.outputs[0].dtype.is_floating and op.outputs[0] not in finder.weights:
            finder.place(op)
    for layer in finder.layers:
        layer.output = finder.output_of(layer)
    if ops:
        ops[0].graph.name_nodes()
    _give_names(finder.layers)
    return finder.layers


class _Finder:
    def __init__(self, ops: Sequence[Operation]) -> None:
        self.ops = set(ops)
        self.weights = weights_behind(ops)
        self.layers: list[ModelLayer] = []
        self.owner: dict[Operation | Variable, ModelLayer] = {}
        self.linear: set[Tensor] = set()  # the results that no activation has finished yet

    def place(self, op: Operation) -> None:
        variables = [self.weights[x] for x in op.inputs if x in self.weights]
        unfinished = [self.owner[x.op] for x in op.inputs if x in self.linear and len(self._users(x)) == 1]
        if variables and self._meets_data(op):
            layer = self._layer_for(op, variables, unfinished)
            layer.uses.append(op)
            self._take_variables(layer, variables)
        elif unfinished and (op.kind.activation or op.kind in (*_SUMS, IDENTITY, SPLIT)):
            layer = self._joined(unfinished)
        elif (inside := self._in_same_call(op)) is not None:
            layer = inside
        elif op.kind in POOLS:
            layer = self._new_layer()
        else:
            return
        layer.ops.append(op)
        self.owner[op] = layer
        if (variables or unfinished) and not op.kind.activation:
            self.linear.update(op.outputs)

    def _users(self, tensor: Tensor) -> list[Operation]:
        return [op for op in tensor.users if op in self.ops and op.outputs and op.outputs[0].dtype.is_floating]

    def _meets_data(self, op: Operation) -> bool:
        """A penalty such as `0.01 * square(W)` uses a weight, and is no layer."""
        others = [x for x in op.inputs if x.op.op_def.role != "constant" or x.shape.ndims or x.alias]
        is_pair = len({self.weights.get(x, x) for x in others if x.dtype.is_floating}) > 1
        return is_pair or op.kind in LOOKUPS

    def _layer_for(self, op: Operation, variables: list[Variable], unfinished: list[ModelLayer]) -> ModelLayer:
        known = [self.owner[each] for each in variables if each in self.owner]
        if op.kind in (*_SUMS, SUB) and unfinished:
            return self._joined(known + unfinished)
        if known:
            return known[0]
        last = self.layers[-1] if self.layers else None
        is_kin = last and last.variables and _scope_in_call(variables[0], op) == _scope(last.variables[0])
        return last if last and is_kin else self._new_layer()

    def _new_layer(self) -> ModelLayer:
        self.layers.append(ModelLayer())
        return self.layers[-1]

    def _take_variables(self, layer: ModelLayer, variables: list[Variable]) -> None:
        for variable in variables:
            if self.owner.setdefault(variable, layer) is layer and variable not in layer.variables:
                layer.variables.append(variable)

    def _joined(self, layers: list[ModelLayer]) -> ModelLayer:
        """The two products of `x @ U + h @ W` are one layer."""
        first, *rest = sorted(set(layers), key=self.layers.index)
        for other in rest:
            self.layers.remove(other)
            self.owner.update(dict.fromkeys([*other.ops, *other.variables], first))
            first.ops += other.ops
            first.uses += other.uses
            first.variables += other.variables
        return first

    def _in_same_call(self, op: Operation) -> ModelLayer | None:
        sources = [x.op for x in op.inputs if x.op in self.owner and op.call is not None and x.op.call is op.call]
        return self.owner[max(sources, key=lambda each: each.id)] if sources else None

    def output_of(self, layer: ModelLayer) -> Tensor:
        """Its last result that the rest of the model reads."""
        results = [y for op in sorted(layer.ops, key=lambda op: op.id) for y in op.outputs[:1] if y.shape.ndims != 0]
        read = [y for y in results if any(self.owner.get(user) is not layer for user in self._users(y))]
        return (read or results or layer.ops[-1].outputs[:1])[-1]


def _scope(variable: Variable) -> str:
    return dirname(variable.op.name)


def _scope_in_call(variable: Variable, user: Operation) -> str | None:
    """The scope of a variable that a library's layer has made for itself."""
    return _scope(variable) or None if user.call is not None and variable.op.call is user.call else None


def _give_names(layers: list[ModelLayer]) -> None:
    """Each takes the first of its possible names that no other layer has a claim to."""
    choices = [_possible_names(layer) for layer in layers]
    claims = Counter(name for names in choices for name in set(names))
    chosen = [
        next((name for name in names if name and claims[name] == 1), f"layer {number}")
        for number, names in enumerate(choices, 1)
    ]
    for layer, name in zip(layers, shortened(chosen), strict=True):
        layer.name = name


def _possible_names(layer: ModelLayer) -> list[str]:
    if not layer.variables:
        return [distinct_name(layer.output)]
    first = layer.variables[0]
    scope = escape(commonpath([_scope(each) for each in layer.variables]))
    aliases = [escape(op.outputs[0].alias) for op in reversed(layer.ops)]
    is_librarys = any(_scope_in_call(first, use) for use in layer.uses)
    named = "" if first.op.name.startswith(first.op.type.removesuffix("V2")) else escape(first.op.name)
    return [scope * is_librarys, *aliases, scope, escape(first.alias), named]
