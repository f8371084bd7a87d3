"""Judging predictions: confusion matrices, ROC curves and lift."""

from rtree.evaluation.confusion import confusionMatrix
from rtree.evaluation.gains import lift
from rtree.evaluation.roc_curve import auc, roc, roc_test
from rtree.evaluation.rocr import performance, prediction

__all__ = ["auc", "confusionMatrix", "lift", "performance", "prediction", "roc", "roc_test"]
