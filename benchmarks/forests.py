"""Forests: equal threads, trees, mtry and node size, out-of-bag error on, from the data frame."""

from functools import partial

import numpy as np
import ydf
from sklearn import ensemble as scikit_learn
from sklearnex import ensemble as one_dal

import rtree as rt
from benchmarks.r_session import R, as_numbers
from benchmarks.timing import (
    THREADS,
    compare,
    heading,
    in_turns,
    ratio,
    row,
    seconds,
    timed,
    timed_warm,
)
from benchmarks.workloads import workload


def with_rtree(load, seed=1):
    def fit():
        return rt.randomForest("y ~ .", load.train, ntree=load.ntree, seed=seed, n_jobs=THREADS)

    fit().predict(load.test)
    return fit, lambda forest, rows: forest.predict(rows, n_jobs=THREADS)


def like_scikit_learn(library):
    def prepare(load, seed=1):
        kind = library.RandomForestClassifier if load.classifies else library.RandomForestRegressor
        settings = {"max_features": load.mtry, "min_samples_split": load.nodesize + 1}
        y = load.train["y"]

        def fit():
            forest = kind(load.ntree, oob_score=True, n_jobs=THREADS, random_state=seed, **settings)
            x = as_numbers(load.train.drop(columns="y"))
            return forest.fit(x, y.cat.codes if load.classifies else y)

        def predict(forest, rows):
            predicted = forest.predict(as_numbers(rows))
            return y.cat.categories[predicted] if load.classifies else predicted

        return fit, predict

    return prepare


def with_ydf(load, seed=1):
    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.CLASSIFICATION if load.classifies else ydf.Task.REGRESSION,
        num_trees=load.ntree,
        num_candidate_attributes=load.mtry,
        max_depth=-1,
        min_examples=(load.nodesize + 1) // 2,  # YDF limits the leaves, not their parents
        num_threads=THREADS,
        random_seed=seed,
    )

    def predict(forest, rows):
        method = forest.predict_class if load.classifies else forest.predict
        try:
            return method(rows, num_threads=THREADS)
        except ValueError:  # its quick engine refuses very large trees
            return method(rows, num_threads=THREADS, use_slow_engine=True)

    return lambda: learner.train(load.train, verbose=0), predict


PYTHON_FORESTS = {
    "rtree": with_rtree,
    "oneDAL": like_scikit_learn(one_dal),
    "YDF": with_ydf,
    "scikit-learn": like_scikit_learn(scikit_learn),
}


def ranger_call(load, importance="none"):
    # x and y, because R's formulas overflow the stack on 10,000 columns.
    return f"""fit <- ranger(x = train[names(train) != "y"], y = train$y, num.trees = {load.ntree},
        mtry = {load.mtry}, min.node.size = {load.nodesize}, importance = "{importance}",
        num.threads = {THREADS}, verbose = FALSE)"""


def fit_and_predict(names):
    heading("Forest fit: seconds (test error)", "Workload", *PYTHON_FORESTS, "ranger", "Ratio")
    batches, single_rows = [], []
    for load in map(workload, names):
        new = load.test.drop(columns="y")
        R.send(train=load.train, test=load.test)
        fitters, predictors = zip(*(make(load) for make in PYTHON_FORESTS.values()), strict=True)
        fits = in_turns(
            [*(partial(timed, fit) for fit in fitters), partial(R.timed, ranger_call(load))]
        )
        scorers = [partial(p, fit.value) for p, fit in zip(predictors, fits, strict=False)]
        timers = [partial(timed, partial(score, new)) for score in scorers]
        if fits[-1].gave_up:
            batch = [*in_turns(timers), fits[-1]._replace(seconds=np.inf)]
        else:
            in_r = f"p <- predict(fit, test, num.threads = {THREADS})"
            batch = in_turns([*timers, partial(R.timed, in_r)])
        errors = [load.error(result.value) for result in batch[:-1]]
        errors.append(
            np.nan if fits[-1].gave_up else float(R.text("test_error(p$predictions, test$y)"))
        )
        by_name = dict(zip(PYTHON_FORESTS, scorers, strict=True))
        alone = [
            timed(partial(by_name[name], new[:1].copy())) for name in ("rtree", "scikit-learn")
        ]
        cells = (f"{seconds(fit)} ({error:.3g})" for fit, error in zip(fits, errors, strict=True))
        row(f"{load.label}; {load.ntree} trees", *cells, ratio(*fits))
        batches.append((load.label, *map(seconds, batch), ratio(*batch)))
        single_rows.append((load.label, *alone))

    heading(
        "Forest predict, the test rows: seconds", "Workload", *PYTHON_FORESTS, "ranger", "Ratio"
    )
    for cells in batches:
        row(*cells)
    heading("Forest predict, one row: seconds", "Workload", "rtree", "scikit-learn", "Ratio")
    for cells in single_rows:
        compare(*cells)


def importance(names):
    heading("Forest with permutation importance: seconds", "Workload", "rtree", "ranger", "Ratio")
    for load in map(workload, names):
        R.send(train=load.train)
        compare(
            load.label, with_importance(load, seed=1), R.timed(ranger_call(load, "permutation"))
        )


def on_r_stream(names):
    heading("Forest on R's stream, with importance: seconds", "Workload", "rtree", "R", "Ratio")
    for load in map(workload, names):
        if load.train.isna().any(axis=None):
            continue  # R refuses missing values
        R.send(train=load.train)
        theirs = R.timed(
            f"""set.seed(1); randomForest(train[names(train) != "y"], train$y,
            ntree = {load.ntree}, importance = TRUE)"""
        )
        compare(load.label, with_importance(load, seed=None), theirs)
    rt.set_seed(None)


def with_importance(load, seed):
    def fit():
        rt.set_seed(1)
        options = {"ntree": load.ntree, "importance": True, "seed": seed, "n_jobs": THREADS}
        rt.randomForest("y ~ .", load.train, **options)

    return timed_warm(fit)
