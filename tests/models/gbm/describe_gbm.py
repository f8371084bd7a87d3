"""Fits gbm and lists its numbers as reference/describe_gbm.R does."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

import rtree as rt

# These are derived by other arithmetic than R's. All other parts must have R's very bits.
TO_ROUNDING = {"oobag_improve", "node_predictions", "response", "influence"}


def fit_gbm(data, formula, options, seed):
    options = dict(options)
    n_new_trees = options.pop("n_new_trees", None)
    rt.set_seed(seed)
    fit = rt.gbm(formula, data=data, **options)
    return fit if n_new_trees is None else rt.gbm_more(fit, n_new_trees)


def describe_gbm(data, formula, options, seed, names):
    """Return the parts with these `names`, each flattened column by column."""

    data = data.astype(dict.fromkeys(data.select_dtypes(bool), float))  # R refuses logicals.

    @cache
    def trees():
        return pd.concat(rt.pretty_gbm_tree(fit, k + 1) for k in range(len(fit.all_trees)))

    def grid(*variables):
        return fit.plot(variables, None, 7, return_grid=True).iloc[:, len(variables) :]

    parts = {
        "next_draw": lambda: rt.runif(1),
        "splits": lambda: trees().iloc[:, :7],
        "node_predictions": lambda: trees()["Prediction"],
        "link": lambda: fit.predict(data, fit.n_trees),
        "response": lambda: fit.predict(data, [1, fit.n_trees], "response"),
        "default": lambda: fit.predict(data),
        "influence": lambda: rt.relative_influence(fit, fit.n_trees),
        "best": lambda: rt.gbm_perf(fit, False),
        "best_oob": lambda: rt.gbm_perf(fit, False, method="OOB"),
        "effect": lambda: grid(1),
        "pair_effect": lambda: grid(2, 1),
    }
    with warnings.catch_warnings(action="ignore", category=rt.RtreeWarning):
        fit = fit_gbm(data, formula, options, seed)
        found = {name: parts[name]() if name in parts else getattr(fit, name) for name in names}
    return {name: np.asarray(own, float).ravel("F") for name, own in found.items()}


def agrees(name, ours, theirs):
    if ours.shape != theirs.shape:
        return False
    if name not in TO_ROUNDING:
        return np.array_equal(ours, theirs, equal_nan=True)
    size = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    return np.allclose(ours, theirs, rtol=1e-10, atol=1e-10 * size + 1e-14, equal_nan=True)
