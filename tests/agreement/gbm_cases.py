"""Fit random data sets with random options in R's gbm and in ours, and compare every bit.

    python -m tests.agreement.gbm_cases --cases 1000 --seed 1

It needs Rscript with gbm and jsonlite, and fails if any difference is unexplained.
"""

import numpy as np
import pandas as pd

from rtree.growing.gradient_boosting.losses import DISTRIBUTIONS
from tests.agreement import frames

CASES_PER_PROCESS = 100
FEWEST_ROWS = 30


def draw_case(seed, number):
    rng = np.random.default_rng([seed, number])
    while len(data := frames.random_predictors(rng, max_levels=60)) < FEWEST_ROWS:
        pass
    distribution, n_rows = str(rng.choice(DISTRIBUTIONS)), len(data)
    is_ordered = [not isinstance(own, pd.CategoricalDtype) or own.ordered for own in data.dtypes]
    formula = f"y ~ {' + '.join(data)}"
    options = {
        "distribution": distribution,
        "n_trees": rng.choice([2, 5, 12, 40]),
        "interaction_depth": rng.choice([1, 2, 3, 8]),
        "n_minobsinnode": rng.integers(1, min(n_rows // 12, 12) + 1),
    }
    options |= _some(
        rng,
        shrinkage=rng.choice([0.01, 0.5, 1]),
        bag_fraction=rng.choice([0.4, 0.8, 1]),
        train_fraction=rng.choice([0.7, 0.9]),
        cv_folds=rng.integers(2, 5),
    )
    if "cv_folds" in options:
        options["n_cores"] = 1
    data["y"] = _response(rng, data, distribution)
    if distribution == "quantile":
        options["distribution"] = {"name": "quantile", "alpha": rng.choice([0.125, 0.5, 0.9])}
    else:
        options |= _some(rng, weights=frames.random_weights(rng, n_rows))
    if distribution == "bernoulli" and "cv_folds" in options:
        options["class_stratify_cv"] = rng.random() < 0.5
    if distribution != "multinomial":
        options |= _some(rng, var_monotone=rng.integers(-1, 2, len(is_ordered)) * is_ordered)
        if rng.random() < 0.2:
            data["shift"], formula = rng.normal(size=n_rows) / 2, f"{formula} + offset(shift)"
    if distribution not in ("multinomial", "laplace"):  # R crashes on those.
        options |= _some(rng, n_new_trees=rng.integers(1, 5))
    return {"seed": number, "data": data, "formula": formula, "options": options}


def _some(rng, **options):
    return {name: value for name, value in options.items() if rng.random() < 0.2}


def _response(rng, data, distribution):
    if distribution == "multinomial":
        return frames.random_classes(rng, data, rng.choice([2, 3, 5]), unused=False)
    if distribution in ("bernoulli", "adaboost"):
        return frames.random_classes(rng, data, 2).codes.astype(float)
    y = frames.random_numbers(rng, data)
    return rng.poisson(np.exp(y / 2)).astype(float) if distribution == "poisson" else y
