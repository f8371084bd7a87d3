"""How the time of each function grows with ten times the input. n log n would be about 13."""

import tempfile
from pathlib import Path

import rtree as rt
from benchmarks.timing import heading, row, seconds, timed_warm
from benchmarks.tools import drawn
from benchmarks.workloads import continuous


def calls(n_rows, path):
    frame, wide = continuous(n_rows), continuous(500, n_rows // 10)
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


def at_ten_times(_):
    heading("At ten times the size: seconds", "Call", "10,000 rows", "100,000 rows", "Growth")
    with tempfile.TemporaryDirectory() as folder:
        usual, larger = (calls(n, Path(folder, str(n))) for n in (10_000, 100_000))
        for label in usual:
            before, after = timed_warm(usual[label]), timed_warm(larger[label])
            row(label, seconds(before), seconds(after), f"{after.seconds / before.seconds:.1f}")
