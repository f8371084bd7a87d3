"""A tree in the layout of partykit's printout."""

from collections.abc import Sequence

from rtree.base.arrays import Floats
from rtree.frame.schema import Predictor, Response, Schema
from rtree.printing.conditions import comparison, spell_levels
from rtree.printing.formula import wrap_formula
from rtree.printing.tables import aligned
from rtree.printing.tree import DEEPEST_INDENT
from rtree.rcompat.labels import quote_name
from rtree.rcompat.number_format import format_number, r_round, signif
from rtree.rcompat.sums import r_sum
from rtree.trees.conditions import Condition, LevelSet, branch_conditions
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

CUT_DECIMALS = 5


def format_party(
    tree: Tree, schema: Schema, statistics: NodeStatistics, has_whole_weights: bool, first: int
) -> str:
    """Return the formula, a line per node in preorder, and the counts of nodes."""
    assert schema.response is not None
    # An ordered factor's branch is shown as a cut, like a number's.
    unlisted = [own._replace(levels=()) if own.ordered else own for own in schema.predictors]
    conditions, depths = branch_conditions(tree, unlisted), tree.depths().tolist()
    lines, is_leaf = [], tree.is_leaf
    for number, node in enumerate(tree.preorder().tolist(), start=first):
        condition = conditions[node]
        label = "root" if condition is None else _branch(condition, schema.predictors)
        if is_leaf[node]:
            leaf = _leaf(statistics, node, schema.response, has_whole_weights)
            label += f": {leaf}{' ' * (node == 0)}"
        lines.append(f"{'|   ' * min(depths[node], DEEPEST_INDENT)}[{number}] {label}")
    width = len(str(tree.n_leaves))
    counts = [
        f"Number of inner nodes:    {tree.n_nodes - tree.n_leaves:{width}}",
        f"Number of terminal nodes: {tree.n_leaves}",
    ]
    return "\n".join(
        ["", "Model formula:", _formula(schema), "", "Fitted party:", *lines, "", *counts]
    )


def format_split_tests(
    tree: Tree, names: Sequence[str], statistics: Floats, p_values: Floats
) -> str:
    """Return a line for each split, with the test that chose its variable."""
    rows, variables = [("node", "variable", "statistic", "p.value")], tree.nodes["variable"]
    for number, node in enumerate(tree.preorder().tolist(), start=1):
        if tree.children(node):
            at = node, variables[node]
            p_value = f"{p_values[at]:.3g}" if p_values[at] else "<1e-300"
            rows.append((str(number), names[at[1]], f"{statistics[at]:.3f}", p_value))
    columns = [aligned(column, "left") for column in zip(*rows, strict=True)]
    lines = map(" ".join, zip(*columns, strict=True))
    return "\n".join(["Tests of the splits", *lines]) if len(rows) > 1 else ""


def p_value_note(p_value: float) -> str:
    """Spell a p-value as partykit's plot does.

    >>> p_value_note(0.0204), p_value_note(1e-9)
    ('p = 0.02', 'p < 0.001')
    """
    return "p < 0.001" if p_value < 0.001 else f"p = {round(p_value, 3):g}"


def _formula(schema: Schema) -> str:
    """Name every predictor, and break the lines where R does."""
    assert schema.response is not None
    variables: list[Response | Predictor] = [schema.response, *schema.predictors]
    left, *terms = (own.name if own.expression else quote_name(own.name) for own in variables)
    return wrap_formula(f"{left} ~ {' + '.join(terms)}")


def _branch(condition: Condition, predictors: Sequence[Predictor]) -> str:
    assert isinstance(condition.subject, int)
    predictor = predictors[condition.subject]
    if isinstance(condition, LevelSet):
        levels = spell_levels(condition, predictors)
        return f"{predictor.name} in {', '.join(levels)}"
    operator, cut = comparison(condition, predictors)
    bound = condition.low or condition.high
    assert bound is not None
    if predictor.ordered:
        cut = predictor.levels[int(bound.value)]
    elif predictor.kind == "numeric":
        # R would show a tiny cut as 0.
        shown = r_round(bound.value, CUT_DECIMALS) or signif(bound.value, CUT_DECIMALS)
        cut = format_number(shown, 15)
    return f"{predictor.name} {operator} {cut}"


def _leaf(statistics: NodeStatistics, node: int, response: Response, is_whole: bool) -> str:
    value, weight, risk = statistics.value[node], statistics.weight[node], statistics.risk[node]
    size = f"n = {_rounded(weight, 0)}" if is_whole else f"w = {_rounded(weight, 1)}"
    if response.levels:
        percent = _percent_wrong(statistics.class_weights[node])
        return f"{response.levels[int(value)]} ({size}, err = {_rounded(percent, 1)}%)"
    error = "" if response.kind == "surv" else f", err = {_rounded(risk, 1)}"
    return f"{_rounded(value, 3)} ({size}{error})"


def _percent_wrong(class_weights: Floats) -> float:
    """R parity: the other classes' percentages are added up, which decides how 56.25 is rounded."""
    percents = class_weights / class_weights.sum() * 100
    percents[class_weights.argmax()] = 0
    return r_sum(percents)


def _rounded(value: float, decimals: int) -> str:
    return format_number(r_round(float(value), decimals), nsmall=decimals)
