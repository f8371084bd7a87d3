"""New values of a column against its training summary: how far they have moved, and whether the
column is plainly broken rather than honestly shifted.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.limits import MAX_LEVELS
from rtree.base.messages import listing
from rtree.frame.withheld_levels import withheld_codes
from rtree.metrics.training_summary import ColumnSummary, Histogram, blanks_as_missing

# Drift is a PSI of this much, which sampling alone gives less often than `CHANCE`.
DRIFTED_PSI, CHANCE = 0.1, 1e-5
FEWEST_ROWS = 5
# A change of unit, as a factor. The rows of one segment may differ by more from the whole.
OTHER_UNIT, OTHER_UNIT_IN_SEGMENT = 5, 30
# A value, or being missing, can fill a file if it was this common; or this, in one segment.
COMMON, COMMON_IN_SEGMENT = 0.5, 0.1
# The first values of each column are kept, to see whether they belong in another.
ROWS_KEPT = 2_000


def psi(expected: Floats | Ints, actual: Floats | Ints) -> float:
    """Return the population stability index of two sets of counts. An empty bin has half a row."""
    if not (expected.sum() and actual.sum()):
        return np.nan
    before, after = expected / expected.sum(), actual / actual.sum()
    p = np.where(before > 0, before, np.minimum(after, 0.5 / expected.sum()))
    q = np.where(after > 0, after, np.minimum(before, 0.5 / actual.sum()))
    return float((p - q)[p > 0] @ np.log(p[p > 0] / q[p > 0]))


def has_drifted(expected: Floats | Ints, actual: Floats | Ints) -> bool:
    """Say whether the PSI is large, net of what sampling adds, and a G test is sure of it."""
    from scipy import special

    table = np.array([expected, actual], np.float64)[:, expected + actual > 0]
    sizes, freedom = table.sum(axis=1), table.shape[1] - 1
    if sizes.min() < FEWEST_ROWS or not freedom:
        return False
    if psi(expected, actual) - freedom * np.sum(1 / sizes) < DRIFTED_PSI:
        return False
    alike = np.outer(sizes, table.sum(axis=0)) / sizes.sum()
    return bool(special.chdtrc(freedom, 2 * special.xlogy(table, table / alike).sum()) < CHANCE)


@dataclass
class NewColumn:
    """Totals of a column's new values, which add up over batches."""

    summary: ColumnSummary
    share_dropped: float
    # One column of a spline or polynomial, whose size an honest shift can change many times over.
    is_basis: bool = False
    counts: Ints = field(init=False)
    unknown: Counter[str] = field(default_factory=Counter)  # labels that match no level
    first: Floats = field(default_factory=lambda: np.zeros(0))
    least: float = np.inf
    most: float = -np.inf
    log_powers: Floats = field(default_factory=lambda: np.zeros(3))  # sums of powers 0 to 2
    n_negative: int = 0
    n_not_binary: int = 0
    n_far: int = 0

    def __post_init__(self) -> None:
        self.counts = np.zeros_like(self.summary.histogram.counts)

    def add(self, values: Floats, unknown: Counter[str]) -> None:
        values = blanks_as_missing(self.summary.predictor, values)
        histogram, known = self.summary.histogram, values[np.isfinite(values)]
        self.counts += histogram.tally(values)
        self.first = np.r_[self.first, values[: ROWS_KEPT - len(self.first)]]
        for label, count in unknown.items():
            is_listed = label in self.unknown or len(self.unknown) <= MAX_LEVELS
            self.unknown[label if is_listed else "..."] += count
        self.least = known.min(initial=self.least)
        self.most = known.max(initial=self.most)
        if histogram.of_levels:
            return
        logs = np.log(np.abs(known[known != 0]))
        self.log_powers += len(logs), logs.sum(), logs @ logs
        self.n_negative += int(np.sum(known < 0))
        self.n_not_binary += int(np.sum((known != 0) & (known != 1)))
        if len(histogram.edges) > 3:
            low, high = histogram.edges[[0, -1]].tolist()
            # The second keeps a month such as 202701 near to 202612.
            reach = max(2 * (high - low), abs(high) / 10)
            self.n_far += int(np.sum((known < low - reach) | (known > high + reach)))

    @property
    def n_rows(self) -> int:
        return int(self.counts.sum())

    @property
    def n_known(self) -> int:
        return int(self.counts[:-1].sum())

    @property
    def expected(self) -> Floats:
        """The training counts, with as many of any dropped rows missing as suits the new ones."""
        counts = self.summary.histogram.counts.astype(np.float64)
        missing = min(self.counts[-1] / max(self.n_rows, 1), self.share_dropped, 0.99)
        counts[-1] = max(counts[-1], counts[:-1].sum() * missing / (1 - missing))
        return counts

    @property
    def n_unseen(self) -> int:
        """Where levels were withheld, the fewest that can be: the commonest may be those."""
        n_withheld = len(withheld_codes(self.summary.predictor))
        return sum(count for _, count in self.unknown.most_common()[n_withheld:])

    @property
    def unseen_levels(self) -> tuple[str, ...]:
        if self.summary.predictor.withholds_levels:
            return ()
        return tuple(sorted(self.unknown, key=lambda label: (-self.unknown[label], label)))

    @property
    def is_drifted(self) -> bool:
        other = self._share(-2) if self.summary.histogram.of_levels else 1
        is_novel = self._exceeds(self.n_unseen, self.n_rows, other, other + 0.01)
        return is_novel or has_drifted(self.expected, self.counts)

    @property
    def has_two_values(self) -> bool:
        histogram = self.summary.histogram
        has_levels = histogram.of_levels or self.summary.is_binary
        return has_levels and np.count_nonzero(histogram.counts[:-1]) == 2

    @property
    def marks_a_segment(self) -> bool:
        """Whether all rows now share one of the levels that they were divided among."""
        has_levels = self.summary.histogram.of_levels or self.summary.is_binary
        return has_levels and self.least == self.most >= 0 and self.is_drifted

    def belongs_in(self, other: "NewColumn") -> bool:
        """Say whether these values are as the other column's were in training."""
        own, theirs = self.summary.predictor, other.summary.predictor
        if (own.kind, own.levels) != (theirs.kind, theirs.levels):
            return False
        histogram = other.summary.histogram
        counts = histogram.tally(self.first)
        return _resembles(histogram, counts) and not has_drifted(histogram.counts, counts)

    def fault(self, in_segment: bool) -> str:
        """Return, as a clause, what no honest change in the rows would explain."""
        common = COMMON_IN_SEGMENT if in_segment else COMMON
        missing, was_missing = int(self.counts[-1]), self._share(-1)
        if was_missing < common and self._exceeds(missing, self.n_rows, was_missing, 0.8):
            share = missing / self.n_rows
            return f"is missing in {share:.0%} of rows, against {was_missing:.0%} in training"
        if self.n_known < FEWEST_ROWS:
            return ""
        if self.summary.histogram.of_levels:
            return self._renamed()
        if self.summary.predictor.kind != "numeric":
            # A date moves on, and a file may hold only one.
            return ""
        if self.summary.is_binary:
            is_recoded = self._exceeds(self.n_not_binary, self.n_known, 0, 0.02)
            return "has values other than 0 and 1" if is_recoded else ""
        return self._constant(common) or self._rescaled(in_segment) or self._out_of_range()

    def _renamed(self) -> str:
        shares, n_rows = self.expected / self.expected.sum(), self.n_rows
        gone = shares[:-2][self.counts[:-2] == 0].sum()
        # One level's rows under a new name, or most rows.
        least = min(gone / 2, 0.5) if gone >= 0.05 and (1 - gone) ** n_rows < CHANCE else 0.5
        other = 0 if self.summary.predictor.withholds_levels else shares[-2]
        if not self._exceeds(self.n_unseen, n_rows, other, other + least):
            return ""
        labels = listing(list(self.unseen_levels or self.unknown))
        return f"has {labels} in place of levels that it had in training"

    def reversal(self) -> str:
        """Like `fault`, for two values that have changed places."""
        expected, counts = self.expected[:-1], self.counts[:-1]
        if not self.has_two_values or not counts[expected > 0].all():
            return ""
        then = expected[expected > 0][0] / expected.sum()
        now = counts[expected > 0][0] / counts.sum()
        slack = min(0.02 + 3 * np.sqrt(then * (1 - then) / counts.sum()), 0.1)
        if abs(then - 0.5) > 0.2 and abs(now + then - 1) < slack:
            return "has the shares of its two values the other way round"
        return ""

    def _constant(self, common: float) -> str:
        edges, share = self.summary.histogram.edges, self.summary.share_commonest
        if self.least != self.most or not len(edges) or not share ** (self.n_known - 1) < CHANCE:
            return ""
        at = int(np.searchsorted(edges, self.least, "right"))
        was_common = min(share, self._share(at)) >= common
        # The next period of a column that counts them.
        moves_on = at == len(edges) and share >= 0.02 and self.least < 2 * edges[-1] + 2
        return "" if was_common or moves_on else f"is {self.least:.15g} in every row"

    def _rescaled(self, in_segment: bool) -> str:
        """Another unit moves the logarithms and keeps their spread, which a segment narrows."""
        (count, total, squares), summary = self.log_powers, self.summary
        if count < FEWEST_ROWS or self.is_basis:
            return ""
        shift, then = total / count - summary.log_mean, summary.log_sd
        now = np.sqrt(max(squares / count - (total / count) ** 2, 0))
        least = np.log(OTHER_UNIT_IN_SEGMENT if in_segment else OTHER_UNIT)
        is_large = abs(shift) >= max(least, then * max(1, 6 / np.sqrt(count)))
        if not is_large or (now < 0.7 * then and abs(shift) < 6 * then):
            return ""
        factor = float(f"{np.exp(min(abs(shift), 700)):.2g}")
        return (
            f"is about {factor:,.10g} times as {'large' if shift > 0 else 'small'} as in training"
        )

    def _out_of_range(self) -> str:
        if self.summary.share_negative <= 0.01 and self._exceeds(
            self.n_negative, self.n_known, 0.01, 0.5
        ):
            return "is mostly negative, as it never was in training"
        if self._exceeds(self.n_far, self.n_known, 0.02, 0.5):
            return "lies mostly far outside its range in training"
        return ""

    def _share(self, at: int) -> float:
        return float(self.expected[at] / self.expected.sum())

    def _exceeds(self, count: int, n_rows: int, usual: float, least: float) -> bool:
        """Say whether a count is at least a share of the rows, and too large to be the `usual`."""
        from scipy import special

        if n_rows < FEWEST_ROWS or count < max(least * n_rows, 1):
            return False
        usual = min(usual + 1 / self.summary.histogram.counts.sum(), 1)
        return bool(special.bdtrc(count - 1, n_rows, usual) < CHANCE)


def _resembles(histogram: Histogram, counts: Ints) -> bool:
    noise = 2 * len(counts) * (1 / histogram.counts.sum() + 1 / max(counts.sum(), 1))
    return len(counts.nonzero()[0]) > 1 and psi(histogram.counts, counts) < DRIFTED_PSI / 4 + noise
