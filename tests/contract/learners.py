"""Every learner behind one call, and the frames that they are all tried on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from formulaic import Formula

import rtree as rt
from rtree.models import registry


class Learner(NamedTuple):
    name: str
    entry: Callable
    regresses: bool = True
    classifies: bool = True

    def __call__(self, formula, data, **arguments):
        return self.entry(formula, data=data, **arguments)


def forest_on_rs_stream(formula, data, ntree=15, **arguments):
    rt.set_seed(1)
    try:
        return rt.randomForest(formula, data, ntree=ntree, **arguments)
    finally:
        rt.set_seed(None)


def gbm(formula, data, n_trees=70, seed=1, **arguments):
    small = {"interaction_depth": 2, "n_minobsinnode": 2, "shrinkage": 0.3, "bag_fraction": 0.9}
    return rt.gbm(formula, data=data, n_trees=n_trees, seed=seed, **small | arguments)


def gbm_on_rs_stream(formula, data, **arguments):
    rt.set_seed(1)
    try:
        return gbm(formula, data, **{"seed": None} | arguments)
    finally:
        rt.set_seed(None)


def glm(formula, data, **arguments):
    response = str(formula.lhs if isinstance(formula, Formula) else formula.split("~")[0]).strip()
    family = "binomial" if response in ("y", "factor(y)") else "gaussian"
    return rt.glm(formula, family, data, **arguments)


# A learner is tried as it is, unless it is listed here: to be quick, repeatable, or in two modes.
VARIANTS = {
    "rpart": {"rpart": partial(rt.rpart, seed=1)},
    "randomForest": {
        "forest": partial(rt.randomForest, ntree=15, seed=1),
        "forest_on_rs_stream": forest_on_rs_stream,
    },
    "bagging": {"bagging": partial(rt.bagging, nbagg=7, seed=1)},
    "cforest": {"cforest": partial(rt.cforest, ntree=7, seed=1)},
    "boosting": {"boosting": partial(rt.boosting, mfinal=5, coeflearn="Zhu")},
    "gbm": {"gbm": gbm, "gbm_on_rs_stream": gbm_on_rs_stream},
    "glm": {"glm": glm},
}


def tuned(formula, data, **arguments):
    control = rt.trainControl("cv", 3, savePredictions=True, classProbs=True)
    settings = {"na_action": "na_pass", "preProcess": "center", "seed": 1}
    return rt.train(formula, data, "rf", ntree=15, trControl=control, **settings | arguments)


def calibrated(learner):
    return lambda formula, data, **arguments: rt.calibrate(learner(formula, data=data, **arguments))


def learners_of(*kinds):
    return [
        Learner(name, entry, own.regresses, own.classifies)
        for kind in kinds
        for own in registry.LEARNERS.values()
        if issubclass(own.fit_class, kind)
        for name, entry in VARIANTS.get(own.name, {own.name: own.function}).items()
    ]


SINGLE_TREES = learners_of(rt.TreeFit)
FORESTS = learners_of(rt.ForestFit)
TREE_LEARNERS = learners_of(rt.TreeFit, rt.EnsembleFit)
CALIBRATED = [
    Learner("calibrated_forest", calibrated(VARIANTS["randomForest"]["forest"]), regresses=False),
    Learner("calibrated_glm", calibrated(glm), regresses=False),
]
LEARNERS = [*learners_of(rt.Fit), Learner("train", tuned), *CALIBRATED]
GRADIENT_BOOSTERS = learners_of(rt.GbmFit)
LINEAR_MODELS = learners_of(rt.LmFit, rt.GlmFit) + CALIBRATED[1:]


def each(learners, task="classifies"):
    """Run a test on those of the learners that classify or, if that is the `task`, regress."""
    learners = [learner for learner in learners if getattr(learner, task)]
    return pytest.mark.parametrize("learner", learners, ids=lambda learner: learner.name)


def each_task(learners):
    """Run a test on the classes `y` and, where the learner regresses, on the numbers `amount`."""
    tasks = [(learner, "y") for learner in learners if learner.classifies]
    tasks += [(learner, "amount") for learner in learners if learner.regresses]
    names = [f"{learner.name}-{response}" for learner, response in tasks]
    return pytest.mark.parametrize(("learner", "response"), tasks, ids=names)


def scores(fit, rows, **arguments):
    """Return a classifier's probabilities or a regression's predictions, as a frame."""
    if fit.schema.response.levels:
        return fit.predict(rows, type="prob", **arguments)
    return fit.predict(rows, **arguments).to_frame()


def has_summary(fit):
    """R's summary of a gbm is a table of the predictors. Any other shows the call."""
    if isinstance(fit, rt.GbmFit):
        return set(rt.summary(fit, plotit=False)["var"]) == set(fit.schema.names)
    return fit.call in str(rt.summary(fit)) or "Call" in str(rt.summary(fit))


def customers(n_rows=240, seed=0, missing=0.05):
    """Numbers, text, an ordered factor and a flag, all of which bear on `y` and `amount`."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(40, 10, n_rows).round(1),
            "calls": random.poisson(3, n_rows).astype(float),
            "plan": random.choice(["basic", "Gold", "it's"], n_rows),
            "size": pd.Categorical.from_codes(random.integers(3, size=n_rows), list("SML"), True),
            "paper": pd.array(random.random(n_rows) < 0.5, "boolean"),
        },
        index=[f"row {number}" for number in range(n_rows)],
    )
    signal = (frame["age"] - 40) / 10 + frame["calls"] / 2 + 2.5 * (frame["plan"] == "Gold")
    signal += frame["size"].cat.codes / 2 + frame["paper"].astype(float)
    amount = signal + random.normal(size=n_rows)
    frame = frame.mask(random.random(frame.shape) < missing)
    return frame.assign(amount=amount, y=np.where(amount > 3.5, "yes", "no"))
