"""How a classifier did on the rows whose outcome is known, against what its test promised."""

import math

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, warn
from rtree.base.messages import listing
from rtree.columns.levels import Novelty, code_levels
from rtree.frame.schema import node_of
from rtree.metrics.confusion import exact_interval
from rtree.metrics.cutoffs import PROFIT_ROWS
from rtree.metrics.policy import Promised
from rtree.metrics.score_tally import Estimate, ScoreTally
from rtree.scoring.columns import priority
from rtree.scoring.inputs import Inputs, add_novelties

# Several measures are tested every month, so each raises a false alarm once in 200 times.
ALARM = float(special.ndtri(0.995))
FEWEST_OF_A_CLASS = 10  # for any verdict
# In a large file any difference is beyond chance, so the events must also be off by this share.
LEAST_MISCALIBRATION = 0.1
_Z = float(special.ndtri(0.975))


class Outcomes:
    def __init__(self, inputs: Inputs, event: int) -> None:
        self.inputs, self.event, self.tally = inputs, event, ScoreTally()
        self.policy = inputs.fit.policy
        self.n_pending = 0  # the rows with a score and no outcome
        self._novelties: dict[str, Novelty] = {}
        # Of the flagged rows with an outcome: their number, their gains and the squares of those.
        self._sums = np.zeros(3)
        # With a capacity, the best flagged rows so far: their priorities, and parts in the sums.
        self._best = np.empty((0, 4))

    def add(self, frame: pd.DataFrame, chances: Floats) -> None:
        classes, is_scored = self._classes(frame), ~np.isnan(chances)
        is_known, is_event = is_scored & ~np.isnan(classes), classes == self.event
        self.n_pending += int(np.count_nonzero(is_scored & ~is_known))
        self.tally.add(chances[is_known], is_event[is_known])
        if self.policy is None:
            return
        values, stakes = self.inputs.values(frame), self.policy.stakes
        is_flagged = self.policy.flags(chances, values) & is_scored
        gains = stakes.realised_gain(is_event, values) if stakes else np.zeros(len(frame))
        parts = np.nan_to_num(np.column_stack([is_known, gains * is_known, gains**2 * is_known]))
        if not (stakes and stakes.capacity is not None):
            self._sums += parts[is_flagged].sum(axis=0)
            return
        best = np.vstack(
            [self._best, np.c_[priority(self.policy, chances, values), parts][is_flagged]]
        )
        self._best = best[np.argsort(-best[:, 0], kind="stable")[: stakes.capacity]]
        self._sums = self._best[:, 1:].sum(axis=0)

    def report(self) -> None:
        response = self.inputs.fit.response
        for found in self._novelties.values():
            problem = f"{found}, but the model's classes are {listing(response.levels)}"
            if not self.tally.n_rows:
                raise DataError(f"{problem}. Recode the outcome.")
            warn(f"{problem}. Those rows count as having no outcome yet.")

    @property
    def can_judge(self) -> bool:
        return min(self.tally.events.sum(), self.tally.others.sum()) >= FEWEST_OF_A_CLASS

    def measures(self) -> pd.DataFrame:
        """Return each measure with its 95% interval, and whether it is `worse` beyond chance."""
        tally, n_rows = self.tally, self.tally.n_rows
        promised = (self.policy and self.policy.promised) or Promised(0)
        estimates = {"auc": tally.auc(), "log_loss": tally.log_loss(), "brier": tally.brier_score()}
        counts = {"event_rate": int(tally.events.sum())}
        counts |= {"share_flagged": int(self._sums[0])} if self.policy else {}
        if self.policy and self.policy.stakes:
            profit = Estimate.of_sums(n_rows, *self._sums[1:])
            estimates["profit_per_1000"] = Estimate(*(PROFIT_ROWS * own for own in profit))
        rows = {
            name: (n / n_rows, *map(float, exact_interval(n, n_rows)), False)
            for name, n in counts.items()
        }
        for name, (value, error) in estimates.items():
            # Rows that all agree say nothing of how far others could differ.
            margin = _Z * error if error > 0 else math.nan
            bounds = {"auc": (0, 1), "profit_per_1000": (-np.inf, np.inf)}.get(name, (0, np.inf))
            is_worse = self.can_judge and self._shortfall(name, value, error, promised)
            rows[name] = (value, *np.clip([value - margin, value + margin], *bounds), is_worse)
        names = [name for name in Promised._fields if name in rows]
        table = pd.DataFrame([rows[n] for n in names], names, ["observed", "low", "high", "worse"])
        table.insert(0, "promised", [getattr(promised, name) for name in names])
        return table

    def miscalibration(self) -> str:
        """Say how the events differ from the sum of their probabilities, if they plainly do."""
        tally, policy = self.tally, self.policy
        if not (self.can_judge and policy and policy.promised):
            return ""
        excess = tally.mean(1 - tally.scores, -tally.scores)
        n_events = int(tally.events.sum())
        expected = n_events - excess.value * tally.n_rows
        # The probabilities were themselves set on a sample, which was at least the test's size.
        error = math.hypot(excess.error, self._error_in_test(excess.error, policy.promised))
        if abs(excess.value) <= max(ALARM * error, LEAST_MISCALIBRATION * expected / tally.n_rows):
            return ""
        return f"The probabilities foretold {expected:,.0f} events, and there were {n_events:,}."

    def _shortfall(self, name: str, value: float, error: float, promised: Promised) -> bool:
        """The promise came from a sample too, so the errors of both count."""
        of_promise = self._error_in_test(error, promised)
        if name == "auc" and promised.auc_high > promised.auc_low:
            of_promise = (promised.auc_high - promised.auc_low) / (2 * _Z)
        shortfall = (getattr(promised, name) - value) * (-1 if name in ("log_loss", "brier") else 1)
        return bool(shortfall > ALARM * math.hypot(error, of_promise))

    def _error_in_test(self, error: float, promised: Promised) -> float:
        return error * math.sqrt(self.tally.n_rows / max(promised.n_rows, 1))

    def _classes(self, frame: pd.DataFrame) -> Floats:
        fit, found = self.inputs.fit, list[Novelty]()
        response = fit.response
        column = fit.schema.open(frame).outcome(node_of(response))
        classes = code_levels(column, response.levels, response.name, found, response.originals)
        add_novelties(self._novelties, found)
        return classes
