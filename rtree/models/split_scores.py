"""The arithmetic behind a split, for teaching."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.columns.coercion import without_blanks
from rtree.columns.column import as_array, read_column
from rtree.columns.source import Source
from rtree.frame.model_frame import model_frame
from rtree.frame.rows import check_weights, read_numbers
from rtree.growing.multiway.learners import score_root
from rtree.growing.multiway.scores import CRITERIA
from rtree.models.id3.entry import Criterion
from rtree.trees.tally import Impurity, class_impurity


@checked
def entropy(y: Any, weights: Any = None) -> float:
    """Return the entropy of some class labels, in bits.

    Args:
        y: One label per row, not a table of counts. Missing labels are left out.
        weights: A weight per label. For counts, give each class once and its count here.

    >>> import rtree as rt
    >>> round(rt.entropy(rt.data("watermelon")["ripe"]), 4)
    0.9975
    >>> round(rt.entropy(["yes", "no"], weights=[9, 5]), 4)
    0.9403
    """
    return _impurity(_class_weights(y, weights), "entropy")


@checked
def gini(y: Any, weights: Any = None) -> float:
    """Return the Gini index of some class labels: the chance that two drawn at random differ.

    Args:
        y: One label per row, not a table of counts. Missing labels are left out.
        weights: A weight per label. For counts, give each class once and its count here.

    >>> import rtree as rt
    >>> rt.gini(["a", "a", "a", "b"])
    0.375
    """
    return _impurity(_class_weights(y, weights), "gini")


@checked
def split_scores(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    criterion: Criterion = "gain",
) -> pd.DataFrame:
    """Score each predictor's split of the rows, as `id3` does at the root.

    A factor has a branch for each level, and a number is cut in two. The result has a row per
    predictor: the `cut` (a midpoint, or NaN), the information `gain` in bits, Quinlan's
    `gain_ratio`, and the weighted `gini` index and `error` rate that are left after the split.
    A predictor with missing values is scored on its known rows, and credited with their share.

    Args:
        formula: Such as ``"ripe ~ ."``. The response is read as classes.
        data: A data frame.
        weights: A weight per row: a vector, a column's name or an R expression.
        subset: The rows to use, given in the same ways.
        na_action: By default, only rows that lack the response are dropped.
        criterion: What picks a number's cut. "gain_ratio" picks by gain, as Quinlan does.

    >>> import rtree as rt
    >>> rt.split_scores("ripe ~ texture + density", data=rt.data("watermelon")).round(4)
                cut    gain  gain_ratio    gini   error
    texture     NaN  0.3806      0.2631  0.2771  0.1765
    density  0.3815  0.2624      0.3334  0.3620  0.2941
    """
    check_choice("criterion", criterion, CRITERIA)
    frame = model_frame(
        formula, data, weights=weights, subset=subset, na_action=na_action, response="class"
    )
    cuts, scores = score_root(frame, criterion)
    class_weights = np.bincount(frame.y.astype(np.int64), frame.weights).astype(np.float64)
    gain, gain_ratio, gini_drop, error_drop = scores.T
    columns = {
        "cut": cuts,
        "gain": gain,
        "gain_ratio": gain_ratio,
        "gini": np.maximum(_impurity(class_weights, "gini") - gini_drop, 0),
        "error": np.maximum(_impurity(class_weights, "error") - error_drop, 0),
    }
    return pd.DataFrame(columns, index=list(frame.schema.names))


def _class_weights(y: Any, weights: Any) -> Floats:
    labels = without_blanks(read_column(as_array(y, "y"), "y", as_levels=True))
    codes, _ = pd.factorize(labels.values)
    is_known = codes >= 0
    if not is_known.any():
        raise DataError("y has no labels that are not missing. Give one class label per row.")
    if weights is not None:
        weights = read_numbers(weights, "weights", Source({"y": y}, "y"))[is_known]
        check_weights(weights)
    return np.bincount(codes[is_known], weights).astype(np.float64)


def _impurity(class_weights: Floats, impurity: Impurity) -> float:
    return float(class_impurity(class_weights[np.newaxis] / class_weights.sum(), impurity)[0])
