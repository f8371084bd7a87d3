"""How the time of each function grows with ten times the input. n log n would be about 13."""

import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rtree as rt
from benchmarks.timing import alternating, heading, once, row, seconds, timed, with_range
from benchmarks.tools import drawn
from benchmarks.workloads import continuous

SEEDS = 0, 1, 2


def calls(n_rows, path, seed):
    frame, wide = continuous(n_rows, seed=seed), continuous(500, n_rows // 10, seed=seed)
    incomplete = continuous(n_rows, missing=0.3, seed=seed)
    tree = rt.rpart("y ~ .", frame, cp=0, xval=0)
    forest = rt.randomForest("y ~ .", frame, ntree=20, seed=1)
    same_forest = rt.randomForest("y ~ .", frame[:10_000], ntree=20, seed=1)
    scores = forest.predict(type="prob")["yes"].fillna(0.5)
    return {
        "randomForest, rows": lambda: rt.randomForest("y ~ .", frame, ntree=20, seed=1),
        "randomForest, columns": lambda: rt.randomForest("y ~ .", wide, ntree=100, seed=1),
        "randomForest, trees": lambda: rt.randomForest("y ~ .", frame[:2000], ntree=n_rows // 100),
        "rpart, rows": lambda: rt.rpart("y ~ .", frame),
        "rpart, columns": lambda: rt.rpart("y ~ .", wide),
        "c45": lambda: rt.c45("y ~ .", frame),
        "id3": lambda: rt.id3("y ~ .", frame),
        "id3, 30% missing": lambda: rt.id3("y ~ .", incomplete),
        "ctree": lambda: rt.ctree("y ~ .", frame),
        "oblique_tree": lambda: rt.oblique_tree("y ~ .", frame),
        "glm": lambda: rt.glm("y ~ .", "binomial", frame),
        "summary": lambda: rt.summary(tree),
        "rpart_rules": lambda: rt.rpart_rules(tree),
        "cost_complexity_path": lambda: rt.cost_complexity_path(tree),
        "prune(alpha=)": lambda: rt.prune(tree, alpha=1e-4),
        "prune(validation=)": lambda: rt.prune(tree, validation=frame),
        "rpart_plot": lambda: drawn(rt.rpart_plot(tree)),
        "to_sql": lambda: rt.to_sql(tree, table="rows"),
        "partialPlot": lambda: rt.partialPlot(same_forest, frame, "x0", plot=False),
        "predict, a forest": lambda: same_forest.predict(frame),
        "bagging": lambda: rt.bagging("y ~ .", frame, nbagg=4, seed=1),
        "boosting": lambda: rt.boosting("y ~ .", frame, mfinal=10),
        "split_scores": lambda: rt.split_scores("y ~ .", frame),
        "entropy": lambda: rt.entropy(frame["y"]),
        "cross_validate": lambda: rt.cross_validate("y ~ .", frame, rt.rpart, folds=3, seed=1),
        "lift": lambda: rt.lift(frame["y"], scores),
        "save": lambda: rt.save(forest, path),
        "load": lambda: rt.load(path),
    }


def many_classes(n_levels):
    rng = np.random.default_rng(0)
    codes = rng.integers(n_levels, size=5000)
    y = np.where(
        rng.random(5000) < 0.3, codes + rng.integers(10, size=5000), rng.integers(30, size=5000)
    )
    return pd.DataFrame({"f": codes, "y": y}).astype(str)


def at_ten_times(_):
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            usual, larger = (calls(n, Path(folder, str(n)), seed) for n in (10_000, 100_000))
            for label in usual:
                usual[label]()  # loads the kernels
                timers = {
                    size: partial(once, own[label]) for size, own in enumerate([usual, larger])
                }
                times[label].append(list(alternating(timers).values()))
    title = f"At ten times the size: seconds, and growth as median (range) of {len(SEEDS)} seeds"
    heading(title, "Call", "10,000 rows", "100,000 rows", "Growth")
    for label, pairs in times.items():
        medians = (f"{seconds:.3g}" for seconds in np.median(pairs, axis=0))
        row(label, *medians, with_range([after / before for before, after in pairs]))

    heading("`rpart` with 30 classes and ten folds, on 5,000 rows", "Levels", "Seconds")
    for n_levels in (20, 21):
        frame = many_classes(n_levels)
        row(n_levels, seconds(timed(lambda: rt.rpart("y ~ f", frame))))
