"""R's functions that show an rpart fit, or cut it by hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import listing
from rtree.models.cart.fit import RpartFit, check_digits
from rtree.models.fit import check_kind
from rtree.plots.parameters import graphical
from rtree.printing.cart import LEAF_LABEL, format_cp_report
from rtree.printing.cart_labels import branch_labels, minlength_for, side_labels
from rtree.printing.notebook import invisible

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LABEL_DIGITS = 4


def check_rpart(function: str, fit: object) -> RpartFit:
    return check_kind(function, fit, RpartFit, "a tree from rpart()")


@checked
def printcp(x: RpartFit, digits: int = 5) -> pd.DataFrame:
    """Print a tree's cp table, and return it.

    The table has a row for each of the nested trees that pruning can give, with its training and
    cross-validated error relative to the root's. As in R, a notebook does not show the result a
    second time.

    Args:
        x: A tree from `rpart`.
        digits: The significant digits to print.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> table = rt.printcp(rt.rpart("Species ~ .", data=iris, xval=0))
    <BLANKLINE>
    Classification tree:
    rpart(formula = Species ~ ., data = ..., xval = 0)
    <BLANKLINE>
    Variables actually used in tree construction:
    [1] Petal.Length Petal.Width
    <BLANKLINE>
    Root node error: 100/150 = 0.66667
    <BLANKLINE>
    n= 150
    <BLANKLINE>
        CP nsplit rel error
    1 0.50      0      1.00
    2 0.44      1      0.50
    3 0.01      2      0.06
    """
    check_rpart("printcp", x)
    print(format_cp_report(x.view, check_digits(digits)))
    return invisible(x.cptable)


@graphical
def plotcp(
    x: RpartFit,
    minline: bool = True,
    *,
    upper: Literal["size", "splits", "none"] = "size",
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot cross-validated error against cp, marking the minimum and 1-SE trees.

    Args:
        x: A tree from `rpart`.
        minline: Whether to draw a line one standard error above the minimum.
        upper: What the top axis counts: each tree's leaves ("size") or its "splits".
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> "cp" in rt.plotcp(rt.rpart("Species ~ .", data=rt.data("iris"))).get_xlabel()
    True
    """
    from rtree.plots.complexity import plot_cp

    check_rpart("plotcp", x)
    x.cross_validated_rows("plotcp()")
    check_choice("upper", upper, ("size", "splits", "none"))
    return plot_cp(x.cptable, check_flag("minline", minline), upper, ax)


@checked
def rsq_rpart(x: RpartFit, *, ax: "Sequence[Axes] | None" = None) -> "Axes":
    """Print the cp table, and plot R² and relative error against the number of splits.

    Args:
        x: A regression tree from `rpart`.
        ax: A pair of Axes for the two plots. The first is returned.

    >>> import rtree as rt
    >>> ax = rt.rsq_rpart(rt.rpart("Sepal.Length ~ .", data=rt.data("iris")))
    <BLANKLINE>
    Regression tree:
    ...
    """
    from rtree.plots.complexity import plot_rsq

    check_rpart("rsq_rpart", x)
    x.cross_validated_rows("rsq_rpart()")
    if x.method != "anova":
        warn(f"For method {x.method!r}, one minus the relative error is not an R².")
    return plot_rsq(printcp(x), ax)


