"""The three models of a report. They see the training rows and no others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.arrays import Floats
from rtree.frame.schema import Schema
from rtree.metrics.folds import grouped_folds
from rtree.models.cart import rpart
from rtree.models.forest import randomForest
from rtree.reporting.logistic import Logistic, fit_logistic
from rtree.reporting.study import TRAINING, Study, as_table

# From the simplest up, which is how ties between them are settled.
TITLES = {"tree": "Pruned tree", "glm": "Logistic regression", "forest": "Random forest"}

# A tree that people are to read: few segments, none of them tiny.
MOST_LEAVES = 14
TREE_DEPTH = 6
SMALLEST_LEAF_SHARE = 0.005
TREE_FOLDS = 10
# Each tree of the forest draws at most this many of the training rows, which bounds its memory.
MOST_ROWS_PER_TREE = 30_000


@dataclass(frozen=True, eq=False)
class Contenders:
    schema: Schema
    event: int
    logistic: Logistic
    tree: Any
    forest: Any
    rows_per_tree: int
    n_jobs: int | None

    def probabilities(self, x: Floats) -> pd.DataFrame:
        """Return each model's probability of the event."""
        rows = as_table(self.schema, x)
        votes = self.forest.predict(rows, type="prob", n_jobs=self.n_jobs)
        return pd.DataFrame(
            {
                "tree": self.tree.predict(rows, type="prob").iloc[:, self.event],
                "glm": self.logistic.probabilities(x),
                "forest": votes.iloc[:, self.event],
            }
        )


def fit_contenders(
    study: Study,
    ntree: int,
    n_jobs: int | None,
    rng: np.random.Generator,
    advance: Callable[[int], object],
) -> Contenders:
    training = study.labelled(TRAINING)
    logistic = fit_logistic(study, rng)
    advance(1)
    tree = _fit_tree(study, training, rng)
    advance(1)
    rows_per_tree = min(len(training), MOST_ROWS_PER_TREE)
    forest = randomForest(
        study.formula,
        data=training,
        ntree=ntree,
        sampsize=rows_per_tree,
        seed=int(rng.integers(2**31)),
        n_jobs=n_jobs,
    )
    advance(1)
    return Contenders(study.rows.schema, study.event, logistic, tree, forest, rows_per_tree, n_jobs)


def _fit_tree(study: Study, training: pd.DataFrame, rng: np.random.Generator) -> Any:
    is_event, groups = study.is_event(TRAINING), study.groups[study.within(TRAINING)]
    folds = 1 + grouped_folds(groups, is_event.astype(int), TREE_FOLDS, rng)
    # Under equal costs, a segment that churns at 40% against 2% is pruned, since "no" is the best
    # guess on both sides. Costs that balance the classes keep it, and leave the rates as they are.
    other, event = (study.response.levels[code] for code in (1 - study.event, study.event))
    loss = {(event, other): 1 / is_event.mean(), (other, event): 1 / (1 - is_event.mean())}
    smallest = max(round(SMALLEST_LEAF_SHARE * len(training)), min(7, len(training) // 6), 1)
    tree = rpart(
        study.formula,
        data=training,
        parms={"loss": loss},
        cp=0.001,
        maxdepth=TREE_DEPTH,
        minbucket=smallest,
        xval=folds,
    ).prune(cp="1se")
    readable = tree.cptable[tree.cptable["nsplit"] < MOST_LEAVES]
    return tree if tree.n_leaves <= MOST_LEAVES else tree.prune(cp=readable["CP"].iloc[-1])
