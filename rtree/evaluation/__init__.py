"""Judging predictions: confusion matrices, ROC curves and lift."""

from rtree.evaluation.confusion import confusionMatrix, sensitivity, specificity
from rtree.evaluation.gains import lift
from rtree.evaluation.roc_curve import auc, roc, roc_test
from rtree.evaluation.roc_tools import ci_auc, coords, plot_roc
from rtree.evaluation.rocr import performance, prediction

__all__ = [
    "auc",
    "ci_auc",
    "confusionMatrix",
    "coords",
    "lift",
    "performance",
    "plot_roc",
    "prediction",
    "roc",
    "roc_test",
    "sensitivity",
    "specificity",
]
