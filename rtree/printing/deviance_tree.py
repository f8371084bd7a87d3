"""A tree in the layouts of R's tree package."""

from collections.abc import Sequence

import numpy as np

from rtree.base.arrays import Floats
from rtree.frame.schema import Predictor
from rtree.printing.conditions import comparison, spell_levels, spell_subject
from rtree.rcompat.number_format import format_number, format_numbers, signif
from rtree.trees.conditions import Condition, LevelSet, branch_conditions
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

DIGITS = 4


def format_deviance_tree(
    tree: Tree,
    predictors: Sequence[Predictor],
    statistics: NodeStatistics,
    deviances: Floats,
    classes: Sequence[str],
) -> str:
    numbers, depths, is_leaf = tree.numbers().tolist(), tree.depths().tolist(), tree.is_leaf
    labels = [_label(own, predictors) for own in branch_conditions(tree, predictors)]
    risks = format_numbers(signif(deviances, DIGITS))
    if classes:
        shares = np.reshape(format_numbers(statistics.probabilities, DIGITS), (tree.n_nodes, -1))
        codes = statistics.value.astype(int)
        values = [f"{classes[k]} ( {' '.join(p)} )" for k, p in zip(codes, shares, strict=True)]
    else:
        values = format_numbers(signif(statistics.value, DIGITS))
    width = len(str(max(numbers)))
    lines = [
        f"{'  ' * depths[node]}{numbers[node]:{width}}) {labels[node]} "
        f"{format_number(round(statistics.weight[node], 2))} {risks[node]} {values[node]} "
        f"{'*' if is_leaf[node] else ' '}"
        for node in tree.preorder().tolist()
    ]
    legend = "node), split, n, deviance, yval" + ", (yprob)" * bool(classes)
    return "\n".join([legend, "      * denotes terminal node", "", *lines])


def format_ratio(name: str, above: float, below: float, digits: int = DIGITS) -> str:
    """`digits` are those of the two terms."""
    ratio = format_number(signif(float(above / below), DIGITS)) if below else "NaN"
    terms = (format_number(signif(float(number), digits)) for number in (above, below))
    return f"{name} {ratio} = {' / '.join(terms)} "


def _label(condition: Condition | None, predictors: Sequence[Predictor]) -> str:
    if condition is None:
        return "root"
    subject = spell_subject(condition, predictors)
    if isinstance(condition, LevelSet):
        if predictors[condition.subject].kind == "logical":
            return f"{subject} {'>' if 1 in condition.codes else '<'} 0.5"
        return f"{subject}: {','.join(spell_levels(condition, predictors))}"
    operator, cut = comparison(condition, predictors)
    return f"{subject} {operator.replace('>=', '>')} {cut}"
