"""Fit random data sets with random options in R's tree package and in ours, and compare them.

    python -m tests.agreement.tree_cases --cases 1000 --seed 1

It needs Rscript with tree and jsonlite, and fails if any difference is unexplained. Trees that
differ are explained only if a slow oracle gives ours and, by choosing otherwise among equal splits
or by imitating a defect, also gives all of R's results.
"""

import sys

import numpy as np

import rtree as rt
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.imitation import explain
from tests.agreement.printouts import differ_by_halves
from tests.agreement.rscript import as_floats
from tests.models.deviance_tree.defects import defects_open_to, following
from tests.models.deviance_tree.oracle import splits_of

MOST_LEVELS = 10  # the oracle's time doubles with each
CONTROLS = {"mincut": [1, 2, 5, 12], "minsize": [2, 5, 24, 40], "mindev": [0, 0.001, 0.05]}


def draw_case(seed, number):
    rng = np.random.default_rng([seed, number])
    data = frames.random_predictors(rng, max_levels=MOST_LEVELS)
    if n_classes := rng.choice([0, 0, 0, 2, 2, 3, 5]):
        data["y"] = frames.random_classes(rng, data, n_classes)
    else:
        data["y"] = frames.random_numbers(rng, data) + 5
    case = {
        "data": data,
        # Each column is drawn by itself, so that levels reach nodes that never saw them.
        "newdata": data.apply(lambda own: own.take(rng.choice(len(own), 30)).set_axis(range(30))),
        "control": frames.random_options(rng, CONTROLS, lambda name: 0.3),
        "method": "misclass" if n_classes and rng.random() < 0.5 else "deviance",
        "folds": rng.integers(1, 4, len(data.dropna())),
    }
    # R gives a node NaN for a deviance if a class has only rows of weight 0.
    weights = frames.random_weights(rng, len(data), zeros=False)
    return case | ({"weights": weights} if rng.random() < 0.25 else {})


def fit_case(case):
    return rt.tree("y ~ .", case["data"], case.get("weights"), **case["control"])


def differences(case, expected):
    """Return the names of the parts that differ. Other splits make all the rest differ."""
    fit, method = fit_case(case), case["method"]
    if splits_of(fit) != expected["splits"][0]:
        return ["splits"]
    frame = fit.frame
    agrees = {name: _is_close(frame[name], expected[name]) for name in ("n", "dev")}
    values = frame["yval"].tolist(), expected["yval"]
    agrees["yval"] = values[0] == values[1] if fit.classes else _is_close(*values)
    held = np.concatenate([frame.select_dtypes("number").to_numpy().ravel(), [fit.deviance]])
    agrees["print"] = differ_by_halves(str(fit), "\n".join(expected["print"]), held)
    if "summary" in expected:
        ours, theirs = map(from_the_variables, (fit.summary().split("\n"), expected["summary"]))
        agrees["summary"] = differ_by_halves(ours, theirs, held)
    if "predicted" in expected:
        agrees["predicted"] = _is_close(fit.predict(case["newdata"]), expected["predicted"])
    sequences = {
        "sequence": lambda: rt.prune_tree(fit, method=method),
        "scored": lambda: rt.prune_tree(fit, newdata=case["newdata"], method=method),
        "cv": lambda: rt.cv_tree(fit, case["folds"], method=method),
    }
    for name in sequences.keys() & expected.keys():
        ours = sequences[name]()
        agrees[name] = all(_is_close(ours[part], own) for part, own in expected[name].items())
    return [part for part, holds in agrees.items() if not holds]


def _is_close(ours, theirs):
    ours, theirs = np.asarray(ours, float), as_floats(theirs)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-9, 1e-9)


def from_the_variables(lines):
    first = [line.startswith(("Variables", "Number")) for line in lines].index(True)
    return "\n".join(lines[first:])


def judge(case, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    try:
        fit = fit_case(case)
    except rt.RtreeError as error:
        if "error" in expected:
            return "both refuse", []
        if case["data"].dropna()["y"].nunique() == 1:
            return "rtree refuses a response of one class", []
        return "UNEXPLAINED", [str(error)]
    if "error" in expected:
        return f"only R fails: {expected['error'].strip()}", []
    with following([splits_of(fit)]):
        if splits_of(fit_case(case)) != splits_of(fit):
            return "UNEXPLAINED", ["the oracle's splits"]
    defects = defects_open_to(fit)
    verdict, parts = explain(lambda: differences(case, expected), defects)
    if not parts:
        return verdict, []

    def differing_with_rs_ties():
        with following(expected["splits"]):
            return differences(case, expected)

    verdict, parts = explain(differing_with_rs_ties, defects)
    return (verdict if parts else f"rounding decides a tie, and then {verdict}"), parts


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge))
