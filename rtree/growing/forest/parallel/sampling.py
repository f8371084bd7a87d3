"""Which rows each tree is grown on."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel
from rtree.growing.forest.parallel.draws import draw_below
from rtree.growing.forest.plan import ForestPlan


class Sampler:
    """Draws ``inbag[tree, row]``, stratum by stratum. Without strata, all rows are one."""

    def __init__(self, plan: ForestPlan, n_rows: int) -> None:
        self._plan, self._n_rows = plan, n_rows
        if plan.strata is None or len(plan.sample_sizes) == 1:
            self._strata = [np.arange(n_rows, dtype=np.int32)]
        else:
            self._strata = [
                np.flatnonzero(plan.strata == stratum).astype(np.int32)
                for stratum in range(len(plan.sample_sizes))
            ]

    def draw(self, streams: Ints) -> Ints:
        plan, inbag = self._plan, np.zeros((len(streams), self._n_rows), np.int32)
        for rows, size in zip(self._strata, plan.sample_sizes.tolist(), strict=True):
            if size == 0:
                continue
            if plan.sample_weights is not None:
                _draw_weighted(streams, rows, plan.sample_weights[rows], size, plan.replace, inbag)
            else:
                _draw_evenly(streams, rows, size, bool(plan.replace), inbag)
        return inbag


@kernel
def _draw_evenly(streams: Ints, rows: Ints, size: int, replace: bool, inbag: Ints) -> None:
    for k in range(len(inbag)):
        stream, counts = streams[k], inbag[k]
        if replace:
            every_row = len(rows) == len(counts)
            for _ in range(size):
                at = np.uint32(draw_below(stream, len(rows)))
                counts[at if every_row else np.uint32(rows[at])] += 1
        else:
            # Selection sampling: each row is taken with probability (wanted) / (left).
            wanted = size
            for passed in range(len(rows)):
                taken = draw_below(stream, len(rows) - passed) < wanted
                counts[rows[passed]] = taken
                wanted -= taken


def _draw_weighted(
    streams: Ints, rows: Ints, weights: Floats, size: int, replace: bool, inbag: Ints
) -> None:
    shares = weights / weights.sum()
    for stream, counts in zip(streams, inbag, strict=True):
        generator = np.random.default_rng(stream)
        drawn = generator.choice(len(rows), size, replace=replace, p=shares)
        counts[rows] = np.bincount(drawn, minlength=len(rows))
        stream[0] = generator.bit_generator.random_raw()
