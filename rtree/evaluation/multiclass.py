"""pROC's `multiclass.roc`."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.errors import DataError
from rtree.columns.coercion import as_factor
from rtree.evaluation.outcomes import complete_pairs, read_pair
from rtree.metrics.ranking import rank_scores
from rtree.rcompat.labels import label_of


@dataclass(frozen=True, repr=False)
class MulticlassRoc:
    """The result of `multiclass_roc`.

    Attributes:
        auc: The mean of the areas of each two classes.
        levels: The classes that occur.
    """

    auc: float
    levels: tuple[str, ...]

    def __repr__(self) -> str:
        return (
            f"Classes: {', '.join(self.levels)}\nMulti-class area under the curve: {self.auc:.4g}"
        )


@checked
def multiclass_roc(response: Any, predictor: pd.DataFrame) -> MulticlassRoc:
    """Average the areas under the ROC curves of each two classes, as Hand and Till do.

    Args:
        response: The actual classes.
        predictor: The table from ``predict(type="prob")``.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> chances = rt.rpart("Species ~ .", iris).predict(iris, type="prob")
    >>> rt.auc(rt.multiclass_roc(iris["Species"], chances)) > 0.97
    True
    """
    if not isinstance(predictor, pd.DataFrame):
        raise DataError('predictor needs a column for each class. Predict with type="prob".')
    totals = predictor.sum(axis="columns", skipna=False, numeric_only=True)
    observed, known = read_pair(response=response, predictor=totals)
    complete = complete_pairs(observed, known)
    classes = as_factor(observed._replace(values=observed.values[complete]), "response")
    columns = {label_of(label): own for label, own in predictor[complete].items()}
    if len(classes.levels) < 2 or not columns.keys() >= set(classes.levels):
        raise DataError("response needs two or more classes, and predictor a column for each.")
    areas = []
    for event, other in permutations(range(len(classes.levels)), 2):
        rows = np.isin(classes.values, (event, other))
        scores = columns[classes.levels[event]].to_numpy(np.float64)[rows]
        areas.append(rank_scores(scores, classes.values[rows] == event).auc())
    return MulticlassRoc(float(np.mean(areas)), classes.levels)
