"""A graph: its operations in the order of making, with their names, scopes and collections.

Nodes are only ever added, except that the journal can take the newest ones back.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from tfsh import limits
from tfsh.errors import LimitError, Span, TfshKeyError, TfshRuntimeError, TfshTypeError, TfshValueError
from tfsh.graph import renamed
from tfsh.graph.arguments import refuse_options
from tfsh.graph.current import current
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.journal import GraphJournal
from tfsh.graph.later import later
from tfsh.graph.naming import NodeNames, check_is_text, check_name
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.graph.opdef import OpDef
from tfsh.graph.scopes import Dependencies, Scopes, Within
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import counted, nearest, shown

T = TypeVar("T")

GLOBAL_VARIABLES = "variables"
LOCAL_VARIABLES = "local_variables"
TRAINABLE_VARIABLES = "trainable_variables"


class Graph:
    """A new, empty graph. Build in it inside `with g.as_default() { }`."""

    enclosing: tuple[Graph, ...] = ()  # for the graph of a dataset's function, those whose tensors it may use

    def __init__(self) -> None:
        current().make_room()
        self.journal = GraphJournal(current().journal)
        self.name_nodes = current().name_nodes
        self.operations: list[Operation] = []
        self.by_name: dict[str, Operation] = {}
        self.names = NodeNames(self.journal)
        self.scopes = Scopes()
        self.collections: dict[Any, list[Any]] = {}
        self.variable_of: dict[Tensor, Variable] = {}
        self.seed: int | None = None
        self.finalized = False
        self.revision = 0  # counts the changes that outdate a plan; adding a node is none
        self.retired = False  # `reset` has put another graph in its place,
        self.retired_at: Span | None = None  # here
        self._stores: dict[object, Any] = {}

    # Making nodes

    def create_op(
        self,
        op_def: OpDef | str,
        inputs: Sequence[Tensor],
        attrs: Any = None,
        /,
        name: str | None = None,
        shapes: Sequence[Shape] | None = None,
        **as_in_tensorflow: Any,
    ) -> Operation:
        """Add one node, whose attrs are complete. A name that ends in a slash is used as it is.

        Most code calls `tfsh.ops.core.building.build`, which converts the inputs and infers attrs first.
        A Python program gives an op type's name, and `attrs=` as protocol messages.
        """
        if isinstance(op_def, str):
            return later.op_by_type(self, op_def, inputs, name, as_in_tensorflow.get("attrs"))
        if self.finalized or len(self.operations) >= limits.GRAPH_NODES:
            self._check_open()
        scopes, context = self.scopes, current()
        for tensor in inputs:
            source = tensor.op
            if source.graph is not self or source.removed:
                self.check_member(tensor)
            if source.flow is not None and source.flow is not scopes.flow:
                source.flow.check_use(tensor, scopes.flow)
        name = self._node_name(op_def.name if name is None else name)
        op = Operation(self, op_def, name, inputs, attrs, context.site)
        found = op_def.shape(op) if shapes is None else shapes
        if type(found) is Shape and (only := op_def.plain_output):  # as with nearly every node
            op.outputs = (Tensor(op, 0, only.dtype or attrs[only.dtype_attr], found),)
        else:
            op.outputs = _outputs(op, (found,) if isinstance(found, Shape) else found)
        self.journal.note(Graph._remove, self, op)
        self.operations.append(op)
        self.by_name[name] = op
        for tensor in op.inputs:
            tensor.users.append(op)
        if scopes.colocation or scopes.dependencies or scopes.flow:
            self._apply_scopes(op)
        context.events.node_made(op)
        return op

    def _check_open(self) -> None:
        if self.finalized:
            raise TfshRuntimeError(
                "finalized-graph",
                "the graph is finalized, and this would add a node to it",
                help="build every node before `finalize()`, or `reset` to start a new graph",
            )
        if len(self.operations) >= limits.GRAPH_NODES:
            raise LimitError(
                "too-large",
                f"a graph holds at most {limits.GRAPH_NODES:,} nodes",
                help="build once, outside the loop, and run the same nodes many times",
            )

    def _node_name(self, name: str) -> str:
        scope = self.scopes.name
        if not isinstance(name, str) or name[-1:] != "/":
            check_name(name, scope != "")
            return self.names.take(scope + name)
        whole = name[:-1]
        if whole in self.by_name:
            raise TfshValueError(
                "bad-node-name",
                f"a node is named {whole!r} already",
                help="leave out the final slash, and the name is made unique",
            )
        if name != scope or not name[0].isalnum():  # Most nodes are named as their scope, which has been checked.
            check_name(whole, inside_scope=False)
        return whole

    def _remove(self, op: Operation) -> None:
        # Ctrl-C may have stopped `create_op` part of the way.
        op.removed = True
        self.revision += 1
        del self.operations[op.id :]
        self.by_name.pop(op.name, None)
        for tensor in op.inputs:
            tensor.forget_user(op)

    def _apply_scopes(self, op: Operation) -> None:
        scopes = self.scopes
        if scopes.colocation:
            groups = (other.attrs.get("_class") or (f"loc:@{other.name}",) for other in scopes.colocation)
            op.attrs["_class"] = tuple(sorted({name for group in groups for name in group}))
            op.device = next((other.device for other in scopes.colocation if other.device), op.device)
        op.control_inputs = scopes.control_inputs_for(op.inputs)
        if scopes.flow is not None:
            scopes.flow.adopt(op)
        for block in scopes.dependencies:
            block.made.add(op)

    def check_member(self, node: Node) -> None:
        """Refuse a node that belongs to another graph, or to none any more."""
        op = operation_of(node)
        if op.removed:
            raise TfshValueError(
                "taken-back",
                f"{node.label} is no longer in the graph: its statement failed or was undone",
                help="build it again",
            ).about(node, "was taken back")
        if op.graph is self:
            return
        if op.graph.retired:
            message = f"{node.label} was made before `reset`, so it belongs to the old graph"
            advice = "build it again: `reset` starts an empty graph, and names keep their old nodes"
        elif self.retired:
            message = f"{node.label} was made after `reset`, and cannot be used with the old graph"
            advice = "build the older nodes again: `reset` starts an empty graph, and names keep their old nodes"
        else:
            message = f"{node.label} belongs to another graph"
            advice = "build and run nodes in one graph: `with g.as_default() { ... }`, and `Session(graph=g)`"
        error = TfshValueError("other-graph", message, help=advice).about(node, "is in another graph")
        raise error.at(op.graph.retired_at or self.retired_at, "the new graph starts here")

    def finalize(self) -> None:
        """Make the graph read-only, so that a node added by accident is an error."""
        self.journal.set_attribute(self, "finalized", True)

    def as_default(self) -> AbstractContextManager[Graph]:
        """For `with`: the nodes made inside go into this graph."""
        return current().using_graph(self)

    def as_graph_def(self, from_version: None = None, add_shapes: bool = False) -> Any:
        """The graph as a protocol message, as `export` writes it. `add_shapes` notes each output's static shape."""
        refuse_options("as_graph_def", from_version=from_version)
        return later.graph_def(self, add_shapes)

    @property
    def version(self) -> int:
        return len(self.operations)

    # Scopes. Each takes its name at once, so enter it straight away.

    def scope_name(self, name: str | None) -> str:
        """Take a free name for a scope here, and give it in full, with its final slash."""
        outer = self.scopes.name
        if name is outer:
            return outer
        if name is None or name == "":
            return ""
        check_name(name, outer != "")
        return name if name[-1] == "/" else self.names.take(outer + name) + "/"

    def get_name_scope(self) -> str:
        return self.scopes.name.removesuffix("/")

    def unique_name(self, name: str) -> str:
        return self.names.take(self.scopes.name + name)

    def name_scope(self, name: str | None, default: str | None = None) -> Within[str]:
        """Prefix the names made inside. Pass the result as `name` to give a node the scope's own name."""
        scope = self.scope_name(default if name is None else name)
        return Within(self.scopes, scope, name=scope)

    def device(self, name: str | None) -> Within[None]:
        """Ask for a device for the nodes made inside. None lifts the enclosing request."""
        spec = DeviceSpec() if name is None else DeviceSpec.parse(name).within(DeviceSpec.parse(self.scopes.device))
        return Within(self.scopes, None, device=str(spec))

    def colocate_with(self, node: Node | None, ignore_existing: bool = False) -> Within[None]:
        """Keep the nodes made inside on the same device as `node`."""
        outer = () if ignore_existing else self.scopes.colocation
        return Within(self.scopes, None, device="", colocation=outer if node is None else (*outer, operation_of(node)))

    def control_dependencies(self, nodes: Iterable[Node] | None) -> Within[None]:
        """Make the nodes made inside wait for `nodes`. None lifts all waiting, and leaves any branch or loop."""
        if nodes is None:
            return Within(self.scopes, None, dependencies=(), flow=None)
        outer = self.scopes.dependencies
        wanted = dict.fromkeys(operation_of(self.element(node)) for node in nodes)
        fresh = tuple(op for op in wanted if not any(op in block.wanted for block in outer))
        return Within(self.scopes, None, dependencies=(*outer, Dependencies(fresh, set())))

    # Collections

    def add_to_collection(self, key: Any, value: object) -> None:
        self._check_open()
        self.journal.append(self.collections.setdefault(key, []), value)

    def add_to_collections(self, names: Any, value: object) -> None:
        for key in dict.fromkeys([names] if isinstance(names, str) else names):
            self.add_to_collection(key, value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        """The list itself, where `get_collection` gives a copy."""
        return self.collections.setdefault(name, [])

    def clear_collection(self, name: Any) -> None:
        self._check_open()
        self.journal.set_item(self.collections, name, [])

    def get_all_collection_keys(self) -> list[str]:
        return [key for key, items in self.collections.items() if isinstance(key, str) and items]

    def get_collection(self, key: Any, scope: str | None = None) -> list[Any]:
        items = list(self.collections.get(key, ()))
        if scope is None:
            return items
        try:
            pattern = re.compile(scope)
        except (re.error, TypeError) as error:
            kind = TfshTypeError if isinstance(error, TypeError) else TfshValueError
            message = f"`scope` is the start of a name, or a regular expression, and {shown(scope)} is neither"
            raise kind("bad-argument", message, help='write `scope="layer1"`, or `scope=my_scope.name`') from None
        return [item for item in items if isinstance(name := getattr(item, "name", None), str) and pattern.match(name)]

    def store(self, kind: Callable[[], T]) -> T:
        """The graph's one object of a class, in which the library keeps what it knows of this graph."""
        if kind not in self._stores:
            self._stores[kind] = kind()
        return self._stores[kind]

    # Finding nodes

    def get_operations(self) -> list[Operation]:
        return list(self.operations)

    def element(self, value: object) -> Operation | Tensor:
        """The operation or tensor that a node, a variable or a name stands for in this graph."""
        if isinstance(value, str):
            return self.get_tensor_by_name(value) if ":" in value else self.get_operation_by_name(value)
        if not isinstance(value, Node):
            raise TfshTypeError(
                "bad-argument",
                f"{shown(value)} is not a tensor, a variable or an operation",
                help="only nodes belong here; `const` makes one from a host value",
            )
        self.check_member(value)
        return value.ref if isinstance(value, Variable) else value

    def as_graph_element(self, obj: object, allow_tensor: bool = True, allow_operation: bool = True) -> Node:
        found = self.element(obj)
        if not (allow_tensor if isinstance(found, Tensor) else allow_operation):
            message = f"{found.label} is not {'a tensor' if allow_tensor else 'an operation'}"
            raise TfshTypeError("bad-argument", message, help="a tensor has its `op`, and an operation its `outputs`")
        return found

    def is_fetchable(self, tensor_or_op: Node) -> bool:
        return operation_of(tensor_or_op).fetchable

    def get_operation_by_name(self, name: str) -> Operation:
        check_is_text(name)
        if ":" in name:
            message = f"{name!r} names a tensor, not an operation"
            raise TfshValueError("no-such-node", message, help=f'its operation is "{name.partition(":")[0]}"')
        if name not in self.by_name:
            raise TfshKeyError("no-such-node", f"the graph has no node named {name!r}", help=self._nearest(name))
        return self.by_name[name]

    def get_tensor_by_name(self, name: str) -> Tensor:
        check_is_text(name)
        op_name, _, index = name.partition(":")
        if not index.isdecimal():
            message = f"{name!r} is not a tensor's name, which is a node's name, a colon and an output's number"
            raise TfshValueError("no-such-node", message, help=f'write "{op_name}:0"')
        outputs = self.get_operation_by_name(op_name).outputs
        if int(index) >= len(outputs):
            advice = f'its last output is "{outputs[-1].name}"' if outputs else f'it has none; write "{op_name}"'
            raise TfshKeyError("no-such-node", f"the node {op_name!r} has no output {index}", help=advice)
        return outputs[int(index)]

    def _nearest(self, name: str) -> str:
        for op in self.operations:
            if op.label == f"`{name}`":
                return f'`{name}` is a shell name, so write it without quotes; its node is named "{op.name}"'
        if meant := renamed.node_meant(self, name):
            return renamed.advice_for(name, meant)
        close = nearest(name, list(self.by_name)[-5000:], loosely=True)
        return f'did you mean "{close}"?' if close else "`ops` lists the nodes and their names"

    def __repr__(self) -> str:
        return f"<Graph with {counted(len(self.operations), 'operation')}>"


def _outputs(op: Operation, shapes: Sequence[Shape]) -> tuple[Tensor, ...]:
    dtypes = op.op_def.output_dtypes(op.attrs)
    return tuple([Tensor(op, index, dtype, shapes[index]) for index, dtype in enumerate(dtypes)])
