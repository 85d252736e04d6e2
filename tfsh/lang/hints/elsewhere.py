"""Names that Python, NumPy or TensorFlow have and tfsh lacks, each with what to use instead."""

from __future__ import annotations

from types import MappingProxyType


def _each(advice: dict[str, str]) -> MappingProxyType[str, str]:
    return MappingProxyType({name: text for names, text in advice.items() for name in names.split()})


_LOOK_IT_UP = "`help` lists what tfsh has"
_MODEL = "build the model from `layers.dense` and `layers.conv2d`, and train it with `adam(0.001).minimize(loss)`"

PYTHON = _each(
    {
        "null nil NULL": "write `none`",
        "TRUE FALSE": "write `true` or `false`",
        "self": "tfsh has no classes; keep related values in a dict",
        "isinstance": "compare types: `type(x) == int`",
        "dict": 'write a dict in braces: {"a": 1}',
        "tuple": "write a tuple in parentheses, as in (1, 2), or use `list`",
        "set": "use a list, or `np.unique(items)`",
        "map filter": "use a comprehension: `[f(x) for x in items if x > 0]`",
        "reversed": "use a slice: `items[::-1]`",
        "any all": "use `np.any(items)` or `np.all(items)`",
        "pd pandas csv": 'read a table with `load("data.csv")`',
        "format": 'use an f-string: f"{x:.3f}"',
        "input": "a program cannot ask for input; bind the value to a name, or feed a placeholder",
        "dir vars globals": "`names` lists your names, and `inspect x` shows all about one",
        "time timeit": "`clock()` gives the time in seconds",
        "plt matplotlib pyplot": "draw with the commands `plot x, y` and `image a`",
        "numpy": "NumPy is always there, as `np`",
        "tensorflow": "TensorFlow's functions are always there, with or without `tf.`",
        "sess session": "`run x` uses the default session; `sess = Session()` opens another",
        "mnist input_data": 'load the digits with: `X, y = dataset("mnist")`',
        "pi": "write np.pi",
        "math": "use np.sqrt, np.exp, np.pi and their kin",
        "random": "use np.random.rand, np.random.choice and their kin",
        "torch F optim jax jnp": "tfsh follows TensorFlow, whose functions need no prefix: `relu(x)`, `zeros([2, 3])`",
        "sklearn": 'tfsh has no other libraries; `dataset("iris", split="train")` gives data to learn from',
        "ls cd pwd cat": "that is for your system's shell; here `names` lists your names, and `ops` the graph",
        "SAME VALID": 'it is text, so it goes in quotes: `padding="SAME"`',
        "learn course tutorial lessons": "type `lesson` for the guided course",
        "next done submit": "in a lesson, `check` judges your work, and `lesson` or `skip` goes on",
        "clear cls": "Ctrl-L clears the screen, and `reset` starts an empty graph",
    }
)

# What NumPy, PyTorch or Keras call a thing that TensorFlow has under another name.
OTHER_FRAMEWORKS = _each(
    {
        **{name: f"for a tensor, write `reduce_{name}(x)`" for name in ("sum", "mean", "prod", "max", "min")},
        "dot mm": "write `a @ b` for matrices, or `reduce_sum(a * b)` for vectors",
        "cat concatenate": "write `concat([a, b], 0)`",
        "tensor Tensor array": "make a tensor with `constant([1, 2])`, or one to train with `Variable([1.0, 2.0])`",
        "arange": "write `tf.range(5)`",
        "randn": "write `random_normal([2, 3])`",
        "rand": "write `random_uniform([2, 3])`",
        "clip clamp": "write `clip_by_value(x, low, high)`",
        "power": "write x ** 2",
        "unsqueeze": "write `expand_dims(x, 0)`",
        "Linear Dense": "write `tf.layers.dense(x, 10)`",
        "Conv2d Conv2D": "write `tf.layers.conv2d(x, 32, 3)`",
        "Sequential Module": _MODEL,
        "MSELoss mse mse_loss": "write `reduce_mean(square(guess - y))`",
        "CrossEntropyLoss cross_entropy": "write `sparse_softmax_cross_entropy_with_logits(labels=y, logits=scores)`",
        "Adam SGD": "write `adam(0.001).minimize(loss)`, or `sgd(0.1).minimize(loss)`",
        "minimize": "it belongs to an optimizer: `train = sgd(0.1).minimize(loss)`",
        "no_grad": "leave it out: gradients are computed only for what you hand to `minimize` or `gradients`",
    }
)

