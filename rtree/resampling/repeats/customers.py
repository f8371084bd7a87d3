"""Finding the customers in a table that has several rows for each, such as monthly snapshots.

A key, or some columns that never change for a customer, divide the rows into groups. `_search`
proposes such columns, and `customer_signs.weigh` says whether their groups behave like customers.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel
from rtree.columns.column import Column
from rtree.resampling.repeats.customer_signs import Grouping, Table, group_by, is_repeated, weigh

MOST_COLUMNS = 80
# The search starts from this many columns by each of three rankings, and works on this many rows.
STARTS, SEARCH_ROWS = 4, 8000
MOST_STEPS, MOST_CANDIDATES = 16, 6
# Limits on the columns that are tried as counters, such as tenure, and as the period.
MOST_COUNTERS, FEWEST_COUNTS, MOST_PERIODS = 2, 12, 120


class Customers(NamedTuple):
    # Each row's customer, as the position of one of that customer's rows.
    links: Ints
    # The columns that tell the customers apart.
    columns: tuple[str, ...]


def find_customers(columns: Mapping[str, Column], is_event: Flags) -> Customers | None:
    """Return the customers if some have several rows. No column's name plays a part."""
    # The answer belongs to the data, so it does not follow the report's seed.
    order = np.random.default_rng(0).permutation(len(is_event))
    names, starts = _shortlist(columns, is_event)
    if not names:
        return None
    codes = np.array([_ranks(columns[name].values)[order] for name in names])
    is_number = np.array([not columns[name].has_levels for name in names])
    table = Table(codes, is_number, is_event[order])
    merit, found = _best_columns(table, starts)
    if steadied := _without_drift(table, [columns[name] for name in names], order):
        steady, clocks = steadied
        other_merit, other = _best_columns(steady, list(clocks))
        # Taking away a column that is not the period would only make its values look fixed.
        used = [clocks[column] for column in other if column in clocks]
        if other_merit > merit and np.all(
            _agreement_in(steady, other)[used] < table.chance_agreement[used]
        ):
            table, found = steady, other
    if not found:
        return None
    groups = group_by(table, found).groups
    rows = np.flatnonzero(is_repeated(np.bincount(groups), len(groups))[groups])
    member = np.empty(len(order), np.int64)
    member[groups] = order
    links = np.arange(len(order))
    links[order[rows]] = member[groups[rows]]
    return Customers(links, tuple(names[column] for column in sorted(found)))


def _ranks(values: Floats) -> np.ndarray:
    return pd.factorize(values, sort=True, use_na_sentinel=False)[0].astype(np.int32)


def _shortlist(columns: Mapping[str, Column], is_event: Flags) -> tuple[list[str], list[int]]:
    """Return the columns to look at, and the positions among them to start a search from."""
    merits = {}
    for name, column in columns.items():
        codes, _ = pd.factorize(column.values, use_na_sentinel=False)
        sizes = np.bincount(codes)
        if len(sizes) > 1:
            events, n_tied = np.bincount(codes, is_event), np.count_nonzero(sizes > 1)
            is_pure = (events == 0) | (events == sizes)
            pure_events = np.sum((events - 1)[is_pure & (events > 0)])
            merits[name] = n_tied, n_tied / (1 + len(sizes) - n_tied), pure_events, -len(sizes)
    names, table = list(merits), np.array(list(merits.values())).reshape(-1, 4)
    # The fewest values come last: they can be the period, but they are a poor start.
    places = np.argsort(np.argsort(-table, axis=0, kind="stable"), axis=0)
    chosen = np.sort(np.argsort(places.min(axis=1), kind="stable")[:MOST_COLUMNS])
    is_start = ((places < STARTS) & (table > 0))[chosen, :3].any(axis=1)
    return [names[at] for at in chosen], np.flatnonzero(is_start).tolist()


def _best_columns(table: Table, starts: Sequence[int]) -> tuple[float, tuple[int, ...]]:
    """Return the columns whose groups are the most like customers, after their merit."""
    proposed = {
        frozenset(chosen): (merit, chosen)
        for start in starts
        for merit, chosen in sorted(_search(table, start))[-2:]
    }
    candidates = [chosen for _, chosen in sorted(proposed.values())[-MOST_CANDIDATES:]]
    merit, best = max(((_merit(table, each), each) for each in candidates), default=(0.0, ()))
    if not merit:
        return 0.0, ()
    # A column that changes for a few customers would split them.
    for column in best:
        rest = tuple(other for other in best if other != column)
        if rest and ((without := _merit(table, rest)) >= merit or _only_splits(table, best, rest)):
            merit, best = max(merit, without), rest
    return merit, best


