"""A stand-in for CuPy, for machines with no GPU.

It computes with NumPy, but its arrays refuse to mix with NumPy's, as CuPy's do, and it counts every
copy in and out. So it shows whether placement and copies are right. It says nothing about CUDA.
"""

import contextlib
import operator
import sys
import types

import numpy as np
import pytest

_METHODS = "all any argmax argmin astype copy cumsum max mean min prod ravel reshape squeeze sum swapaxes transpose"
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor"


class DeviceArray:
    __array_priority__ = 100
    __hash__ = None

    def __init__(self, held):
        self.held = np.asarray(held)
        if self.held.dtype.kind in "OSU":
            raise TypeError("a GPU has no strings")

    def __array__(self, *args, **options):
        raise TypeError("a device array cannot become a NumPy array by itself")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return _on_device(getattr(ufunc, method))(*inputs, **options)

    def __getattr__(self, name):
        if name in ("shape", "dtype", "ndim", "size", "itemsize", "base"):
            return getattr(self.held, name)
        if name in ("T", "mT"):
            return DeviceArray(getattr(self.held, name))
        if name in _METHODS.split():
            return _on_device(getattr(self.held, name))
        raise AttributeError(name)

    def __len__(self):
        return len(self.held)

    def __bool__(self):
        return bool(self.held)

    def __int__(self):
        return int(self.held)


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a NumPy array was mixed with device arrays")
    if isinstance(value, list | tuple):
        return type(value)(map(_unwrapped, value))
    return value.held if isinstance(value, DeviceArray) else value


def _wrapped(value):
    if isinstance(value, list | tuple):
        return [_wrapped(item) for item in value]
    return DeviceArray(value) if isinstance(value, np.ndarray | np.generic) else value


def _on_device(function):
    def call(*args, **options):
        if "initial" in options or "where" in options:
            raise TypeError("CuPy's reductions take no initial= or where=")
        return _wrapped(function(*_unwrapped(args), **{key: _unwrapped(each) for key, each in options.items()}))

    return call


for _name in _OPERATORS.split():
    for _form in ("", "r", "i"):
        setattr(DeviceArray, f"__{_form}{_name}__", _on_device(getattr(np.ndarray, f"__{_form}{_name}__")))
for _name in ["lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "invert", "getitem", "setitem"]:
    setattr(DeviceArray, f"__{_name}__", _on_device(getattr(operator, _name)))


class StandIn(types.ModuleType):
    def __init__(self):
        super().__init__("cupy")
        self.sent, self.fetched = [], []  # the shape of each array that was copied
        card = contextlib.nullcontext()
        card.synchronize = lambda: None
        runtime = types.SimpleNamespace(getDeviceCount=lambda: 1, getDeviceProperties=lambda n: {"name": b"stand-in"})
        self.cuda = types.SimpleNamespace(Device=lambda index: card, runtime=runtime)
        self.linalg = types.SimpleNamespace(det=_on_device(np.linalg.det), svd=_on_device(np.linalg.svd))
        self.add = _on_device(np.add)
        self.add.at = _on_device(np.add.at)

    def asarray(self, value, dtype=None):
        if isinstance(value, DeviceArray):
            return DeviceArray(np.asarray(value.held, dtype))
        self.sent.append(np.shape(value))
        return DeviceArray(np.array(value, dtype))

    def asnumpy(self, value):
        self.fetched.append(np.shape(value))
        return np.array(value.held if isinstance(value, DeviceArray) else value)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(np, name)
        return _on_device(found) if callable(found) and not isinstance(found, type) else found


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
