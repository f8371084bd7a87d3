"""Fit random data sets with random options in partykit's ctree and in ours, and compare the trees.

    python -m tests.agreement.ctree_cases --cases 1000 --seed 1

It needs Rscript with partykit, coin, survival and jsonlite, and fails if any difference is
unexplained. Trees that differ are explained only if a slow oracle gives ours and, by choosing
otherwise among equal scores or by imitating a defect, also gives R's.
"""

import sys

import numpy as np

import rtree as rt
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.imitation import explain
from tests.agreement.printouts import differ_by_halves
from tests.models.conditional.comparison import describe_nodes, differences, fit_case, printouts
from tests.models.conditional.defects import defects_open_to
from tests.models.conditional.oracle import DEFECTS, Oracle

MOST_LEVELS = 12  # the oracle's time doubles with each
CONTROLS = {
    "alpha": [0.01, 0.2, 0.5, 0.9],
    "minsplit": [2, 5, 10, 40],
    "minbucket": [1, 2, 5, 15],
    "minprob": [0, 0.1, 0.3],
    "maxdepth": [1, 2, 4],
    "testtype": ["Univariate"],
    "splittry": [1, 3],
}


def chance_of_control(name):
    return 0.45 if name in ("alpha", "minsplit", "minbucket") else 0.15


def draw_case(seed, number, most_levels=MOST_LEVELS):
    rng = np.random.default_rng([seed, number])
    kind = rng.choice(["class", "numeric", "ordered", "surv"], p=[0.45, 0.3, 0.1, 0.15])
    is_weighted = rng.random() < 0.35
    # R's majority is of rows, where ours is of weight, so no case has weights and missing values.
    predictors = frames.random_predictors(rng, max_levels=most_levels, missing=not is_weighted)
    data, response = predictors.copy(), "y"
    if kind == "class":
        data["y"] = frames.random_classes(rng, predictors, rng.choice([2, 2, 3, 4, 7]))
    elif kind == "ordered":
        data["y"] = frames.random_classes(rng, predictors, rng.choice([2, 3, 5])).as_ordered()
    elif kind == "numeric":
        data["y"] = frames.random_numbers(rng, predictors) + 5
    else:
        risk = np.exp(frames.random_numbers(rng, predictors) / 1.5)
        data["time"] = (rng.exponential(10 / risk) + 1).round(rng.choice([0, 3]))
        data["y"], response = (rng.random(len(data)) < 0.7).astype(float), "Surv(time, y)"
    case = {"data": data, "formula": f"{response} ~ {' + '.join(predictors)}"}
    case["control"] = frames.random_options(rng, CONTROLS, chance_of_control)
    return case | ({"weights": frames.random_weights(rng, len(data))} if is_weighted else {})


def judge(case, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    try:
        fit = fit_case(case, case["data"])
    except rt.RtreeError as error:
        return ("both refuse", []) if "error" in expected else ("UNEXPLAINED", [str(error)])
    if "error" in expected:
        if case["data"].isna().all().any():
            return "R refuses a predictor without values", []
        return "UNEXPLAINED", [f"only R fails: {expected['error']}"]
    defects = defects_open_to(fit)
    verdict, parts = explain(lambda: differences(fit_case(case, case["data"]), expected), defects)
    if not parts:
        return verdict, []
    if parts == ["print"] and not explain(lambda: not _rounds_otherwise(fit, expected), defects)[1]:
        return "rounding decides a printed digit", []
    problem = case["data"], case.get("weights"), case["control"]
    if parts in (["splits"], ["tests"]) and Oracle(*problem).accepts(describe_nodes(fit)):
        if "splits" in parts and Oracle(*problem).accepts(expected["nodes"]):
            return "rounding decides a tie", []
        for defect, description in DEFECTS.items():
            if Oracle(*problem, [defect]).accepts(expected["nodes"]):
                return f"identical once the oracle imitates it: R {description}", []
    return "UNEXPLAINED", parts


def _rounds_otherwise(fit, expected):
    held = np.concatenate([fit.statistics.value, fit.statistics.risk, fit.statistics.weight])
    return differ_by_halves(*printouts(fit, expected), held)


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge))
