"""Each row's prediction by a tree that was grown without it."""

from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, LimitError
from rtree.growing.cart.cp_table import CP, descending
from rtree.growing.cart.folds import Folds, grow_with_folds
from rtree.growing.cart.held_out import predicting_nodes
from rtree.models.cart.control import fold_labels, read_xval
from rtree.models.cart.fit import RpartFit
from rtree.models.cart.inputs import grower_inputs
from rtree.models.cart.inspection import check_rpart
from rtree.rcompat.random import resolve_seed

MAX_CELLS = 500_000_000


@checked
def xpred_rpart(
    fit: RpartFit,
    xval: Any = 10,
    cp: Any = None,
    return_all: bool = False,
    *,
    data: Any = None,
    seed: int | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return cross-validated predictions: a row per training row, and a column per value of cp.

    Args:
        fit: An rpart tree.
        xval: The number of folds, or a fold label for each row.
        cp: The values to prune at. By default one from each interval of the fit's cp table.
        return_all: Give all that a node holds, under two levels of columns, instead of the mean,
            the rate or the class's position from 1.
        data: The training rows, for a loaded model.
        seed: Draws the folds. Without it they come from R's stream, once `set_seed` has started it.
        n_jobs: The number of threads.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.xpred_rpart(rt.rpart("Species ~ .", data=iris), cp=[0.1], seed=1).head(2)
    cp  0.1
    0   1.0
    1   1.0
    """
    check_rpart("xpred_rpart", fit)
    rows = fit.rows_to_regrow(data, "xpred_rpart()")
    cps = _between(fit.cp_rows[:, CP]) if cp is None else _read_cps(cp)
    quantities = _quantities(fit) if check_flag("return_all", return_all) else ["yval"]
    if len(rows.y) * len(cps) * len(quantities) > MAX_CELLS:
        raise LimitError(
            f"The result would have over {MAX_CELLS:,} cells. Give fewer values of cp."
        )
    labels = fold_labels(read_xval(xval), rows, resolve_seed(seed))
    if labels is None:
        raise ArgumentError("xpred_rpart() needs at least two folds. Use xval=10.")

    columns, method = grower_inputs(rows, fit.method, fit.parameters, fit.costs, n_jobs)
    folds = Folds.of(labels, method.weights)
    order = np.arange(len(cps)) if cp is None else np.argsort(-cps)
    thresholds = folds.rescale(descending(cps[order] * fit.statistics.risk[0]))
    result = np.empty((len(labels), len(cps), len(quantities)))
    limits = fit.control.limits
    with closing(grow_with_folds(columns, method, limits, folds, n_jobs, False)) as batches:
        for trees in batches:
            held, batch = trees.held_rows(folds), trees.batch
            nodes = predicting_nodes(batch, trees.first_thresholds(thresholds), held, len(cps))
            values = np.column_stack([batch.nodes["value"] + (fit.method == "class"), batch.totals])
            result[held[:, None], order] = values[:, : len(quantities)][nodes]
    names = pd.MultiIndex.from_product([cps, quantities], names=["cp", None])
    table = pd.DataFrame(result.reshape(len(labels), -1), rows.index, names, copy=False)
    return table if len(quantities) > 1 else table.droplevel(1, axis=1)


def _between(cps: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.concatenate([(1 + cps[:1]) / 2, np.sqrt(cps[1:] * cps[:-1])])


def _read_cps(cp: Any) -> Floats:
    cps = np.array([check_number("cp", value) for value in np.ravel(cp).tolist()])
    if not len(cps):
        raise ArgumentError("cp is empty. Give at least one value, or leave it out.")
    return cps


def _quantities(fit: RpartFit) -> list[str]:
    if fit.method == "class":
        return ["yval", *(f"wt({level})" for level in fit.view.classes), "wt under priors"]
    return ["yval"] if fit.method == "anova" else ["yval", "events"]
