"""Runs the kernels a batch of iterations at a time, so that Ctrl-C is answered."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.threads import run_all, spans, thread_count
from rtree.growing.gradient_boosting.plan import Batch, Boosted, Plan, Rows
from rtree.growing.gradient_boosting.r_stream.growth import (
    FEWEST_CELLS_FOR_THREADS,
    FINISHED,
    advance,
    measure,
)
from rtree.growing.gradient_boosting.r_stream.leaves import LeafScratch
from rtree.growing.gradient_boosting.r_stream.search import search
from rtree.growing.gradient_boosting.r_stream.workspace import Bag, Growth
from rtree.rcompat.stream import Stream

CELLS_PER_BATCH = 2**27  # rows × variables × splits
ENTRIES_PER_BATCH = 2**20  # of nodes and of level tables


def batches_on_stream(
    rows: Rows, plan: Plan, scores: Floats, stream: Stream, n_jobs: int | None = None
) -> Iterator[Boosted]:
    """Add `plan.n_trees` iterations to ``scores[column, row]``, with R's draws from `stream`."""
    bag = Bag.empty(rows, plan, scores)
    bag_size, n_variables = len(bag.rows) - 1, len(rows.x)
    most_shares = min(n_variables, 2 * bag_size * n_variables // FEWEST_CELLS_FOR_THREADS)
    n_shares = max(min(thread_count(n_jobs), most_shares), 1)
    growth = Growth.empty(rows, plan, bag_size, n_shares)
    scratch = LeafScratch.empty(rows, plan, bag_size)
    measure(rows, plan, bag, scores, np.zeros(3))
    n_splits = plan.n_columns * plan.n_splits
    n_entries = 4 + int(rows.n_levels.max())
    size = min(CELLS_PER_BATCH // rows.x.size, ENTRIES_PER_BATCH // n_entries) // n_splits
    arguments = (rows, plan, bag, growth)
    for span in spans(plan.n_trees, max(size, 1)):
        batch = Batch.empty(rows, plan, len(span))
        growth.progress["tree"] = 0
        while (first_new := advance(*arguments, scratch, batch, scores, stream)) != FINISHED:
            run_all(partial(search, *arguments, first_new), range(n_shares), n_shares)
        yield batch.finished(scores)
