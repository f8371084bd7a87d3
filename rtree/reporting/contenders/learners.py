"""The models of a report: each is tuned on the study's resamples, and then fitted to some rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats
from rtree.metrics.policy import Policy
from rtree.models.fit import Fit
from rtree.reporting.contenders import boosting, forest, logistic, pruned_tree
from rtree.reporting.contenders.contender import Contender, Options, Tuned
from rtree.reporting.study import Study
from rtree.reporting.validation import TRAINING
from rtree.resampling.calibrated.entry import FEWEST_ROWS, from_probabilities
from rtree.resampling.calibrated.fit import CalibratedFit


class Learner(NamedTuple):
    title: str
    tune: Callable[[Study, Options], Tuned]
    fit: Callable[[Study, Flags, Any, Options], Contender]


# From the simplest up.
LEARNERS = {
    "tree": Learner("Pruned tree", pruned_tree.tune, pruned_tree.fit),
    "glm": Learner("Logistic regression", logistic.tune, logistic.fit),
    "gbm": Learner("Boosted trees", boosting.tune, boosting.fit),
    "forest": Learner("Random forest", forest.tune, forest.fit),
}
TITLES = {key: learner.title for key, learner in LEARNERS.items()}


class Entry(NamedTuple):
    """A model as it is tested, with its calibrated probabilities for `Study.held_out`."""

    model: Contender
    tuned: Tuned
    held_out: Floats


def probabilities(models: Mapping[str, Contender], x: Floats) -> pd.DataFrame:
    """Return each model's probability of the event, for the study's coded rows."""
    return pd.DataFrame({key: each.probabilities(each.code(x)) for key, each in models.items()})


def tune_and_fit(key: str, study: Study, options: Options) -> Entry:
    """Tune a model, fit it to the training rows, and calibrate it."""
    tuned = LEARNERS[key].tune(study, options)
    model = LEARNERS[key].fit(study, study.within(TRAINING), tuned.settings, options)
    fit = calibrated(model.fit, study, tuned)
    scores = _by_class(study, tuned.held_out)
    scores = np.log(scores.clip(1e-300)) if fit.has_link else scores
    held_out = fit.map.probabilities(scores)[:, study.event]
    # The tree is read as well as used, so its probabilities stay the rates that its leaves show.
    if key != "tree":
        model = replace(model, fit=logistic.absorbed(fit) if key == "glm" else fit)
    return Entry(model, tuned, held_out)


def calibrated(fit: Fit, study: Study, tuned: Tuned, policy: Policy | None = None) -> CalibratedFit:
    """Calibrate a fit by the held-out predictions of others with its settings."""
    # A table of a dozen rows holds out too few, which then count twice.
    times = -(-FEWEST_ROWS // len(study.held_out))
    chances, y = np.tile(tuned.held_out, times), np.tile(study.rows.y[study.held_out], times)
    source = "cross-validation" if len(study.resamples) > 1 else "the tuning rows"
    return from_probabilities(fit, _by_class(study, chances), y, policy, source)


def _by_class(study: Study, of_event: Floats) -> Floats:
    return np.column_stack([1 - of_event, of_event][:: 1 if study.event else -1])