def _only_splits(table: Table, chosen: tuple[int, ...], fewer: tuple[int, ...]) -> bool:
    """Say whether the columns that are fixed given `chosen` are as fixed given `fewer`."""
    fine, coarse = _agreement_in(table, chosen), _agreement_in(table, fewer)
    is_fixed = (fine > 0.9) & (table.chance_agreement < 0.5)
    is_fixed[list(chosen)] = False
    n_fine, n_coarse = (len(group_by(table, each).sizes) for each in (chosen, fewer))
    are_as_fixed = is_fixed.any() and np.all(coarse[is_fixed] > fine[is_fixed] - 0.03)
    return bool(are_as_fixed and n_fine < 2.5 * n_coarse)


def _agreement_in(table: Table, chosen: tuple[int, ...]) -> Floats:
    grouping = group_by(table, chosen)
    return _agreement(table.codes, grouping.order, grouping.sizes)


def _merit(table: Table, chosen: tuple[int, ...]) -> float:
    """Weigh a grouping of all the rows, against the neighbours in each of its columns."""
    turns = (chosen[at:] + chosen[:at] for at in range(len(chosen)))
    return weigh(table, chosen, (group_by(table, turn) for turn in turns), len(table.is_event))


def _search(table: Table, start: int) -> Iterator[tuple[float, tuple[int, ...]]]:
    """Keep adding the column that is the most nearly constant within the groups so far."""
    chosen: tuple[int, ...] = (start,)
    n_rows, grouping = len(table.is_event), group_by(table, chosen)
    for _ in range(MOST_STEPS):
        if len(grouping.groups) > SEARCH_ROWS:
            rows = grouping.middle_rows(SEARCH_ROWS)
            table, grouping = table.take(rows), grouping.take(rows)
        if merit := weigh(table, chosen, [grouping], n_rows):
            yield merit, chosen
        if np.mean(grouping.sizes[grouping.groups] > 1) < 0.1:
            return
        agreement = _agreement(table.codes, grouping.order, grouping.sizes)
        with np.errstate(invalid="ignore", divide="ignore"):
            kappa = (agreement - table.chance_agreement) / (1 - table.chance_agreement)
        # A column that is constant within the groups would divide none of them.
        kappa[agreement > 1 - 1e-9] = 0
        if kappa.max() <= 0:
            return
        chosen = (*chosen, int(kappa.argmax()))
        grouping = Grouping.divided(grouping.groups, table.codes[chosen[-1]])


@kernel
def _agreement(codes: np.ndarray, order: Ints, sizes: Ints) -> Floats:
    """For each column, the chance that a row agrees with another row of its group."""
    agreement = np.zeros(len(codes))
    counts = np.zeros(codes.max() + 1, np.int64)
    for column in range(len(codes)):
        start, n_rows = 0, 0
        for size in sizes:
            if size > 1:
                pairs = 0
                for at in range(start, start + size):
                    pairs += counts[codes[column, order[at]]]
                    counts[codes[column, order[at]]] += 1
                for at in range(start, start + size):
                    counts[codes[column, order[at]]] = 0
                agreement[column] += 2 * pairs / (size - 1)
                n_rows += size
            start += size
        agreement[column] /= n_rows
    return agreement


def _without_drift(
    table: Table, columns: list[Column], order: Ints
) -> tuple[Table, dict[int, int]] | None:
    """Take the period away from each column that counts up with it, as tenure does.

    What is left, the period of joining, is fixed for a customer. Also return the position of
    each such column, with that of its period.
    """
    n_values = table.codes.max(axis=1) + 1
    is_clock = n_values <= MOST_PERIODS
    counters = [
        at
        for at, column in enumerate(columns)
        if table.is_number[at] and np.array_equal(column.values, np.floor(column.values))
    ]
    if not counters or not is_clock.any():
        return None
    rows = order[: 10 * SEARCH_ROWS]
    clocks = table.codes[is_clock, : len(rows)].astype(float)
    clocks -= clocks.mean(axis=1, keepdims=True)
    values = np.array([columns[at].values[rows].clip(-1e9, 1e9) for at in counters])
    misses = np.abs(values @ clocks.T / np.maximum(np.square(clocks).sum(axis=1), 1) - 1)
    misses[n_values[counters, None] <= np.maximum(n_values[is_clock], FEWEST_COUNTS)] = np.inf
    codes, changed = table.codes.copy(), {}
    for place in np.argsort(misses.min(axis=1))[:MOST_COUNTERS]:
        if misses[place].min() < 0.5:
            at, clock = counters[place], np.flatnonzero(is_clock)[misses[place].argmin()]
            codes[at] = _ranks(columns[at].values[order] - table.codes[clock])
            changed[at] = int(clock)
    return (Table(codes, table.is_number, table.is_event), changed) if changed else None
