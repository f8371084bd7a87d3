"""Cost-complexity pruning of any single tree: to a size, or by a given or validated penalty."""

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rtree.base.arguments import check_choice, check_count, check_number
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import DataError
from rtree.folds.dealing import random_folds
from rtree.pruning.cost_complexity import Loss, node_losses, nodes_to_cut, pruning_path
from rtree.pruning.cross_validation import PathErrors, cross_validate_path
from rtree.pruning.holdout import HeldOut
from rtree.rcompat.random import resolve_seed

if TYPE_CHECKING:
    from rtree.models.single_tree import TreeFit

Pruned = TypeVar("Pruned", bound="TreeFit")


def to_size(fit: Pruned, n_leaves: int, loss: Loss) -> Pruned:
    """Return the smallest optimal subtree that has at least `n_leaves`, or else the whole tree."""
    path = pruning_path(fit.tree, node_losses(fit.statistics, loss))
    large_enough = path.alpha[path.n_leaves >= check_count("best", n_leaves, 1)]
    return fit.with_leaves(path.cut_at <= large_enough[-1]) if len(large_enough) else fit


def to_penalty(
    fit: Pruned, alpha: object, loss: Loss, xval: int, seed: int | None, data: Any
) -> Pruned:
    """Return the optimal subtree for `alpha`, which is a number, "min" or "1se"."""
    losses = node_losses(fit.statistics, loss)
    if not isinstance(alpha, str):
        return fit.with_leaves(nodes_to_cut(fit.tree, losses, check_number("alpha", alpha, 0)))
    rule: Any = check_choice("alpha", alpha, ("min", "1se"))
    path = pruning_path(fit.tree, losses)
    chosen = cross_validated_errors(fit, path.alpha, loss, xval, seed, data).choose(rule)
    return fit.with_leaves(path.cut_at <= path.alpha[chosen])


def cross_validated_errors(
    fit: "TreeFit", alphas: Floats, loss: Loss, xval: int, seed: int | None, data: Any
) -> PathErrors:
    n_folds = check_count("xval", xval, 2)
    rows = fit.rows_to_regrow(data, "Cross-validation")
    counted = np.arange(len(rows.y)) if rows.weights is None else np.flatnonzero(rows.weights)
    if len(counted) < 2:
        raise DataError("Cross-validation needs at least two rows. Give alpha as a number.")

    def hold_out(kept: Flags | Ints, left_out: Flags | Ints) -> HeldOut:
        return fit._regrown(rows.take(counted[kept])).held_out(rows.take(counted[left_out]))

    folds = random_folds(len(counted), n_folds, resolve_seed(seed))
    return cross_validate_path(alphas, loss, folds, hold_out)
