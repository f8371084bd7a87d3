"""Judging predictions: confusion matrices, ROC curves and lift."""
