"""Ensembles of CART trees: bagging and AdaBoost."""
