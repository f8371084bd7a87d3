"""How few digits a split can be shown with, so that a reader still places the rows correctly."""

from collections.abc import Sequence

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.frame.schema import Predictor
from rtree.trees.membership import Membership
from rtree.trees.routing import find_shares
from rtree.trees.structure import AT_MOST, LINEAR, Tree

# Fewer would often do for the training rows, but would show a cut of 2.45 as 2.
FEWEST_DIGITS = 4
# A cut this short is halfway between two recorded values; rounded, it would land on one of them.
DIGITS_KEPT_WHOLE = 6
# Hides the noise in 0.15000000000000002, and nothing else.
NOISE_FREE_DIGITS = 15
ALL_DIGITS = 17


def digits_needed(
    tree: Tree, predictors: Sequence[Predictor], x: Floats, node_weights: Floats
) -> Ints:
    """Return, per node, the significant digits at which its split divides its rows as it does."""
    rows, ends, _ = find_shares(tree, x, node_weights)
    members = Membership(tree, ends)
    digits = np.full(tree.n_nodes, ALL_DIGITS, np.int8)
    for node in _roundable(tree, predictors):
        digits[node] = _fewest_digits(tree, node, x, rows[members[node]])
    return digits


def rounded_tree(tree: Tree, predictors: Sequence[Predictor], digits: Ints | None) -> Tree:
    """Return the tree to show: each node's cut and coefficients rounded to its `digits`."""
    nodes, terms = tree.nodes.copy(), tree.terms.copy()
    cuts, coefficients = nodes["cut"], terms["coefficient"]
    for node in _roundable(tree, predictors):
        n_digits = NOISE_FREE_DIGITS if digits is None else int(digits[node])
        cuts[node] = _rounded(cuts[node], n_digits)
        if nodes["kind"][node] == LINEAR:
            start = nodes["start"][node]
            for at in range(start, start + nodes["variable"][node]):
                coefficients[at] = _rounded(coefficients[at], n_digits)
    surrogates = tree.surrogates.copy()
    surrogates["cut"] = [_rounded(cut, NOISE_FREE_DIGITS) for cut in surrogates["cut"].tolist()]
    return tree._replace(nodes=nodes, terms=terms, surrogates=surrogates)


def _roundable(tree: Tree, predictors: Sequence[Predictor]) -> list[int]:
    """Return the nodes whose cut is shown as a number, rather than as levels or a date."""
    numeric = [at for at, predictor in enumerate(predictors) if predictor.kind == "numeric"]
    shows_number = (tree.nodes["kind"] == LINEAR) | np.isin(tree.nodes["variable"], numeric)
    return np.flatnonzero(shows_number & ~tree.is_leaf).tolist()


def _fewest_digits(tree: Tree, node: int, x: Floats, rows: Ints) -> int:
    cut, variable, _, start, _, kind, _ = tree.nodes[node].item()
    terms = tree.terms[start : start + variable].tolist() if kind == LINEAR else [(1.0, variable)]
    columns = [x[of_term, rows] for _, of_term in terms]
    is_below = np.less_equal if kind in (AT_MOST, LINEAR) else np.less

    def sides(digits: int) -> bytes:
        with np.errstate(all="ignore"):
            total = sum(_rounded(c, digits) * v for (c, _), v in zip(terms, columns, strict=True))
        return bytes(is_below(total, _rounded(cut, digits)).tobytes())

    is_short = _rounded(cut, DIGITS_KEPT_WHOLE) == _rounded(cut, NOISE_FREE_DIGITS)
    fewest = DIGITS_KEPT_WHOLE if is_short and kind != LINEAR else FEWEST_DIGITS
    exact = sides(ALL_DIGITS)
    return next((d for d in range(fewest, ALL_DIGITS) if sides(d) == exact), ALL_DIGITS)


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
