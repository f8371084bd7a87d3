"""Nearest neighbours: a method of `train`, to compare other learners with."""
