"""A tree that ranks rows, where a rare class leaves rpart's own tree with next to no splits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rtree.base.errors import warn

# A tree does not rank if one score covers this share of the rows, and most of the rarest class.
MOST_ROWS_ALIKE = 0.9
SMALLEST_CP = 0.002


def ranking_tree(tree: Any, refit: Callable[..., Any], rule: str) -> Any:
    """Return `tree` if it ranks, and else one from `refit` whose classes count equally.

    rpart keeps only splits that mend errors, and of a rare class few do. A loss matrix changes
    that and, unlike a prior, leaves the probabilities true.
    """
    if not tree.classes or _ranks(tree):
        return tree
    shares = tree.statistics.probabilities[0]
    costs = 1 / np.where(shares > 0, shares, 1)
    loss = costs[:, None] * (1 - np.eye(len(costs)))
    balanced = refit(parms={"loss": loss}, cp=SMALLEST_CP)
    if balanced.n_leaves == 1 or balanced.prune(cp="1se").n_leaves == 1:
        return tree  # cross-validation finds no signal
    warn(
        "rpart's defaults give nearly every row the same score, so the tree was grown with the "
        "classes counting equally. It predicts the class that is most above its usual rate. "
        "For R's tree, add --set cp=0.01."
    )
    return balanced.prune(cp=rule)


def _ranks(tree: Any) -> bool:
    rarest = np.argmin(np.where((shares := tree.statistics.probabilities[0]) > 0, shares, 1))
    n, is_leaf = tree.statistics.n, tree.tree.is_leaf
    distinct, of_leaf = np.unique(
        tree.statistics.probabilities[is_leaf, rarest], return_inverse=True
    )
    counts = np.bincount(of_leaf, n[is_leaf])
    share, rate = counts.max() / n[0], distinct[counts.argmax()]
    return bool(share < MOST_ROWS_ALIKE or share * rate < shares[rarest] / 2)
