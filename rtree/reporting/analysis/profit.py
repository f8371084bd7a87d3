"""Whom each model would have had called among the test rows, and what that would have earned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.metrics.clusters import group_deviations
from rtree.metrics.cutoffs import PROFIT_ROWS, Stakes
from rtree.metrics.policy import Policy
from rtree.reporting.study import Study
from rtree.reporting.validation import TEST

Z_95 = 1.959964
EVERYONE = "everyone"


@dataclass(frozen=True, eq=False)
class Tested:
    """The test rows, as far as money goes."""

    stakes: Stakes
    is_event: Flags
    groups: Ints
    values: Floats | None
    # Each row's period, numbered from 0, and how many rows each period has in all, tested or not.
    periods: Ints
    period_sizes: Floats

    def allowed(self) -> Floats:
        """Return each period's calls: the share of the capacity that its test rows are of all."""
        tested = np.bincount(self.periods, minlength=len(self.period_sizes))
        shares = np.minimum((self.stakes.capacity or np.inf) / self.period_sizes, 1)
        return np.asarray(shares * tested, np.float64)

    def calls(self, chances: Floats, cutoff: float) -> Floats:
        """Return the part of a call that each row gets: 1 or 0, but for ties at the capacity."""
        flags = Policy(0, cutoff, self.stakes).flags(chances, self.values)
        if self.stakes.capacity is None:
            return flags.astype(np.float64)
        gains = pd.Series(self.stakes.expected_gain(chances, self.values)).where(flags)
        by_period = gains.groupby(self.periods)
        ahead = by_period.rank(method="min", ascending=False).to_numpy() - 1
        tied = by_period.rank(method="max", ascending=False).to_numpy() - ahead
        return np.where(flags, np.clip((self.allowed()[self.periods] - ahead) / tied, 0, 1), 0)

    def earned(self) -> Floats:
        return self.stakes.realised_gain(self.is_event, self.values)


class Plan(NamedTuple):
    """The chosen model's list, as it did in the test."""

    # Of the rows, and of the events.
    share: float
    reached: float
    # The rows in one period.
    period_size: float
    # Per 1,000 rows, with its interval.
    profit: float = np.nan
    low: float = np.nan
    high: float = np.nan
    # The share of the rows that the capacity allows, and whether that shortens the list.
    capacity_share: float = 1
    is_cut: bool = False


def tested_rows(study: Study, stakes: Stakes) -> Tested:
    values = None if study.values is None else study.values[study.within(TEST)]
    return Tested(stakes, study.is_event(TEST), study.groups_in(TEST), values, *_periods(study))


def _periods(study: Study) -> tuple[Ints, Floats]:
    """Without a time, the table that is tested is one period, with a row for each customer."""
    is_tested = study.within(TEST)
    in_table = study.is_own == study.is_own[is_tested][0]
    sampled = study.validation.sampled
    scale = sampled.n_in_source / sampled.n_rows if sampled and study.is_own[is_tested][0] else 1.0
    if study.periods is None:
        size = len(np.unique(study.groups[in_table])) if study.has_repeats else in_table.sum()
        return np.zeros(is_tested.sum(), np.intp), np.array([scale * size])
    tested, periods = np.unique(study.periods[is_tested], return_inverse=True)
    return periods, np.bincount(study.periods[in_table] + 1)[tested + 1] * np.float64(scale)


def plan_of(
    study: Study,
    best: str,
    table: pd.DataFrame,
    stakes: Stakes | None,
    profits: pd.DataFrame | None,
) -> Plan:
    """Sum up the `best` model's row of the comparison's `table`, and of the profit table."""
    n_rows, size = study.within(TEST).sum(), float(_periods(study)[1].mean())
    decisions = table.loc[best]
    flagged = (decisions["found"] + decisions["false_alarms"]) / n_rows
    if stakes is None or profits is None:
        return Plan(flagged, decisions["sensitivity"], size)
    profit = profits.loc[best]
    return Plan(
        **profit.to_dict(),
        period_size=size,
        capacity_share=tested_rows(study, stakes).allowed().sum() / n_rows,
        is_cut=profit["share"] < flagged - 1e-9,
    )


def profit_table(
    tested: Tested, probabilities: pd.DataFrame, cutoffs: Mapping[str, float]
) -> pd.DataFrame:
    """Return the profit per 1,000 test rows of each model's calls, and of calling everyone."""
    calls = {key: tested.calls(probabilities[key].to_numpy(), cutoffs[key]) for key in cutoffs}
    calls[EVERYONE] = np.ones(len(tested.is_event))
    rows = {}
    for policy, called in calls.items():
        earned = PROFIT_ROWS * called * tested.earned()
        margin = Z_95 * np.linalg.norm(group_deviations(earned, tested.groups))
        profit, reached = earned.mean(), called @ tested.is_event / tested.is_event.sum()
        rows[policy] = [called.mean(), profit, profit - margin, profit + margin, reached]
    columns = ["share", "profit", "low", "high", "reached"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("policy")


def profit_curve(tested: Tested, chances: Floats) -> tuple[Floats, Floats]:
    """Return the share of rows called, best expected gain first, and the profit per 1,000 rows."""
    _, rank = np.unique(-tested.stakes.expected_gain(chances, tested.values), return_inverse=True)
    taken, earned = (
        np.cumsum(np.r_[0, np.bincount(rank, each)]) / len(rank) for each in (None, tested.earned())
    )
    return taken, PROFIT_ROWS * earned
