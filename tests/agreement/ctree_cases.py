"""Fit random data sets with random options in partykit's ctree and in ours, and compare the trees.

    python -m tests.agreement.ctree_cases --cases 1000 --seed 1

It needs Rscript with partykit, coin, survival and jsonlite, and fails if any difference is
unexplained. Trees that differ are explained only if a slow oracle gives ours and, by choosing
otherwise among equal scores or by imitating a defect, also gives R's.
"""

import re
import sys

import numpy as np

import rtree as rt
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.rscript import as_floats
from tests.models.conditional.comparison import describe_nodes, differences, fit_case, printouts
from tests.models.conditional.oracle import DEFECTS, Oracle

MOST_LEVELS = 12  # the oracle's time doubles with each
NUMBER = re.compile(r"(-?[\d.]+(?:e[-+]\d+)?)")
CONTROLS = {
    "alpha": [0.01, 0.2, 0.5, 0.9],
    "minsplit": [2, 5, 10, 40],
    "minbucket": [1, 2, 5, 15],
    "minprob": [0, 0.1, 0.3],
    "maxdepth": [1, 2, 4],
    "testtype": ["Univariate"],
    "splittry": [1, 3],
}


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
    case["control"] = {
        name: rng.choice(choices).item()
        for name, choices in CONTROLS.items()
        if rng.random() < (0.45 if name in ("alpha", "minsplit", "minbucket") else 0.15)
    }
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
    if not (parts := differences(fit, expected)):
        return "identical", []
    if parts == ["print"] and (verdict := _misprint(fit, expected)):
        return verdict, []
    if parts == ["predicted", "print"] and _misses_one_half(fit, expected):
        return "rounding decides whether a survival curve is at one half", []
    problem = case["data"], case.get("weights"), case["control"]
    if {"splits", "tests"} & set(parts) and Oracle(*problem).accepts(describe_nodes(fit)):
        if "splits" in parts and Oracle(*problem).accepts(expected["nodes"]):
            return "rounding decides a tie", []
        for defect, description in DEFECTS.items():
            if Oracle(*problem, [defect]).accepts(expected["nodes"]):
                return f"R's defect: {description}", []
    return "UNEXPLAINED", parts


def _misprint(fit, expected):
    """Explain printouts whose only differences are in numbers."""
    ours, theirs = (NUMBER.split(text) for text in printouts(fit, expected))
    if ours[::2] != theirs[::2]:
        return None
    pairs = [(a, b) for a, b in zip(ours[1::2], theirs[1::2], strict=True) if a != b]
    if all(b == "0" and abs(float(a)) <= 5e-6 for a, b in pairs):
        return "R's defect: prints a tiny cut as 0"
    # A number that is halfway between the two spellings may be rounded to either.
    held = np.concatenate([fit.statistics.value, fit.statistics.risk, fit.statistics.weight])
    if all(np.isclose(held, (float(a) + float(b)) / 2, rtol=1e-12).any() for a, b in pairs):
        return "rounding decides a printed digit"
    return None


def _misses_one_half(fit, expected):
    """Say whether each median of R's that is not ours is an end of the curve's stay at one half."""
    if not fit.has_survival_curves:
        return False
    leaves = [node for node in fit.tree.preorder() if fit.tree.is_leaf[node]]
    for leaf, median in zip(leaves, as_floats(expected["predicted"]), strict=True):
        curve = fit.survival_curve(leaf)
        allowed, times = [np.fmin(curve.median, np.inf)], np.append(curve.times, np.inf)
        for at in np.flatnonzero(np.abs(curve.survival - 0.5) < 1e-12):
            allowed += [times[at], times[at + 1]]
        if not np.isclose(allowed, median, rtol=1e-12).any():
            return False
    return True


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge))
