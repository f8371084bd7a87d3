"""Everything that a worker needs to grow any batch of a forest."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import LimitError
from rtree.growing.forest.batch import Batch, route_rows, trees_per_batch
from rtree.growing.forest.out_of_bag import BatchResult, evaluate_batch
from rtree.growing.forest.parallel.draws import draw_words, tree_streams
from rtree.growing.forest.parallel.growth import BatchGrower
from rtree.growing.forest.parallel.missing import typical_codes
from rtree.growing.forest.parallel.sampling import Sampler
from rtree.growing.forest.parallel.search import Columns, Rules
from rtree.growing.forest.permutation import split_variables
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.growing.forest.ranks import rank_columns

MOST_KEYS = 2**32 - 1


def batch_streams(data: ForestData, plan: ForestPlan, seed: int, first_tree: int) -> list[Ints]:
    """Return the tasks: for each batch, the random streams of its trees."""
    streams = tree_streams(seed, first_tree + plan.ntree)[first_tree:]
    size = trees_per_batch(data, plan)
    return [streams[first : first + size] for first in range(0, plan.ntree, size)]


@dataclass(frozen=True, eq=False)
class Job:
    data: ForestData
    plan: ForestPlan
    columns: Columns
    targets: Floats
    class_weights: Floats
    rules: Rules
    sampler: Sampler
    # Fresh memory for each batch would cost time, and leave the process larger.
    idle: list[BatchGrower] = field(default_factory=list)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"idle": []}

    @classmethod
    def prepare(cls, data: ForestData, plan: ForestPlan, n_jobs: int | None) -> "Job":
        targets, n_classes = data.targets(), int(data.n_classes)
        class_weights = np.ones(n_classes)
        if plan.class_priors is not None:
            counts = np.bincount(targets.astype(np.intp), minlength=n_classes)
            priors = plan.class_priors / plan.class_priors.sum()
            class_weights = priors * len(targets) / np.maximum(counts, 1)
        weighs_classes = plan.class_priors is not None
        class_bits = (n_classes - 1).bit_length() if n_classes > 2 or weighs_classes else 0
        sizes = int(plan.mtry), int(plan.nodesize), int(plan.maxnodes or 0)
        rules = Rules(*sizes, n_classes, class_bits, weighs_classes)
        ranks = rank_columns(data.x, data.n_levels, n_jobs)
        if (int(ranks.n_codes.max()) + 1) << class_bits > MOST_KEYS:
            raise LimitError(
                f"A predictor has {ranks.n_codes.max():,} distinct values; with {n_classes:,} "
                f"classes a forest takes {(MOST_KEYS >> class_bits) - 1:,}. Round it first."
            )
        n_levels = data.n_levels.astype(np.int64)
        columns = Columns(data.x, ranks, n_levels, typical_codes(ranks, n_levels))
        return cls(data, plan, columns, targets, class_weights, rules, Sampler(plan, data.n_rows))

    def run(self, first_states: Ints) -> BatchResult:
        """Grow and score the trees that have these streams."""
        streams = first_states.copy()  # a lost task is run again
        columns = self._with_synthetic_rows(streams[0]) if self.data.y is None else self.columns
        inbag = self.sampler.draw(streams)
        grower = self._idle_grower()
        trees, gains = grower.grow(columns, self.targets, inbag, streams)
        self.idle.append(grower)
        batch = Batch(trees, gains, inbag, columns.x, route_rows(trees, columns.x, inbag))
        if self.plan.importance:
            shuffles = split_variables(batch).sum(axis=1) * self.plan.n_permutations
            words = draw_words(streams, shuffles * np.diff(batch.oob.bounds))
            batch = batch._replace(shuffle_words=words)
        return evaluate_batch(batch, self.data, self.plan, self.targets, as_r=False)

    def _idle_grower(self) -> BatchGrower:
        try:
            return self.idle.pop()
        except IndexError:
            most_rows = min(self.data.n_rows, int(self.plan.sample_sizes.sum()))
            most_trees = trees_per_batch(self.data, self.plan)
            return BatchGrower(self.columns, self.class_weights, self.rules, most_trees, most_rows)

    def _with_synthetic_rows(self, stream: Ints) -> Columns:
        """Append as many rows again, each cell copied from a random row of its own column."""
        x, ranks = self.columns.x, self.columns.ranks
        sources = np.random.default_rng(stream).integers(x.shape[1], size=x.shape)
        sources += np.arange(len(x))[:, None] * x.shape[1]
        codes = np.hstack([ranks.codes, ranks.codes.take(sources)])
        return self.columns._replace(
            x=np.hstack([x, x.take(sources)]), ranks=ranks._replace(codes=codes)
        )
