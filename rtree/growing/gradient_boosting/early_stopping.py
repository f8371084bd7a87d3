"""Choosing the number of iterations by a trial fit that stops when held-out rows gain no more."""

import numpy as np

from rtree.base.errors import DataError
from rtree.growing.gradient_boosting.grow import boost
from rtree.growing.gradient_boosting.losses import ADABOOST, BERNOULLI, MULTINOMIAL
from rtree.growing.gradient_boosting.plan import Plan, Rows

ONE_IN = 5


def iterations_needed(
    rows: Rows, plan: Plan, seed: int, patience: int, n_jobs: int | None
) -> tuple[int, int]:
    """Return the best iteration of a trial fit, and the one where it stopped.

    Without validation rows, a random fifth is held out: of each class, if there are classes.
    """
    if (n := len(rows.y)) == rows.n_train:
        order = np.random.default_rng(seed).permutation(np.flatnonzero(rows.weights))
        if plan.distribution in (BERNOULLI, ADABOOST, MULTINOMIAL):
            order = order[np.argsort(rows.y[order], kind="stable")]
        is_held_out = np.zeros(n, bool)
        is_held_out[order[ONE_IN - 1 :: ONE_IN]] = True
        rows = rows.taken(np.argsort(is_held_out, kind="stable"), n - int(is_held_out.sum()))
    if not rows.weights[rows.n_train :].any():
        raise DataError("early_stopping needs rows to hold out, and none with a weight is left.")
    errors = boost(rows, plan, seed, n_jobs, patience=patience)[1].valid_error
    return int(errors.argmin()) + 1, len(errors)