# By path, without "tf.". The longest matching beginning of a path counts.
TENSORFLOW = _each(
    {
        "data.experimental contrib.data": "`help data.Dataset` lists the transformations that are there",
        "PaddingFIFOQueue PriorityQueue train.batch_join train.shuffle_batch_join train.match_filenames_once": (
            "use a dataset, which has `padded_batch`, `interleave` and `list_files`: see `help data.Dataset`"
        ),
        "keras estimator contrib feature_column": _MODEL,
        "keras.datasets contrib.learn examples": 'load the digits with: `X, y = dataset("mnist")`',
        "train.Checkpoint train.CheckpointManager": "use `train.Saver`",
        "saved_model": "use `train.Saver`, or freeze the graph with `graph_util.convert_variables_to_constants`",
        "GraphDef": 'read a graph with the command `import "model.pb"`',
        "train.SummaryWriter": "use summary.FileWriter",
        "scalar_summary histogram_summary merge_all_summaries": "use summary.scalar, .histogram or .merge_all",
        "train.MonitoredTrainingSession train.Supervisor": "use `init`, and then `run` in a loop",
        "optimizers": "use `sgd`, `adam` or `MomentumOptimizer`",
        "GradientTape": "in a graph, `gradients(y, x)` builds the derivative",
        "function enable_eager_execution executing_eagerly disable_eager_execution disable_v2_behavior": (
            "leave it out: tfsh always builds a graph first, and `run` gives values"
        ),
        "config GPUOptions": "`devices` lists the devices, and `Session(config=ConfigProto(...))` takes options",
        "app flags": "bind your settings to names at the top of the file",
        "gfile": 'read a table with `load("data.csv")`, or a file in the graph with `read_file("notes.txt")`',
        "image": "prepare the images on the host as arrays, or in the graph with `py_func`",
        "metrics": "compute it for each example, and average it over the batches with `metrics.mean(values)`",
        "mul": "since TensorFlow 1.0 its name is multiply, or write a * b",
        "sub": "since TensorFlow 1.0 its name is subtract, or write a - b",
        "neg": "since TensorFlow 1.0 its name is negative, or write -a",
        "pack": "since TensorFlow 1.0 its name is stack",
        "unpack": "since TensorFlow 1.0 its name is unstack",
        "select": "since TensorFlow 1.0 its name is where",
        "double": "write `f64`",
        "half": "write `f16`",
        "random.set_seed": "use set_random_seed",
        "print": "`Print(x, [x])` prints during a run, and the statement `print` prints now",
        "py_function numpy_function": "use `py_func`",
        "assert_rank assert_near assert_type debugging": "state the condition yourself: `Assert(x > 0, [x])`",
        "errors": "catch any error with `try { } catch e { }`, and look at e.kind",
        "sparse": "make it an ordinary tensor first, with `sparse.to_dense(x)`",
        "expm1 roll fft random_gamma random_poisson distributions distribute ragged lookup complex complex64 hessians "
        "nn.conv3d nn.depthwise_conv2d": (
            f"build it from the ops that are there, or compute it on the host and feed it; {_LOOK_IT_UP}"
        ),
    }
)


def instead_of_tensorflow(path: str) -> tuple[str, str] | None:
    """The part of a dotted path that TensorFlow has and tfsh lacks, and what to use."""
    while path:
        for known in (path, f"nn.{path}", f"train.{path}", path.removeprefix("math.").removeprefix("linalg.")):
            if known in TENSORFLOW:
                return f"tf.{known}", TENSORFLOW[known]
        path = path.rpartition(".")[0]
    return None