@graphical
def meanvar(
    tree: RpartFit,
    xlab: str = "ave(y)",
    ylab: str = "ave(deviance)",
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot each leaf of a regression tree by its mean and its variance.

    Args:
        tree: A regression tree from `rpart`.
        xlab, ylab: The labels of the axes.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> rt.meanvar(rt.rpart("Sepal.Length ~ .", data=rt.data("iris"))).get_xlabel()
    'ave(y)'
    """
    from rtree.plots.complexity import plot_mean_variance

    check_rpart("meanvar", tree)
    if tree.method != "anova":
        raise ArgumentError(f'meanvar() needs method "anova", but this tree has {tree.method!r}.')
    leaves = tree.tree.is_leaf
    means, variances = tree.statistics.value, tree.statistics.risk / tree.statistics.weight
    numbers = tree.node_numbers[leaves]
    return plot_mean_variance(means[leaves], variances[leaves], numbers, ax, xlab, ylab)


@checked
def labels(
    object: RpartFit,
    digits: int = LABEL_DIGITS,
    minlength: int = 1,
    pretty: bool | int | None = None,
    collapse: bool = True,
) -> Any:
    """Return the label of the branch into each node, as a Series in printing order.

    Args:
        object: An rpart tree.
        digits: The significant digits of cuts.
        minlength: 0 spells levels out, 1 gives each a letter, and more abbreviates them to that.
        pretty: An older way to say that: True is 4 and 0 is 0.
        collapse: If False, return a DataFrame of the `left` and `right` branches out of each node.

    >>> import rtree as rt
    >>> rt.labels(rt.rpart("Species ~ .", data=rt.data("iris"))).tolist()[:3]
    ['root', 'Petal.Length< 2.45', 'Petal.Length>=2.45']
    """
    check_rpart("labels", object)
    length = check_count("minlength", minlength) if pretty is None else minlength_for(pretty)
    tree, order = object.tree, object.tree.preorder()
    layout = object.schema.predictors, check_digits(digits), length
    index = pd.Index(object.node_numbers, name="node")
    if check_flag("collapse", collapse):
        return pd.Series(branch_labels(tree, *layout), index, name="label").iloc[order]
    sides = side_labels(tree, *layout)
    pairs = [sides.get(node, (LEAF_LABEL, LEAF_LABEL)) for node in range(tree.n_nodes)]
    return pd.DataFrame(pairs, index, ["left", "right"]).iloc[order]


@checked
def path_rpart(
    tree: RpartFit, nodes: Any, pretty: bool | int | None = 0, print_it: bool = True
) -> dict[int, list[str]]:
    """Print the conditions on the way from the root to some nodes.

    Args:
        tree: A tree from `rpart`.
        nodes: A node's number, or several.
        pretty: 0 spells levels out, True abbreviates them, and None gives each a letter.
        print_it: Whether to print them.

    Returns:
        A dict with the list of conditions for each node.

    >>> import rtree as rt
    >>> rt.path_rpart(rt.rpart("Species ~ .", data=rt.data("iris")), 6, print_it=False)
    {6: ['root', 'Petal.Length>=2.45', 'Petal.Width< 1.75']}
    """
    check_rpart("path_rpart", tree)
    label_of = labels(tree, pretty=pretty).to_dict()
    paths = {
        number: [label_of[number >> up] for up in reversed(range(number.bit_length()))]
        for number in _known_nodes(tree, nodes, "nodes")
    }
    if not check_flag("print_it", print_it):
        return paths
    for number, path in paths.items():
        print(f"\n node number: {number} ", *path, sep="\n   ")
    return invisible(paths)


@checked
def snip_rpart(x: RpartFit, toss: Any) -> RpartFit:
    """Return the tree with some of its nodes turned into leaves. The cp table stays as it is.

    Args:
        x: A tree from `rpart`.
        toss: A node's number, or several.

    >>> import rtree as rt
    >>> rt.snip_rpart(rt.rpart("Species ~ .", data=rt.data("iris")), toss=3).n_leaves
    2
    """
    check_rpart("snip_rpart", x)
    to_leaf = np.isin(x.node_numbers, _known_nodes(x, toss, "toss"))
    return replace(x.with_leaves(to_leaf), cp_rows=x.cp_rows)


def _known_nodes(fit: RpartFit, nodes: Any, argument: str) -> list[int]:
    numbers = [check_count(argument, number, 1) for number in np.ravel(nodes).tolist()]
    known = set(fit.node_numbers.tolist())
    if unknown := [str(number) for number in numbers if number not in known]:
        warn(f"The tree has no node {listing(unknown)}. Its nodes are the index of its frame.")
    return [number for number in numbers if number in known]
