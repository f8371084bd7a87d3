"""The `ctree` function, and `sctest`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rtree.base.arguments import checked
from rtree.base.errors import DataError, warn
from rtree.frame.model_frame import model_frame
from rtree.growing.conditional.grow import CtreeControl
from rtree.models.conditional.control import TestType, choose_control, refusing_unsupported
from rtree.models.conditional.fit import CtreeFit, fit_ctree
from rtree.models.entry_point import entry_point
from rtree.models.fit import check_kind


@refusing_unsupported
@entry_point
def ctree(
    formula: str,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: Any = None,
    *,
    control: CtreeControl | Mapping[str, Any] | None = None,
    testtype: TestType | None = None,
    alpha: float | None = None,
    mincriterion: float | None = None,
    minsplit: float | None = None,
    minbucket: float | None = None,
    minprob: float | None = None,
    stump: bool | None = None,
    maxdepth: float | None = None,
    splittry: int | None = None,
    memory: int | str | None = None,
) -> CtreeFit:
    """Grow a conditional inference tree, as R's partykit does.

    Each node tests every predictor against the response, and splits on the most significant one.
    Growth stops where none is significant, so the tree needs no pruning. A row with a missing value
    follows the heavier child. Nothing is random.

    Args:
        formula: Such as ``"y ~ ."``. The response may be numbers, classes, ordered classes or
            ``Surv(time, status)``.
        data: A data frame.
        subset: The rows to use: a vector, a column's name or an R expression.
        weights: The number of cases that each row stands for, given in the same ways.
        na_action: By default, only rows that lack the response are dropped.
        control: The result of `ctree_control`.
        testtype, alpha, mincriterion, minsplit, minbucket, minprob, stump, maxdepth, splittry: The
            controls, given directly: see `ctree_control`.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> fit = rt.ctree("Species ~ .", data=rt.data("iris"))
    >>> print(str(fit).splitlines()[6])
    |   [2] Petal.Length <= 1.9: setosa (n = 50, err = 0.0%)
    """
    direct = {"testtype": testtype, "alpha": alpha, "mincriterion": mincriterion, "stump": stump}
    sizes = {"minsplit": minsplit, "minbucket": minbucket, "minprob": minprob, "maxdepth": maxdepth}
    chosen = choose_control(control, {**direct, **sizes, "splittry": splittry})
    frame = model_frame(formula, data, weights=weights, subset=subset, na_action=na_action)
    if frame.y.ndim > 1 and (frame.response.kind != "surv" or frame.y.shape[1] > 2):
        raise DataError(
            "ctree needs one column, or Surv(time, status), as the response. "
            f"For {frame.response.name}, use rpart."
        )
    if frame.weights is not None and frame.weights.sum() < chosen.minsplit <= len(frame.y) / 2:
        warn(
            f"The weights add up to {frame.weights.sum():.3g}, less than minsplit, so nothing is "
            "split. ctree counts weights as cases: divide them by their mean."
        )
    return fit_ctree(frame, chosen)


@checked
def sctest(x: CtreeFit, node: Any = None) -> pd.DataFrame | dict[int, pd.DataFrame | None] | None:
    """Return the statistic and p-value of each predictor that a node of a `ctree` tested.

    A node that made no test gives None.

    Args:
        x: A tree from `ctree`.
        node: A node's number. Several, or None for all, give a dict by number.

    >>> import rtree as rt
    >>> rt.sctest(rt.ctree("Species ~ .", data=rt.data("iris")), 5).round(3)
               Sepal.Length  Sepal.Width  Petal.Length  Petal.Width
    statistic         3.511        0.645         0.528        4.759
    p.value           0.222        0.888         0.919        0.112
    """
    return check_kind("sctest", x, CtreeFit, "a tree from ctree()").sctest(node)
