"""Predictions and errors on out-of-bag or test rows, tree after tree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import kernel, subroutine
from rtree.growing.forest.batch import Decisions, RoutedRows
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import LEAF_VALUE


class HeldOutResults(NamedTuple):
    """An ensemble's predictions and errors on its out-of-bag rows, or on test rows."""

    times: Ints  # the trees that scored each row
    votes: Ints  # [row, class]; no columns for regression
    predicted: Floats  # class codes or numbers; NaN for a row that no tree scored
    # After each tree: the error rate overall and in each class, or the mean squared error alone.
    # NaN throughout for rows without labels.
    errors: Floats


class VoteTally:
    """Counts votes. A row goes to the class with most votes per cutoff, the first on a tie."""

    def __init__(
        self, n_rows: int, y: Floats | None, cutoff: Floats, weighted: bool = False
    ) -> None:
        n_classes = len(cutoff)
        self._labelled = y is not None
        self._classes = np.zeros(n_rows, np.int32) if y is None else y.astype(np.int32)
        self._cutoff = np.array(cutoff, np.float64)
        self._votes: NDArray[Any] = np.zeros(
            (n_rows, n_classes), np.float64 if weighted else np.int32
        )
        self._leaders = np.full(n_rows, -1, np.int32)
        self._scored_and_wrong = np.zeros((2, n_classes), np.int64)
        self._errors: list[Floats] = []
        self._decided: Ints | None = None

    def add(
        self,
        trees: Ensemble,
        routed: RoutedRows,
        decisions: Decisions | None = None,
        weight: float = 1,
    ) -> Floats:
        """Count a batch's votes, each as `weight`. Return the errors after each of its trees."""
        errors = np.empty((len(trees), len(self._cutoff) + 1))
        _count_votes(
            trees.packed.nodes,
            trees.bounds,
            routed,
            self._votes.dtype.type(weight),
            self._classes,
            self._cutoff,
            self._votes,
            self._leaders,
            self._scored_and_wrong,
            errors,
        )
        if decisions is not None:
            errors, self._decided = decisions
        self._errors.append(errors if self._labelled else np.full_like(errors, np.nan))
        return self._errors[-1]

    def predicted(self) -> Floats:
        codes = self._leaders if self._decided is None else self._decided
        return np.where(codes < 0, np.nan, codes)

    def results(self) -> HeldOutResults:
        times = self._votes.sum(axis=1, dtype=np.int32)
        return HeldOutResults(times, self._votes, self.predicted(), np.concatenate(self._errors))


class MeanTally:
    """Averages centred predictions, and corrects them by a line where one is given."""

    def __init__(self, n_rows: int, y: Floats | None, centre: float) -> None:
        self._y = np.full(n_rows, np.nan) if y is None else y - centre
        self._centre = centre
        self._means = np.zeros(n_rows)
        self._times = np.zeros(n_rows, np.int32)
        self._errors: list[Floats] = []
        self.lines = np.zeros((0, 2))  # intercept and slope after each tree of the last batch

    def add(
        self,
        trees: Ensemble,
        routed: RoutedRows,
        lines: Floats | None = None,
        fit_lines: bool = False,
    ) -> Floats:
        """Average in a batch, and return the mean squared error after each of its trees."""
        self.lines = np.tile([0.0, 1.0], (len(trees), 1)) if lines is None else lines
        errors = np.empty((len(trees), 1))
        _average(
            trees.packed.nodes,
            trees.bounds,
            routed,
            self._y,
            self._means,
            self._times,
            self.lines,
            fit_lines,
            errors,
        )
        self._errors.append(errors)
        return errors

    def predicted(self) -> Floats:
        intercept, slope = self.lines[-1]
        corrected = intercept + slope * self._means + self._centre
        return np.where(self._times > 0, corrected, np.nan)

    def results(self) -> HeldOutResults:
        no_votes = np.zeros((len(self._y), 0), np.int32)
        return HeldOutResults(self._times, no_votes, self.predicted(), np.concatenate(self._errors))


@kernel
def _count_votes(
    nodes: Records,
    bounds: Ints,
    routed: RoutedRows,
    weight: float,
    classes: Ints,
    cutoff: Floats,
    votes: Ints,
    leaders: Ints,
    scored_and_wrong: Ints,
    errors: Floats,
) -> None:
    scored, wrong = scored_and_wrong[0], scored_and_wrong[1]
    for k in range(len(errors)):
        root = bounds[k, 0]
        for at in range(routed.bounds[k], routed.bounds[k + 1]):
            row = np.uint32(routed.rows[at])
            voted = np.uint32(nodes[np.uint64(root + routed.leaves[at])][LEAF_VALUE])
            votes[row, voted] += weight
            leader = leaders[row]
            if voted == leader:
                continue
            actual = classes[row]
            if leader < 0:
                scored[actual] += 1
            else:
                lead = votes[row, leader] / cutoff[leader] - votes[row, voted] / cutoff[voted]
                if lead > 0 or (lead == 0 and leader < voted):
                    continue
                wrong[actual] -= leader != actual
            wrong[actual] += voted != actual
            leaders[row] = voted
        write_error_rates(scored, wrong, errors[k])


@subroutine
def write_error_rates(scored: Ints, wrong: Ints, rates: Floats) -> None:
    """Fill one line of error rates from counts of rows by actual class."""
    all_scored = all_wrong = 0
    for actual in range(len(scored)):
        rates[actual + 1] = wrong[actual] / scored[actual]
        all_scored += scored[actual]
        all_wrong += wrong[actual]
    rates[0] = all_wrong / all_scored


@kernel
def _average(
    nodes: Records,
    bounds: Ints,
    routed: RoutedRows,
    y: Floats,
    means: Floats,
    times: Ints,
    lines: Floats,
    fit_lines: bool,
    errors: Floats,
) -> None:
    for k in range(len(errors)):
        root = bounds[k, 0]
        for at in range(routed.bounds[k], routed.bounds[k + 1]):
            row = np.uint32(routed.rows[at])
            value = nodes[np.uint64(root + routed.leaves[at])][LEAF_VALUE]
            times[row] += 1
            means[row] = ((times[row] - 1) * means[row] + value) / times[row]
        if fit_lines:
            _fit_line(means, y, times, lines[k])
        intercept, slope = lines[k, 0], lines[k, 1]
        squares, scored = 0.0, 0
        for i in range(len(y)):
            miss = y[i] - (intercept + slope * means[i])
            squares += miss * miss if times[i] > 0 else 0.0
            scored += times[i] > 0
        errors[k, 0] = squares / scored


@subroutine
def _fit_line(means: Floats, y: Floats, times: Ints, line: Floats) -> None:
    """Regress y on the predictions so far. While those are all alike, the line stays as it is."""
    scored, x_bar, y_bar = 0, 0.0, 0.0
    for row in range(len(y)):
        if times[row] > 0:
            scored += 1
            x_bar += means[row]
            y_bar += y[row]
    if scored == 0:
        return
    x_bar, y_bar = x_bar / scored, y_bar / scored
    spread = product = 0.0
    for row in range(len(y)):
        if times[row] > 0:
            spread += (means[row] - x_bar) * (means[row] - x_bar)
            product += (means[row] - x_bar) * (y[row] - y_bar)
    if spread > 0:
        line[1] = product / spread
        line[0] = y_bar - line[1] * x_bar
