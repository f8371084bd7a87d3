"""The two usual choices of a row in rpart's cp table."""

import numpy as np

from rtree.base.arrays import Floats


def chosen_rows(xerror: Floats, xstd: Floats) -> tuple[int, int]:
    """Return the row with the least error, and the first within a standard error of that."""
    best = int(np.nanargmin(xerror))
    return best, int(np.argmax(xerror <= xerror[best] + np.nan_to_num(xstd[best])))
