"""The passes over a coded table that a streamed fit makes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.growing.binning import Bins
from rtree.growing.gradient_boosting.losses import ADABOOST, BERNOULLI
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.growing.gradient_boosting.streamed.follower import Follower, Step
from rtree.growing.streaming.coded_table import Pass
from rtree.growing.streaming.partitions import Partition

# The rest of `memory` is for the partitions at work, and for reading.
RESIDENT_SHARE = 0.5
BYTES_PER_ROW, BYTES_PER_SCORE = 40, 32  # beside two copies of the bins


def store_bins(partition: Partition, codes: Ints, bins: Bins) -> None:
    partition["bins"] = codes[:, : partition.n_rows]


class Division(NamedTuple):
    """The rows from `n_train` on are for validation. With folds, only those of `fold` are."""

    n_train: int
    n_folds: int = 0
    fold: int = 0
    seed: int = 0

    def positions(self, partition: Partition) -> tuple[Ints | slice, int]:
        """Return a partition's training rows and then its validation rows, and the first count."""
        n_train = min(max(self.n_train - partition.start, 0), partition.n_rows)
        if not self.n_folds:
            return slice(None), n_train
        numbers = np.arange(partition.start, partition.start + n_train, dtype=np.uint64)
        labels = pd.util.hash_array(pd.util.hash_array(numbers) ^ np.uint64(self.seed % 2**64))
        is_held_out = labels % self.n_folds == self.fold
        return np.argsort(is_held_out, kind="stable"), n_train - int(is_held_out.sum())


def _weights(partition: Partition) -> Floats:
    return partition["weights"] if "weights" in partition else np.ones(partition.n_rows)


class Tally(NamedTuple):
    n_train: int
    n_valid: int
    train_weight: float
    valid_weight: float
    lowest: float  # of the training responses that have weight
    highest: float


@dataclass(frozen=True)
class Counting(Pass[dict[int, Tally]]):
    """Tallies each partition, under its first row."""

    division: Division

    def start(self) -> dict[int, Tally]:
        return {}

    def add(self, tables: dict[int, Tally], partition: Partition, threads: int) -> None:
        order, n_train = self.division.positions(partition)
        train, valid = np.split(_weights(partition)[order], [n_train])
        y = partition["y"][order][:n_train][train > 0]
        extremes = y.min(initial=np.inf), y.max(initial=-np.inf)
        tables[partition.start] = Tally(n_train, len(valid), train.sum(), valid.sum(), *extremes)

    def merge(self, tables: dict[int, Tally], others: dict[int, Tally]) -> None:
        tables |= others


class Setup(NamedTuple):
    """All that a partition needs to start a fit."""

    key: str  # differs from fit to fit
    plan: Plan
    bins: Bins
    event: int
    division: Division
    seed: int
    n_before: dict[int, int]  # by a partition's first row
    n_train: int
    weight_scale: float
    memory: int

    def rows(self, codes: Any, y: Floats, weights: Floats, offset: Floats, n_train: int) -> Rows:
        y = y == self.event if self.plan.distribution in (BERNOULLI, ADABOOST) else y
        n_levels = np.diff(self.bins.level_starts)
        scaled = weights * self.weight_scale
        return Rows(codes, n_levels, np.array(y, float), scaled, np.array(offset), n_train)

    def start(self, partition: Partition) -> tuple[Follower, bool]:
        """Return a partition's follower, and whether its arrays had to go to disk."""
        order, n_train = self.division.positions(partition)
        offset = partition["offset"] if "offset" in partition else np.zeros(partition.n_rows)
        arrays = partition["bins"], partition["y"], _weights(partition), offset
        codes, y, weights, offset = (np.ascontiguousarray(array[..., order]) for array in arrays)
        rows = self.rows(codes, y, weights, offset, n_train)
        n_before = self.n_before[partition.start]
        follower = Follower.of(rows, self.plan, self.bins, self.seed, n_before, self.n_train)
        row_bytes = 2 * len(codes) * codes.itemsize + BYTES_PER_ROW
        row_bytes += BYTES_PER_SCORE * self.plan.n_columns
        if (partition.start + partition.n_rows) * row_bytes <= RESIDENT_SHARE * self.memory:
            return follower, False
        return follower.spilled(partition), True


@dataclass(eq=False)
class Sums:
    total: Any = 0
    # Whether a partition lacks the earlier steps, because its worker was lost.
    needs_all_steps: bool = False


@dataclass(frozen=True)
class Summing(Pass[Sums]):
    """Each partition takes the steps from number `first` on, and adds its `method` to the sums."""

    setup: Setup
    first: int
    steps: Sequence[Step]
    method: Callable[..., Any]
    arguments: tuple[Any, ...]

    takes_one_thread = True

    def start(self) -> Sums:
        return Sums()

    def add(self, tables: Sums, partition: Partition, threads: int) -> None:
        key, n_taken, follower, is_spilled = partition.state.get("gbm", ("", 0, None, False))
        if key != self.setup.key:
            partition.state.pop("gbm", None)
            n_taken, (follower, is_spilled) = 0, self.setup.start(partition)
        last = self.first + len(self.steps)
        if n_taken < self.first:
            tables.needs_all_steps, last = True, n_taken
        else:
            loaded = follower.mapped(partition) if is_spilled else follower
            loaded.take(self.steps[n_taken - self.first :])
            tables.total = tables.total + self.method(loaded, *self.arguments)
        partition.state["gbm"] = self.setup.key, last, follower, is_spilled

    def merge(self, tables: Sums, others: Sums) -> None:
        tables.total = tables.total + others.total
        tables.needs_all_steps |= others.needs_all_steps
