"""The `boosting` function."""

from typing import Any, get_args

from rtree.base.arguments import check_choice, check_flag
from rtree.base.errors import ArgumentError
from rtree.growing.ensembles.boosting import Coefficient, boost
from rtree.growing.ensembles.members import MemberGrower
from rtree.models.boosting.fit import BoostingFit
from rtree.models.cart.control import choose_control, rpart_control
from rtree.models.cart_ensemble import ensemble_rows
from rtree.models.entry_point import entry_point
from rtree.models.limits import check_tree_count
from rtree.rcompat.random import independent_seed


@entry_point
def boosting(
    formula: str,
    data: Any = None,
    boos: bool = False,
    mfinal: int = 100,
    coeflearn: Coefficient = "Breiman",
    control: Any = None,
    *,
    maxdepth: int | None = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    seed: int | None = None,
    memory: int | str | None = None,
) -> BoostingFit:
    """Grow classification trees in turn, each with more weight on the rows that the last got wrong.

    Boosting stops early at a tree without errors, or at one that is no better than chance.
    ``margin(fit)`` gives the margins, and ``fit.staged_error(test)`` the error after each tree.

    Args:
        formula: Such as ``"churn ~ ."``. The response is read as classes.
        data: A data frame.
        boos: Whether each tree sees a sample drawn by the weights, instead of the weighted rows.
        mfinal: The most trees to grow.
        coeflearn: The say of a tree with error e. "Freund" is ln((1 - e) / e) and "Breiman" half
            that: both are AdaBoost.M1. "Zhu" adds ln(classes - 1), which is SAMME.
        control: From `rpart_control`; by default rpart's own.
        maxdepth: Instead of `control`: trees limited by their depth alone. 1 gives stumps.
        weights: The rows' starting weights: a vector, a column's name or an R expression.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: By default, only rows that lack the response are dropped.
        seed: Repeats the samples of `boos`. Nothing else is random.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> fit = rt.boosting("Species ~ .", data=iris, mfinal=10, coeflearn="Zhu", maxdepth=1)
    >>> fit.predict(iris.tail(1)).tolist()
    ['virginica']
    """
    n_rounds = check_tree_count("mfinal", mfinal)
    check_choice("coeflearn", coeflearn, get_args(Coefficient))
    if maxdepth is None:
        settings = choose_control(control, {})
    elif control is None:
        settings = rpart_control(minsplit=2, cp=0, maxdepth=maxdepth)
    else:
        raise ArgumentError("Give either control= or maxdepth=. rpart_control has a maxdepth too.")
    rows = ensemble_rows(formula, data, weights, subset, na_action, "implied_class")
    own_seed = independent_seed(seed) if check_flag("boos", boos) else None
    boosted = boost(MemberGrower(rows, settings.limits, None), n_rounds, coeflearn, own_seed)
    return BoostingFit(
        schema=rows.schema,
        training=rows,
        ensemble=boosted.ensemble,
        tree_weights=boosted.tree_weights,
        impurity_decrease=boosted.impurity_decrease,
        seed=own_seed,
        coeflearn=coeflearn,
        training_errors=boosted.errors,
        early_stop=boosted.early_stop,
    )
