"""The test rows in bands of one predictor, with the rate that was observed in each."""

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.metrics.clusters import rate_intervals
from rtree.printing.sentences import Wording
from rtree.rcompat.number_format import signif
from rtree.reporting.study import Study
from rtree.reporting.validation import TEST
from rtree.trees.conditions import Bound, Range

MOST_BANDS = 10
# A smaller band says little, and might give one row's outcome away.
FEWEST_ROWS, SMALLEST_SHARE = 10, 0.02
MISSING = "(missing)"
COLUMNS = ["middle", "n", "observed", "low", "high", "predicted"]


def observed_rates(
    study: Study, variable: int, wording: Wording, levels: Floats, chances: Floats
) -> pd.DataFrame:
    """Return a row for each of the `levels`, or each band of numbers, that has enough test rows.

    `middle` is the median of the band's coded values, and `predicted` the mean of its `chances`.
    """
    values = study.rows.x[variable, study.within(TEST)]
    if wording.has_levels:
        bands, labels = pd.Index(levels).get_indexer(values), list(map(wording.value, levels))
    else:
        edges = _edges(values[np.isfinite(values)], wording)
        bands = np.searchsorted(edges, values, side="right")
        lows, highs = ([Bound(edge, is_in) for edge in edges.tolist()] for is_in in (True, False))
        ranges = zip([None, *lows], [*highs, None], strict=True)
        labels = [wording.predicate(Range(variable, low, high)) for low, high in ranges]
    bands = np.where(np.isnan(values), len(labels), bands)
    return _tally(study, bands, values, chances, [*labels, MISSING])


def _edges(values: Floats, wording: Wording) -> Floats:
    """Cut at each of a few values, or else at round numbers near the quantiles."""
    cuts = np.unique(values)[1:]
    if len(cuts) > 2 * MOST_BANDS:
        cuts = np.quantile(values, np.arange(1, MOST_BANDS) / MOST_BANDS, method="nearest")
        if not wording.is_time:
            short = (signif(cuts, digits) for digits in range(3, 16))
            cuts = next((own for own in short if len(set(own)) == len(set(cuts))), cuts)
    edges, taken, fewest = [], 0, max(FEWEST_ROWS, SMALLEST_SHARE * len(values))
    for cut, below in zip(cuts, np.searchsorted(np.sort(values), cuts), strict=True):
        if min(below - taken, len(values) - below) >= fewest:
            edges.append(cut)
            taken = below
    return np.array(edges)


def _tally(
    study: Study, bands: Ints, values: Floats, chances: Floats, labels: list[str]
) -> pd.DataFrame:
    shown = bands >= 0
    bands, is_event = bands[shown], study.is_event(TEST)[shown]
    low, high = rate_intervals(bands, is_event, study.groups_in(TEST)[shown], len(labels))
    rows = pd.DataFrame({"value": values[shown], "event": is_event, "chance": chances[shown]})
    table = rows.groupby(bands).agg(
        middle=("value", "median"),
        n=("event", "size"),
        observed=("event", "mean"),
        predicted=("chance", "mean"),
    )
    table = table.assign(low=low[table.index], high=high[table.index])
    table.index = pd.Index([labels[band] for band in table.index], name="band", dtype=str)
    return table.loc[table["n"] >= FEWEST_ROWS, COLUMNS]
