"""R's defects in reporting a ctree, put back. Those that change the tree are in oracle.py."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from rtree.printing import party
from rtree.trees.survival import Curve


@contextmanager
def rounded_class_weights():
    """rounds class weights to whole numbers for err"""
    percent_wrong = np.errstate(invalid="ignore")(party._percent_wrong)
    with patch.object(party, "_percent_wrong", lambda weights: percent_wrong(weights.round())):
        yield


@contextmanager
def tiny_cuts():
    """prints a tiny cut as 0"""
    with patch.object(party, "signif", lambda value, digits: 0.0):
        yield


@contextmanager
def exact_half():
    """misses a survival curve's stay at one half by a rounding error"""

    def median(curve):
        reached, passed = curve.times[curve.survival <= 0.5], curve.times[curve.survival < 0.5]
        return (reached[0] + [*passed, curve.end][0]) / 2 if len(reached) else np.nan

    with patch.object(Curve, "median", property(median)):
        yield


def defects_open_to(fit):
    applies = {
        rounded_class_weights: fit.classes and not fit.has_whole_weights,
        exact_half: fit.has_survival_curves,
        tiny_cuts: True,
    }
    return [defect for defect, is_open in applies.items() if is_open]
