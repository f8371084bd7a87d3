"""The functions around the fits, beside their R counterparts, on the churn data."""

import io
from contextlib import redirect_stdout

import matplotlib.pyplot as plt
import numpy as np

import rtree as rt
from benchmarks.r_session import R
from benchmarks.timing import compare, heading, timed_warm
from benchmarks.workloads import workload


def drawn(ax):
    ax.figure.savefig(io.BytesIO(), format="png", dpi=100)
    plt.close(ax.figure)


def in_png(code):
    return f"png(tempfile(), 900, 500); {code}; dev.off()"


def beside_r(_):
    heading("Other functions, on the churn data: seconds", "Call", "rtree", "R", "Ratio")
    train = workload("churn").train
    x, y, few = train.drop(columns="y"), train["y"], train[:1000]
    holes = few.mask((np.random.default_rng(0).random(few.shape) < 0.1) & (few.columns != "y"))
    R.send(train=train, few=few, holes=holes)
    R.run("""set.seed(1); x <- train[names(train) != "y"]; small <- rpart(y ~ ., train);
        tree <- rpart(y ~ ., train, cp = 0, minsplit = 5); forest <- randomForest(y ~ ., train);
        near <- randomForest(y ~ ., few, proximity = TRUE)""")
    rt.set_seed(1)
    small, tree = rt.rpart("y ~ .", train), rt.rpart("y ~ .", train, cp=0, minsplit=5)
    forest, near = rt.randomForest("y ~ .", train), rt.randomForest("y ~ .", few, proximity=True)
    calls = {
        "forest with proximity": (
            lambda: rt.randomForest("y ~ .", train, ntree=100, proximity=True),
            "randomForest(y ~ ., train, ntree = 100, proximity = TRUE)",
        ),
        "unsupervised forest": (
            lambda: rt.randomForest(x[:1000], ntree=100),
            "randomForest(x[1:1000, ], ntree = 100)",
        ),
        "partialPlot": (
            lambda: rt.partialPlot(forest, train, "total_day_minutes", plot=False),
            "partialPlot(forest, train, total_day_minutes, plot = FALSE)",
        ),
        "tuneRF": (lambda: rt.tuneRF(x, y, plot=False), "tuneRF(x, train$y, plot = FALSE)"),
        "rfImpute": (
            lambda: rt.rfImpute("y ~ .", holes, iter=2),
            "rfImpute(y ~ ., holes, iter = 2)",
        ),
        "rfcv": (
            lambda: rt.rfcv(x[:1000], y[:1000], ntree=50),
            "rfcv(x[1:1000, ], few$y, ntree = 50)",
        ),
        "outlier": (lambda: rt.outlier(near), "outlier(near)"),
        "MDSplot": (lambda: drawn(rt.MDSplot(near, few["y"])), in_png("MDSplot(near, few$y)")),
        "varImpPlot": (lambda: drawn(rt.varImpPlot(forest)), in_png("varImpPlot(forest)")),
        "summary of a tree": (lambda: rt.summary(tree), "summary(tree)"),
        "print a tree": (lambda: repr(tree), "print(tree)"),
        "prune(cp=)": (lambda: rt.prune(tree, cp=0.005), "prune(tree, cp = 0.005)"),
        "rpart_rules": (lambda: rt.rpart_rules(tree), "rpart.rules(tree)"),
        # R's xpred.rpart can crash unless it directly follows its fit.
        "rpart and xpred_rpart": (
            lambda: rt.xpred_rpart(rt.rpart("y ~ .", train)),
            "xpred.rpart(rpart(y ~ ., train))",
        ),
        "rpart_plot": (lambda: drawn(rt.rpart_plot(small)), in_png("rpart.plot(small)")),
        "glm": (lambda: rt.glm("y ~ .", "binomial", train), "glm(y ~ ., binomial, train)"),
    }
    for label, (call, code) in calls.items():
        with redirect_stdout(io.StringIO()):
            ours = timed_warm(call)
        compare(label, ours, R.timed(code))
    rt.set_seed(None)
