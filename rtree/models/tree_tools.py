"""Functions that take any single tree: its pruning path and its rules."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.errors import ArgumentError
from rtree.models.single_tree import TreeFit, check_tree
from rtree.models.tree_pruning import cross_validated_errors
from rtree.printing.matrix import RuleTable
from rtree.printing.rules import AND
from rtree.printing.tables import Printout
from rtree.pruning.cost_complexity import Loss, node_losses, pruning_path
from rtree.pruning.cross_validation import PathErrors

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PruningPath(pd.DataFrame):
    """The result of `cost_complexity_path`: a data frame with a row per optimal subtree.

    Methods:
        plot
    """

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the loss, or the cross-validated error if there is one, against the tree's size.

        Args:
            ax: The Axes to draw on.

        >>> import rtree as rt
        >>> path = rt.cost_complexity_path(rt.rpart("Species ~ .", data=rt.data("iris")))
        >>> path.plot().get_xlabel()
        'leaves'
        """
        from rtree.plots.complexity import plot_loss_path, plot_validated_path

        if "cv_error" not in self:
            return plot_loss_path(self, ax)
        errors = PathErrors(self["cv_error"].to_numpy(), self["cv_se"].to_numpy())
        return plot_validated_path(self, errors.choose("min"), errors.choose("1se"), ax)


@checked
def cost_complexity_path(
    fit: TreeFit,
    loss: Loss = "impurity",
    *,
    xval: int = 0,
    seed: int | None = None,
    data: Any = None,
) -> PruningPath:
    """Return every subtree that ``prune(fit, alpha=, loss=)`` can give, largest first.

    Args:
        fit: Any single tree.
        loss: What the leaves are priced against, as in `TreeFit.prune`.
        xval: The number of folds to cross-validate on, or 0 for none.
        seed: Draws the folds.
        data: The training rows, which a loaded tree needs for the folds.

    Returns:
        A row per subtree, with the least `alpha` that gives it, its `n_leaves` and its `loss`. With
        folds it also has the mean held-out error `cv_error`, and that mean's standard error
        `cv_se`. ``plot(path)`` draws it.

    >>> import rtree as rt
    >>> rt.cost_complexity_path(rt.rpart("Species ~ .", data=rt.data("iris"))).round(3)
       alpha  n_leaves   loss
    0  0.000         3  0.074
    1  0.260         2  0.333
    2  0.333         1  0.667
    """
    check_tree("cost_complexity_path", fit)
    path = pruning_path(fit.tree, node_losses(fit.statistics, loss))
    table = PruningPath({"alpha": path.alpha, "n_leaves": path.n_leaves, "loss": path.loss})
    if check_count("xval", xval):
        errors = cross_validated_errors(fit, path.alpha, loss, xval, seed, data)
        table["cv_error"], table["cv_se"] = errors
    return table


@checked
def rpart_rules(
    x: TreeFit, *, style: str = "wide", cover: bool = True, extra: int | str = "auto"
) -> Any:
    """Return any single tree as a table of rules.

    Rules speak of rows without missing values. ``x.reasons(newdata)`` gives the rule of any row.

    Args:
        x: The tree.
        style: "tall" or "tallw" gives text in place of the table, with a line for each condition.
        cover: Whether to include each leaf's share of the training weight.
        extra: "auto", 4 or 104, which all give each class's probability.

    Returns:
        A row per leaf, in printing order, indexed by node number. The columns are the `prediction`,
        a probability per class, the number of training rows `n`, the `cover`, and the `rule`, which
        has one condition per variable.

    >>> import rtree as rt
    >>> rt.rpart_rules(rt.rpart("Species ~ .", data=rt.data("iris"))).loc[6, "rule"]
    'Petal.Length >= 2.45 & Petal.Width < 1.75'
    """
    check_tree("rpart_rules", x)
    if extra not in ("auto", 4, 104):
        raise ArgumentError(f"extra must be 'auto', 4 or 104, not {extra!r}. Pick columns instead.")
    table = x.rules() if check_flag("cover", cover) else RuleTable(x.rules().drop(columns="cover"))
    if check_choice("style", style, ("wide", "tall", "tallw")) == "wide":
        return table
    blocks = []
    for _, leaf in table.iterrows():
        value = f"{leaf['prediction']}" if x.classes else f"{leaf['prediction']:.4g}"
        shares = " ".join(f"{leaf[f'P({label})']:.2f}" for label in x.classes)
        notes = f" [{shares}]" * bool(shares) + (
            f" with cover {leaf['cover']:.0%}" if cover else ""
        )
        conditions = leaf["rule"].replace(AND, "\n    ")
        blocks.append(f"{x.response.name} is {value}{notes} when\n    {conditions}")
    return Printout("\n\n".join(blocks))


@checked
def rpart_predict(
    object: TreeFit, newdata: Any = None, type: Any = None, nn: bool = False, rules: bool = False
) -> Any:
    """Predict from a single tree, and say where each row ended and why.

    Args:
        object: The tree.
        newdata: The rows to predict. By default, the training rows.
        type: As in `predict`.
        nn: Whether to add the column `nn`, with the node's number.
        rules: Whether to add the column `because`, with the rule that the row followed.

    Returns:
        The predictions, as a data frame if anything is added.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.rpart_predict(rt.rpart("Species ~ .", data=iris), iris.head(1), "class", rules=True)
      Species              because
    0  setosa  Petal.Length < 2.45
    """
    predicted, added = check_tree("rpart_predict", object).predict(newdata, type), {}
    if check_flag("nn", nn):
        added["nn"] = object.predict(newdata, "node").to_numpy()
    if check_flag("rules", rules):
        added["because"] = object.reasons(newdata).to_numpy()
    return pd.DataFrame(predicted).assign(**added) if added else predicted
