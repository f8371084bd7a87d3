"""The rows that a tree is grown on."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.rcompat.stream import Stream, draw
from rtree.rcompat.sums import r_sum


class Sampler(NamedTuple):
    """Stratum s gives ``sizes[s]`` of ``rows[bounds[s] : bounds[s + 1]]``."""

    rows: Ints  # uint32
    bounds: Ints  # int64
    sizes: Ints  # int64
    replace: bool
    pool: Ints  # uint32 scratch
    sample: Ints  # uint32: the rows drawn, in order

    @classmethod
    def prepare(cls, data: ForestData, plan: ForestPlan) -> "Sampler":
        sizes = np.array(plan.sample_sizes, np.int64)
        strata = np.zeros(data.n_rows, np.int64) if plan.strata is None else plan.strata
        rows = np.argsort(strata, kind="stable").astype(np.uint32)
        bounds = np.searchsorted(strata[rows], np.arange(len(sizes) + 1))
        sample = np.empty(sizes.sum(), np.uint32)
        return cls(rows, bounds, sizes, bool(plan.replace), np.empty_like(rows), sample)


class SampleWeights(NamedTuple):
    shares: Floats  # in the order of `Sampler.rows`
    scratch: Floats

    @classmethod
    def prepare(cls, weights: Floats, sampler: Sampler) -> "SampleWeights":
        return cls(weights[sampler.rows] / r_sum(weights), np.empty(len(weights)))


@subroutine
def draw_sample(
    stream: Stream, sampler: Sampler, weights: SampleWeights | None, inbag: Ints
) -> None:
    """Fill `sampler.sample`, and count each row's occurrences in `inbag`."""
    drawn = 0
    for stratum in range(len(sampler.sizes)):
        start, stop = sampler.bounds[stratum], sampler.bounds[stratum + 1]
        rows = sampler.rows[start:stop]
        sample = sampler.sample[drawn : drawn + sampler.sizes[stratum]]
        drawn += len(sample)
        if weights is not None:
            shares = weights.shares[start:stop]
            if len(sampler.sizes) > 1:
                _rescale(shares)
            if sampler.replace:
                _draw_by_share(stream, rows, shares, weights.scratch, sample)
            else:
                _draw_by_share_once(stream, rows, shares, weights.scratch[: len(rows)], sample)
        elif sampler.replace:
            for i in range(len(sample)):
                sample[i] = rows[np.uint32(len(rows) * draw(stream))]
        else:
            _draw_from_pool(stream, rows, sampler.pool, sample)
    for row in range(len(inbag)):
        inbag[row] = 0
    for i in range(drawn):
        inbag[sampler.sample[i]] += 1


@inlined
def is_worth_growing(sampler: Sampler, labels: Ints) -> bool:
    """R draws an unstratified sample anew if it holds one class only."""
    sample = sampler.sample
    same = 0
    while same < len(sample) and labels[sample[same]] == labels[sample[0]]:
        same += 1
    return same < len(sample) or len(sampler.sizes) > 1


@inlined
def _draw_from_pool(stream: Stream, rows: Ints, pool: Ints, sample: Ints) -> None:
    for i in range(len(rows)):
        pool[i] = rows[i]
    for i in range(len(sample)):
        left = len(rows) - i
        at = np.uint32(left * draw(stream))
        sample[i], pool[at] = pool[at], pool[left - 1]


@inlined
def _rescale(shares: Floats) -> None:
    """R parity: this is repeated for every tree, and can move the last bits each time."""
    total = 0.0
    for i in range(len(shares)):
        total += shares[i]
    for i in range(len(shares)):
        shares[i] /= total


@inlined
def _draw_by_share(
    stream: Stream, rows: Ints, shares: Floats, running: Floats, sample: Ints
) -> None:
    total = 0.0
    for i in range(len(rows)):
        total += shares[i]
        running[i] = total
    for i in range(len(sample)):
        target, low, size = draw(stream), 0, len(rows)
        while size > 1:
            half = size >> 1
            low += half * (running[np.uint64(low + half - 1)] <= target)
            size -= half
        sample[i] = rows[low]


@inlined
def _draw_by_share_once(
    stream: Stream, rows: Ints, shares: Floats, left: Floats, sample: Ints
) -> None:
    """R parity: every draw rescales all the shares. A tree of sums would round differently."""
    for i in range(len(rows)):
        left[i] = shares[i]
    for i in range(len(sample)):
        target, at, running = draw(stream), 0, left[0]
        while at < len(rows) - 1 and not running > target:
            at += 1
            running += left[np.uint64(at)]
        sample[i] = rows[at]
        remainder, left[at] = 1 - left[at], 0.0
        for other in range(len(rows)):
            left[other] /= remainder
