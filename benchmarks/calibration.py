"""What `calibrate` gains on public data: ``python -m benchmarks.calibration``. It needs R.

Each set is split five times into two thirds to fit and calibrate on, and a third to judge.
"""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import rtree as rt
from rtree.metrics.probabilities import quantile_bins

# The package, the response, and columns that identify rows.
SETS = {
    "mlc_churn": ("modeldata", "churn", []),
    "wa_churn": ("modeldata", "churn", []),
    "attrition": ("modeldata", "Attrition", []),
    "credit_data": ("modeldata", "Status", []),
    "cells": ("modeldata", "class", ["case"]),
    "OJ": ("ISLR2", "Purchase", []),
    "ad_data": ("modeldata", "Class", []),
    "hpc_data": ("modeldata", "class", []),
    "penguins": ("modeldata", "species", []),
}
N_SPLITS, MOST_ROWS = 5, 3000
LEAST_PROBABILITY = 1e-3


def balanced_forest(formula, rows):
    sizes = rows[formula.split()[0]].value_counts()
    return rt.randomForest(formula, rows, sampsize=[sizes.min()] * len(sizes), seed=1)


LEARNERS = {
    "forest": lambda formula, rows: rt.randomForest(formula, rows, seed=1),
    "balanced forest": balanced_forest,
    "rpart": lambda formula, rows: rt.rpart(formula, rows, xval=0),
    "gbm": lambda formula, rows: rt.gbm(formula, data=rows, interaction_depth=3, seed=1),
}


def read(name, package):
    with tempfile.TemporaryDirectory() as folder:
        script = f'saveRDS(as.data.frame({package}::{name}), "rows.rds")'
        subprocess.run(["Rscript", "-e", script], cwd=folder, check=True)
        return rt.readRDS(Path(folder, "rows.rds"))


def errors(fit, rows, response):
    """Return the log loss, and the mean distance of probability from rate in deciles of it."""
    table = fit.predict_probabilities(rows)
    chances, actual = (
        table.to_numpy(),
        rows[response].to_numpy()[:, None] == np.array(table.columns),
    )
    distances = [
        np.abs(np.bincount(quantile_bins(own, 10), own - hits)).sum() / len(rows)
        for own, hits in zip(chances.T, actual.T, strict=True)
    ]
    return -np.log(chances[actual].clip(LEAST_PROBABILITY)).mean(), np.mean(distances)


def main():
    warnings.simplefilter("ignore", rt.RtreeWarning)
    found = []
    for name, (package, response, left_out) in SETS.items():
        data = read(name, package).drop(columns=left_out)
        for seed in range(N_SPLITS):
            rows = data.sample(min(len(data), MOST_ROWS), random_state=seed)
            training, test = rows[: len(rows) * 2 // 3], rows[len(rows) * 2 // 3 :]
            for learner, grow in LEARNERS.items():
                fit = grow(f"{response} ~ .", training)
                before, after = (errors(own, test, response) for own in (fit, rt.calibrate(fit)))
                found.append((name, learner, before[0], after[0], before[1], after[1]))
    columns = ["data", "learner", "log loss", "calibrated", "error", "calibrated error"]
    means = pd.DataFrame(found, columns=columns).groupby(["learner", "data"], sort=False).mean()
    means["ratio"] = means["calibrated"] / means["log loss"]
    print(means.sort_index().round(3).to_string())
    totals = means.groupby("learner", sort=False).agg(
        {"ratio": [gmean, "max"], "error": "mean", "calibrated error": "mean"}
    )
    print(totals.round(3).to_string())


if __name__ == "__main__":
    main()
