"""Fit a forest and list its numbers, as reference/describe_forest.R does in R."""

import warnings

import numpy as np
import pandas as pd

import rtree as rt

# rtree sums this a batch of trees at a time. Everything else is equal to the last bit.
TOLERANCES = {"localImportance": 1e-12}


def fit_forest(frame, options):
    arguments = dict(options)
    response, n_test = arguments.pop("response", None), arguments.pop("n_test", 0)
    is_labelled = not arguments.pop("unlabelled", False)
    training, test = frame.iloc[: len(frame) - n_test], frame.iloc[len(frame) - n_test :]
    predictors = [name for name in frame if name != response]
    arguments["x"] = training[predictors]
    if response:
        arguments["y"] = training[response]
    if n_test:
        arguments["xtest"] = test[predictors]
    if n_test and is_labelled:
        arguments["ytest"] = test[response]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rt.RtreeWarning)
        return rt.randomForest(**arguments)


def describe_forest(frame, options, seed, parts):
    """Return each of `parts` as R's ``as.numeric`` would."""
    rt.set_seed(seed)
    fit = fit_forest(frame, options)
    next_draw = rt.runif(1)
    return {
        part: next_draw if part == "next_draw" else _as_numeric(_part(fit, frame, part))
        for part in parts
    }


def agrees(part, ours, theirs):
    theirs = np.array(theirs, float)
    tolerance = TOLERANCES.get(part, 0) * np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, tolerance, equal_nan=True)


def _part(fit, frame, part):
    if part in ("classes", "predictions"):
        rows = np.arange(len(frame))
        mixed = {name: frame[name].values[np.roll(rows, -by)] for by, name in enumerate(frame, 1)}
        wants_shares = fit.classes and part == "predictions"
        return fit.predict(pd.DataFrame(mixed), type="prob" if wants_shares else "response")
    if part.startswith("test_"):
        return fit.test[part.removeprefix("test_")]
    if part.endswith("_tree"):
        return rt.getTree(fit, 1 if part == "first_tree" else fit.ntree)
    return rt.treesize(fit) if part == "treesize" else getattr(fit, part)


def _as_numeric(values):
    if isinstance(values, pd.Series) and isinstance(values.dtype, pd.CategoricalDtype):
        values = (values.cat.codes + 1).where(values.notna())
    return np.asarray(values, float).ravel(order="F")
