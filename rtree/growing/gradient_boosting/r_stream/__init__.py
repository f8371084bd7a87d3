"""Boosted trees that equal those of R's gbm to the last bit."""
