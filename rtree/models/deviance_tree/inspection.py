"""The tree package's `misclass.tree` and `partition.tree`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import ArgumentError
from rtree.models.deviance_tree.fit import DevianceTreeFit, check_deviance_tree
from rtree.plots.parameters import graphical

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@checked
def misclass_tree(tree: DevianceTreeFit, detail: bool = False) -> Any:
    """Return how many training rows a `tree` gets wrong or, with `detail`, each node would.

    >>> import rtree as rt
    >>> rt.misclass_tree(rt.tree("Species ~ .", data=rt.data("iris")))
    4.0
    """
    if not check_deviance_tree("misclass_tree", tree).classes:
        raise ArgumentError("A regression tree has no classes to miss. Use deviance(fit).")
    errors, shape = tree.statistics.risk, tree.tree
    if check_flag("detail", detail):
        return tree.frame.assign(misclass=errors[shape.preorder()])["misclass"]
    return float(errors[shape.is_leaf].sum())


@graphical
def partition_tree(
    tree: DevianceTreeFit, *, ordvars: Any = None, data: Any = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw the regions of a `tree` that splits on one or two numbers, and return the Axes.

    Args:
        tree: A fit of `tree`.
        ordvars: The names of the two predictors, across and then up. By default, in order of use.
        data: Rows that give the ranges to draw. By default, the training rows.
        ax: The Axes to draw on, such as those of a scatter plot of the rows.

    >>> import rtree as rt
    >>> fit = rt.tree("Species ~ Petal.Length + Petal.Width", data=rt.data("iris"))
    >>> len(rt.partition_tree(fit).texts)
    5
    """
    from rtree.plots.partition import plot_partition

    schema, used = check_deviance_tree("partition_tree", tree).schema, tree.summary().used
    if ordvars is not None and sorted(ordvars) != sorted(used):
        raise ArgumentError(f"ordvars must name the predictors that the tree uses: {used}.")
    names = list(used if ordvars is None else ordvars)
    variables = np.array([schema.names.index(name) for name in names])
    if len(names) not in (1, 2) or any(schema.predictors[at].labels for at in variables):
        raise ArgumentError(f"The tree must split on one or two numbers, but it uses {used}.")
    x, statistics = tree.training_rows(data, "partition_tree()").x[variables], tree.statistics
    ranges = np.column_stack([np.nanmin(x, axis=1), np.nanmax(x, axis=1)])
    values, labels = statistics.value, [f"{value:.3g}" for value in statistics.value]
    names.append(tree.response.name)
    if tree.classes:
        values, labels = statistics.probabilities[:, 0], [tree.classes[int(k)] for k in values]
        names[-1] = f"probability that {names[-1]} = {tree.classes[0]}"
    return plot_partition(tree.tree, variables, ranges, values, labels, names, ax)
