"""Single trees beside R's rpart and scikit-learn's."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import rtree as rt
from benchmarks.r_session import R, as_numbers
from benchmarks.timing import THREADS, compare, heading, ratio, row, seconds, timed, timed_warm
from benchmarks.workloads import continuous, workload


def cross_validated(names):
    heading("rpart with ten folds: seconds", "Workload", "rtree", "R", "Ratio")
    for load in map(workload, names):
        R.send(train=load.train)
        ours = timed_warm(lambda: rt.rpart("y ~ .", load.train, n_jobs=THREADS))
        compare(load.label, ours, R.timed("rpart(y ~ ., train)"))


def full_tree(names):
    title = "rpart(cp=0, xval=0): seconds (test error)"
    columns = "rtree", "without surrogates", "scikit-learn", "Ratio", "without surrogates"
    heading(title, "Workload", *columns)
    for load in map(workload, names):
        kind = DecisionTreeClassifier if load.classifies else DecisionTreeRegressor
        tree, y = kind(min_samples_split=20, min_samples_leaf=7, max_depth=30), load.train["y"]
        theirs = timed(lambda: tree.fit(as_numbers(load.train.drop(columns="y")), np.asarray(y)))
        their_error = load.error(tree.predict(as_numbers(load.test.drop(columns="y"))))
        ours, bare = (
            timed_warm(lambda: rt.rpart("y ~ .", load.train, cp=0, xval=0, n_jobs=THREADS, **more))
            for more in ({}, {"maxsurrogate": 0, "maxcompete": 0})
        )
        error = load.error(ours.value.predict(load.test, "class" if load.classifies else "vector"))
        times = (
            f"{seconds(ours)} ({error:.3g})",
            seconds(bare),
            f"{seconds(theirs)} ({their_error:.3g})",
        )
        row(load.label, *times, ratio(ours, theirs), ratio(bare, theirs))


def methods(_):
    heading("rpart's methods on 20,000 × 20, ten folds: seconds", "Call", "rtree", "R", "Ratio")
    frame, rng = continuous(20_000), np.random.default_rng(2)
    rate = np.exp(0.5 * frame["x0"] + 0.4 * np.sign(frame["x1"] * frame["x2"]) + 0.3 * frame["x3"])
    frame["time"], frame["w"] = rng.exponential(1 / rate), rng.uniform(0.5, 2, len(frame))
    frame["count"], frame["event"] = rng.poisson(rate), rng.integers(5, size=len(frame)).clip(0, 1)
    frame["one"], one_row = 1.0, frame[:1].copy()
    R.send(frame=frame)
    predictors = " + ".join(f"x{j}" for j in range(20))
    calls = {
        "anova": ("count", {}, ""),
        "poisson": ("cbind(one, count)", {}, ""),
        "exp": ("Surv(time, event)", {}, ""),
        "class, information": (
            "y",
            {"parms": {"split": "information"}},
            'parms = list(split = "information")',
        ),
        "class, weights": ("y", {"weights": "w"}, "weights = w"),
        "class": ("y", {}, ""),
    }
    for label, (response, options, r_options) in calls.items():
        formula = f"{response} ~ {predictors}"
        ours = timed_warm(lambda: rt.rpart(formula, frame, n_jobs=THREADS, **options))
        compare(
            label, ours, R.timed(f"fit <- rpart({formula}, frame, {r_options})".replace(", )", ")"))
        )
    fit = ours.value
    R.run("one_row <- frame[1, ]")
    compare(
        "predict, all rows", timed_warm(lambda: fit.predict(frame)), R.timed("predict(fit, frame)")
    )
    compare(
        "predict, one row", timed(lambda: fit.predict(one_row)), R.timed("predict(fit, one_row)")
    )
