"""caret's summaries of how well predictions match what was observed."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing
from rtree.columns.coercion import as_factor, as_labels, with_levels
from rtree.columns.column import Column
from rtree.evaluation.outcomes import read_pair
from rtree.metrics.confusion import count_pairs, kappa
from rtree.metrics.ranking import rank_scores
from rtree.models.train_method import Prediction
from rtree.rcompat.labels import label_of
from rtree.rcompat.sums import r_mean

# Takes a prediction, the observed values, and the number of classes.
SummaryFunction = Callable[[Prediction, Floats, int], dict[str, float]]


@checked
def postResample(pred: Any, obs: Any) -> pd.Series:
    """Return Accuracy and Kappa for classes, or RMSE, Rsquared and MAE for numbers.

    Rsquared is the squared correlation. Rows without a prediction are left out.

    Args:
        pred: The predicted classes or numbers.
        obs: The observed ones.

    >>> import rtree as rt
    >>> rt.postResample(["a", "b", "b", "b"], ["a", "a", "b", "b"]).to_dict()
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    predicted, observed, levels = _read(pred, obs)
    return pd.Series(default_summary(Prediction(predicted), observed, len(levels)))


@checked
def defaultSummary(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """Return the scores that `train` uses by default: those of `postResample`.

    Args:
        data: A table with the columns `pred` and `obs`.
        lev, model: Not used. `train` passes them to every summary function.

    >>> import rtree as rt
    >>> rt.defaultSummary({"pred": [1, 2, 3], "obs": [2, 3, 4]}).round(6).to_dict()
    {'RMSE': 1.0, 'Rsquared': 1.0, 'MAE': 1.0}
    """
    return postResample(column_of(data, "pred"), column_of(data, "obs"))


@checked
def twoClassSummary(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """Return ROC (the area), Sens and Spec. As in caret, the event is the first class.

    Args:
        data: The columns `pred` and `obs`, and the event's probability under its label.
        lev: The two classes, event first. By default the levels of `obs`.
        model: Not used.

    >>> import rtree as rt
    >>> rt.twoClassSummary({"obs": ["a", "b"], "pred": ["a", "a"], "a": [0.9, 0.6]}).to_dict()
    {'ROC': 1.0, 'Sens': 1.0, 'Spec': 0.0}
    """
    predicted, observed, levels = _read(column_of(data, "pred"), column_of(data, "obs"))
    check_two_classes(len(levels))
    event = check_choice("lev[0]", levels[0] if lev is None else label_of(next(iter(lev))), levels)
    if event != levels[0]:
        predicted, observed = 1 - predicted, 1 - observed
    chances = np.asarray(column_of(data, event), np.float64)[:, None]
    return pd.Series(two_class_summary(Prediction(predicted, chances), observed, 2))


@checked
def RMSE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """Return the root mean squared error.

    Args:
        pred: The predicted numbers.
        obs: The observed numbers.
        na_rm: Whether to skip missing values. Otherwise they make the result NaN.

    >>> import rtree as rt
    >>> rt.RMSE([1, 2], [3, 4])
    2.0
    """
    return _errors(*_read_numbers(pred, obs, na_rm))["RMSE"]


@checked
def MAE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """Return the mean absolute error.

    Args:
        pred: The predicted numbers.
        obs: The observed numbers.
        na_rm: Whether to skip missing values. Otherwise they make the result NaN.

    >>> import rtree as rt
    >>> rt.MAE([1, 2], [2, 5])
    2.0
    """
    return _errors(*_read_numbers(pred, obs, na_rm))["MAE"]


@checked
def R2(
    pred: Any, obs: Any, formula: Literal["corr", "traditional"] = "corr", na_rm: bool = False
) -> float:
    """Return R², by default as the squared correlation of predicted and observed values.

    Args:
        pred: The predicted numbers.
        obs: The observed numbers.
        formula: "corr", or "traditional" for the share of the variance explained.
        na_rm: Whether to skip missing values. Otherwise they make the result NaN.

    >>> import rtree as rt
    >>> rt.R2([1, 2, 3], [2, 3, 4], formula="traditional")
    -0.5
    """
    predicted, observed = _read_numbers(pred, obs, na_rm)
    errors = _errors(predicted, observed)
    if check_choice("formula", formula, ("corr", "traditional")) == "corr":
        return errors["Rsquared"]
    variance = r_mean((observed - r_mean(observed)) ** 2)
    return 1 - r_mean((observed - predicted) ** 2) / variance if variance else np.nan


def default_summary(prediction: Prediction, observed: Floats, n_classes: int) -> dict[str, float]:
    if not n_classes:
        known = ~np.isnan(prediction.values)
        return _errors(prediction.values[known], observed[known])
    counts = confusion_counts(prediction.values, observed, n_classes)
    if not counts.any():
        return {"Accuracy": np.nan, "Kappa": np.nan}
    return {"Accuracy": float(np.trace(counts) / counts.sum()), "Kappa": kappa(counts)}


def two_class_summary(prediction: Prediction, observed: Floats, n_classes: int) -> dict[str, float]:
    assert prediction.probabilities is not None
    chances = prediction.probabilities[:, 0]
    known = ~np.isnan(chances + observed)
    counts = confusion_counts(prediction.values, observed, 2)
    with np.errstate(invalid="ignore"):
        area = rank_scores(chances[known], observed[known] == 0).auc()
        sensitivity, specificity = (counts.diagonal() / counts.sum(axis=0)).tolist()
    return {"ROC": area, "Sens": sensitivity, "Spec": specificity}


# The same summaries for coded rows, which spares `train` a data frame for every score.
BUILT_IN: dict[str, SummaryFunction] = {
    "defaultSummary": default_summary,
    "twoClassSummary": two_class_summary,
}


def confusion_counts(predicted: Floats, observed: Floats, n_classes: int) -> Ints:
    known = ~np.isnan(predicted + observed)
    return count_pairs(predicted[known].astype(int), observed[known].astype(int), n_classes)


def check_two_classes(n_classes: int) -> None:
    if n_classes != 2:
        raise DataError(
            f"twoClassSummary needs two classes, but the response has {n_classes or 'numbers'}. "
            "Use defaultSummary, or make the response a factor of two levels."
        )


def _errors(predicted: Floats, observed: Floats) -> dict[str, float]:
    errors, correlation = predicted - observed, np.nan
    if len(errors) and np.isfinite(errors).all() and np.ptp(predicted) and np.ptp(observed):
        correlation = float(np.corrcoef(predicted, observed)[0, 1])
    return {
        "RMSE": r_mean(errors**2) ** 0.5,
        "Rsquared": correlation**2,
        "MAE": r_mean(abs(errors)),
    }


def column_of(data: Any, name: str) -> Any:
    names = {label_of(own): own for own in (data.keys() if hasattr(data, "keys") else ())}
    if name not in names:
        raise ArgumentError(f"data must be a data frame with the column {name!r}.")
    return data[names[name]]


def _read(pred: Any, obs: Any) -> tuple[Floats, Floats, tuple[str, ...]]:
    """Return both as numbers or as codes of the same classes, and those classes."""
    predicted, observed = read_pair(pred=pred, obs=obs)
    if not (_has_classes(predicted) or _has_classes(observed)):
        return predicted.values, observed.values, ()
    predicted = as_labels(predicted)
    observed = observed if observed.kind == "factor" else as_factor(observed, "obs")
    if not set(predicted.levels) & set(observed.levels):
        raise DataError(
            f"pred has {listing(predicted.levels)}, but obs has {listing(observed.levels)}. "
            "Give both as classes with the same labels, or both as numbers."
        )
    levels = tuple(dict.fromkeys(observed.levels + as_factor(predicted, "pred").levels))
    return with_levels(predicted, levels).values, observed.values, levels


def read_classes(pred: Any, obs: Any) -> tuple[Floats, Floats, tuple[str, ...]]:
    predicted, observed, levels = _read(pred, obs)
    if not levels:
        raise DataError("This summary needs classes, but obs holds numbers. Use defaultSummary.")
    return predicted, observed, levels


def _has_classes(column: Column) -> bool:
    return column.has_levels or column.kind == "logical"


def _read_numbers(pred: Any, obs: Any, na_rm: bool) -> tuple[Floats, Floats]:
    predicted, observed = read_pair(pred=pred, obs=obs)
    if predicted.has_levels or observed.has_levels:
        raise DataError("pred and obs must be numbers. For classes, use postResample().")
    kept = ~(np.isnan(predicted.values + observed.values) & check_flag("na_rm", na_rm))
    return predicted.values[kept], observed.values[kept]
