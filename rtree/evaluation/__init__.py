"""Judging predictions: confusion matrices, ROC curves, lift and cross-validation."""

from rtree.evaluation.confusion import confusionMatrix
from rtree.evaluation.cross_validation import cross_validate
from rtree.evaluation.gains import lift
from rtree.evaluation.roc_curve import auc, roc, roc_test

__all__ = ["auc", "confusionMatrix", "cross_validate", "lift", "roc", "roc_test"]
