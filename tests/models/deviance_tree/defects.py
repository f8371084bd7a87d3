"""R's defects in `tree` and `cv.tree`, put back. Those that change a tree swap in the oracle."""

from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from unittest.mock import patch

from rtree.growing.deviance.grow import TreeControl
from rtree.models.deviance_tree import fit as fitting
from rtree.models.deviance_tree import sequence
from tests.models.deviance_tree.oracle import Oracle

_defects, _guides = ContextVar("defects", default=()), ContextVar("guides", default=())


@contextmanager
def _oracle_with(setting, value):
    def grow(frame, control):
        guide = next(iter(_guides.get()), None)
        return Oracle(frame, control, guide, _defects.get()).grow()

    token = setting.set(value)
    try:
        with patch.object(fitting, "grow_deviance_tree", grow):
            yield
    finally:
        setting.reset(token)


def following(guides):
    """Break ties as `guides` do, which are the trees to be grown, in turn."""
    return _oracle_with(_guides, iter(guides))


def misplaced_weights():
    """cuts numbers with other rows' weights"""
    return _oracle_with(_defects, (*_defects.get(), "misplaced weights"))


def shifted_order():
    """takes the factor after an ordered one as ordered, in its place"""
    return _oracle_with(_defects, (*_defects.get(), "shifted order"))


@contextmanager
def default_controls():
    """grows folds with the default controls"""
    grow = sequence.fit_deviance_tree
    with patch.object(sequence, "fit_deviance_tree", lambda rows, _: grow(rows, TreeControl())):
        yield


@contextmanager
def unweighted_folds():
    """scores held-out rows without their weights"""
    totals = sequence._Subtrees.held_out_totals

    def unweighted(self, rows, *others):
        return totals(self, replace(rows, weights=None), *others)

    with patch.object(sequence._Subtrees, "held_out_totals", unweighted):
        yield


def defects_open_to(fit):
    applies = {
        default_controls: fit.control != TreeControl(),
        misplaced_weights: fit.training.weights is not None,
        unweighted_folds: fit.training.weights is not None,
        shifted_order: any(predictor.ordered for predictor in fit.schema.predictors),
    }
    return [defect for defect, is_open in applies.items() if is_open]
