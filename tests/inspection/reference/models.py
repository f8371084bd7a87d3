"""The fits that shap explains. Each is one that R would give, so its trees never change."""

import numpy as np

import rtree as rt


def churn():
    rows = rt.data("mlc_churn")[:600]
    return rows.select_dtypes("number").astype(float).assign(churn=rows["churn"])


def rows_to_explain(name):
    rows = churn()[10:16].drop(columns="churn")
    # shap has no surrogates and no third child, so only the forests get missing values.
    is_missing = np.arange(rows.size).reshape(rows.shape) % 7 == 0
    return rows.mask(is_missing) if "forest" in name else rows


def on_rs_stream(learner, formula, **arguments):
    rt.set_seed(1)
    try:
        return learner(formula, data=churn(), **arguments)
    finally:
        rt.set_seed(None)


MODELS = {
    "rpart": lambda: rt.rpart("churn ~ .", churn(), cp=0, minsplit=5, xval=0),
    "forest": lambda: on_rs_stream(rt.randomForest, "churn ~ .", ntree=10),
    "regression forest": lambda: on_rs_stream(
        rt.randomForest, "account_length ~ . - churn", ntree=5
    ),
    "gbm": lambda: on_rs_stream(rt.gbm, "churn ~ .", interaction_depth=5, positive="yes"),
    "glm": lambda: rt.glm("churn ~ .", "binomial", churn(), positive="yes"),
}
