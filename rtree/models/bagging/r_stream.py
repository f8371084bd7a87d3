"""ipred's bagging, with its draws from R's stream."""

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.threads import progress
from rtree.frame.model_frame import ModelFrame
from rtree.growing.ensembles.bagging import BaggedTrees
from rtree.growing.ensembles.members import Member, StagedErrors
from rtree.growing.forest.batch import route_rows
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.cart.control import RpartControl, fold_labels
from rtree.models.cart.train_methods import grow_on_coded, improvements
from rtree.rcompat.random import draw_positions
from rtree.trees.ensemble import Ensemble, Packer
from rtree.trees.structure import STOP


def grow_member(
    sample: ModelFrame, control: RpartControl, n_jobs: int | None
) -> tuple[Ensemble, Floats]:
    """Return a tree, and what each variable improves in it, as a split or a competitor."""
    fit = grow_on_coded(sample, control._replace(xval=0), {"n_jobs": n_jobs})
    # In an ensemble every row must reach a leaf.
    fallback = fit.tree.nodes["fallback"]
    fallback[~fit.tree.is_leaf & (fallback == STOP)] = 0
    return Member(fit.tree, fit.statistics).as_ensemble(), improvements(fit)


def grow_ipred_bag(
    rows: ModelFrame, control: RpartControl, nbagg: int, size: int, n_jobs: int | None
) -> BaggedTrees:
    n_rows, packer, improved = len(rows.y), Packer(nbagg), np.zeros(len(rows.x))
    staged = StagedErrors(rows, len(rows.response.levels))

    def spend_folds(sample: ModelFrame) -> None:
        """R parity: folds are drawn for all the rows and then for each tree, but never used."""
        if isinstance(control.xval, int):
            fold_labels(control.xval, sample, None)

    spend_folds(rows)
    with progress(nbagg, "tree") as advance:
        for _ in range(nbagg):
            drawn = draw_positions(n_rows, size, size == n_rows)
            sample = rows.take(drawn)
            spend_folds(sample)
            tree, own = grow_member(sample, control, n_jobs)
            packed, copies = Ensemble.pack([tree]), np.bincount(drawn, minlength=n_rows)
            packer.add(packed)
            staged.add(packed, route_rows(packed, rows.x, copies.astype(np.int32)[None]))
            improved += own
            advance(1)
    oob = staged.tally.results()._replace(errors=np.array(staged.errors))
    return BaggedTrees(packer.finish(), improved / nbagg, oob)


def settle_tied_votes(oob: HeldOutResults, y: Floats) -> None:
    """Draw each tied row's out-of-bag class, as ipred does, and count the last errors again."""
    break_ties(oob.predicted, oob.votes)
    wrong = pd.Series(oob.predicted != y)[oob.times > 0]
    by_class = wrong.groupby(y[oob.times > 0].astype(int)).mean().reindex(range(oob.votes.shape[1]))
    oob.errors[-1] = [wrong.mean(), *by_class]


def break_ties(classes: Floats, votes: Floats | Ints) -> None:
    """Draw one of the leading classes for each row of ``votes[row, class]`` that has several."""
    leads = (votes == votes.max(axis=1, keepdims=True)) & (votes > 0)
    for row in np.flatnonzero(leads.sum(axis=1) > 1):
        tied = np.flatnonzero(leads[row])
        classes[row] = tied[draw_positions(len(tied), 1)[0]]
