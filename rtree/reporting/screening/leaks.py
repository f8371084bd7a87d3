"""Columns that record the outcome instead of foretelling it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.columns.column import Column
from rtree.metrics.probabilities import quantile_bins
from rtree.metrics.ranking import rank_scores

# One column that ranks this well is more often a record of the outcome than a cause of it.
# Short of the second figure, it must also make this many times fewer errors than the ordinary ones.
LEAK_AUC, CERTAIN_AUC, FEWER_ERRORS = 0.96, 0.99, 3
# So are values that this share of a class has, and next to no other row. Less is asked of having
# a value at all.
LEAK_SHARE, LEAK_SHARE_IF_MISSING, PURITY, FEWEST_CUSTOMERS = 0.25, 0.1, 0.99, 15
# An honest predictor nears certainty by degrees. A leak's next values are this mixed, or more.
MIXED = 0.8
# Values that prove the outcome are no leak if an ordinary column picks out the same rows this well.
# Only the strongest columns are asked.
CONFIRMING_AUC, MOST_CONFIRMING = 0.9, 30
MOST_BINS = 30
CLEAR_EFFECT = 3  # standard errors


class Sample(NamedTuple):
    """The rows that columns are judged on. The test rows must not be among them."""

    is_event: Flags
    groups: Ints
    folds: Ints


class _Proof(NamedTuple):
    """Rows whose values in one column give their class away."""

    rows: Flags
    in_class: Flags
    share: float  # of the class
    is_by_absence: bool


def find_leaks(columns: Mapping[str, Column], sample: Sample) -> dict[str, str]:
    """Return the likely leaks, each with the reason."""
    is_event, groups, folds = sample
    # Values that only the common class has are ordinary, as with a contract that binds.
    classes = [is_event] * bool(is_event.mean() < 0.7) + [~is_event] * bool(is_event.mean() > 0.5)
    areas, proofs, reasons = {}, {}, {}
    for name, column in columns.items():
        parts, is_factor = np.atleast_2d(column.values), column.has_levels
        areas[name] = max(cross_validated_auc(x, is_factor, is_event, folds) for x in parts)
        proofs[name] = [p for x in parts for c in classes for p in _proofs(x, is_factor, c, groups)]
    ordinary = [name for name, area in areas.items() if area < LEAK_AUC and not proofs[name]]
    best = max((areas[name] for name in ordinary), default=0)
    least = np.clip(1 - (1 - best) / FEWER_ERRORS, LEAK_AUC, CERTAIN_AUC)
    others = [columns[name] for name in sorted(ordinary, key=areas.__getitem__, reverse=True)]
    for name, area in areas.items():
        if area >= least:
            reasons[name] = f"On its own it predicts the outcome with an AUC of {area:.3f}."
        elif shares := [p.share for p in proofs[name] if not _is_confirmed(p, others, folds)]:
            reasons[name] = (
                "Some of its values, or their absence, all but prove the outcome, for "
                f"{max(shares):.0%} of the rows that have that outcome."
            )
    return reasons


def has_effect(factor: Column, sample: Sample) -> bool:
    """Say whether a factor's levels predict the outcome of other customers."""
    is_event, groups, folds = sample
    counts = np.array([len(np.unique(groups[each])) for each in (is_event, ~is_event)])
    error = np.sqrt(np.sum(1 / counts) / 12)
    return bool(
        cross_validated_auc(factor.values, True, is_event, folds) > 0.5 + CLEAR_EFFECT * error
    )


