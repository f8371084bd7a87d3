"""A small fit of each learner, which between them use every part of the model file."""

from dataclasses import replace
from functools import cache
from types import UnionType
from typing import Literal, Union, get_args, get_origin

import numpy as np
import pandas as pd

import rtree as rt
from rtree.base.arrays import Flags, Floats, Ints
from rtree.files.model_file.blocks import ELEMENT_TYPES
from rtree.files.model_file.records import ARRAY_ORIGIN, SHARED_RECORDS, field_types
from rtree.frame.model_frame import ModelFrame
from rtree.metrics.cutoffs import Stakes
from rtree.metrics.policy import Policy, Promised
from rtree.models.fit import Fit
from rtree.models.registry import FIT_MAKERS


@cache
def customers():
    """Rows with every kind of column, some missing. They are computed, so they never change."""
    n = np.arange(120)
    frame = pd.DataFrame(
        {
            "minutes": (n * 37 % 101) * 2.5 + 1,
            "calls": (n * 5 % 7).astype(float),
            "plan": np.array(["None", "basic", "premium", "家庭"])[n * 7 % 11 % 4],
            "size": pd.Categorical.from_codes(n * 3 % 13 % 3, ["S", "M", "L"], ordered=True),
            "vip": n % 5 < 2,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(n * 53 % 400, "D"),
        }
    )
    risk = frame.minutes / 100 + frame.calls / 3 + (frame.plan == "basic") + n * 29 % 17 / 12
    frame["churn"], frame["spend"] = np.where(risk > 3.4, "yes", "no"), risk.round(2) * 10
    frame.loc[n % 13 == 3, "minutes"] = np.nan
    frame.loc[n % 17 == 5, "plan"] = None
    return frame


CLASSES, NUMBERS = "churn ~ . - spend", "spend ~ . - churn"
TERMS = "I(spend > 30) ~ scale(calls) + log(minutes) + poly(calls, 2) + I(size > 'S') + plan"
RECIPES = {
    "rpart": lambda data: rt.rpart(CLASSES, data=data, minsplit=10, seed=1),
    "rpart_anova": lambda data: rt.rpart(NUMBERS, data=data, cp=0.03, seed=1),
    "rpart_poisson": lambda data: rt.rpart("cbind(spend, calls) ~ . - churn", data=data, seed=1),
    "rpart_exp": lambda data: rt.rpart("Surv(spend, vip) ~ . - churn", data=data, seed=1),
    "rpart_terms": lambda data: rt.rpart(TERMS, data=data, xval=0),
    "rpart_root": lambda data: rt.rpart(CLASSES, data=data, cp=1, xval=0),
    "id3": lambda data: rt.id3(CLASSES, data=data, maxdepth=3),
    "c45": lambda data: rt.c45(CLASSES, data=data),
    "oblique_tree": lambda data: rt.oblique_tree(CLASSES, data=data),
    "forest": lambda data: rt.randomForest(
        CLASSES, data=data, ntree=5, seed=1, importance=True, sampsize={"no": 20, "yes": 20}
    ),
    "forest_regression": lambda data: rt.randomForest(
        NUMBERS, data=data, ntree=4, seed=1, corr_bias=True, keep_inbag=True
    ),
    "forest_thresholds": lambda data: rt.randomForest(
        "churn ~ minutes + calls + size + vip", data=data, ntree=4, seed=1
    ),
    "bagging": lambda data: rt.bagging(CLASSES, data=data, nbagg=3, seed=1),
    "boosting": lambda data: rt.boosting(CLASSES, data=data, mfinal=3),
    "glm": lambda data: rt.glm("churn ~ minutes + calls * vip + size", "binomial", data),
}
IN_FORMAT_1 = list(RECIPES)
RECIPES |= {
    "train": lambda data: rt.train(
        CLASSES,
        data,
        "rpart",
        preProcess=["medianImpute", "center", "scale"],
        na_action=rt.na_omit,
        trControl=rt.trainControl("cv", 3, savePredictions="final", classProbs=True),
        seed=1,
    ),
    "ctree": lambda data: rt.ctree(CLASSES, data, alpha=0.2),
    "ctree_regression": lambda data: rt.ctree(NUMBERS, data),
    "gbm": lambda data: rt.gbm(CLASSES, data=data, n_trees=5, interaction_depth=2, seed=1),
    "gbm_regression": lambda data: rt.gbm(NUMBERS, data=data, n_trees=5, cv_folds=2, seed=1),
    "lm": lambda data: rt.lm("spend ~ minutes + calls * vip + size", data),
    "calibrated": lambda data: replace(
        rt.calibrate(rt.rpart(CLASSES, data, seed=1)),
        policy=Policy(1, 0.3, Stakes(10, 100), Promised(50, 0.8)),
    ),
}


def preprocessed(formula, method, steps):
    control = rt.trainControl("cv", 3)
    settings = {"preProcess": steps, "na_action": rt.na_omit, "trControl": control, "seed": 1}
    return lambda data: rt.train(formula, data, method, **settings)


# Few columns: a negative power of large numbers would magnify the last bit, which libraries vary.
RECIPES["train_steps"] = preprocessed(
    "spend ~ minutes + calls + vip", "lm", ["corr", "BoxCox", "YeoJohnson", "pca"]
)
# These are their training rows, so only ``rows=True`` saves them.
OF_ROWS = {
    "train_knn": preprocessed(CLASSES, "knn", "range"),
    "train_knn_impute": preprocessed(NUMBERS, "rpart", "knnImpute"),
}


@cache
def fit_of(name):
    return (RECIPES | OF_ROWS)[name](customers())


def predictions(fit):
    """Return the probabilities or numbers that a fit gives to the rows."""
    type = {"type": "prob"} if fit.schema.response.levels else {}
    return np.asarray(fit.predict(customers(), **type))


RECORDS = SHARED_RECORDS | {
    name: kind for learner in FIT_MAKERS for name, kind in learner.records.items()
}


def record_fields():
    """Return what a format consists of: each record's fields and their types."""
    arrays = {
        name: {key: dtype[key].name for key in dtype.names}
        for name, dtype in ELEMENT_TYPES.items()
        if dtype.names
    }
    return arrays | {
        name: {field: _spelled(hint) for field, hint in field_types(kind).items()}
        for name, kind in RECORDS.items()
    }


def _spelled(hint):
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is ARRAY_ORIGIN:
        return {Floats: "floats", Ints: "integers", Flags: "flags"}.get(hint, "array")
    if origin in (Union, UnionType, Literal):
        return " | ".join(sorted(map(repr if origin is Literal else _spelled, arguments)))
    if origin is not None:
        return f"{origin.__name__}[{', '.join(map(_spelled, arguments))}]"
    if hint is ...:
        return "..."
    if hint is Fit:
        return "any fit"
    if hint.__module__ in ("builtins", "typing"):
        return hint.__name__
    return (
        "(not saved)"
        if hint is ModelFrame
        else next(name for name in RECORDS if RECORDS[name] is hint)
    )
