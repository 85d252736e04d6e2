"""Python's and NumPy's exceptions in host code, told again as errors that say what to do."""

from __future__ import annotations

import re

from tfsh import errors
from tfsh.errors import LimitError, TfshError

_KINDS: tuple[tuple[type[BaseException], type[TfshError]], ...] = (
    (ZeroDivisionError, errors.TfshZeroDivisionError),
    (OverflowError, errors.TfshOverflowError),
    (KeyError, errors.TfshKeyError),
    (ValueError, errors.TfshValueError),
    (IndexError, errors.TfshIndexError),
    (TypeError, errors.TfshTypeError),
    (AttributeError, errors.TfshAttributeError),
    (FileNotFoundError, errors.TfshFileNotFoundError),
    (PermissionError, errors.TfshPermissionError),
    (OSError, errors.TfshOSError),
    (NotImplementedError, errors.TfshNotImplementedError),
)

# What Python or NumPy says, the error's name in tfsh, and the fix.
ADVICE = (
    ("by zero|to a negative power", "division-by-zero", "check the divisor first: `if n != 0 { ... }`"),
    ("broadcast", "broadcast-mismatch", "counted from the right, sizes must be equal or 1; print each `.shape`"),
    ("not aligned|core dimension", "matmul-sizes", "the inner sizes must agree: [n, k] times [k, m]; `.T` transposes"),
    ("cannot reshape", "reshape-size", "the sizes must multiply to the number of elements; one of them may be -1"),
    ("^axis .* out of bounds|axes don't match", "bad-axis", "an array of rank n has the axes 0 to n - 1"),
    (
        "out of range|out of bounds for axis",
        "index-out-of-range",
        "n items have the indices 0 to n - 1; -1 is the last",
    ),
    ("too many indices|invalid index to scalar", "wrong-rank", "give at most one index for each axis; see `.shape`"),
    ("indices must be|valid indices", "bad-index", "divide with `//`, or convert: `int(i)`, `a.astype(i64)`"),
    ("truth value of an", "array-as-bool", "say which you mean: `a.all()` or `a.any()`; join arrays with `&` and `|`"),
    ("up to 32 dimensions", "bad-shape", "drop the axes of size 1 with `np.squeeze`, or reshape it"),
    ("Singular matrix", "host-error", "some rows depend on the others; `np.linalg.pinv` and `lstsq` allow that"),
    ("codec can't", "host-error", 'name the right encoding, or add errors="replace"'),
    ("inhomogeneous", "bad-shape", "give every row the same length"),
    ("input array.* (dimensions|shape)", "shape-mismatch", "the arrays must agree on every axis but the joined one"),
    ("(float\\d*|str)' object cannot be interp", "host-error", "use `//` to divide, or convert with `int(x)`"),
    ("unhashable", "host-error", "a dict's key is a number, a string, a tuple or a graph object"),
    ("0-dimensional arrays can be", "host-error", "pick one element, as in `a[0]`, or reduce them: `a.mean()`"),
    ("invalid literal|could not convert", "host-error", 'only text such as "12" or "1.5" can become a number'),
    ("empty|zero-size", "host-error", "check that there is something in it first: `if len(a) > 0 { ... }`"),
    ("not iterable|has no len|unsized|0-d array", "host-error", "use a list or an array; to count, `range(n)`"),
    ("not in list|not in tuple|not found", "host-error", "check first: `if x in items { ... }`"),
    ("changed size", "host-error", "loop over a copy: `for key in list(d) { ... }`"),
    ("unexpected keyword", "unknown-argument", "`help NAME` lists a function's parameters"),
    ("required .*argument", "missing-argument", "`help NAME` lists a function's parameters"),
    ("real number, not", "host-error", "convert one value at a time; for an array, use `a.astype(f32)`"),
    ("argument", "bad-argument", "`help NAME` lists a function's parameters"),
    ("out of bounds for|too large|out of range", "host-error", "use smaller numbers, or a wider dtype such as f64"),
)
# Where Python or NumPy speaks of its own classes, and what to say instead. A group is the name of a class.
_REWORDED = (
    (r"'([\w.]+)' object cannot be interpreted as an integer", "a whole number is needed here, not {}"),
    (r"indices must be integers.*, not '?([\w.]+)", "an index is a whole number, not {}"),
    ("up to 32 dimensions", "this works on arrays of at most 32 axes"),
    ("slice indices must be", "the ends of a slice are whole numbers"),
    ("only integer scalar arrays", "one whole number is needed here, not an array"),
    ("only 0-dimensional arrays", "one number is needed here, not an array of several"),
    (r"only integers, slices|arrays used as indices", "an array's index is made of whole numbers or truth values"),
    (r"'([\w.]+)' object is not callable", "a function is needed here, not {}"),
    (r"'([\w.]+)' object is not iterable", "several items are needed here, not {}"),
    (r"object of type '([\w.]+)' has no len", "{} has no length"),
    (r"unhashable type: '([\w.]+)'", "{} cannot be a key"),
    (r"between instances of '([\w.]+)' and '([\w.]+)'", "{} and {} cannot be compared"),
    (r"(?:real number, not|operand type for abs..:|^type) '?([\w.]+)", "a number is needed here, not {}"),
    ("truth value of an", "an array of several elements, or of none, is neither true nor false"),
    (r"ufunc '|StrDType|resolved dtypes|dtype..[<|][US]", "numbers are needed here, not text"),
    (r"Cannot cast .* to dtype..int", "whole numbers are needed here, not floats"),
    ("does not have enough dimensions", "a matrix product needs arrays, not single numbers"),
)
_CLASSES = {
    "NoneType": "none", "str": "a string", "bool": "a truth value", "int": "an integer", "float": "a float",
    "ndarray": "an array", "Tensor": "a tensor", "Variable": "a variable", "Operation": "an operation",
    "LibraryFunction": "a function", "UserFunction": "a function", "DType": "a dtype",
    **{name: f"a {name}" for name in ("list", "tuple", "dict", "range")},
}  # fmt: skip
_OF_CLASSES = r"<[a-z]|dtype\(|\b[A-Z][a-z]+[A-Z]\w+|\b_[A-Z_]|'(str|int|float|list|dict)'|must be \w+, not"
_GENERAL_ADVICE = "print the values involved, and `type(x)` of each, to see which is not what you expect"
_TOO_LARGE = "array is too big|Maximum allowed|Exceeds the limit|index-sized integer|C ssize_t"


