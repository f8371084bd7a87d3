"""The cross-validated error of each tree on a cost-complexity path, and the choice among them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.folds.engine import FoldResamples, Resample, run_trials
from rtree.pruning.cost_complexity import Loss, node_losses, pruning_path
from rtree.pruning.holdout import NO_CHANGE, HeldOut, errors_by_alpha


class PathErrors(NamedTuple):
    """The mean held-out error of each tree on a path, largest tree first."""

    mean: Floats
    standard_error: Floats

    def choose(self, rule: Literal["min", "1se"]) -> int:
        """Return the smallest tree with the least error, or within a standard error of it."""
        rounding = NO_CHANGE * abs(self.mean[-1])
        best = np.flatnonzero(self.mean <= self.mean.min() + rounding)[-1]
        margin = self.standard_error[best] if rule == "1se" else 0
        return int(np.flatnonzero(self.mean <= self.mean.min() + rounding + margin)[-1])


def cross_validate_path(
    alphas: Floats,
    loss: Loss,
    folds: Ints,
    hold_out: Callable[[Flags | Ints, Flags | Ints], HeldOut],
) -> PathErrors:
    """Score each tree of a path by the tree that each fold gives in the middle of its range.

    `hold_out(kept, left_out)` grows a tree on some rows and places the others in it.
    """
    # The geometric mean is Breiman's choice. The last tree is a root, in every fold.
    middles = np.append(np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:]), np.inf)

    def evaluate(fold: Resample, _: int) -> tuple[Floats, Floats]:
        held_out = hold_out(fold.training, fold.held_out)
        path = pruning_path(held_out.tree, node_losses(held_out.statistics, loss))
        return errors_by_alpha(held_out, path.cut_at, middles), held_out.weights

    sums, weights = np.zeros((2, len(alphas))), []
    with np.errstate(invalid="ignore"):
        for [(errors, own_weights)] in run_trials(evaluate, FoldResamples(folds), 1):
            sums += errors
            weights.append(own_weights)
        all_weights = np.concatenate(weights)
        mean, mean_square = sums / all_weights.sum()
        # Kish's effective number of rows, so that the scale of the weights does not matter.
        n_rows = 1 / np.square(all_weights / all_weights.sum()).sum()
        standard_error = np.sqrt(np.fmax(mean_square - mean**2, 0) / n_rows)
    return PathErrors(np.where(np.isnan(mean), np.inf, np.maximum(mean, 0)), standard_error)
