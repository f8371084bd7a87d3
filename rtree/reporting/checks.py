"""What is wrong, or looks wrong, with the columns."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.limits import MAX_LEVELS
from rtree.base.messages import counted
from rtree.columns.column import Column
from rtree.frame.identifiers import KEY_ENDINGS, MIN_DISTINCT, is_identifier
from rtree.frame.model_frame import ModelFrame
from rtree.metrics.probabilities import quantile_bins
from rtree.metrics.ranking import rank_scores

IDENTIFIER = "Identifier"
LEAK = "Likely leak"
LEFT_OUT = "Left out of the models."

MANY_LEVELS = 50
MOST_ROWS_OF_A_CASE = 12
# One column that ranks this well is more often a record of the outcome than a cause of it.
LEAK_AUC = 0.95
# So is a value that this share of the events has, and next to no other row.
LEAK_SHARE, LEAK_PURITY, LEAK_ROWS = 0.25, 0.99, 20
LEAK_BINS = 20
NEAR_DUPLICATE_CORRELATION = 0.999
ROWS_COMPARED, MOST_COLUMNS_COMPARED = 2000, 2000


class Finding(NamedTuple):
    check: str
    column: str
    detail: str
    action: str


def unusable_columns(columns: Mapping[str, Column], distinct_rows: Flags) -> dict[str, Finding]:
    """Find the columns that no model can learn from. The outcome plays no part in this."""
    findings, first_with = {}, dict[bytes, str]()
    for name, column in columns.items():
        if column.values.ndim > 1:
            continue
        values = column.values
        codes, distinct = pd.factorize(values)
        # Levels are compared by how they divide the rows, so a recoded copy is found too.
        content = codes if column.has_levels else np.nan_to_num(values + 0.0, nan=np.inf)
        original = first_with.setdefault(hashlib.sha256(content.tobytes()).digest(), name)
        if not np.isfinite(distinct).any():
            findings[name] = Finding("Empty", name, "No row has a value.", LEFT_OUT)
        elif len(distinct) == 1 and codes.min() == 0:
            findings[name] = Finding("Constant", name, "Every row has the same value.", LEFT_OUT)
        elif _identifies_cases(name, column._replace(values=values[distinct_rows]), len(distinct)):
            detail = f"{len(distinct):,} different values in {counted(len(values), 'row')}."
            findings[name] = Finding(IDENTIFIER, name, detail, LEFT_OUT)
        elif original != name and original not in findings:
            findings[name] = Finding("Duplicate column", name, f"Repeats {original}.", LEFT_OUT)
    return findings


def _identifies_cases(name: str, column: Column, n_distinct: int) -> bool:
    """Besides plain identifiers, catch a key that recurs because a case has several rows."""
    many = n_distinct >= max(MIN_DISTINCT, len(column.values) / MOST_ROWS_OF_A_CASE)
    return (
        is_identifier(name, column)
        or (many and (name.casefold() == "id" or name.endswith(KEY_ENDINGS)))
        or (column.has_levels and n_distinct > MAX_LEVELS)
    )


def awkward_columns(rows: ModelFrame, is_training: Flags) -> Iterator[Finding]:
    """Find gaps, and levels that are too many or too rare to learn well."""
    for predictor, values in zip(rows.schema.predictors, rows.x, strict=True):
        gaps = np.isnan(values)
        if gaps.any():
            detail = f"Missing in {counted(int(gaps.sum()), 'row')} ({gaps.mean():.1%})."
            yield Finding("Gaps", predictor.name, detail, "Kept: every model scores these rows.")
        if not predictor.levels:
            continue
        if (count := len(np.unique(values[~gaps]))) > MANY_LEVELS:
            action = "Kept, though trees can overfit such a column."
            yield Finding("Many levels", predictor.name, f"{count:,} levels.", action)
        if unseen := int(np.count_nonzero(~gaps & ~np.isin(values, values[is_training]))):
            detail = f"{counted(unseen, 'held-out row')} with a level that no training row has."
            yield Finding("Unseen levels", predictor.name, detail, "Scored without that value.")


def near_duplicates(rows: ModelFrame) -> Iterator[Finding]:
    """Find numbers that put the rows in all but the same order, as minutes and their charge do."""
    numeric = np.flatnonzero(rows.schema.n_levels == 0)[:MOST_COLUMNS_COMPARED]
    step = max(len(rows.y) // ROWS_COMPARED, 1)
    if len(numeric) < 2 or len(rows.y) < MIN_DISTINCT:
        return
    ranks = pd.DataFrame(rows.x[numeric, ::step].T).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.corrcoef((ranks - ranks.mean()).fillna(0), rowvar=False)
    alike = np.tril(np.abs(correlations) >= NEAR_DUPLICATE_CORRELATION, -1)
    for later in np.flatnonzero(alike.any(axis=1)):
        name, earlier = (rows.schema.names[numeric[at]] for at in (later, alike[later].argmax()))
        action = "Kept. The two share their credit as drivers."
        yield Finding("Near duplicate", name, f"Moves in step with {earlier}.", action)


def likely_leaks(rows: ModelFrame, is_event: Flags, is_training: Flags) -> Iterator[Finding]:
    """Find columns that give the outcome away by their values or by their gaps."""
    action = "Kept. If it is not known before the outcome, remove it and run the report again."
    for predictor, values in zip(rows.schema.predictors, rows.x, strict=True):
        bins = _bins(values, is_factor=bool(predictor.levels))
        area = _held_out_auc(bins, is_event, is_training)
        sizes = np.bincount(bins)
        events = np.bincount(bins[is_event], minlength=len(sizes))
        telling = int(events[(events >= LEAK_PURITY * sizes) & (sizes >= LEAK_ROWS)].sum())
        if area >= LEAK_AUC:
            detail = f"On its own it predicts the outcome with an AUC of {area:.3f}."
            yield Finding(LEAK, predictor.name, detail, action)
        elif (share := telling / events.sum()) >= LEAK_SHARE:
            detail = (
                f"Some of its values or gaps all but prove the outcome, in {share:.0%} of cases."
            )
            yield Finding(LEAK, predictor.name, detail, action)


def _bins(values: Floats, is_factor: bool) -> Ints:
    """Number the levels or ranges from 1, with 0 for a gap."""
    known, bins = ~np.isnan(values), np.zeros(len(values), np.int64)
    n_bins = int(np.clip(known.sum() // 10, 1, LEAK_BINS))
    bins[known] = 1 + (values[known] if is_factor else quantile_bins(values[known], n_bins))
    return bins


def _held_out_auc(bins: Ints, is_event: Flags, is_training: Flags) -> float:
    """Score the held-out rows by the training rows' rate in their bin."""
    sizes = np.bincount(bins, is_training)
    rates = (np.bincount(bins, is_training & is_event) + is_event.mean()) / (sizes + 1)
    return rank_scores(rates[bins[~is_training]], is_event[~is_training]).auc()
