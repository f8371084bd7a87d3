"""AdaBoost on CART trees, with the arguments of R's adabag."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_args

import pandas as pd

from rtree.base.arguments import check_choice, check_flag, checked
from rtree.base.arrays import Floats
from rtree.base.calls import describe_call
from rtree.base.errors import ArgumentError
from rtree.base.messages import counted
from rtree.frame.model_frame import replay
from rtree.growing.ensembles.boosting import Coefficient, boost, staged_errors
from rtree.growing.ensembles.members import MemberGrower
from rtree.models.cart.control import choose_control, rpart_control
from rtree.models.committee import CommitteeFit, committee_rows
from rtree.models.limits import check_tree_count
from rtree.rcompat.random import independent_seed
from rtree.trees.combination import Vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EARLY_STOPS = {
    "perfect": "Stopped early: the last tree made no error, so it decides alone.",
    "chance": "Stopped early: the next tree was no better than chance.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoostingFit(CommitteeFit):
    """Trees from `boosting`. A class's probability is its share of the weighted vote."""

    tree_weights: Floats
    coeflearn: str
    training_errors: Floats  # [round, overall and then each class]
    early_stop: str

    @property
    def combination(self) -> Vote:
        return Vote(self.tree_weights, len(self.classes))

    @property
    def weights(self) -> pd.Series:
        """Each tree's say in the vote."""
        trees = pd.RangeIndex(1, self.ntree + 1, name="tree")
        return pd.Series(self.tree_weights, trees, name="weight", copy=True)

    @checked
    def staged_error(self, newdata: Any = None) -> pd.DataFrame:
        """Return the error rate after each tree, overall and in each class.

        It is measured on the labelled rows of `newdata`, or else on the training rows.

        >>> import rtree as rt
        >>> fit = rt.boosting("Species ~ .", data=rt.data("iris"), mfinal=20)
        >>> fit.staged_error()["error"].iloc[[0, -1]].tolist()
        [0.04, 0.0]
        """
        errors = self.training_errors if newdata is None else self._errors_on(newdata)
        return self._error_table(errors, "error")

    @checked
    def plot(self, newdata: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the training error against the number of trees, and that on `newdata` if given."""
        from rtree.plots.forest_errors import plot_error_curves

        on_test = None if newdata is None else self._errors_on(newdata)
        classes = self.response.levels
        return plot_error_curves(self.training_errors, on_test, classes, ax, label="training")

    def __repr__(self) -> str:
        name = "SAMME" if self.coeflearn == "Zhu" else "AdaBoost.M1"
        lines = [
            f"{name} with {counted(self.ntree, 'tree')} and {self.coeflearn}'s coefficients",
            f"Call: {self.call}",
            f"Error rate on the training rows: {self.training_errors[-1, 0]:.2%}",
            EARLY_STOPS.get(self.early_stop),
        ]
        return "\n\n".join(filter(None, lines)) + "\n"

    def _errors_on(self, newdata: Any) -> Floats:
        rows, n_classes = replay(self.schema, newdata), len(self.response.levels)
        return staged_errors(self.trees, self.tree_weights, rows, n_classes)


@checked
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
    rows = committee_rows(formula, data, weights, subset, na_action, "class")
    own_seed = independent_seed(seed) if check_flag("boos", boos) else None
    boosted = boost(MemberGrower(rows, settings.limits, None), n_rounds, coeflearn, own_seed)
    call = describe_call(
        "boosting",
        formula=formula,
        data=data,
        boos=boos or None,
        mfinal=mfinal,
        coeflearn=coeflearn,
        control=control,
        maxdepth=maxdepth,
        weights=weights,
        subset=subset,
        na_action=na_action,
        seed=seed,
    )
    return BoostingFit(
        schema=rows.schema,
        call=call,
        training=rows,
        ensemble=boosted.ensemble,
        tree_weights=boosted.tree_weights,
        impurity_decrease=boosted.impurity_decrease,
        seed=own_seed,
        coeflearn=coeflearn,
        training_errors=boosted.errors,
        early_stop=boosted.early_stop,
    )
