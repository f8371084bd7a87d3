"""Fit random data sets with random options in R's gbm and in ours, and compare every bit.

    python -m tests.agreement.gbm_cases --cases 1000 --seed 1

It needs Rscript with gbm and jsonlite, and fails if any difference is unexplained.
"""

import sys

import numpy as np
import pandas as pd

import rtree as rt
from rtree.growing.gradient_boosting.losses import DISTRIBUTIONS
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.rscript import CRASHED, as_floats
from tests.models.gbm.defects import imitated
from tests.models.gbm.describe_gbm import agrees, describe_gbm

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


def judge(case, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    theirs = {} if "error" in expected else {name: as_floats(own) for name, own in expected.items()}
    try:
        ours = describe_gbm(**case, names=theirs)
    except rt.RtreeError as error:
        return ("UNEXPLAINED", [str(error)]) if theirs else ("both refuse", [])
    if not theirs:
        if case["options"]["distribution"] == "multinomial" and case["data"].shape[1] == 2:
            return f"R cannot fit multinomial to one predictor: {expected['error']}", []
        if expected["error"] == CRASHED and _has_no_least_error(case):
            return "R crashes once a multinomial weight of 0 has made every cv.error NaN", []
        return "UNEXPLAINED", [f"only R fails: {expected['error']}"]
    if not _differing(ours, theirs):
        return "identical", []
    ours, defects = imitated(case, theirs)
    if not (found := _differing(ours, theirs)):
        return f"identical once imitated: in R, {defects[0]}", []
    if found == ["splits"] and _only_weights_of_zero_differ(ours["splits"], theirs["splits"]):
        return (
            "rtree differs: pretty_gbm_tree shows another Weight for a branch without any",
            [],
        )
    return "UNEXPLAINED", found


def _has_no_least_error(case):
    if "cv_folds" not in case["options"]:
        return False
    errors = np.full(case["options"]["n_trees"], np.nan)
    return np.isnan(imitated(case, {"cv_error": errors})[0]["cv_error"]).all()


def _differing(ours, theirs):
    return [name for name in theirs if not agrees(name, ours[name], theirs[name])]


def _only_weights_of_zero_differ(ours, theirs):
    """R shows such a weight as 0, or as the rounding error below 0 that its running sum left."""
    is_weight = np.arange(len(theirs)) * 7 // len(theirs) == 6
    is_zero_weight = is_weight & (theirs > -1e-12) & (theirs <= 0)
    return ours.shape == theirs.shape and ((ours == theirs) | is_zero_weight).all()


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge))
