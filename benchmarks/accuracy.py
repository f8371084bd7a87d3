"""The log loss of the report's model beside default boosters, on rows that none has seen."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import ydf
from scipy.stats import gmean
from sklearn.metrics import log_loss

import rtree as rt
from benchmarks.r_session import R
from benchmarks.timing import THREADS, heading, row

# Each set's package and response, and the columns that only identify a row or a split.
TUNED_ON = {
    "mlc_churn": ("modeldata", "churn"),
    "wa_churn": ("modeldata", "churn"),
    "credit_data": ("modeldata", "Status"),
    "attrition": ("modeldata", "Attrition"),
    "PimaIndiansDiabetes2": ("mlbench", "diabetes"),
    "College": ("ISLR2", "Private"),
    "Ionosphere": ("mlbench", "Class"),
}
NEVER_TUNED_ON = {
    "lending_club": ("modeldata", "Class"),
    "stackoverflow": ("modeldata", "Remote"),
    "cells": ("modeldata", "class", "case"),
    "GermanCredit": ("caret", "Class"),
    "Default": ("ISLR2", "default"),
    "OJ": ("ISLR2", "Purchase"),
    "BreastCancer": ("mlbench", "Class", "Id"),
}
TEST_SHARE, N_SPLITS = 0.3, 2


def fetch(name):
    package, response, *others = (TUNED_ON | NEVER_TUNED_ON)[name]
    frame = R.fetch(name, package).drop(columns=others)
    return frame.drop(columns=response).assign(y=frame[response].cat.codes.astype(int))


def split(frame, seed):
    test = frame.groupby("y").sample(frac=TEST_SHARE, random_state=seed).index
    return frame.drop(index=test), frame.loc[test].drop(columns="y"), frame.loc[test, "y"]


def as_text(frame):
    factors = frame.select_dtypes("category")
    return frame.assign(**{name: factors[name].astype(object).fillna("") for name in factors})


def with_rtree(train, test):
    result = rt.report("y ~ .", train, seed=1, n_jobs=THREADS)
    return result.model.predict_probabilities(test)[1]


def with_catboost(train, test, threads=THREADS):
    factors = list(test.select_dtypes("category"))
    model = catboost.CatBoostClassifier(
        cat_features=factors, thread_count=threads, allow_writing_files=False, verbose=False
    )
    return model.fit(as_text(train)[test.columns], train["y"]).predict_proba(as_text(test))[:, 1]


def with_lightgbm(train, test, threads=THREADS):
    model = lightgbm.LGBMClassifier(n_jobs=threads, verbose=-1)
    return model.fit(train[test.columns], train["y"]).predict_proba(test)[:, 1]


def with_ydf(train, test, threads=THREADS):
    learner = ydf.GradientBoostedTreesLearner(label="y", num_threads=threads)
    return learner.train(as_text(train), verbose=0).predict(as_text(test))


LEARNERS = {
    "rtree": with_rtree,
    "CatBoost": with_catboost,
    "LightGBM": with_lightgbm,
    "YDF": with_ydf,
}


def mean_loss(learner, frame):
    splits = (split(frame, seed) for seed in range(N_SPLITS))
    return np.mean([log_loss(y, learner(train, test)) for train, test, y in splits])


def beside_boosters(_):
    heading("The report's model: log loss", "Data", "Rows", *LEARNERS)
    losses = {}
    for name in TUNED_ON | NEVER_TUNED_ON:
        frame = fetch(name)
        losses[name] = [mean_loss(learner, frame) for learner in LEARNERS.values()]
        label = name + " (never tuned on)" * (name in NEVER_TUNED_ON)
        row(label, f"{len(frame):,}", *(f"{loss:.4f}" for loss in losses[name]))
    table = pd.DataFrame.from_dict(losses, orient="index")
    for label, names in ("all", table.index), ("never tuned on", list(NEVER_TUNED_ON)):
        means = gmean(table.loc[names])
        ratios = (f"**{means[0] / peer:.3f}**" for peer in means[1:])
        row(f"rtree over each, geometric mean: {label}", "", "", *ratios)
