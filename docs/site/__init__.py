"""Builds the manual, the vignettes and a reference from the docstrings into one site."""
