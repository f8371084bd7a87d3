"""P-values as R prints them."""

import numpy as np
from numpy.typing import ArrayLike

from rtree.rcompat.number_format import format_number, format_numbers

SMALLEST_SHOWN = float(np.finfo(np.float64).eps)


def format_p_values(values: ArrayLike, digits: int = 5) -> list[str]:
    """Return R's ``format.pval(values, digits)``.

    Ordinary values share one layout and small ones another. Those too small to mean anything are
    shown as a bound, shortened to fit beside the others.

    >>> format_p_values([0.5, 0.0123456, 1e-9, 0], digits=3)
    ['0.5000', '0.0123', '1e-09', '<2e-16']
    """
    p = np.asarray(values, np.float64).ravel()
    texts = np.full(len(p), "NA", dtype=object)
    shown = p >= SMALLEST_SHOWN
    ordinary = p >= (1e-4 if digits > 1 else 1e-3)
    for group in (ordinary, shown & ~ordinary):
        texts[group] = format_numbers(p[group], digits)
    texts[p < SMALLEST_SHOWN] = _bound(digits, max(map(len, texts[shown]), default=None))
    return list(texts)


def _bound(digits: int, room: int | None) -> str:
    digits = max(digits - 2, 1)
    if room is not None and digits + 6 > room:
        digits = max(room - 7, 1)
    tight = digits == 1 and (room is None or room <= 6)
    return ("<" if tight else "< ") + format_number(SMALLEST_SHOWN, digits)