def cross_validated_auc(values: Floats, is_factor: bool, is_event: Flags, folds: Ints) -> float:
    """Score each row by the rate of its level or range in the other folds."""
    known, bins = ~np.isnan(values), np.zeros(len(values), np.int64)
    n_bins = int(np.clip(known.sum() // 10, 1, MOST_BINS))
    bins[known] = 1 + (values[known] if is_factor else quantile_bins(values[known], n_bins))
    shape = int(bins.max()) + 1, int(folds.max()) + 1
    cells = bins * shape[1] + folds
    sizes, events = (
        np.bincount(cells, each, shape[0] * shape[1]).reshape(shape) for each in (None, is_event)
    )
    other_sizes, other_events = (each.sum(axis=1, keepdims=True) - each for each in (sizes, events))
    rates = (other_events + is_event.mean()) / (other_sizes + 1)
    return rank_scores(rates.ravel()[cells], is_event).auc()


def _proofs(values: Floats, is_factor: bool, in_class: Flags, groups: Ints) -> list[_Proof]:
    is_missing = np.isnan(values)
    find = _pure_levels if is_factor else _pure_ends
    sets = [(is_missing, True), (~is_missing, True)]
    sets += [(rows, False) for rows in find(values, in_class)]
    return [
        _Proof(rows, in_class, float(share), is_by_absence)
        for rows, is_by_absence in sets
        if (share := np.count_nonzero(rows & in_class) / in_class.sum())
        >= (LEAK_SHARE_IF_MISSING if is_by_absence else LEAK_SHARE)
        and in_class[rows].mean() >= PURITY
        and in_class[~rows].sum() <= MIXED * np.count_nonzero(~rows)
        and len(np.unique(groups[rows])) >= FEWEST_CUSTOMERS
    ]


def _is_confirmed(proof: _Proof, others: list[Column], folds: Ints) -> bool:
    """Say whether another column also finds the proved rows to be the clearest of their class.

    What is recorded after the outcome falls on clear and doubtful cases alike.
    """
    proved, rest = proof.in_class & proof.rows, proof.in_class & ~proof.rows
    if proof.is_by_absence or np.count_nonzero(rest) < FEWEST_CUSTOMERS:
        return False

    def errors(values: Floats, is_factor: bool, members: Flags) -> float:
        rows = members | ~proof.in_class
        return 1 - cross_validated_auc(values[rows], is_factor, members[rows], folds[rows])

    return any(
        (own := errors(x, other.has_levels, proved)) <= 1 - CONFIRMING_AUC
        and FEWER_ERRORS * own <= errors(x, other.has_levels, rest)
        for other in others[:MOST_CONFIRMING]
        for x in np.atleast_2d(other.values)
    )


def _pure_levels(values: Floats, in_class: Flags) -> Iterator[Flags]:
    codes = np.nan_to_num(values + 1).astype(np.intp)
    sizes, hits = np.bincount(codes), np.bincount(codes, in_class)
    # Among many small levels, some are pure by chance.
    is_pure = (hits >= PURITY * sizes) & (sizes >= FEWEST_CUSTOMERS)
    others = sizes[~is_pure].sum() - hits[~is_pure].sum()
    is_nearly = ~is_pure & (hits > MIXED * sizes) & (sizes >= FEWEST_CUSTOMERS)
    if others and hits[is_nearly].sum() < hits[is_pure].sum() / 2:
        yield is_pure[codes]
    # A reason for leaving may have many levels, and a placeholder for those who stay.
    yield codes != np.argmax(sizes - hits)


def _pure_ends(values: Floats, in_class: Flags) -> Iterator[Flags]:
    """Yield the rows past a sharp edge, beyond which the other class has next to no values."""
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known])]
    for sign, rows in ((1, order), (-1, order[::-1])):
        ordered, strays = sign * values[rows], np.flatnonzero(~in_class[rows])
        if not len(strays):
            return
        # The first stray ends the run, unless the run is long enough to excuse it.
        for stray in {strays[0], *strays[np.arange(len(strays)) <= (1 - PURITY) * strays][-1:]}:
            end = np.searchsorted(ordered, ordered[stray])
            spans = max(end // 6, FEWEST_CUSTOMERS), max(end // 2, 2 * FEWEST_CUSTOMERS)
            lasts = ordered[np.minimum(end + np.array(spans), len(rows) - 1)]
            near, far = (in_class[rows[end:stop]] for stop in ordered.searchsorted(lasts, "right"))
            if near.mean() <= MIXED + 0.03 and far.mean() + 0.4 / np.sqrt(len(far)) <= MIXED:
                yield sign * values < ordered[stray]
