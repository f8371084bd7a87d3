"""What a model keeps of its training rows in order to notice drift: aggregates only."""

from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.integrity import check_codes, require, require_shapes
from rtree.frame.schema import Predictor, Schema
from rtree.frame.withheld_levels import withheld, withheld_codes

# No bin of numbers and no level is counted apart with fewer rows.
FEWEST_IN_BIN = 10
MOST_LEVELS = 50
# Of more predictors, the most important are summarised.
MOST_COLUMNS = 500
# More rows than this change no share, and are sampled.
MOST_ROWS = 20_000
QUANTILES = np.array([2, *range(10, 100, 10), 98]) / 100
# Finer bins would tell the votes of all trees from those of the trees out of bag.
PROBABILITY_EDGES = np.array([5, *range(10, 100, 10), 95]) / 100 - 0.001


class Histogram(NamedTuple):
    """Counts by bin, and lastly of missing values.

    Numbers have bins between `edges`. A factor has one for each code in `edges`, and then one for
    all its other levels.
    """

    edges: Floats
    counts: Ints
    of_levels: bool = False

    @classmethod
    def of(cls, values: Floats, edges: Floats, of_levels: bool = False) -> Self:
        blank = cls(edges, np.zeros(0, np.int64), of_levels)
        return blank._replace(counts=blank.tally(values))

    @classmethod
    def of_numbers(cls, values: Floats, edges: Floats | None = None) -> Self:
        """Keep those of the edges, by default near the deciles, that have enough rows between."""
        known = np.sort(values[np.isfinite(values)])
        kept, below = [], 0
        for edge in _quantile_edges(known) if edges is None else edges:
            n_below = int(np.searchsorted(known, edge))
            if min(n_below - below, len(known) - n_below) >= FEWEST_IN_BIN:
                kept.append(edge)
                below = n_below
        return cls.of(values, np.array(kept, np.float64))

    @classmethod
    def of_codes(cls, codes: Floats) -> Self:
        counts = np.bincount(codes[codes >= 0].astype(np.intp))
        commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
        return cls.of(codes, commonest[counts[commonest] >= FEWEST_IN_BIN].astype(np.float64), True)

    def tally(self, values: Floats) -> Ints:
        """Count other values in the same bins. A code of -1 is a level that has none."""
        n_edges = len(self.edges)
        bins = np.searchsorted(self.edges, values, "left" if self.of_levels else "right")
        if self.of_levels:
            bins[np.append(self.edges, np.nan)[bins] != values] = n_edges
        bins[~np.isfinite(values)] = n_edges + 1
        return np.bincount(bins, minlength=n_edges + 2)

    def validate(self) -> None:
        n_edges = self.edges.size
        require_shapes(self, edges=(n_edges,), counts=(n_edges + 2,))
        in_order = np.isfinite(self.edges).all() and (self.edges[1:] > self.edges[:-1]).all()
        require(in_order, "the bins of the training summary are out of order")
        check_codes(self.counts, 2**53, "a count of the training summary")
        require(self.counts.any(), "the training summary counts no rows")


class ColumnSummary(NamedTuple):
    predictor: Predictor
    histogram: Histogram
    # Of numbers, to two decimals: the mean and SD of the logarithm of their size, zeros apart,
    # and the shares that are negative and that have the commonest value.
    log_mean: float = np.nan
    log_sd: float = np.nan
    share_negative: float = np.nan
    share_commonest: float = np.nan
    is_binary: bool = False  # only 0 and 1

    @classmethod
    def of(cls, predictor: Predictor, values: Floats) -> Self:
        if predictor.labels:
            return cls(predictor, Histogram.of_codes(blanks_as_missing(predictor, values)))
        known, histogram = values[np.isfinite(values)], Histogram.of_numbers(values)
        logs = np.log(np.abs(known[known != 0]))
        if len(logs) < FEWEST_IN_BIN:
            return cls(predictor, histogram)
        commonest = np.unique(known, return_counts=True)[1].max() / len(known)
        facts = np.round([logs.mean(), logs.std(), np.mean(known < 0), commonest], 2).tolist()
        return cls(predictor, histogram, *facts)._replace(is_binary=is_binary(known))

    def knowing_only(self, labels: tuple[str, ...]) -> Self:
        """Withhold every other level, and pool its count."""
        if not self.predictor.levels:
            return self
        known = set(labels)
        predictor = withheld(
            self.predictor, np.array([own in known for own in self.predictor.levels])
        )
        edges, counts, _ = self.histogram
        kept = np.r_[~np.isin(edges, withheld_codes(predictor)), True, True]
        pooled = counts[kept]
        pooled[-2] += counts[~kept].sum()
        return self._replace(
            predictor=predictor, histogram=Histogram(edges[kept[:-2]], pooled, True)
        )


