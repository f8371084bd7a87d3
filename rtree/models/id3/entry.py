"""The `id3` function."""

from typing import Any, Literal

from rtree.base.arguments import check_choice, check_count, check_number
from rtree.frame.model_frame import model_frame
from rtree.growing.multiway.scores import CRITERIA
from rtree.models.entry_point import entry_point
from rtree.models.id3.fit import Id3Fit

Criterion = Literal["gain", "gain_ratio", "gini", "error"]


@entry_point
def id3(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    criterion: Criterion = "gain",
    maxdepth: int | None = None,
    min_gain: float = 0.0,
    validation: Any = None,
    memory: int | str | None = None,
) -> Id3Fit:
    """Grow a classification tree with a branch for each level of a factor, and no pruning.

    A node stops when it is pure or its rows cannot be told apart. A number splits in two at a
    midpoint, and can be used again lower down. An empty branch predicts as its parent does. A row
    with a missing value is shared among the branches, and a split must give two of them a whole
    row's weight. Of tied predictors, the first is taken.

    Args:
        formula: Such as ``"ripe ~ ."``. The response is read as classes.
        data: A data frame.
        weights: A weight per row: a vector, a column's name or an R expression.
        subset: The rows to use, given in the same ways.
        na_action: By default, only rows that lack the response are dropped.
        criterion: Information "gain", "gain_ratio", or the fall in "gini" or "error".
        maxdepth: The deepest a leaf may be, with the root at 0.
        min_gain: The least that a split must score by `criterion`.
        validation: Other labelled rows. A split is kept only if it lowers their error.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> melons = rt.data("watermelon")
    >>> fit = rt.id3("ripe ~ texture + surface + density", data=melons, maxdepth=1)
    >>> fit.rules()["rule"].tolist()
    ['texture = blurry', 'texture = clear', 'texture = slightly blurry']
    """
    check_choice("criterion", criterion, CRITERIA)
    maxdepth = None if maxdepth is None else check_count("maxdepth", maxdepth)
    min_gain = check_number("min_gain", min_gain, 0)
    frame = model_frame(
        formula, data, weights=weights, subset=subset, na_action=na_action, response="implied_class"
    )
    return Id3Fit.grow(frame, criterion, maxdepth, min_gain).pre_pruned(validation)
