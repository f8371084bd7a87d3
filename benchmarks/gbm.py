"""Gradient boosting: equal threads, trees, leaves, step and sampling, from the data frame."""

import time
from functools import partial
from itertools import product
from typing import NamedTuple

import catboost
import lightgbm
import numpy as np
import xgboost
from sklearn import ensemble as scikit_learn
from threadpoolctl import threadpool_limits

import rtree as rt
from benchmarks.timing import THREADS, Timed, heading, ratio, row, seconds
from benchmarks.workloads import workload

# Ames and Lending Club are kept out of all tuning.
NAMES = ("churn", "diamonds", "continuous", "million", "ames", "lending")
SHRINKAGE, FEWEST_IN_LEAF = 0.1, 10
SECONDS_OF_REPEATS, MOST_REPEATS = 1.5, 5


class Settings(NamedTuple):
    n_trees: int
    n_leaves: int
    bag_fraction: float
    threads: int = THREADS


def parts(load):
    y = load.train["y"]
    return load.train.drop(columns="y"), y.cat.codes if load.classifies else y


def with_rtree(load, settings):
    def fit():
        return rt.gbm(
            "y ~ .",
            data=load.train,
            n_trees=settings.n_trees,
            interaction_depth=settings.n_leaves - 1,
            n_minobsinnode=FEWEST_IN_LEAF,
            shrinkage=SHRINKAGE,
            bag_fraction=settings.bag_fraction,
            seed=1,
            n_jobs=settings.threads,
        )

    return fit, lambda model, rows: model.predict(rows, type="response", n_jobs=settings.threads)


def with_lightgbm(load, settings):
    options = {
        "objective": "binary" if load.classifies else "regression",
        "num_leaves": settings.n_leaves,
        "min_data_in_leaf": FEWEST_IN_LEAF,
        "learning_rate": SHRINKAGE,
        "bagging_fraction": settings.bag_fraction,
        "bagging_freq": int(settings.bag_fraction < 1),
        "num_threads": settings.threads,
        "verbose": -1,
    }

    def fit():
        return lightgbm.train(options, lightgbm.Dataset(*parts(load)), settings.n_trees)

    return fit, lambda model, rows: model.predict(rows, num_threads=settings.threads)


def with_xgboost(load, settings):
    options = {
        "objective": "binary:logistic" if load.classifies else "reg:squarederror",
        "grow_policy": "lossguide",
        "max_depth": 0,
        "max_leaves": settings.n_leaves,
        "eta": SHRINKAGE,
        "subsample": settings.bag_fraction,
        "nthread": settings.threads,
    }

    def fit():
        rows = xgboost.QuantileDMatrix(
            *parts(load), enable_categorical=True, nthread=settings.threads
        )
        return xgboost.train(options, rows, settings.n_trees)

    return fit, lambda model, rows: model.inplace_predict(rows)


def with_catboost(load, settings):
    """Its own symmetric trees, which are its quickest, with 8 leaves for 7 and 32 for 31."""
    sampling = {"bootstrap_type": "Bernoulli", "subsample": settings.bag_fraction}
    options = {
        "loss_function": "Logloss" if load.classifies else "RMSE",
        "iterations": settings.n_trees,
        "depth": settings.n_leaves.bit_length(),
        "learning_rate": SHRINKAGE,
        "thread_count": settings.threads,
        "cat_features": list(parts(load)[0].select_dtypes("category")),
        "allow_writing_files": False,
        "verbose": False,
        **(sampling if settings.bag_fraction < 1 else {"bootstrap_type": "No"}),
    }

    def predict(model, rows):
        kind = "Probability" if load.classifies else "RawFormulaVal"
        predicted = model.predict(rows, kind, thread_count=settings.threads)
        return predicted[:, 1] if load.classifies else predicted

    return lambda: catboost.CatBoost(options).fit(*parts(load)), predict


def with_scikit_learn(load, settings):
    kind = "Classifier" if load.classifies else "Regressor"
    learner = partial(
        getattr(scikit_learn, f"HistGradientBoosting{kind}"),
        max_iter=settings.n_trees,
        max_leaf_nodes=settings.n_leaves,
        min_samples_leaf=FEWEST_IN_LEAF,
        learning_rate=SHRINKAGE,
        early_stopping=False,
    )

    def fit():
        with threadpool_limits(settings.threads, "openmp"):
            return learner().fit(*parts(load))

    def predict(model, rows):
        with threadpool_limits(settings.threads, "openmp"):
            return model.predict_proba(rows)[:, 1] if load.classifies else model.predict(rows)

    return fit, predict


LIBRARIES = {
    "rtree": with_rtree,
    "LightGBM": with_lightgbm,
    "XGBoost": with_xgboost,
    "CatBoost": with_catboost,
    "scikit-learn": with_scikit_learn,  # last, because it cannot sample rows
}


def loss_on_test_rows(load, predicted):
    """Return the log loss, or the root mean squared error."""
    if not load.classifies:
        return load.error(predicted)
    chance = np.where(load.test["y"].cat.codes == 1, predicted, 1 - np.asarray(predicted))
    return -np.log(np.maximum(chance, 1e-15)).mean()


def beside_peers(calls):
    """Time in turns, but run only once a peer that is far from the quickest."""
    once = [timed_once(call) for call in calls]
    quickest = min(peer.seconds for peer in once[1:])
    close = [at for at, own in enumerate(once) if at == 0 or own.seconds < 1.3 * quickest]
    for at in close * min(max(int(SECONDS_OF_REPEATS / quickest), 1), MOST_REPEATS):
        once[at] = min(once[at], timed_once(calls[at]), key=lambda run: run.seconds)
    return once


def timed_once(call):
    time.sleep(0.05)  # Some peers' threads spin for a while after their work.
    start = time.perf_counter()
    value = call()
    return Timed(time.perf_counter() - start, value)


def fit_and_predict(names):
    heading("Boosting fit: seconds (test loss)", "Workload", *LIBRARIES, "Ratio")
    batches = []
    for load in (workload(name) for name in NAMES if name in names):
        new, n_trees = load.test.drop(columns="y"), 100 if len(load.train) > 500_000 else 200
        for n_leaves, bag_fraction in product((7, 31), (0.5, 1.0)):
            settings = Settings(n_trees, n_leaves, bag_fraction)
            makers = list(LIBRARIES.values())[: None if bag_fraction == 1 else -1]
            fitters, predictors = zip(*(make(load, settings) for make in makers), strict=True)
            fits = beside_peers(fitters)
            scorers = [partial(p, fit.value, new) for p, fit in zip(predictors, fits, strict=True)]
            losses = [loss_on_test_rows(load, score()) for score in scorers]
            cells = [f"{seconds(fit)} ({loss:.4g})" for fit, loss in zip(fits, losses, strict=True)]
            label = f"{load.label}; {n_trees} trees of {n_leaves} leaves"
            if bag_fraction < 1:
                row(f"{label}, half the rows", *cells, "", ratio(*fits))
                continue
            row(label, *cells, ratio(*fits))
            batch = beside_peers(scorers)
            batches.append((label, *map(seconds, batch), ratio(*batch)))

    heading("Boosting predict, the test rows: seconds", "Workload", *LIBRARIES, "Ratio")
    for cells in batches:
        row(*cells)
