"""A calibrated fit in a model file: its records, and the checks on loading it."""

import numpy as np

from rtree.base.integrity import check_codes, require, require_shapes
from rtree.metrics.calibration_map import CalibrationMap
from rtree.metrics.cutoffs import Stakes
from rtree.metrics.policy import Policy, Promised
from rtree.models.validation import validate_fit
from rtree.resampling.calibrated.fit import CalibratedFit
from rtree.resampling.calibrated.reliability import N_BINS, Reliability

RECORDS: dict[str, type] = {
    "calibration_map": CalibrationMap,
    "reliability": Reliability,
    "policy": Policy,
    "stakes": Stakes,
    "promised": Promised,
}


def validate(fit: CalibratedFit) -> None:
    base, mapping, n_classes = fit.base, fit.map, len(fit.classes)
    require(not isinstance(base, CalibratedFit), "it is calibrated twice")
    validate_fit(base)
    require(base.schema.response and base.classes == fit.classes, "the classes disagree")
    is_alike = np.array_equal(base.schema.n_levels, fit.schema.n_levels)
    require(is_alike, "the base model has other columns")
    n_knots, n_codes = len(mapping.knots), len(mapping.codes)
    require_shapes(mapping, knots=(n_knots,), slopes=(n_knots,))
    require_shapes(mapping, codes=(n_codes,), intercepts=(n_codes,))
    check_codes(mapping.codes, n_classes, "a calibrated class")
    require(n_codes > 1 and (np.diff(mapping.codes) > 0).all(), "the calibrated classes repeat")
    numbers = np.r_[mapping.knots, mapping.slopes, mapping.intercepts]
    require(n_knots and (np.abs(numbers) < 1e100).all(), "the calibration is not a number")
    rises = (np.diff(mapping.knots) > 1e-100).all() and (mapping.slopes > 0).all()
    require(rises, "the calibration does not rise")
    require(mapping.on_link == base.has_link, "the calibration is on another scale")
    require(n_knots == 1 or not mapping.on_link, "the calibration of a link is not linear")
    require_shapes(fit.reliability, class_counts=(n_classes,), log_loss=(2,), brier=(2,))
    require_shapes(fit.reliability, bins=(n_classes, N_BINS, 4))
    counts, bins = fit.reliability.class_counts, fit.reliability.bins
    require(counts.min() >= 0 < counts.max(), "it was calibrated on no rows")
    require(((bins >= 0) & (bins < 2**53)).all(), "a bin of the calibration is not a number")
    fit.held_out_scores.histogram.validate()
    if policy := fit.policy:
        require(policy.event in mapping.codes.tolist(), "the event is out of range")
        require(policy.cutoff == policy.cutoff, "the cutoff is not a number")
