"""Fit random data sets with random options in partykit's cforest and in ours, from the same seed.

    python -m tests.agreement.cforest_cases --cases 500 --seed 1

It needs Rscript with partykit and jsonlite, and fails if there is any difference. No value is
missing and no weight is 0: R spends random draws on such rows, so its later trees are others.
"""

import sys
from itertools import chain
from unittest.mock import patch

import numpy as np

import rtree as rt
from rtree.models.cforest import entry
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.ctree_cases import CONTROLS, MOST_LEVELS
from tests.agreement.rscript import as_floats
from tests.models.conditional.comparison import describe_tree, have_same_tests, splits_of

OPTIONS = {"mtry": [1, 2, 3, 20]}
PERTURBATIONS = [{"replace": True}, {"replace": False, "fraction": 0.5}]
DEFAULT_CONTROL = {"testtype": "Univariate", "alpha": 1}


def draw_case(seed, number):
    rng = np.random.default_rng([seed, number])
    data = frames.random_predictors(rng, max_levels=MOST_LEVELS, missing=False)
    if n_classes := rng.choice([0, 0, 0, 2, 2, 3, 5]):
        classes = frames.random_classes(rng, data, n_classes)
        data["y"] = classes.as_ordered() if rng.random() < 0.15 else classes
    else:
        data["y"] = frames.random_numbers(rng, data) + 5
    control = frames.random_options(rng, CONTROLS, lambda name: 0.2)
    options = {"ntree": int(rng.integers(1, 6))} | frames.random_options(
        rng, OPTIONS, lambda name: 0.4
    )
    if rng.random() < 0.4:
        options["perturb"] = PERTURBATIONS[rng.integers(2)]
    case = {"data": data, "options": options, "seed": int(rng.integers(10**6))}
    case["control"] = (DEFAULT_CONTROL if rng.random() < 0.75 else {}) | control
    weights = frames.random_weights(rng, len(data), zeros=False)
    return case | ({"weights": weights} if rng.random() < 0.2 else {})


def fit_case(case):
    """Return the forest, and its trees and samples in the form of R's answer."""
    grow, grown = entry.grow_conditional, {"samples": [], "trees": []}

    def grow_and_describe(rows, *others):
        tree, tests = grow(rows, *others)
        grown["samples"].append(np.bincount(rows.rows, rows.weights, len(case["data"])).tolist())
        grown["trees"].append(describe_tree(tree, tests, rows.schema))
        return tree, tests

    rt.set_seed(case["seed"])
    try:
        with patch.object(entry, "grow_conditional", grow_and_describe):
            fit = rt.cforest(
                "y ~ .",
                case["data"],
                case.get("weights"),
                control=case["control"],
                **case["options"],
            )
        return fit, grown | {"after": rt.runif(1)[0]}
    finally:
        rt.set_seed(None)


def differences(case, expected):
    """Return the names of the parts that differ. Other samples or splits change all the rest."""
    fit, grown = fit_case(case)
    if grown["samples"] != expected["samples"]:
        return ["samples"]
    ours, theirs = (list(chain(*own["trees"])) for own in (grown, expected))
    if splits_of(ours) != splits_of(theirs):
        return ["splits"]
    kind = "prob" if fit.classes else "response"
    predicted = {
        "predicted": fit.predict(case["data"], kind),
        "out_of_bag": fit.predict(type=kind, OOB=True).reindex(case["data"].index),
    }
    if fit.classes:  # R leaves out a class without rows.
        occurs = case["data"]["y"].value_counts(sort=False).to_numpy() > 0
        predicted = {name: own.loc[:, occurs] for name, own in predicted.items()}
    agrees = {
        name: np.allclose(own, as_floats(expected[name]), 1e-12, 1e-14, equal_nan=True)
        for name, own in predicted.items()
    }
    agrees["tests"] = all(map(have_same_tests, ours, theirs))
    agrees["after"] = grown["after"] == expected["after"]
    return [part for part, holds in agrees.items() if not holds]


def judge(case, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    if "error" in expected:
        return f"R fails: {expected['error']}", []
    parts = differences(case, expected)
    return ("UNEXPLAINED" if parts else "identical"), parts


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge))
