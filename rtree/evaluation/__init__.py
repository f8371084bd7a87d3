"""Judging predictions: confusion matrices, ROC curves and lift."""

from rtree.evaluation.confusion import confusionMatrix
from rtree.evaluation.gains import lift
from rtree.evaluation.roc_curve import auc, roc, roc_test

__all__ = ["auc", "confusionMatrix", "lift", "roc", "roc_test"]
