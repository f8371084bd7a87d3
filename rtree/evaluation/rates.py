"""caret's single rates of a confusion matrix, such as `sensitivity`."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_number, checked
from rtree.base.errors import DataError
from rtree.evaluation.confusion import confusionMatrix, read_counts


@checked
def sensitivity(data: Any, reference: Any = None, positive: object = None) -> float:
    """Return the share of the positive rows that are predicted to be positive.

    Args:
        data: The predicted classes, or a table of counts with a row per predicted class.
        reference: The actual classes.
        positive: The positive class. As in caret, the first by default.

    >>> import rtree as rt
    >>> rt.sensitivity(["no", "no", "yes"], ["no", "yes", "yes"], positive="yes")
    0.5
    """
    return _share_found(data, reference, positive, by_default=slice(1))


@checked
def specificity(data: Any, reference: Any = None, negative: Any = None) -> float:
    """Return the share of the negative rows that are predicted to be negative.

    Args:
        data: The predicted classes, or a table of counts with a row per predicted class.
        reference: The actual classes.
        negative: The negative class or classes. As in caret, all but the first by default.

    >>> import rtree as rt
    >>> rt.specificity(["no", "no", "yes"], ["no", "yes", "yes"], negative="no")
    1.0
    """
    return _share_found(data, reference, negative, by_default=slice(1, None))


@checked
def posPredValue(
    data: Any, reference: Any = None, positive: object = None, prevalence: float | None = None
) -> float:
    """Return the share of the rows predicted as `positive`, by default the first class, that are.

    The arguments are those of `confusionMatrix`, for two classes.

    >>> import rtree as rt
    >>> round(rt.posPredValue(["no", "no", "yes"], ["no", "yes", "yes"]), 4)
    0.5
    """
    return float(_two_class_rates(data, reference, positive, prevalence)["Pos Pred Value"])


@checked
def negPredValue(
    data: Any, reference: Any = None, negative: object = None, prevalence: float | None = None
) -> float:
    """Return the share of the rows predicted as `negative`, by default the second class, that are.

    The arguments are those of `confusionMatrix`, so `prevalence` is the other class's.

    >>> import rtree as rt
    >>> rt.negPredValue(["no", "no", "yes"], ["no", "yes", "yes"])
    1.0
    """
    if negative is None:
        return float(_two_class_rates(data, reference, None, prevalence)["Neg Pred Value"])
    own = None if prevalence is None else 1 - check_number("prevalence", prevalence, 0, 1)
    return posPredValue(data, reference, negative, own)


@checked
def precision(data: Any, reference: Any = None, relevant: object = None) -> float:
    """Return the share of the rows predicted as `relevant`, by default the first class, that are.

    `data` and `reference` are as for `confusionMatrix`, with two classes.

    >>> import rtree as rt
    >>> rt.precision(["no", "no", "yes"], ["no", "yes", "yes"], relevant="yes")
    1.0
    """
    return float(_two_class_rates(data, reference, relevant)["Precision"])


@checked
def recall(data: Any, reference: Any = None, relevant: object = None) -> float:
    """Return the share of the `relevant` class, by default the first, that is predicted as such.

    `data` and `reference` are as for `confusionMatrix`, with two classes.

    >>> import rtree as rt
    >>> rt.recall(["no", "no", "yes"], ["no", "yes", "yes"], relevant="yes")
    0.5
    """
    return float(_two_class_rates(data, reference, relevant)["Recall"])


@checked
def F_meas(data: Any, reference: Any = None, relevant: object = None, beta: float = 1) -> float:
    """Return the harmonic mean of `precision` and `recall`, which counts `beta` times as much.

    Args:
        data: The predicted classes.
        reference: The actual classes.
        relevant: The event. As in caret, the first class by default.

    >>> import rtree as rt
    >>> round(rt.F_meas(["no", "no", "yes"], ["no", "yes", "yes"], relevant="yes"), 4)
    0.6667
    """
    rates, weight = _two_class_rates(data, reference, relevant), check_number("beta", beta, 0) ** 2
    right, found = rates["Precision"], rates["Recall"]
    with np.errstate(invalid="ignore"):
        return float((1 + weight) * right * found / (weight * right + found))


def _two_class_rates(
    data: Any, reference: Any, event: object, prevalence: float | None = None
) -> pd.Series:
    rates = confusionMatrix(data, reference, event, prevalence=prevalence).byClass
    if isinstance(rates, pd.DataFrame):
        raise DataError(
            f"This needs two classes, not {len(rates)}. See confusionMatrix(...).byClass."
        )
    return rates


def _share_found(data: Any, reference: Any, labels: Any, by_default: slice) -> float:
    counts, response = read_counts(data, reference)
    codes: Any = by_default
    if labels is not None:
        codes = list({response.code(label) for label in np.ravel(np.array(labels, dtype=object))})
    actual = counts[:, codes]
    return float(actual[codes].sum() / actual.sum()) if actual.any() else np.nan
