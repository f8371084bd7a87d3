"""A fit of `train` in a model file: its records, and the checks on loading it."""

from numbers import Real

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.integrity import check_codes, require, require_shapes
from rtree.models.glm.design import Coding, Design
from rtree.models.glm.saved import validate_design
from rtree.models.registry import TRAIN_METHODS, learner_of, train_method
from rtree.models.validation import validate_fit
from rtree.printing.tuning import RULES
from rtree.resampling.preprocessing.steps import POWERS, STEPS, Preprocessing, Scaling
from rtree.resampling.tuned.fit import TrainFit
from rtree.resampling.tuned.search import HeldOutPredictions, Scores

RECORDS: dict[str, type] = {
    "glm_design": Design,
    "glm_coding": Coding,
    "train_preprocessing": Scaling,
    "train_steps": Preprocessing,
    "train_scores": Scores,
    "train_held_out": HeldOutPredictions,
}


def validate(fit: TrainFit) -> None:
    final, n_classes = fit.finalModel, len(fit.classes)
    owner = TRAIN_METHODS.get(fit.method)
    require(owner and owner is learner_of(final), "the final model is not of its method")
    validate_fit(final)
    require(final.schema.response and final.classes == fit.classes, "the classes disagree")
    n_levels = fit.schema.n_levels.tolist()
    if fit.design is not None:
        validate_design(fit.design, fit.schema.predictors)
        n_levels = [0] * len(fit.design.column_names)
    if fit.preprocessing:
        n_levels = _validate_steps(fit.steps, np.array(n_levels))
    require(final.schema.n_levels.tolist() == n_levels, "the final model has other columns")
    parameters = list(train_method(fit.method).parameters)
    require(0 <= fit.best < len(fit.grid), "the best setting is out of range")
    for setting in fit.grid:
        is_numeric = all(isinstance(value, Real) for value in setting.values())
        require(is_numeric and list(setting) == parameters, "a setting is not of its method")
    require(fit.selection in RULES, "the rule of selection is unknown")
    require_shapes(fit, class_counts=(n_classes, n_classes))
    if fit.scores is None:
        require(fit.held_out is None, "there are predictions without scores")
        return
    shape, n_resamples = (len(fit.grid), len(fit.scores.measures)), len(fit.scores.resample_names)
    require(fit.metric in fit.scores.measures, "the metric has no scores")
    require_shapes(fit.scores, means=shape, deviations=shape, counts=shape)
    require_shapes(fit.scores, by_resample=(n_resamples, *shape))
    if held_out := fit.held_out:
        n_rows = len(held_out.rows)
        require_shapes(held_out, **dict.fromkeys(HeldOutPredictions._fields[:-1], (n_rows,)))
        shapes = (n_rows, 0), (n_rows, n_classes)
        require(held_out.probabilities.shape in shapes, "probabilities has the wrong shape")
        check_codes(held_out.settings, len(fit.grid), "a prediction's setting")
        check_codes(held_out.resamples, n_resamples or fit.n_rows, "a prediction's resample")
        for codes in (held_out.observed, held_out.predicted) if n_classes else ():
            check_codes(codes[codes == codes], n_classes, "a held-out class")


def _validate_steps(steps: Preprocessing | None, n_levels: Ints) -> list[int]:
    """Return the numbers of levels of the columns that result."""
    assert steps is not None
    require_shapes(steps, kept=n_levels.shape)
    scaling, is_factor = steps.scaling, n_levels[steps.kept] > 0
    require_shapes(scaling, **dict.fromkeys(Scaling._fields[1:], is_factor.shape))
    require_shapes(steps, lambdas=(len(POWERS), len(is_factor)))
    require(set(steps.steps) <= set(STEPS), "a step of preprocessing is unknown")
    changes = (scaling.centres != 0) | (scaling.scales != 1) | ~np.isnan(scaling.fills)
    changes |= scaling.applies | ~np.isnan(steps.lambdas).all(axis=0)
    require(not changes[is_factor].any(), "a factor is preprocessed")
    n_numeric = len(steps.numeric_inputs)
    if (donors := steps.donors) is not None:
        require(donors.shape[1:] == (n_numeric,), "donors has the wrong shape")
        require(0 < steps.k <= len(donors) and np.isfinite(donors).all(), "too few rows impute")
    if (rotation := steps.rotation) is not None:
        require(rotation.ndim == 2 and len(rotation) == n_numeric, "rotation has the wrong shape")
    return [*n_levels[steps.carried].tolist(), *[0] * len(steps.component_names)]
