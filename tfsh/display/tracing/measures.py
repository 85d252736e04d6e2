"""A large value in a few numbers: its range, its mean, and how many zeros, nans and infs it has."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfsh.display.view import WRONG, Line

_MOST_LISTED = 20  # elements
_MOST_IN_COLUMNS = 4
COLUMN_TITLES = f"{'min':>7} {'mean':>7} {'max':>7} zeros"


class Measures(NamedTuple):
    """`low`, `mean` and `high` are of the finite elements, and nan if there are none."""

    low: float
    mean: float
    high: float
    zeros: int
    nans: int
    infs: int
    size: int

    def in_words(self) -> Line:
        if self.nans + self.infs == self.size:
            return self._spoilt("")
        if self.low == self.high:
            return [(f"{'the rest' if self.nans or self.infs else 'all'} {_short(self.low)}", ""), *self._spoilt(", ")]
        text = f"{_short(self.low)} to {_short(self.high)}, mean {_short(self.mean)}"
        return [(text + (f", {self._share_of_zeros()} zeros" if self.zeros else ""), ""), *self._spoilt(", ")]

    def in_columns(self) -> Line:
        """To stand under `COLUMN_TITLES`."""
        if self.nans + self.infs == self.size:
            return self._spoilt("")
        numbers = " ".join(f"{_short(number):>7}" for number in (self.low, self.mean, self.high))
        return [(f"{numbers} {self._share_of_zeros():>5}".rstrip(), ""), *self._spoilt(" ")]

    def _share_of_zeros(self) -> str:
        """Only none is nothing, and only all is 100%."""
        share = round(100 * self.zeros / self.size)
        return "" if not self.zeros else "100%" if self.zeros == self.size else f"{min(share, 99)}%" if share else "<1%"

    def _spoilt(self, joint: str) -> Line:
        counts = [(self.nans, "nan"), (self.infs, "inf")]
        words = [f"all {word}" if count == self.size else f"{count:,} {word}" for count, word in counts if count]
        return [(joint, ""), (", ".join(words), WRONG)] if words else []


def is_large(array: Any, in_columns: bool = False) -> bool:
    """Whether it has too many numbers to list. Among columns of measures there is less room."""
    return bool(array.size > (_MOST_IN_COLUMNS if in_columns else _MOST_LISTED) and array.dtype.kind in "fiu")


def measure(array: Any) -> Measures:
    finite = array if (is_finite := np.isfinite(array)).all() else array[is_finite]
    nans = int(np.isnan(array).sum()) if finite is not array else 0
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = (finite.min(), finite.mean(dtype=np.float64), finite.max()) if finite.size else (np.nan,) * 3
    low, mean, high = map(float, numbers)
    zeros = int(np.count_nonzero(array == 0))
    return Measures(low, mean, high, zeros, nans, array.size - finite.size - nans, array.size)


def _short(number: float) -> str:
    """At most 7 characters, for any usual exponent."""
    text = f"{number + 0:.0f}" if 100 <= abs(number) < 1e6 else f"{number + 0:.3g}"
    shorter = (form.replace("e-0", "e-").replace("e+", "e") for form in (text, f"{number:.2g}", f"{number:.1e}"))
    return next((form for form in shorter if len(form) <= 7), f"{number:.0e}")
