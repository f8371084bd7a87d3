"""Gradient boosting: what its two growers share, and a folder for each."""
