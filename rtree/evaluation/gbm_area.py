"""The gbm package's name for the area under the ROC curve."""

from typing import Any

from rtree.base.arguments import checked
from rtree.evaluation.roc_curve import auc


@checked
def gbm_roc_area(obs: Any, pred: Any) -> float:
    """Return the area under the ROC curve of the scores `pred`, for the outcomes `obs` of 0 and 1.

    >>> import rtree as rt
    >>> rt.gbm_roc_area([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    0.75
    """
    return auc(obs, pred, direction="<")
