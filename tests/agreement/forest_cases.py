"""Fit random data sets with random options in R's randomForest and in ours, and compare every bit.

    python -m tests.agreement.forest_cases --cases 500 --seed 1

It needs Rscript with randomForest and jsonlite, and fails if any difference is unexplained.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

import rtree as rt
from rtree.base.threads import spans
from tests.agreement import frames
from tests.agreement.rscript import as_floats, run_in_r
from tests.models.forest.describe_forest import agrees, describe_forest, fit_forest

CASES_PER_PROCESS = 100
MOST_ROWS_FOR_PROXIMITY = 120
# R never returns from these, so it is not asked.
ENDLESS_IN_R = ("Every predictor", "No tree could be grown")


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


def judge(case, refused, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    if refused:
        return ("both refuse", []) if "error" in expected else ("UNEXPLAINED", [refused])
    if "error" in expected:
        return f"only R fails: {expected['error']}", []
    ours = describe_forest(case["data"], case["options"], case["seed"], expected)
    theirs = {part: as_floats(values) for part, values in expected.items()}
    found = {part for part in theirs if not agrees(part, ours[part], theirs[part])}
    verdicts = []
    for defect, parts in _defects(case, ours, theirs):
        if found & parts:
            verdicts.append(defect)
            found -= parts
    if found:
        return "UNEXPLAINED", sorted(found)
    return (f"R's defect: {verdicts[0]}" if verdicts else "identical"), []


def _defects(case, ours, theirs):
    """Yield the defects of R that show in a case, each with the parts that it explains."""

    def only_where_r_has_nan(*parts):
        return {
            part
            for part in set(parts) & set(theirs)
            if ours[part].shape == theirs[part].shape
            and agrees(part, np.where(np.isnan(theirs[part]), np.nan, ours[part]), theirs[part])
        }

    if "importance" in theirs and np.isnan(theirs["importance"]).any():
        parts = only_where_r_has_nan("importance", "importanceSD")
        yield "one tree without out-of-bag rows makes importance NaN", parts
    if case["options"].get("corr_bias"):
        parts = only_where_r_has_nan("mse", "rsq", "predicted", "test_mse", "test_predicted")
        yield "corr.bias gives NaN while the out-of-bag predictions are all alike", parts
    yield "a variance rounds below 0, so importanceSD is NaN", only_where_r_has_nan("importanceSD")
    if "predictions" in theirs and not agrees("", ours["predictions"], theirs["predictions"]):
        with patch("rtree.growing.forest.r_stream.sapling.mend_cuts"):
            unmended = describe_forest(case["data"], case["options"], case["seed"], ["predictions"])
        if agrees("", unmended["predictions"], theirs["predictions"]):
            yield "predicts by a cut that rounded up to the next double", {"predictions"}
    trees = {part for part in theirs if part.endswith("_tree")}
    rounded = {part for part in trees if _only_low_cuts_are_rounded(ours[part], theirs[part])}
    yield "cuts an ordered factor below its levels; our getTree rounds that cut", rounded


def _only_low_cuts_are_rounded(ours, theirs):
    """Our codes count from 0, and subtracting 1 from a cut is exact only from 0.5 up."""
    if ours.shape != theirs.shape:
        return False
    is_low_cut = (np.arange(len(ours)) * 6 // len(ours) == 3) & (theirs < 0.5)
    return ((ours == theirs) | (is_low_cut & (ours == theirs - 1 + 1))).all()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    verdicts = Counter()
    for numbers in spans(options.cases, CASES_PER_PROCESS):
        cases = [draw_case(options.seed, number) for number in numbers]
        tried = [(case, refusal(case)) for case in cases]
        asked = [(case, refused) for case, refused in tried if not refused.startswith(ENDLESS_IN_R)]
        verdicts["no root can be split, so R would never return"] += len(tried) - len(asked)
        answers = run_in_r(Path(__file__).with_suffix(".R"), [case for case, _ in asked])
        for (case, refused), expected in zip(asked, answers, strict=True):
            verdict, parts = judge(case, refused, expected)
            verdicts[verdict] += 1
            if parts:
                print(f"case {case['seed']}: {', '.join(case['options'])}: {', '.join(parts)}")
    for verdict, count in (+verdicts).most_common():
        print(f"{count:6} {verdict}")
    return 1 if verdicts["UNEXPLAINED"] else 0


if __name__ == "__main__":
    sys.exit(main())
