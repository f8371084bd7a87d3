"""Whether groups of rows are customers, or only rows that share a region, a price or a profile.

A row is compared with a mate from its own group and with a neighbour from the most similar other
group. What follows from the grouping columns, such as a real effect, is much the same for both.
What belongs to a customer is shared with the mate alone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from rtree.base.arrays import Flags, Floats, Ints
from rtree.resampling.repeats.copies import is_small

FEWEST_GROUPS, FEWEST_REPEATED = 15, 0.1
MOST_PAIRS = 2500
# Larger groups than this are as likely to be places or products, so they need more evidence.
FEW_ROWS = 24


@dataclass(frozen=True, eq=False)
class Table:
    # [column, row]: the rank of each value, with the rows in random order.
    codes: np.ndarray
    is_number: Flags
    is_event: Flags

    @cached_property
    def chance_agreement(self) -> Floats:
        """For each column, the chance that any two rows agree."""
        n_rows = len(self.is_event)
        squares = np.array([np.square(np.bincount(column)).sum() for column in self.codes])
        return (squares - n_rows) / (n_rows * (n_rows - 1))

    def take(self, rows: Ints) -> "Table":
        return Table(self.codes.take(rows, axis=1), self.is_number, self.is_event[rows])

    def distances(self, first: Ints, second: Ints) -> Floats:
        """Return [column, pair]: how far apart two rows are, with the outcome as a last column."""
        apart = np.abs(self.codes.take(first, axis=1) - self.codes.take(second, axis=1))
        apart[~self.is_number] = apart[~self.is_number] > 0
        return np.vstack([apart, self.is_event[first] != self.is_event[second]], dtype=np.float32)


class Grouping(NamedTuple):
    """Groups numbered in the order of their values, so that consecutive ones are alike."""

    groups: Ints
    # The rows, group after group.
    order: Ints
    sizes: Ints
    # For each group, the group that it was part of before the last column divided it.
    parents: Ints

    @classmethod
    def divided(cls, groups: Ints, codes: np.ndarray) -> Self:
        keys = groups * (int(codes.max()) + 1) + codes
        # numpy sorts small integers in linear time.
        order = np.lexsort(
            [each.astype(np.min_scalar_type(each.max())) for each in (codes, groups)]
        )
        is_first = np.diff(keys[order], prepend=-1) > 0
        divided, firsts = np.empty_like(order), np.flatnonzero(is_first)
        divided[order] = np.cumsum(is_first) - 1
        return cls(divided, order, np.diff(firsts, append=len(order)), groups[order[firsts]])

    def middle_rows(self, count: int) -> Ints:
        """Return the rows of consecutive whole groups, about `count` of them."""
        middle = len(self.order) // 2
        low, high = self.groups[self.order[[middle - count // 2, middle + count // 2 - 1]]]
        return np.flatnonzero((self.groups >= low) & (self.groups <= high))

    def take(self, rows: Ints) -> Self:
        return self.divided(self.parents[self.groups[rows]], self.groups[rows])


def group_by(table: Table, columns: Sequence[int]) -> Grouping:
    groups: Ints = np.zeros(len(table.is_event), np.int64)
    for column in columns:
        grouping = Grouping.divided(groups, table.codes[column])
        groups = grouping.groups
    return grouping


def is_repeated(sizes: Ints, n_rows: int) -> Flags:
    """Flag the groups that could be the several rows of one customer."""
    return (sizes > 1) & is_small(sizes, n_rows)


class Signs(NamedTuple):
    """Each is near 1 if the groups are customers, and 0 where chance could explain it."""

    # For each column, how much nearer a row is to its mate than to its neighbour.
    steady: Floats
    # The same for the outcome.
    same_outcome: float
    # How seldom a value of some column, such as the month, occurs twice in a group.
    period: float

    def least(self, other: "Signs") -> "Signs":
        return Signs(
            np.minimum(self.steady, other.steady),
            min(self.same_outcome, other.same_outcome),
            min(self.period, other.period),
        )


def weigh(table: Table, chosen: Sequence[int], groupings: Iterable[Grouping], n_rows: int) -> float:
    """Return 0 unless the groups are customers, and otherwise more for a better match.

    `groupings` are the same groups in several orders, and a sign must hold in every one.
    """
    weakest: Signs | None = None
    for grouping in groupings:
        repeated = is_repeated(grouping.sizes, n_rows)
        share = grouping.sizes[repeated].sum() / len(grouping.groups)
        if repeated.sum() < FEWEST_GROUPS or share < FEWEST_REPEATED:
            return 0.0
        signs = _signs(table, grouping, repeated, must_be_clear=weakest is None)
        weakest = weakest.least(signs) if weakest else signs
        purity = _purity(table, chosen, grouping, repeated, weakest, n_rows)
        if not purity:
            return 0.0
    # Merging two customers lowers the purity, and splitting one adds a group.
    n_groups = repeated.sum() + grouping.sizes[~repeated].sum()
    # One column that is all but pure is a key, which beats any combination.
    weight = 1.5 * purity**3 if len(chosen) == 1 else purity**1.5
    return float(weight * len(grouping.groups) / n_groups)


def _purity(
    table: Table,
    chosen: Sequence[int],
    grouping: Grouping,
    repeated: Flags,
    signs: Signs,
    n_rows: int,
) -> float:
    """Estimate the share of mates that are one customer, or return 0 if the signs are too few."""
    sizes = grouping.sizes[repeated]
    events = np.bincount(grouping.groups, table.is_event)[repeated]
    if events.sum() > sizes.sum() / 2:
        events = sizes - events
    size, share = sizes @ sizes / sizes.sum(), sizes.sum() / len(grouping.groups)
    unevenness = sizes.std() / sizes.mean()
    steady, (_, same_outcome, period) = np.delete(signs.steady, chosen), signs
    n_fixed, are_numbers = np.count_nonzero(steady >= 0.85), table.is_number[list(chosen)].all()

    # Any columns give groups when they are combined. Fixed ones give more mates than chance would.
    chance = table.chance_agreement[list(chosen)].prod()
    excess = (size - 1) * share / max(len(grouping.groups) * chance, 1e-300)
    if len(chosen) > 1:
        # With few values to combine, several customers share a group, and every sign is weaker.
        is_divided = len(grouping.sizes) >= 1.5 * (1 + np.count_nonzero(np.diff(grouping.parents)))
        is_crowded = are_numbers and is_divided and share > 0.9 and unevenness <= 0.8
        if is_crowded and excess >= 1.15 and same_outcome >= 0.15:
            return max(same_outcome, period)
        if excess < 2 and not n_fixed and not period:
            return 0.0

    has_fixed = n_fixed or (excess >= 4 and are_numbers)
    is_panel = share > (0.6 if has_fixed else 0.8)
    are_even = is_panel and unevenness <= 0.65
    is_mostly_fixed = are_even and n_fixed and 2 * (n_fixed + len(chosen)) >= len(table.codes)
    # A customer leaves once, whereas a region loses customers again and again.
    twice = events @ (events - 1) / 2
    twice_by_chance = sizes @ (sizes - 1) / 2 * (events.sum() / sizes.sum()) ** 2
    p_once = special.pdtr(twice, twice_by_chance) if twice <= twice_by_chance / 4 else 1
    are_customers = (
        # The outcome is the customer's, on every row.
        same_outcome >= (0.75 if size <= FEW_ROWS else 0.9)
        # There is a row for each period.
        or (period >= 0.5 and share > 0.5 and (size * size <= n_rows or same_outcome >= 0.3))
        # The event is on a leaver's last row.
        or (is_panel and p_once < (0.15 if n_fixed and are_even else 0.05 if has_fixed else 1e-4))
        or (is_mostly_fixed and not twice)
        # It is on every row after leaving.
        or (is_panel and same_outcome >= 0.3 and _share_spared(sizes, events) >= 0.5)
        or (are_even and has_fixed and same_outcome >= 0.4 and size <= FEW_ROWS / 3)
        or (is_mostly_fixed and same_outcome >= 0.3 and size <= FEW_ROWS)
    )
    # A month has a row for each customer too, but the outcome does not follow it.
    follows = same_outcome >= 0.3 or twice <= 0.7 * twice_by_chance
    purity = period if period >= 0.5 else max(same_outcome, steady.max(initial=0.5))
    return purity * (1 if follows else 0.5) if are_customers else 0.0


def _signs(table: Table, grouping: Grouping, repeated: Flags, must_be_clear: bool) -> Signs:
    groups, order, sizes, parents = grouping
    rng, in_order = np.random.default_rng(0), groups[order]
    places = np.flatnonzero((in_order[:-1] == in_order[1:]) & repeated[in_order[:-1]])
    places = places[:: -(-len(places) // MOST_PAIRS)]
    rows, own = order[places], in_order[places]
    has_next = np.append(parents[1:] == parents[:-1], False)
    beside = np.where(has_next[own] | (own == 0), own + 1, own - 1)
    neighbours = order[np.cumsum(sizes)[beside] - 1 - rng.integers(sizes[beside])]
    to_mate = table.distances(rows, order[places + 1])
    to_neighbour = table.distances(rows, neighbours)
    to_anyone = table.distances(rows, rng.integers(len(order), size=len(rows))).mean(axis=1)

    near, far = to_mate.mean(axis=1), to_neighbour.mean(axis=1)
    n_groups = np.count_nonzero(np.diff(own)) + 1
    margin = to_neighbour.std(axis=1) * (2 / np.sqrt(n_groups) + 3 / np.sqrt(len(rows)))
    # A column that moves in step with the grouping ones is near for the neighbour too.
    is_clear = (far - near > margin * must_be_clear) & (far > 0.25 * to_anyone)
    steady = np.where(is_clear, 1 - near / np.maximum(far, 1e-9), 0.0)

    repeats = np.count_nonzero(to_mate[:-1] == 0, axis=1)
    expected = np.minimum(
        np.count_nonzero(to_neighbour[:-1] == 0, axis=1), table.chance_agreement * len(rows)
    )
    is_clear = special.pdtr(repeats, expected) < 1e-7
    period = np.max(1 - repeats[is_clear] / expected[is_clear], initial=0)
    return Signs(steady[:-1], steady[-1], period)


def _share_spared(sizes: Ints, events: Floats | Ints) -> float:
    """Return the share of groups with no event at all, beyond those that chance would spare."""
    by_chance = np.mean((1 - events.sum() / sizes.sum()) ** sizes)
    return float((np.mean(events == 0) - by_chance) / max(1 - by_chance, 1e-9))
