"""caTools' `colAUC`."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import DataError
from rtree.base.pairing import check_same_rows, row_labels
from rtree.columns.coercion import as_factor
from rtree.columns.column import as_array, read_column
from rtree.evaluation.roc_curve import Direction, roc
from rtree.evaluation.roc_tools import ggroc
from rtree.metrics.ranking import rank_scores
from rtree.printing.matrix import Matrix


@checked
def colAUC(X: Any, y: Any, plotROC: bool = False) -> pd.DataFrame:
    """Return the area under the ROC curve of each column, with a row for each pair of classes.

    As in caTools, an area below 0.5 is turned round, so this ranks predictors. To judge a model,
    use `auc`, which shows when it is worse than chance.

    Args:
        X: A vector of scores, or a table with a column for each score. None may be missing.
        y: The class of each row.
        plotROC: Whether to draw the curves too.

    >>> import rtree as rt
    >>> rt.colAUC([1, 3, 2, 4], ["a", "a", "b", "b"])
            [,1]
    a vs. b 0.75
    """
    check_same_rows({"X": row_labels(X), "y": row_labels(y)})
    classes = as_factor(read_column(as_array(y, "y"), "y"), "y")
    codes, levels = classes.values, classes.levels
    if np.ndim(X) not in (1, 2) or len(X) != len(codes):
        raise DataError(f"X must be a vector or table with the {len(codes):,} rows of y.")
    if np.isnan(codes).any() or len(present := np.unique(codes).astype(int)) < 2:
        raise DataError("y must have two or more classes, and no missing values.")
    frame = pd.DataFrame(X)
    if not isinstance(X, pd.DataFrame):
        frame.columns = pd.Index([f"[,{at + 1}]" for at in range(frame.shape[1])])
    pairs = list(combinations(present, 2))
    areas = np.empty((len(pairs), frame.shape[1]))
    is_drawn, curves = check_flag("plotROC", plotROC), {}
    titles = [f"{levels[one]} vs. {levels[other]}" for one, other in pairs]
    for at, (name, given) in enumerate(frame.items()):
        scores = read_column(as_array(given, "X"), str(name))
        if scores.kind not in ("numeric", "logical") or np.isnan(scores.values).any():
            raise DataError(f"Column {name} of X must hold numbers, and no missing values.")
        for row, pair in enumerate(pairs):
            kept = np.isin(codes, pair)
            values, is_second = scores.values[kept], codes[kept] == pair[1]
            areas[row, at] = rank_scores(values, is_second).auc()
            if is_drawn:
                label = f"{name}, {titles[row]}" if len(pairs) > 1 else str(name)
                direction: Direction = "<" if areas[row, at] >= 0.5 else ">"
                actual = np.array(levels)[codes[kept].astype(int)]
                curves[label] = roc(actual, values, positive=levels[pair[1]], direction=direction)
    if curves:
        ggroc(curves).set_ylabel("Sensitivity")  # The event differs from pair to pair.
    return Matrix(np.maximum(areas, 1 - areas), index=titles, columns=frame.columns)
