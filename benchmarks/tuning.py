"""`train` beside caret's, on R's stream, so that both find the same numbers."""

import rtree as rt
from benchmarks.r_session import R
from benchmarks.timing import THREADS, compare, heading, timed_warm

# The data, the method, the kind and number of resamples, and the number of trees.
CALLS = [
    ("iris", "rpart", "boot", 25, None),
    ("iris", "rf", "boot", 25, 500),
    ("churn", "rpart", "cv", 10, None),
    ("churn", "rpart", "boot", 25, None),
    ("churn", "rf", "cv", 5, 50),
    ("churn", "glm", "cv", 10, None),
    ("churn", "treebag", "cv", 3, None),
]


def beside_caret(_):
    heading("train: seconds", "Call", "rtree", "caret", "Ratio")
    frames = {
        "iris": rt.data("iris").rename(columns={"Species": "y"}),
        "churn": rt.data("mlc_churn").rename(columns={"churn": "y"}),
    }
    R.run("suppressMessages(library(caret))")
    R.send(**frames)
    for name, method, scheme, number, ntree in CALLS:
        control, more = rt.trainControl(scheme, number), {"ntree": ntree} if ntree else {}

        def ours():
            rt.set_seed(1)
            return rt.train(
                "y ~ .", frames[name], method, trControl=control, n_jobs=THREADS, **more
            )

        theirs = (
            f'set.seed(1); train(y ~ ., {name}, method = "{method}", '
            f'trControl = trainControl("{scheme}", {number}){f", ntree = {ntree}" * bool(ntree)})'
        )
        label = f"{name}, {method}{f' of {ntree} trees' * bool(ntree)}, {scheme} {number}"
        compare(label, timed_warm(ours), R.timed(theirs))
    rt.set_seed(None)
