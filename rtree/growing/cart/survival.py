"""Method exp: rescale time so that the overall hazard is 1, and then count events as in poisson."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.rcompat.quantiles import r_quantile
from rtree.rcompat.sums import r_cumsum, r_sum

MOST_INTERVALS = 1000


class Hazard(NamedTuple):
    """The cumulative hazard of all rows together, taken as linear between event times.

    A response has the columns (time, status) or (start, stop, status).
    """

    knots: Floats
    cumulative: Floats

    @classmethod
    def of(cls, y: Floats) -> "Hazard":
        """R parity: the rows' weights play no part."""
        stop, status = y[:, -2], y[:, -1]
        knots = np.concatenate([[0.0], _event_times(stop[status > 0])[:-1], [stop.max()]])
        at_risk = _time_spent(knots, stop)
        if y.shape[1] == 3:
            at_risk -= _time_spent(knots, y[:, 0])
        rates = np.bincount(_intervals(knots, stop), status, len(at_risk))
        np.divide(rates, at_risk, out=rates, where=rates > 0)
        return cls(knots, np.concatenate([[0.0], r_cumsum(rates * np.diff(knots))]))

    def exposure(self, y: Floats) -> Floats:
        """Return the hazard that each row accumulated while under observation."""
        return self._at(y[:, -2]) - (self._at(y[:, 0]) if y.shape[1] == 3 else 0)

    def _at(self, times: Floats) -> Floats:
        interval = _intervals(self.knots, times)
        start, stop = self.knots[interval], self.knots[interval + 1]
        low, high = self.cumulative[interval], self.cumulative[interval + 1]
        between = low + (high - low) * ((times - start) / (stop - start))
        return np.where(times == stop, high, between)


def _intervals(knots: Floats, times: Floats) -> Ints:
    """Intervals are closed on the right, and the outer two reach as far as they must."""
    return knots[1:-1].searchsorted(times)


def _time_spent(knots: Floats, times: Floats) -> Floats:
    """Return the total time in each interval of rows that run from 0 to `times`."""
    interval = _intervals(knots, times)
    n_ended = np.bincount(interval, minlength=len(knots) - 1).cumsum()
    remainders = (times - knots[interval])[interval.argsort(kind="stable")]
    partial = [r_sum(part) for part in np.split(remainders, n_ended[:-1])]
    return np.diff(knots) * (len(times) - n_ended) + partial


def _event_times(times: Floats) -> Floats:
    """Return the distinct times, less those that differ by rounding, thinned if there are many."""
    times = np.unique(times)
    tolerance = 2.0**-52 * (times[3 * len(times) // 4] - times[len(times) // 4])
    keep, last = np.ones(len(times), bool), times[0]
    for at in (np.flatnonzero(np.diff(times) <= tolerance) + 1).tolist():
        last = times[at - 1] if keep[at - 1] else last
        keep[at] = times[at] - last > tolerance
    times = times[keep]
    if len(times) <= MOST_INTERVALS:
        return times
    return r_quantile(times, np.arange(MOST_INTERVALS + 1) / MOST_INTERVALS)
