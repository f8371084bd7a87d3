"""A tree in the layout of R's ``print.rpart``."""

from collections.abc import Sequence

import pandas as pd

from rtree.base.arrays import Floats
from rtree.frame.schema import Predictor
from rtree.printing.conditions import spell_tightly
from rtree.printing.tables import format_dropped, format_named_texts
from rtree.rcompat.number_format import format_numbers, signif
from rtree.trees.conditions import branch_conditions
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

# R parity: from this many classes on, each probability is cut to two digits.
MANY_CLASSES = 5
# rpart's trees stop at depth 30. Indenting for ever would make a long chain's text quadratic.
DEEPEST_INDENT = 100


def format_size(n: float, n_dropped: int = 0) -> str:
    """Return the line that opens a printout."""
    if n_dropped == 0:
        return f"n= {_count(n)} "
    return f"n={_count(n)} {format_dropped(n_dropped)}"


def branch_labels(tree: Tree, predictors: Sequence[Predictor]) -> list[str]:
    """Return the `split` column of the printout, in the order of the tree's nodes."""
    conditions = branch_conditions(tree, predictors)
    return ["root" if c is None else spell_tightly(c, predictors) for c in conditions]


def format_nodes(
    tree: Tree,
    statistics: NodeStatistics,
    labels: Sequence[str],
    classes: Sequence[str],
    digits: int = 7,
    spaces: int = 2,
) -> str:
    """Return the legend and a line per node.

    `labels` are in the order of the tree's nodes. `classes` is empty for a regression.
    """
    numbers, depths = tree.numbers().tolist(), tree.depths().tolist()
    width = len(str(max(numbers)))
    risks = format_numbers(signif(statistics.risk, digits), digits)
    if classes:
        legend = "node), split, n, loss, yval, (yprob)"
        shares = _probabilities(statistics.probabilities, digits)
        codes = statistics.value.astype(int).tolist()
        values = [f"{classes[code]} ({p})" for code, p in zip(codes, shares, strict=True)]
    else:
        legend = "node), split, n, deviance, yval"
        values = format_numbers(signif(statistics.value, digits), digits)
    counts, is_leaf = statistics.n.tolist(), tree.is_leaf.tolist()
    lines = [
        f"{' ' * (spaces * min(depths[node], DEEPEST_INDENT))}{numbers[node]:{width}}) "
        f"{labels[node]} {_count(counts[node])} {risks[node]} {values[node]} "
        f"{'*' if is_leaf[node] else ' '}"
        for node in tree.preorder().tolist()
    ]
    return "\n".join([legend, "      * denotes terminal node", "", *lines])


def format_summary(
    tree: Tree, statistics: NodeStatistics, importance: pd.Series, measure: str | None = None
) -> str:
    """Return a tree's size, its error on the training rows, and importances as percentages."""
    risk = statistics.risk / statistics.weight[0]
    if measure is None:
        measure = "error rate" if statistics.probabilities.shape[1] else "mean squared error"
    lines = [
        f"Leaves: {tree.n_leaves}",
        f"Depth: {tree.depths().max()}",
        f"Training {measure} in the leaves: {risk[tree.is_leaf].sum():.4g} (root: {risk[0]:.4g})",
    ]
    if tree.n_leaves == 1:
        lines.append(
            "The tree is a bare root: no split met the learner's limits on gain and node size, "
            "or pruning removed them all.\nLoosen those limits, or weight the rarer outcomes up."
        )
    elif importance.sum() > 0:
        percentages = [f"{share:.0f}" for share in 100 * importance / importance.sum()]
        names = list(importance.index)
        lines += ["", "Variable importance", format_named_texts(percentages, names)]
    return "\n".join(lines)


def _probabilities(probabilities: Floats, digits: int) -> list[str]:
    n_classes = probabilities.shape[1]
    if n_classes < MANY_CLASSES:
        cells = format_numbers(probabilities, digits, nsmall=digits)
    else:
        cells = [f"{p:.2g}" for p in probabilities.ravel().tolist()]
    return [" ".join(cells[at : at + n_classes]) for at in range(0, len(cells), n_classes)]


def _count(n: float) -> str:
    """Spell a number of rows, which is fractional where rows are shared among branches."""
    return str(int(n)) if n % 1 == 0 else f"{n:.2f}".rstrip("0").rstrip(".")
