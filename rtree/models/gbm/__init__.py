"""Gradient boosting, with the arguments and results of R's gbm."""
