"""The `calibrate` function."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arguments import checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted, listing
from rtree.inspection.drift import summary_of
from rtree.metrics.calibration_map import CalibrationMap
from rtree.metrics.policy import Policy
from rtree.metrics.training_summary import ScoreSummary
from rtree.models.fit import Fit, check_fit
from rtree.models.given_arguments import Arguments
from rtree.rcompat.random import independent_seed
from rtree.resampling.calibrated.fit import CalibratedFit
from rtree.resampling.calibrated.held_out import (
    HELD_OUT,
    OUT_OF_BAG,
    HeldOutScores,
    scores_of_data,
    scores_of_training,
    was_balanced,
)
from rtree.resampling.calibrated.reliability import Reliability

FEWEST_ROWS = 10


@checked
def calibrate(fit: Fit, data: Any = None, *, group: Any = None, seed: int = 1) -> CalibratedFit:
    """Return a classifier whose probabilities mean what they say.

    Of the rows that it scores 60%, about 60% have the class. It undoes balanced samples, class
    weights and priors. With two classes, the order of the rows and so the AUC stay as they were.

    Args:
        fit: Any classifier. A calibrated one gets a new map from `data`, and keeps its policy.
        data: Labelled rows that it was not fitted on, with the classes as common as they will be
            in use. Without them, a forest's out-of-bag votes are used, and any other model is
            cross-validated. A loaded model needs them, as does one fitted on an `upSample`.
        group: Whose each training row is, such as the customer: a column's name, or a value for
            each row. No row is then scored by a model that has seen its group. By default,
            repeated customers are looked for, as by `report`.
        seed: Deals the folds. R's stream is left alone.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> past, new = churn.iloc[:3333], churn.iloc[3333:]
    >>> forest = rt.randomForest("churn ~ .", data=past, ntree=100, sampsize=[300, 300], seed=1)
    >>> for fit in (forest, rt.calibrate(forest)):
    ...     print(fit.predict(new, type="prob")["yes"].mean().round(1))
    0.3
    0.1
    """
    if not (response := check_fit("calibrate", fit).response).levels:
        hint = f" If its numbers stand for classes, fit factor({response.name})."
        raise ArgumentError(
            f"calibrate() needs a classifier, but {response.name} does not hold classes."
            + hint * (response.kind == "numeric")
        )
    if data is not None and group is not None:
        raise ArgumentError("group divides the training rows into folds, so it excludes data.")
    if isinstance(fit, CalibratedFit) and data is None and group is None:
        return fit
    base, seed = fit.base if isinstance(fit, CalibratedFit) else fit, independent_seed(seed)
    base.class_scores(np.zeros((len(base.schema.names), 1)))  # fails early if it cannot predict
    if data is None:
        held_out = scores_of_training(base, group, seed)
        given = {"group": group, "seed": None if seed == 1 else seed}
    else:
        held_out, given = scores_of_data(base, data), {"data": data}
    arguments = Arguments.of({name: own for name, own in given.items() if own is not None})
    calibrated, summary = _calibrated(base, held_out, fit.policy), fit.kept_summary
    if data is not None and not summary and (fit.training is None or was_balanced(base)):
        summary = summary_of(base, data)
    summary = summary and summary._replace(scores=calibrated.score_summary())
    return replace(calibrated, given=arguments, kept_summary=summary)


def from_probabilities(
    fit: Fit,
    probabilities: Floats,
    y: Floats | Ints,
    policy: Policy | None = None,
    source: str = "cross-validation",
) -> CalibratedFit:
    """Calibrate by held-out ``probabilities[row, class]`` and the class codes of their rows.

    A fit with a link must have the logit or the softmax.
    """
    scores = np.log(probabilities.clip(1e-300)) if fit.has_link else probabilities
    return _calibrated(fit, HeldOutScores(scores, np.asarray(y, float), None, source), policy)


def _calibrated(base: Fit, held_out: HeldOutScores, policy: Policy | None) -> CalibratedFit:
    scores, _, weights, source = held_out
    y = held_out.y.astype(np.int64)
    weights = np.ones(len(y)) if weights is None else weights
    codes = np.unique(y[weights > 0])
    is_scored = np.isfinite(scores[:, codes]).all(axis=1)
    if source == HELD_OUT and not is_scored.all():
        unscored = counted(np.count_nonzero(~is_scored), "row")
        warn(f"The model gives no prediction for {unscored} of data.")
    kept = is_scored & (weights > 0)
    scores, y, weights = scores[kept], y[kept], weights[kept]
    _check_rows(base, scores, y, source)
    mapping = CalibrationMap.estimate(scores, y, weights, base.has_link)
    before, after = base.probabilities_of_scores(scores), mapping.probabilities(scores)
    return CalibratedFit(
        schema=base.schema,
        call=f"calibrate({base.call})",
        training=base.training,
        base=base,
        map=mapping,
        source=source,
        reliability=Reliability.of(before, after, y, weights),
        held_out_scores=ScoreSummary.of(after, base.has_link, source not in (OUT_OF_BAG, HELD_OUT)),
        policy=policy,
    )


def _check_rows(base: Fit, scores: Floats, y: Ints, source: str) -> None:
    if len(y) < FEWEST_ROWS:
        raise DataError(
            f"Calibrating needs at least {FEWEST_ROWS} rows with a class and a prediction, "
            f"but there are {len(y)} from {source}."
        )
    is_possible: Any = (base.probabilities_of_scores(scores) > 0).any(axis=0)
    if base.training_responses is not None:
        is_possible = np.isin(np.arange(len(base.classes)), base.training_responses)
    is_possible |= np.count_nonzero(is_possible) < 2
    absent = [
        label for code, label in enumerate(base.classes) if is_possible[code] and code not in y
    ]
    if absent or len(np.unique(y)) < 2:
        raise DataError(
            f"Calibrating needs rows of every class, but there are none of "
            f"{listing(absent) or 'a second'} from {source}. Pass more labelled rows as data=."
        )
