"""Gives NumPy quick inner loops. Its build for WebAssembly has no BLAS, and uses no vector instructions.

The site's build assembles them from web/steps/loops/. They take the place of NumPy's own through its C interface, so
every `a @ b` gets them, in a kernel or in a program.
"""

from __future__ import annotations

import ctypes
import importlib
from ctypes import c_char_p, c_int, c_void_p, py_object
from pathlib import Path

import numpy as np

_FOLDER = Path(__file__).parent
_ARITHMETIC = (
    *("matmul", "add", "subtract", "multiply", "divide", "maximum", "minimum"),
    *("sqrt", "square", "absolute", "negative"),
)
_COMPARISONS = ("equal", "not_equal", "greater", "greater_equal", "less", "less_equal")
_REPLACE_LOOP = 30  # where NumPy's table of functions has PyUFunc_ReplaceLoopBySignature


def load() -> ctypes.PyDLL:
    try:
        return ctypes.PyDLL(str(_FOLDER / "fused.wasm"))
    except OSError:
        return ctypes.PyDLL(str(_FOLDER / "plain.wasm"))


def install(library: ctypes.PyDLL) -> None:
    opened = ctypes.PYFUNCTYPE(ctypes.POINTER(c_void_p), py_object, c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    table = opened(importlib.import_module("numpy._core._multiarray_umath")._UFUNC_API, None)
    replace = ctypes.PYFUNCTYPE(c_int, py_object, c_void_p, c_void_p, c_void_p)(table[_REPLACE_LOOP])
    for dtype in (np.dtype("float32"), np.dtype("float64")):
        for name in (*_ARITHMETIC, *_COMPARISONS):
            ufunc, loop = getattr(np, name), f"{name}_{dtype.char}"
            result = np.dtype(bool) if name in _COMPARISONS else dtype
            signature = (c_int * ufunc.nargs)(*[dtype.num] * ufunc.nin, result.num)
            replace(ufunc, library[loop], signature, library[f"{loop}_earlier"])
