"""One partition in a streamed fit: it applies the leader's steps to its rows, and sums them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.jit import kernel
from rtree.base.vectors import WORD_BITS
from rtree.growing.binning import Bins
from rtree.growing.gradient_boosting.histogram.batches import assemble_team
from rtree.growing.gradient_boosting.histogram.team import (
    FILL,
    SPLIT_ROWS,
    UPDATE_ROWS,
    Team,
    take_step,
)
from rtree.growing.gradient_boosting.losses import gradient, leaf_terms
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.growing.streaming.partitions import Partition

DIGIT_BITS, N_DIGITS = 11, 3  # of a residual as a 4-byte float
_SCORING_BY_ROW = ("y", "weights", "offset", "scores", "probabilities", "losses", "derivatives")
SPILLED = tuple(
    f"gbm {name}" for name in (*_SCORING_BY_ROW, "columns", "groups", "leaves", "listed")
)
_SIGN = np.uint32(1 << 31)


class Step(NamedTuple):
    """What the leader has decided. A partition that takes the same steps gets the same state."""

    kind: int  # UPDATE_ROWS, LIST_ROOT or SPLIT_ROWS
    job: Records
    split: Records
    table: Any  # the step of each leaf, or which bins go right

    @classmethod
    def of(cls, kind: int, leader: Team) -> "Step":
        growth = leader.growth
        table = growth.steps if kind == UPDATE_ROWS else growth.goes_right
        return cls(kind, growth.job.copy(), growth.splits[growth.job["left_leaf"]], table.copy())


class Follower(NamedTuple):
    """A histogram grower of one thread, which never searches for a split."""

    team: Team

    @classmethod
    def of(cls, rows: Rows, plan: Plan, bins: Bins, seed: int, n_before: int, n_train: int) -> Self:
        """`rows.x` holds bins. Of all `n_train` rows, earlier partitions have `n_before`."""
        is_fitted = (rows.weights > 0) & (np.arange(len(rows.y)) < rows.n_train)
        columns: Any = np.pad(rows.x, ((0, 0), (0, -len(rows.y) % WORD_BITS)))
        scores = np.zeros((plan.n_columns, len(rows.y)))
        team = assemble_team(rows, plan, bins, columns, scores, is_fitted, seed, 1)
        growth = team.growth._replace(count_bits=n_train.bit_length())
        return cls(team._replace(scoring=team.scoring._replace(n_before=n_before), growth=growth))

    def spilled(self, partition: Partition) -> Self:
        """Move the arrays by row to the partition's files."""
        team, scoring = self.team, self.team.scoring
        arrays = {name: getattr(scoring, name) for name in _SCORING_BY_ROW}
        arrays |= {"columns": team.columns, "groups": team.groups.codes}
        arrays |= {"leaves": team.growth.leaf_of_row, "listed": team.growth.listed}
        for name, array in arrays.items():
            if array.size and (name != "probabilities" or team.plan.n_columns > 1):
                partition[f"gbm {name}"] = array
        return self._with(lambda name: np.zeros(0))

    def mapped(self, partition: Partition) -> Self:
        return self._with(lambda name: partition.get(f"gbm {name}"))

    def _with(self, array: Callable[[str], Any]) -> Self:
        team = self.team
        scoring = team.scoring._replace(**{name: array(name) for name in _SCORING_BY_ROW})
        scoring = scoring._replace(pairs=scoring.derivatives.view(np.int64))
        if team.plan.n_columns == 1:
            scoring = scoring._replace(probabilities=scoring.scores)
        return type(self)(
            team._replace(
                columns=array("columns"),
                groups=team.groups._replace(codes=array("groups")),
                scoring=scoring,
                growth=team.growth._replace(leaf_of_row=array("leaves"), listed=array("listed")),
            )
        )

    def take(self, steps: Sequence[Step]) -> None:
        growth = self.team.growth
        for kind, job, split, table in steps:
            growth.job[:], growth.splits[job["left_leaf"]] = job, split
            if kind == UPDATE_ROWS:
                growth.steps[:] = table
            elif kind == SPLIT_ROWS:
                growth.goes_right[:] = table
            run_step(self.team, kind)

    # The leader calls the next five on every partition, and adds up what they return.

    def row_sums(self) -> Floats:
        """The sums of the losses, then those of each column's derivatives."""
        scoring = self.team.scoring
        return np.append(scoring.loss_sums.sum(axis=0), scoring.derivative_sums.sum(axis=0))

    def histogram(self) -> Ints:
        """The cells of the rows that the last step listed."""
        self.team.growth.histograms[0] = 0  # the spare cells too
        run_step(self.team, FILL)
        return self.team.growth.histograms[0].copy()

    def start_terms(self, start: float) -> Floats:
        """The numerator and denominator of a step from a constant score."""
        return _start_terms(self.team.plan.distribution, start, *self._training())

    def leaf_weights(self) -> np.ndarray:
        in_bag, leaves = self._bag()
        return np.bincount(leaves, self._training()[1][in_bag], self.team.plan.n_splits + 1)

    def residual_digits(self, known: Ints, n_known: int) -> np.ndarray:
        """Weigh the next digit of the bag's residuals, where a leaf's first digits are `known`."""
        (y, weights, offset), (in_bag, leaves) = self._training(), self._bag()
        residuals = (y - offset - self.team.scoring.scores[0, : len(y)])[in_bag]
        digits = ordered_bits(residuals) >> DIGIT_BITS * (N_DIGITS - n_known - 1)
        weights = weights[in_bag] * (digits >> DIGIT_BITS == known[leaves])
        cells = leaves << DIGIT_BITS | digits % 2**DIGIT_BITS
        return np.bincount(cells, weights, len(known) << DIGIT_BITS).reshape(len(known), -1)

    def _training(self) -> tuple[Floats, Floats, Floats]:
        scoring, n = self.team.scoring, self.team.scoring.n_train
        weights = scoring.weights[:n] if len(scoring.weights) else np.ones(n)
        return scoring.y[:n], weights, scoring.offset[:n] if len(scoring.offset) else np.zeros(n)

    def _bag(self) -> tuple[Flags, Ints]:
        """Return which training rows are in the bag, and their leaves."""
        scoring, growth = self.team.scoring, self.team.growth
        bits = scoring.bag.astype("<u8").view(np.uint8)
        in_bag = np.unpackbits(bits, count=scoring.n_train, bitorder="little").astype(bool)
        leaves = growth.leaf_of_row[growth.job[0]["column"], : scoring.n_train]
        return in_bag, leaves[in_bag].astype(np.int64)


def ordered_bits(values: Floats) -> Ints:
    """Round to 4-byte floats, as integers that have the same order."""
    bits = values.astype(np.float32).view(np.uint32)
    return np.where(bits & _SIGN, ~bits, bits | _SIGN).astype(np.int64)


def from_ordered_bits(keys: Ints) -> Floats:
    bits = keys.astype(np.uint32)
    return np.where(bits & _SIGN, bits ^ _SIGN, ~bits).view(np.float32).astype(np.float64)


@kernel
def run_step(team: Team, step: int) -> None:
    take_step(team, step)


@kernel
def _start_terms(code: int, start: float, y: Floats, weights: Floats, offset: Floats) -> Floats:
    sums = np.zeros(2)
    for row in range(len(y)):
        slope = gradient(code, 0.0, y[row], start, offset[row])
        above, below = leaf_terms(code, y[row], start, offset[row], weights[row], slope)
        sums[0] += above
        sums[1] += below
    return sums
