"""The `oblique_tree` function."""

from typing import Any

from rtree.base.arguments import check_count, check_number
from rtree.base.errors import DataError
from rtree.frame.model_frame import model_frame
from rtree.growing.oblique.grow import ObliqueControl
from rtree.models.entry_point import entry_point
from rtree.models.oblique.fit import ObliqueFit

MAXDEPTH = 30
MAXTERMS = 20


@entry_point
def oblique_tree(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    minsplit: int = 20,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxdepth: int = MAXDEPTH,
    maxterms: int = MAXTERMS,
    validation: Any = None,
    memory: int | str | None = None,
) -> ObliqueFit:
    """Grow a classification or regression tree that can follow slanted boundaries.

    A node tests a weighted sum of numeric predictors where that beats the best single predictor
    by more than chance would. Otherwise the tree is much like rpart's: binary, grown on the Gini
    index or squared error, with surrogates for missing values, and pruned at `cp`. Nothing in it
    is random, and changing a column's unit changes no prediction.

    Args:
        formula: Such as ``"y ~ ."``. A numeric response regresses; ``factor(y)`` classifies.
        data: A data frame.
        weights: A weight per row: a vector, a column's name or an R expression.
        subset: The rows to use, given in the same ways.
        na_action: By default, only rows that lack the response are dropped.
        minsplit: The fewest rows that a node must have to be split.
        minbucket: The fewest rows in a leaf; by default a third of `minsplit`.
        cp: The share of the root's error that each split must remove to survive pruning.
        maxdepth: The deepest a leaf may be, with the root at 0.
        maxterms: The most predictors in one sum.
        validation: Other labelled rows. A split is kept only if it also lowers their error.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> grid = {"a": [i % 20 for i in range(400)], "b": [i // 20 for i in range(400)]}
    >>> rt.oblique_tree("a + b > 19 ~ a + b", data=grid).rules()["rule"].tolist()
    ['a + b <= 19.5', 'a + b > 19.5']
    """
    minsplit = check_count("minsplit", minsplit, 1)
    control = ObliqueControl(
        minsplit,
        max(round(minsplit / 3), 1)
        if minbucket is None
        else check_count("minbucket", minbucket, 1),
        check_number("cp", cp, 0),
        check_count("maxdepth", maxdepth),
        check_count("maxterms", maxterms, 1),
    )
    frame = model_frame(formula, data, weights=weights, subset=subset, na_action=na_action)
    if frame.y.ndim > 1:
        raise DataError("oblique_tree needs one column as the response. For two, use rpart.")
    return ObliqueFit.grow(frame, control).pre_pruned(validation)
