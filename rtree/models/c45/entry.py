"""The `c45` function."""

import math
from typing import Any

from rtree.base.arguments import check_flag
from rtree.base.errors import DataError
from rtree.frame.model_frame import model_frame
from rtree.growing.multiway.learners import C45Control
from rtree.models.c45.fit import C45Fit
from rtree.models.entry_point import entry_point
from rtree.models.limits import check_positive


@entry_point
def c45(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    confidence: float = 0.25,
    min_cases: float = 2,
    unpruned: bool = False,
    subtree_raising: bool = True,
    validation: Any = None,
    memory: int | str | None = None,
) -> C45Fit:
    """Grow and prune a C4.5 classification tree, as Weka's J48 does.

    A node takes the split with the best gain ratio among those of at least average gain. A factor
    has a branch for each level; a number splits in two, at a value that occurs in the data. A row
    with a missing value is shared among the branches, both in growing and in predicting.

    Args:
        formula: Such as ``"churn ~ ."``. The response is read as classes.
        data: A data frame.
        weights: How many cases each row counts for: a vector, a column's name or an R expression.
            Their scale matters, since `min_cases` and pruning count cases.
        subset: The rows to use, given in the same ways.
        na_action: By default, only rows that lack the response are dropped.
        confidence: Above 0 and at most 0.5. The smaller, the harder the tree is pruned (J48's -C).
        min_cases: At least two branches of a split must have this many cases (-M).
        unpruned: Remove only the subtrees that get no more training rows right (-U).
        subtree_raising: Let pruning put a node's heaviest branch in its place (off with -S).
        validation: Other labelled rows. A split is kept only if it also lowers their error.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> fit = rt.c45("Species ~ .", data=rt.data("iris"))
    >>> fit.n_leaves, fit.rules()["rule"].iloc[0]
    (5, 'Petal.Width <= 0.6')
    """
    control = C45Control(
        check_positive("confidence", confidence, 0.5),
        check_positive("min_cases", min_cases, math.inf),
        check_flag("unpruned", unpruned),
        check_flag("subtree_raising", subtree_raising),
    )
    frame = model_frame(
        formula, data, weights=weights, subset=subset, na_action=na_action, response="implied_class"
    )
    if frame.weights is not None and frame.weights.sum() < 2 * min_cases <= len(frame.weights) / 2:
        raise DataError(
            f"c45 counts weights as cases, and these add up to only {frame.weights.sum():.4g}, "
            "too few for any split. Divide them by their mean."
        )
    return C45Fit.grow(frame, control).pre_pruned(validation)
