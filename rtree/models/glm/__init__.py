"""Generalised linear models, with R's coefficients and printouts."""
