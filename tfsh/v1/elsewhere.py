"""What a Python program cannot do in a browser, each with what to do instead."""

from __future__ import annotations

from tfsh.errors import TfshError

_OWN_MODULE = "if it is a file of your own, add it beside the program; other packages need tfsh on your own computer"
_DROP_IT_IN = "drop the file onto the page, and open it by its name"
_INSTEAD = {
    "matplotlib pylab seaborn plotly bokeh": (
        "remove the lines that draw; after the run, draw at the prompt with the commands plot and image"
    ),
    "pandas polars": 'read a table with np.genfromtxt("data.csv", delimiter=",", skip_header=1), or the module csv',
    "sklearn": "split and scale data with NumPy, and get ready-made data at the prompt from the function dataset",
    "scipy sympy": "NumPy has much of it, as in np.linalg; for special functions there are tf.erf and tf.lgamma",
    "PIL cv2 skimage imageio": "keep pictures as arrays in .npy files; the command image shows one at the prompt",
    "keras tflearn torch jax cupy tensorlayer tf_slim": "build the model from tf.layers and an optimizer of tf.train",
    "tensorflow_datasets": "get the digits from tensorflow.examples.tutorials.mnist.input_data",
    "tensorboard": "the page draws the graph, and the command monitor follows training",
    "tqdm": "loop without it, and print a line every so many steps",
    "h5py": "keep arrays with np.savez, and variables with tf.train.Saver",
    "six future past": "write plain Python 3, such as range in place of xrange",
    "IPython ipywidgets tkinter pygame gym": "print the values, or draw them at the prompt with plot and image",
    "requests urllib3 wget": _DROP_IT_IN,
}


def not_in_a_browser(exception: Exception) -> TfshError | None:
    """The error to report in place of Python's own, if the browser is the cause."""
    kind, said = type(exception), str(exception)
    if isinstance(exception, ModuleNotFoundError) and exception.name:
        package = exception.name.partition(".")[0]
        if advice := next((text for names, text in _INSTEAD.items() if package in names.split()), None):
            return _refusal(f"tfsh in a browser has NumPy, but not {package}", advice)
        return _refusal(f"there is no module named {exception.name} here", _OWN_MODULE)
    if kind is EOFError and "reading a line" in said:
        return _refusal("a program cannot ask for input in a browser", "write the value into the program")
    if (kind is RuntimeError and "start new thread" in said) or "does not support processes" in said:
        advice = "call the function directly; queue runners and datasets work without threads"
        return _refusal("a program cannot start threads or processes in a browser", advice)
    if kind.__module__ in ("urllib.error", "http.client", "socket"):
        return _refusal("a program cannot reach the network in a browser", _DROP_IT_IN)
    return None


def _refusal(message: str, advice: str) -> TfshError:
    return TfshError("not-supported", message, help=advice)
