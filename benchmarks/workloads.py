"""The data sets. Each has its response in `y`, and is split 70 to 30 at random."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import rtree as rt
from benchmarks.r_session import R


class Workload(NamedTuple):
    label: str
    ntree: int
    train: pd.DataFrame
    test: pd.DataFrame

    @property
    def classifies(self):
        return isinstance(self.train["y"].dtype, pd.CategoricalDtype)

    @property
    def mtry(self):
        n_predictors = self.train.shape[1] - 1
        return math.isqrt(n_predictors) if self.classifies else max(n_predictors // 3, 1)

    @property
    def nodesize(self):
        return 1 if self.classifies else 5

    def error(self, predicted):
        """Return the test error rate, or the root mean squared error."""
        predicted, actual = np.asarray(predicted), np.asarray(self.test["y"])
        if self.classifies:
            return np.mean(predicted != actual)
        return np.sqrt(np.mean((predicted - actual) ** 2))


def as_classes(is_yes):
    return pd.Categorical.from_codes(is_yes.astype(int), ["no", "yes"])


def continuous(n_rows, n_columns=20, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n_columns, n_rows))
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + np.abs(x[4]) - 0.8 + 0.5 * x[5]
    y = as_classes(signal + 0.5 * rng.standard_normal(n_rows) > 0)
    if missing:
        x[rng.random(x.shape) < missing] = np.nan
    frame = pd.DataFrame(x.T, columns=[f"x{j}" for j in range(n_columns)], copy=False)
    return frame.assign(y=y)


def mostly_factors(n_rows):
    rng, frame = np.random.default_rng(0), continuous(n_rows, 6).iloc[:, :4]
    signal = frame["x0"].to_numpy() + rng.standard_normal(n_rows)
    for j, n_levels in enumerate([2, 3, 4, 5, 8, 12, 20, 40] * 2):
        codes = rng.integers(n_levels, size=n_rows)
        frame[f"f{j}"] = pd.Categorical.from_codes(codes, [f"l{k}" for k in range(n_levels)])
        signal = signal + (j < 8) * rng.standard_normal(n_levels)[codes]
    return frame.assign(y=as_classes(signal > np.median(signal)))


def churn():
    frame = rt.data("mlc_churn").drop(columns=["state", "area_code", "account_length"])
    return frame.rename(columns={"churn": "y"})


def from_r(name, package, response, without=()):
    def fetch():
        frame = R.fetch(name, package).drop(columns=list(without))
        return frame.rename(columns={"y": "y_", response: "y"})

    return fetch


WORKLOADS = {
    "iris": ("iris, 150 rows", 500, lambda: rt.data("iris").rename(columns={"Species": "y"})),
    "churn": ("churn", 500, churn),
    "letters": ("letters, 26 classes", 100, from_r("LetterRecognition", "mlbench", "lettr")),
    "diamonds": ("diamonds, regression", 50, from_r("diamonds", "ggplot2", "price")),
    "continuous": ("100,000 × 20", 20, lambda: continuous(100_000)),
    "million": ("1,000,000 × 20", 6, lambda: continuous(1_000_000)),
    "wide": ("500 × 10,000", 500, lambda: continuous(500, 10_000)),
    "factors": ("50,000 rows, mostly factors", 50, lambda: mostly_factors(50_000)),
    "missing": ("50,000 × 20, 20% missing", 20, lambda: continuous(50_000, missing=0.2)),
    "satellite": ("Satellite, 6 classes", 200, from_r("Satellite", "mlbench", "classes")),
    "dna": ("DNA, 180 binary factors", 200, from_r("DNA", "mlbench", "Class")),
    "concrete": (
        "concrete, regression",
        500,
        from_r("concrete", "modeldata", "compressive_strength"),
    ),
    "shuttle": ("Shuttle, 7 classes", 100, from_r("Shuttle", "mlbench", "Class")),
    "ames": ("Ames, regression, 40 factors", 200, from_r("ames", "modeldata", "Sale_Price")),
    "lending": ("Lending Club", 200, from_r("lending_club", "modeldata", "Class")),
    # Kept out of all tuning, as a check on the others. Do not profile on them.
    "bikeshare": (
        "Bikeshare, regression with factors",
        200,
        from_r("Bikeshare", "ISLR2", "bikers", without=["casual", "registered"]),
    ),
    "hpc": ("HPC jobs, 4 classes", 200, from_r("hpc_data", "modeldata", "class")),
    "cells": ("cells, 56 numbers", 200, from_r("cells", "modeldata", "class", without=["case"])),
}


@lru_cache(maxsize=1)
def _all_rows(name):
    return WORKLOADS[name][2]()


def workload(name, seed=1):
    (label, ntree, _), frame = WORKLOADS[name], _all_rows(name)
    is_training = np.random.default_rng(seed).random(len(frame)) < 0.7
    return Workload(label, ntree, frame[is_training], frame[~is_training])
