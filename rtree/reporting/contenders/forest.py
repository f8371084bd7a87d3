"""The report's random forest. It has R's defaults, and is resampled only to be calibrated."""

import numpy as np

from rtree.base.arrays import Flags
from rtree.models.forest.entry import randomForest
from rtree.reporting.contenders.contender import Contender, Options, Tuned
from rtree.reporting.study import Study

# Each tree draws at most this many rows, which bounds its memory.
MOST_ROWS_PER_TREE = 30_000
# Out-of-bag votes would be cheaper, but they know nothing of customers or of time.
MOST_TREES_PER_FOLD = 150


def tune(study: Study, options: Options) -> Tuned:
    options, chances = options._replace(ntree=min(options.ntree, MOST_TREES_PER_FOLD)), []
    for resample in study.resamples:
        training, held_out = resample.training.astype(bool), resample.held_out
        if not study.varies(training):
            chances.append(np.full(held_out.sum(), study.events[training].mean()))
            continue
        model = fit(study, training, None, options)
        chances.append(model.probabilities(model.code(study.rows.x[:, held_out])))
    return Tuned(None, np.concatenate(chances))


def fit(study: Study, rows: Flags, settings: None, options: Options) -> Contender:
    rows_per_tree = min(int(rows.sum()), MOST_ROWS_PER_TREE)
    forest = randomForest(
        study.formula,
        data=study.labelled(rows),
        ntree=options.ntree,
        sampsize=rows_per_tree,
        seed=options.seed,
        n_jobs=options.n_jobs,
    )
    return Contender.of_plain_columns(study, forest, rows_per_tree, options.n_jobs)