class ScoreSummary(NamedTuple):
    histogram: Histogram
    # Whether new rows may score otherwise for no cause: these scores are by other folds' models,
    # or by an ensemble that has seen the rows.
    is_approximate: bool = False

    @classmethod
    def of(cls, outputs: Floats, on_link: bool, is_approximate: bool = False) -> Self:
        scores = one_score(outputs)
        scores = scores[np.isfinite(scores)] if np.isfinite(scores).any() else scores
        if outputs.shape[1] > 2:
            return cls(Histogram.of_codes(scores), is_approximate)
        edges = None if on_link or outputs.shape[1] == 1 else PROBABILITY_EDGES
        return cls(Histogram.of_numbers(scores, edges), is_approximate)


class TrainingSummary(NamedTuple):
    columns: tuple[ColumnSummary, ...] = ()
    scores: ScoreSummary | None = None
    # The share of rows that were dropped for missing values, in columns that are not known.
    share_dropped: float = 0.0
    event: int | None = None  # the fit's `default_event`

    @classmethod
    def of(cls, schema: Schema, x: Floats, scores: ScoreSummary | None, n_dropped: int = 0) -> Self:
        rows = sampled_rows(x.shape[1])
        pairs = zip(schema.predictors, x, strict=True)
        columns = tuple(ColumnSummary.of(own, values[rows]) for own, values in pairs)
        return cls(columns, scores, n_dropped / (x.shape[1] + n_dropped))

    def knowing_only(self, schema: Schema) -> Self:
        """Withhold the levels that a saved schema does not hold."""
        levels = {name: own.levels for name, own in schema.memory.inputs.items()}
        for own in schema.predictors:
            levels[own.name] = own.levels + levels.get(own.name, ()) * bool(own.expression)
        columns = (own.knowing_only(levels.get(own.predictor.name, ())) for own in self.columns)
        return self._replace(columns=tuple(columns))

    def validate(self) -> None:
        for predictor, histogram, *_ in self.columns:
            histogram.validate()
            require(histogram.of_levels == bool(predictor.labels), "a summary is of another type")
            if predictor.labels:
                check_codes(histogram.edges, len(predictor.labels), "a summarised level")
        if self.scores:
            self.scores.histogram.validate()
        require(0 <= self.share_dropped <= 1, "the share of dropped rows is out of range")


def is_binary(values: Floats) -> bool:
    """Say whether the numbers are 0 and 1, with enough ones to tell."""
    n_zeros, n_ones = np.count_nonzero(values == 0), np.count_nonzero(values == 1)
    is_all = n_zeros + n_ones == np.count_nonzero(np.isfinite(values))
    return bool(is_all and n_zeros and n_ones >= FEWEST_IN_BIN)


def blanks_as_missing(predictor: Predictor, values: Floats) -> Floats:
    """A file's empty cells can be a level, but they tell the same of it as missing values."""
    blanks = [code for code, label in enumerate(predictor.levels) if not label.strip()]
    return np.where(np.isin(values, blanks), np.nan, values) if blanks else values


def one_score(outputs: Floats) -> Floats:
    """Return each row's number, its second class's probability or, of more, its likeliest class."""
    if outputs.shape[1] <= 2:
        return outputs[:, -1]
    return np.where(np.isnan(outputs[:, 0]), np.nan, outputs.argmax(axis=1))


def sampled_rows(n_rows: int) -> Ints:
    if n_rows <= MOST_ROWS:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, MOST_ROWS, replace=False))


def _quantile_edges(ascending: Floats) -> Floats:
    """Return round numbers near the quantiles, each placed by many rows so that it tells of none.

    A value that many rows share gets an edge on both sides.
    """
    n_rows = len(ascending)
    reach = max(len(ascending) // 100, FEWEST_IN_BIN // 2)
    if n_rows < 2 * FEWEST_IN_BIN:
        return np.zeros(0)
    values = ascending[(QUANTILES * n_rows).astype(np.intp)]
    starts, stops = (np.searchsorted(ascending, values, side) for side in ("left", "right"))
    cuts = np.union1d(starts[stops - starts > n_rows // 10], stops)
    cuts = cuts[(cuts >= reach) & (cuts <= n_rows - reach)]
    with np.errstate(all="ignore"):
        middles = ascending[cuts - 1] / 2 + ascending[cuts] / 2
        half_widths = ascending[cuts + reach - 1] / 2 - ascending[cuts - reach] / 2
        steps = 10 ** np.floor(np.log10(half_widths))
        edges = (np.floor(middles / steps) + 0.5) * steps
    return np.unique(edges[np.isfinite(edges)])
