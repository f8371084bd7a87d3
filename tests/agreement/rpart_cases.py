"""Fit random data sets with random options in R's rpart and in ours, and compare every bit.

    python -m tests.agreement.rpart_cases --cases 2000 --seed 1

It needs Rscript with rpart, survival and jsonlite, and fails if any difference is unexplained.
"""

import sys

import numpy as np

import rtree as rt
from tests.agreement import frames
from tests.agreement.command import compare
from tests.agreement.imitation import explain
from tests.models.cart.comparison import differences, fit_case
from tests.models.cart.defects import defects_open_to

# R's search takes time that doubles with each level when there are more than two classes.
MOST_LEVELS_FOR_MANY_CLASSES = 12
CONTROLS = {
    "minsplit": [2, 3, 5, 10, 40],
    "minbucket": [1, 2, 5],
    "cp": [0, 0, 0.001, 0.05, -1],
    "maxcompete": [0, 1, 2, 10],
    "maxsurrogate": [0, 1, 2, 10],
    "usesurrogate": [0, 1],
    "surrogatestyle": [1],
    "maxdepth": [1, 2, 5],
    "xval": [0, 2, 5],
}


def draw_case(seed, number):
    rng = np.random.default_rng([seed, number])
    method = str(rng.choice(["class", "anova", "poisson", "exp"], p=[0.45, 0.25, 0.15, 0.15]))
    n_classes = rng.choice([2, 2, 3, 4, 7]) if method == "class" else 0
    max_levels = MOST_LEVELS_FOR_MANY_CLASSES if n_classes > 2 else 40
    predictors = frames.random_predictors(rng, max_levels=max_levels)
    data, terms = predictors.copy(), " + ".join(predictors)
    case = {"seed": number, "data": data, "text": True, "xpred": True}
    if method == "class":
        data["y"] = frames.random_classes(rng, predictors, n_classes)
        response, parms = "y", _class_parms(rng, data["y"].cat.codes.max() + 1)
    else:
        response, parms = _add_numeric_response(rng, data, method)
        if rng.random() < 0.15:
            data["shift"], terms = rng.normal(size=len(data)) / 2, f"{terms} + offset(shift)"
    case["formula"] = f"{response} ~ {terms}"
    case["control"] = {
        name: rng.choice(choices).item()
        for name, choices in CONTROLS.items()
        if rng.random() < (0.6 if name in ("minsplit", "cp") else 0.2)
    }
    if parms:
        case["parms"] = parms
    if rng.random() < 0.35:
        case["weights"] = frames.random_weights(rng, len(data))
    if rng.random() < 0.1:
        case["cost"] = rng.uniform(0.5, 3, predictors.shape[1])
    # Shuffling each column on its own takes rows to nodes that never saw their levels.
    case["newdata"] = data.assign(**{c: data[c].values[rng.permutation(len(data))] for c in data})
    return case


def _class_parms(rng, n_classes):
    parms = {}
    if rng.random() < 0.3:
        parms["split"] = "information"
    if rng.random() < 0.2:  # in 64ths, because R wants a sum of exactly 1
        parms["prior"] = (1 + rng.multinomial(64 - n_classes, [1 / n_classes] * n_classes)) / 64
    if rng.random() < 0.2:
        loss = rng.integers(1, 5, (n_classes, n_classes)) * (1 - np.eye(n_classes))
        parms["loss"] = loss + loss.T if rng.random() < 0.5 else loss
    return parms


def _add_numeric_response(rng, data, method):
    signal = frames.random_numbers(rng, data)
    if method == "anova":
        data["y"] = signal + 5
        return "y", {}
    risk = np.exp(signal / signal.std() / 1.5) if signal.std() else np.ones(len(data))
    if method == "poisson":
        data["time"] = rng.uniform(0.2, 3, len(data))
        data["y"] = rng.poisson(risk * data["time"]).astype(float)
    else:
        data["time"] = (rng.exponential(10 / risk) + 1).round(rng.choice([0, 6]))
        data["y"] = (rng.random(len(data)) < 0.7).astype(float)
    parms = [{}, {}, {"shrink": 0}, {"shrink": 0.5}, {"method": "sqrt"}][rng.integers(5)]
    return f"{'cbind' if method == 'poisson' else 'Surv'}(time, y)", parms


def judge(case, expected):
    """Return a verdict, and the parts that differ without a known reason."""
    try:
        fit = fit_case(case, case["data"])
    except rt.RtreeError as error:
        return ("both refuse", []) if "error" in expected else ("UNEXPLAINED", [str(error)])
    if "error" in expected:
        return "UNEXPLAINED", [f"only R fails: {expected['error']}"]

    def differing():
        return differences(fit_case(case, case["data"]), case, case["newdata"], expected, rtol=0)

    verdict, parts = explain(differing, defects_open_to(fit))
    return verdict + ("; R's summary fails" if expected["summary"] is None else ""), parts


if __name__ == "__main__":
    sys.exit(compare(__file__, __doc__, draw_case, judge))
