"""Rows pair by label or not at all, and a column that an argument uses is no predictor."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.frame.model_frame import model_frame
from rtree.sklearn import RpartClassifier

ROWS = pd.DataFrame({"x": np.arange(1.0, 61), "y": ["no"] * 40 + ["yes"] * 20})
ROWS = ROWS.assign(w=np.where(ROWS["y"] == "no", 1.0, 2.0), fold=np.arange(60) % 3)
MIXED = ROWS.sample(frac=1, random_state=0)
X, Y = MIXED[["x"]], MIXED["y"]
SMALL = {"ntree": 5, "seed": 1}


def forest():
    return rt.randomForest(X, Y, proximity=True, ntree=20, seed=1)


def with_the_callers_series(other):
    z = other["x"]  # noqa: F841
    return rt.rpart("y ~ I(x + z)", MIXED)


def without_data(other):
    y, z = Y, other["x"]  # noqa: F841
    return rt.rpart("y ~ z")


# Each takes the frame that one of its inputs comes from.
CALLS = {
    "y": lambda other: rt.randomForest(X, other["y"], **SMALL),
    "y as a frame": lambda other: rt.randomForest(X, other[["y"]], **SMALL),
    "ytest": lambda other: rt.randomForest(X, Y, xtest=X, ytest=other["y"], **SMALL),
    "weights": lambda other: rt.rpart("y ~ x", MIXED, weights=other["w"]),
    "weights and y": lambda other: rt.randomForest(X.to_numpy(), Y, weights=other["w"], **SMALL),
    "subset": lambda other: rt.c45("y ~ x", MIXED, subset=other["x"] > 5),
    "strata": lambda other: rt.randomForest(X, Y, strata=other["y"], sampsize=[5, 5], **SMALL),
    "offset": lambda other: rt.glm("x ~ fold", data=MIXED, offset=other["w"]),
    "xval": lambda other: rt.rpart("y ~ x", MIXED, xval=other["fold"]),
    "xval of a subset": lambda other: rt.rpart(
        "y ~ x", MIXED, subset="x > 5", xval=other["fold"][other["x"] > 5]
    ),
    "control": lambda other: rt.rpart("y ~ x", MIXED, control=rt.rpart_control(xval=other["fold"])),
    "xpred": lambda other: rt.xpred_rpart(rt.rpart("y ~ x", MIXED), other["fold"]),
    "caller": with_the_callers_series,
    "no data": without_data,
    "dict": lambda other: rt.rpart("y ~ x", {"y": Y, "x": other["x"]}),
    "table": lambda other: rt.table(Y, other["y"]),
    "confusionMatrix": lambda other: rt.confusionMatrix(Y, other["y"]),
    "roc": lambda other: rt.roc(Y, other["x"]),
    "margin": lambda other: rt.margin(forest().predict(X, type="prob"), other["y"]),
    "outlier": lambda other: rt.outlier(forest(), other["y"]),
    "outlier of a matrix": lambda other: rt.outlier(forest().proximity, other["y"]),
    "classCenter": lambda other: rt.classCenter(X, other["y"], forest().proximity),
    "classCenter's x": lambda other: rt.classCenter(other[["x"]], Y.array, forest().proximity),
    "MDSplot": lambda other: rt.MDSplot(forest(), other["y"], plot=False),
    "partialPlot": lambda other: rt.partialPlot(forest(), X, "x", w=other["w"], plot=False),
    "tuneRF": lambda other: rt.tuneRF(X, other["y"], trace=False, plot=False, seed=1),
    "rfcv": lambda other: rt.rfcv(MIXED[["x", "fold"]], other["y"], **SMALL),
    "rfImpute": lambda other: rt.rfImpute(X.mask(X == 3), other["y"], iter=1, **SMALL),
    "entropy": lambda other: rt.entropy(Y, weights=other["w"]),
    "sample": lambda other: rt.sample(MIXED.index, 5, prob=other["w"]),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_series_in_another_order_are_refused(call):
    call(MIXED)
    with pytest.raises(rt.DataError, match="have different indexes"):
        call(ROWS)


def test_vectors_without_labels_and_estimators_pair_by_position():
    assert list(rt.randomForest(X, Y.to_numpy(), **SMALL).predict(X)) == list(Y)
    assert list(RpartClassifier().fit(X, Y.reset_index(drop=True)).predict(X)) == list(Y)


def test_folds_follow_their_rows_through_a_subset():
    by_subset = rt.rpart("x ~ y", ROWS, subset=MIXED.index, xval=ROWS["fold"])
    pd.testing.assert_frame_equal(
        by_subset.cptable, rt.rpart("x ~ y", MIXED, xval=MIXED["fold"]).cptable
    )


@pytest.mark.parametrize(
    "weights", ["w", "sqrt(w) / 2", ROWS["w"], ROWS["w"] / 2, ROWS[["w"]], ROWS["w"].to_numpy()]
)
def test_the_weights_are_no_predictor_unless_named(weights):
    assert model_frame("y ~ .", ROWS, weights=weights).schema.names == ("x", "fold")
    assert model_frame("y ~ . - w", ROWS, weights=weights).schema.names == ("x", "fold")
    assert model_frame("y ~ . + w", ROWS, weights=weights).schema.names == ("x", "fold", "w")


def test_nor_are_strata_offsets_or_folds():
    fits = [
        rt.rpart("y ~ .", ROWS, weights="w", xval=ROWS["fold"]),
        rt.rpart("y ~ .", ROWS, weights="w", control=rt.rpart_control(xval=ROWS["fold"])),
        rt.randomForest("y ~ .", ROWS, weights="w", strata="fold", sampsize=[9] * 3, **SMALL),
        rt.randomForest(ROWS[["x", "w"]], ROWS["y"], weights="w", **SMALL),
        rt.glm("fold ~ . - y", "poisson", ROWS, offset="log(w)"),
    ]
    assert {fit.schema.names for fit in fits} == {("x",)}


def test_an_index_that_repeats_labels_is_not_sampled():
    with pytest.raises(rt.ArgumentError, match=r"repeats labels.*reset_index"):
        rt.sample(pd.concat([ROWS, ROWS]).index, 84)
