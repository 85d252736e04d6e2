"""The commands that show a model and how it learns: `model`, `backprop` and `monitor`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tfsh.catalog import command
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.wording import shown
from tfsh.runtime.fetches import RunRequest, fetch_element, flatten
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.view import View

_LINE = "x = placeholder f32[]\ny = placeholder f32[]\nw = var 3.0\np = w * x\nloss = square(p - y)\n"
_NETWORK = "x = placeholder f32[?, 4]\nh = layers.dense(x, 8, activation=relu)\nlogits = layers.dense(h, 3)\n"


@command("model", example=_NETWORK + "model")
def model(workspace: Workspace, loss: object = None, *, all: bool = False) -> View | str:
    """List a model's layers, with their outputs, variables, parameters and cost.

    `model LOSS` lists only what that tensor needs, and names the variables that it leaves out. The cost is
    the number of multiply-adds for one example. Of very many layers it lists both ends, unless `all=true`.
    """
    from tfsh.display.learning.model import summarize
    from tfsh.display.learning.model_text import ModelView

    tensor = None if loss is None else _tensor(loss, "model", workspace.context.graph)
    summary = summarize(workspace.context.graph if tensor is None else tensor.graph, tensor)
    if not summary.rows and not summary.unused:
        return "there is no model yet, since nothing uses a variable: try `w = var zeros([4, 2])`"
    return ModelView(summary, all)


@command("backprop", takes="run", example=_LINE + "init\nbackprop loss feed x=2, y=1")
def backprop(workspace: Workspace, request: RunRequest, *, all: bool = False) -> View:
    """Show one run as on a blackboard, with values going forward and gradients going backward.

    Each gradient comes with its rule, and a remark says where one is cut, dies or explodes. It adds no node
    and changes no variable. A large model is told layer by layer; for every step, end the line in `with all=true`.
    """
    from tfsh.display.learning.backprop import tell
    from tfsh.display.learning.backprop_text import BackpropView

    session, fetches = workspace.context.session, flatten(request.fetches)
    if len(fetches) != 1 or request.targets:
        advice = "name the loss and its feeds, as in `backprop loss feed x=2, y=1`"
        raise TfshValueError("bad-argument", "`backprop` takes one loss, and runs nothing else", help=advice)
    loss = _tensor(fetches[0], "backprop", session.graph)
    if not loss.dtype.is_floating:
        message = f"{loss.label} is {loss.dtype.base_dtype.name}, and only floats have gradients"
        raise TfshValueError("no-gradient", message, help="name the loss that the optimizer minimizes")
    fetch_element(session.graph, loss)
    return BackpropView(tell(session, loss, request.feeds, all), all)


_TRAINING = "train = sgd(0.01).minimize(loss)\ninit\nmonitor\nfor i in range(30) { run train feed x=2, y=1 }\nmonitor"


@command("monitor", takes="word", example=_LINE + _TRAINING)
def monitor(workspace: Workspace, switch: str | None = None) -> View | str:
    """Watch the training runs that follow, and afterwards show how each layer has learned.

    The first `monitor` switches it on, and each later one shows the loss curve, each layer's gradient, update and
    idle units, and what is wrong. `monitor on` starts afresh, and `monitor off` stops. It changes no result.
    """
    from tfsh.display.learning.live import findings, switch_on

    context = workspace.context
    if switch not in (None, "on", "off"):
        message = f"`monitor` finds the training by itself, and takes only `on` or `off`, not {shown(switch)}"
        raise TfshValueError("bad-argument", message, help="type `monitor`, then train, then type `monitor` again")
    if switch == "off":
        context.monitor = None
        return "the monitor is off"
    if switch == "on" or context.monitor is None:
        switch_on(context)
        return "the monitor is on: train, and then type `monitor` again"
    return findings(context) or "the monitor is on, and has seen no training run yet"


def _tensor(value: Any, word: str, graph: Graph) -> Tensor:
    element = graph.element(value) if isinstance(value, str) else value.ref if isinstance(value, Variable) else value
    if not isinstance(element, Tensor):
        advice = f"name the loss itself, and not the operation that minimizes it: `{word} loss`"
        raise TfshTypeError("bad-argument", f"`{word}` takes a tensor, not {shown(value)}", help=advice)
    element.graph.check_member(element)
    return element
