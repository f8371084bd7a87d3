"""Classical multidimensional scaling: R's `cmdscale`."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.errors import DataError
from rtree.models.forest.proximities import inner_products, scaled_points


@checked
def cmdscale(d: Any, k: int = 2, eig: bool = False, *, x_ret: bool = False) -> Any:
    """Place rows in `k` dimensions so that their distances are as near as can be to `d`.

    Args:
        d: A square table of distances, such as ``1 - forest.proximity``.
        k: The number of dimensions. The sign of each is arbitrary.
        eig: Whether to find all eigenvalues too.
        x_ret: Whether to return the doubly centred squared distances too.

    Returns:
        The points as a data frame. With `eig` or `x_ret`, a dict of `points`, `eig`, `x` and `GOF`.

    >>> import rtree as rt
    >>> rt.cmdscale([[0, 1, 3], [1, 0, 2], [3, 2, 0]], k=1).round(2)["Dim 1"].tolist()
    [-1.33, -0.33, 1.67]
    """
    try:
        distances = np.array(d, np.float64)
    except (TypeError, ValueError):
        distances = np.zeros(0)
    n = len(distances) if distances.ndim == 2 else 0
    if n < 2 or distances.shape != (n, n) or not np.isfinite(distances).all():
        raise DataError("d must be a square table of finite distances, such as 1 - proximity.")
    if not np.allclose(distances, distances.T):
        raise DataError("d is not symmetric, so it does not hold distances.")
    inner, k = inner_products(distances), check_count("k", k, 1, n - 1)
    names = [f"Dim {number}" for number in range(1, k + 1)]
    points = pd.DataFrame(scaled_points(inner, k), getattr(d, "axes", [None])[0], names)
    if not (check_flag("eig", eig) | check_flag("x_ret", x_ret)):
        return points
    values = np.linalg.eigvalsh(inner)[::-1]
    totals = np.array([np.abs(values).sum(), np.maximum(values, 0).sum()])
    fit = values[:k].sum() / np.where(totals > 0, totals, np.nan)
    return {"points": points, "eig": values, "x": -2 * inner if x_ret else None, "GOF": fit}
