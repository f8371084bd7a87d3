"""Dealing rows into folds, and the loop that fits on some rows and scores the others."""
