"""A stand-in for CuPy, for machines with no GPU.

It computes with NumPy, counts every copy and every wait, and refuses what CuPy 14 refuses: NumPy's arrays among its
own, its own arrays as settings, an array that lies on another card than the current one, and a product with no cuBLAS.
It has only the functions that were checked against CuPy, so a kernel's new one fails here until it is listed.
It says nothing about CUDA.
"""

import contextlib
import functools
import operator
import sys
import types

import numpy as np
import pytest

_METHODS = """all any argmax argmin astype copy cumsum max mean min prod ravel reshape squeeze sum swapaxes take
transpose"""
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor rshift"
_FUNCTIONS = """abs all any arccos arccosh arcsin arcsinh arctan arctan2 arctanh argmax argsort broadcast_arrays
broadcast_to ceil concatenate cos cosh cumprod cumsum diagonal exp eye flip floor fmod full full_like isfinite isinf
isnan log log1p maximum minimum moveaxis ones repeat reshape roll round sin sinh sqrt square stack sum take
take_along_axis tan tanh tile unique where zeros"""
# For each of these, the places of the arguments that say how to compute. CuPy reads them on the host.
_SETTINGS = {
    "arange": slice(None),
    "eye": slice(None),
    **dict.fromkeys(("zeros", "ones", "full"), slice(1)),
    **dict.fromkeys(("broadcast_to", "flip", "moveaxis", "pad", "repeat", "reshape", "tile"), slice(1, None)),
}
CARDS = 2


class Card:
    """`with card:` makes it the current one."""

    current = 0

    def __init__(self, index):
        self.index, self.earlier = index, []

    def __enter__(self):
        self.earlier.append(Card.current)
        Card.current = self.index

    def __exit__(self, *error):
        Card.current = self.earlier.pop()

    def synchronize(self):
        pass


class DeviceArray:
    __slots__ = ("__weakref__", "card", "held")
    __array_priority__ = 100
    __hash__ = None

    def __init__(self, held):
        self.held, self.card = np.asarray(held), Card.current
        if self.held.dtype.kind in "OSU":
            raise TypeError("a GPU has no strings")

    def __array__(self, *args, **options):
        raise TypeError("a device array cannot become a NumPy array by itself")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return _on_device(getattr(ufunc, method))(*inputs, **options)

    def __getattr__(self, name):
        if name in ("shape", "dtype", "ndim", "size", "itemsize", "nbytes", "base", "strides"):
            return getattr(self.held, name)
        if name in ("T", "mT"):
            return DeviceArray(getattr(_unwrapped(self), name))
        if name in _METHODS.split():
            return functools.partial(_on_device(getattr(np.ndarray, name)), self)
        raise AttributeError(name)

    def __len__(self):
        return len(self.held)

    def __bool__(self):
        return bool(self.awaited())

    def __int__(self):
        return int(self.awaited())

    def awaited(self):
        """The numbers, for which a real host would wait until the card had done all its work."""
        sys.modules["cupy"].fetched.append(self.shape)
        return self.held


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a NumPy array was mixed with device arrays")
    if isinstance(value, list | tuple):
        return type(value)(map(_unwrapped, value))
    if not isinstance(value, DeviceArray):
        return value
    if value.card != Card.current:
        raise RuntimeError(f"this array lies on card {value.card}, and the current card is {Card.current}")
    return value.held


def _refuse_as_setting(value):
    if isinstance(value, DeviceArray):
        raise TypeError("a device array cannot say how to compute")
    for item in value if isinstance(value, list | tuple) else ():
        _refuse_as_setting(item)


def _wrapped(value):
    if isinstance(value, list | tuple):
        return [_wrapped(item) for item in value]
    return DeviceArray(value) if isinstance(value, np.ndarray | np.generic) else value


def _size_follows_values(function, args):
    is_mask = function is operator.getitem and isinstance(args[1], DeviceArray) and args[1].dtype == bool
    return is_mask or function is np.unique


def _on_device(function):
    def call(*args, **options):
        if "initial" in options or "where" in options:
            raise TypeError("CuPy's reductions take no initial= or where=")
        _refuse_as_setting([*args[_SETTINGS.get(function.__name__, slice(0))], *options.values()])
        if "matmul" in function.__name__ and not sys.modules["cupy"].has_cublas:
            raise ImportError("libcublas.so: cannot open shared object file")
        if _size_follows_values(function, args):
            args[0].awaited()
        return _wrapped(function(*_unwrapped(args), **options))

    return call


def arange(start, stop=None, step=1, dtype=None):
    if dtype is not None:
        np.dtype(dtype).type(step)  # CuPy makes the step one of the dtype, which fails for -1 and uint8.
    return np.arange(start, stop, step, dtype)


def _add_at(sums, indices, updates):
    if sums.dtype.kind != "f" and sums.dtype.itemsize < 4:
        raise TypeError("CUDA has no atomic addition for this dtype")
    np.add.at(sums, indices, updates)


for _name in _OPERATORS.split():
    for _form in ("", "r", "i"):
        setattr(DeviceArray, f"__{_form}{_name}__", _on_device(getattr(np.ndarray, f"__{_form}{_name}__")))
for _name in ["lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "invert", "getitem", "setitem"]:
    setattr(DeviceArray, f"__{_name}__", _on_device(getattr(operator, _name)))


class StandIn(types.ModuleType):
    def __init__(self):
        super().__init__("cupy")
        self.sent, self.fetched = [], []  # the shape of each array that was copied in, or read by the host
        self.has_cublas = True
        runtime = types.SimpleNamespace(
            getDeviceCount=lambda: CARDS, getDeviceProperties=lambda n: {"name": b"stand-in"}
        )
        self.cuda = types.SimpleNamespace(Device=Card, runtime=runtime)
        tricks = types.SimpleNamespace(as_strided=_on_device(np.lib.stride_tricks.as_strided))
        self.lib = types.SimpleNamespace(stride_tricks=tricks)
        self.add = types.SimpleNamespace(at=_on_device(_add_at))
        for function in (arange, np.array, np.pad):
            setattr(self, function.__name__, _on_device(function))
        for name in _FUNCTIONS.split():
            setattr(self, name, _on_device(getattr(np, name)))

    def asarray(self, value, dtype=None):
        if isinstance(value, DeviceArray):
            return DeviceArray(np.asarray(_unwrapped(value), dtype))
        self.sent.append(np.shape(value))
        return DeviceArray(np.array(value, dtype))

    def asnumpy(self, value):
        return np.array(value.awaited())


@contextlib.contextmanager
def installed():
    """Within this block, `import cupy` gives a stand-in."""
    backend, stand_in = "tfsh.runtime.backends.cuda", StandIn()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "cupy", stand_in)
        patch.delitem(sys.modules, backend, raising=False)
        try:
            yield stand_in
        finally:
            sys.modules.pop(backend, None)
