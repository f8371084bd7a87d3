"""Fit random data sets with random options in R's randomForest and in ours, and compare every bit.

    python -m tests.agreement.forest_cases --cases 2000 --seed 1

It needs Rscript with randomForest and jsonlite, and fails if any difference is unexplained.
"""

import sys

import numpy as np

import rtree as rt
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.imitation import explain
from tests.agreement.rscript import TIMED_OUT, as_floats
from tests.models.forest.defects import defects_open_to, few_attempts
from tests.models.forest.describe_forest import agrees, describe_forest, fit_forest

MOST_ROWS_FOR_PROXIMITY = 120
NO_ROOT_SPLITS = ("Every predictor", "No tree could be grown")


def draw_case(seed, number):
    rng = np.random.default_rng([seed, number])
    kind = rng.choice(["classification", "regression", "unsupervised"], p=[0.55, 0.37, 0.08])
    data = frames.random_predictors(rng, max_levels=53, missing=False)
    if rng.random() < 0.15:  # sums of tenths give adjacent doubles
        data["sum"] = (rng.integers(0, 9, (3, len(data))) / 10).sum(axis=0)
    n_test = len(data) // 4 if kind != "unsupervised" and rng.random() < 0.2 else 0
    n_rows = len(data) - n_test
    options = {"n_test": n_test} if n_test else {}
    options |= _common_options(rng, n_rows, data.shape[1], kind != "unsupervised")
    if kind == "regression":
        y = frames.random_numbers(rng, data)
        data["y"] = [y, y * 1e4 + 7, 1.0 * (y > y[0])][rng.choice(3, p=[0.6, 0.3, 0.1])]
        options |= _some(rng, nPerm=rng.integers(2, 4), corr_bias=True)
    elif kind == "classification":
        n_classes = rng.choice([2, 2, 2, 3, 4, 10])
        classes = frames.random_classes(rng, data[:n_rows], n_classes, unused=False)
        data["y"] = classes[np.append(np.arange(n_rows), rng.integers(0, n_rows, n_test))]
        options |= _class_options(rng, np.bincount(classes.codes))
    else:
        options |= _some(rng, classwt=rng.uniform(0.1, 3, 2))
    return {"seed": number, "data": data, "options": options}


def _some(rng, **options):
    return {name: value for name, value in options.items() if rng.random() < 0.2}


def _common_options(rng, n_rows, n_variables, is_supervised):
    options = {
        "ntree": rng.choice([1, 3, 10, 25]),
        "importance": rng.random() < 0.7,
        "proximity": n_rows <= MOST_ROWS_FOR_PROXIMITY and rng.random() < 0.4,
    }
    options |= _some(
        rng,
        mtry=rng.integers(1, n_variables + 1),
        nodesize=rng.choice([1, 2, 3, 10]),
        maxnodes=rng.choice([2, 3, 8, 30]),
        replace=False,
        sampsize=rng.integers(2, n_rows + 1),
        oob_prox=False,
        keep_inbag=True,
    )
    if is_supervised:
        weights = frames.random_weights(rng, n_rows, zeros=False)
        options |= {"response": "y", "keep_forest": True}
        options |= _some(rng, weights=weights, localImp=True)
    return options


def _class_options(rng, class_sizes):
    n_classes = len(class_sizes)
    options = _some(
        rng,
        classwt=rng.uniform(0.1, 3, n_classes) if rng.random() < 0.7 else np.ones(n_classes),
        cutoff=rng.integers(1, 4, n_classes) / 32,
        norm_votes=False,
        sampsize=rng.integers(1, class_sizes + 1),
    )
    if "sampsize" in options and rng.random() < 0.4:
        options["strata"] = rng.permutation(class_sizes.sum()) % 3 + 1
        options["sampsize"] = rng.integers(1, np.bincount(options["strata"])[1:] + 1)
    return options


def refusal(case):
    rt.set_seed(case["seed"])
    try:
        fit_forest(case["data"], case["options"])
    except rt.RtreeError as error:
        return str(error)
    return ""


def is_endless(case):
    return refusal(case).startswith(NO_ROOT_SPLITS)


def judge(case, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    if "error" in expected:
        return _judge_failure(case, expected["error"])
    theirs = {part: as_floats(values) for part, values in expected.items()}
    low_cuts = []

    def differing():
        ours = describe_forest(case["data"], case["options"], case["seed"], theirs)
        found = {part for part in theirs if not agrees(part, ours[part], theirs[part])}
        trees = {part for part in found if part.endswith("_tree")}
        low_cuts[:] = [part for part in trees if _has_rounded_low_cuts(ours[part], theirs[part])]
        return sorted(found.difference(low_cuts))

    try:
        verdict, parts = explain(differing, defects_open_to(case["options"], theirs))
    except rt.RtreeError as error:
        return "UNEXPLAINED", [str(error)]
    if low_cuts and not parts:
        return "rtree differs: getTree rounds a cut below all of an ordered factor's levels", []
    return verdict, parts


def _judge_failure(case, error):
    if refusal(case):
        return "R does not return; rtree refuses" if error == TIMED_OUT else "both refuse", []
    with few_attempts():
        if "only one class" in error and is_endless(case):
            return f"both refuse once imitated: R {few_attempts.__doc__}", []
    return "UNEXPLAINED", [f"only R fails: {error}"]


def _has_rounded_low_cuts(ours, theirs):
    """Our codes count from 0, and subtracting 1 from a cut is exact only from 0.5 up."""
    if ours.shape != theirs.shape:
        return False
    is_low_cut = (np.arange(len(ours)) * 6 // len(ours) == 3) & (theirs < 0.5)
    return ((ours == theirs) | (is_low_cut & (ours == theirs - 1 + 1))).all()


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge, is_endless))