def from_python(exception: BaseException) -> TfshError:
    if isinstance(exception, TfshError):
        return exception
    message = str(exception).strip()
    if isinstance(exception, RecursionError):
        return LimitError("too-deep", "this is nested too deeply", help="use a loop, or a flatter list")
    if isinstance(exception, MemoryError) or re.search(_TOO_LARGE, message):
        return LimitError(
            "too-large",
            "the result is too large to hold",
            help="check the sizes, or work on a part of the data at a time",
        )
    kind = next((ours for theirs, ours in _KINDS if isinstance(exception, theirs)), errors.TfshRuntimeError)
    kind = errors.TfshValueError if "up to 32 dimensions" in message else kind
    if isinstance(exception, KeyError):
        return kind("no-such-key", f"there is no key {message}", help="`d.keys()` lists the keys")
    if isinstance(exception, OverflowError) and "Numerical result" in message:
        return kind("host-error", "the result is too large for a float", help="use smaller numbers, or logarithms")
    for pattern, name, advice in ADVICE:
        if re.search(pattern, message):
            return kind(name, _reworded(message), help=advice)
    return kind("host-error", _reworded(message), help=_GENERAL_ADVICE)


def _reworded(message: str) -> str:
    for pattern, words in _REWORDED:
        if found := re.search(pattern, message):
            classes = (re.sub(r"numpy\.|\d+|_$", "", name) for name in found.groups())
            return words.format(*(_CLASSES.get(name, "this kind of value") for name in classes))
    message = re.sub(r"np\.\w+\((.*?)\)", r"\1", message)
    message = re.sub(r"(invalid literal for int.*?|could not convert string to float): (.*)", _not_a_number, message)
    message = message.replace("newaxis", "-1")
    return message if message and not re.search(_OF_CLASSES, message) else "a value here is of the wrong kind"


def _not_a_number(found: re.Match[str]) -> str:
    return f"the text {found[2]} is not a {'number' if 'float' in found[1] else 'whole number'}"
