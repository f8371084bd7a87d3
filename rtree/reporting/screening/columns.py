"""What is wrong, or looks wrong, with the columns."""

import hashlib
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats
from rtree.base.limits import MAX_LEVELS
from rtree.base.messages import counted
from rtree.columns.column import Column
from rtree.frame.identifiers import KEY_ENDINGS, MIN_DISTINCT, is_identifier
from rtree.frame.model_frame import ModelFrame
from rtree.reporting.screening import leaks
from rtree.reporting.screening.findings import IDENTIFIER, LEAK, LEFT_OUT, MISSING, Finding
from rtree.reporting.screening.people import is_named_like_a_key, names_people

MANY_LEVELS = 50
MOST_ROWS_OF_A_KEY = 12
# Whole numbers this long, of one length and one to a customer, are account numbers.
KEY_DIGITS = 7
NEAR_DUPLICATE_CORRELATION = 0.999
ROWS_COMPARED, MOST_COLUMNS_COMPARED = 2000, 2000


def unusable_columns(
    columns: Mapping[str, Column], once_each: Flags, are_repeated: bool, keep: Collection[str]
) -> dict[str, Finding]:
    """Find the columns that no model should learn from. The outcome plays no part in this.

    `once_each` flags one row of each customer, since repeats would hide that a key's values differ.
    """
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
        elif name in keep:
            continue
        elif _is_key(name, column._replace(values=values[once_each]), len(distinct), are_repeated):
            detail = f"{len(distinct):,} different values in {counted(len(values), 'row')}."
            findings[name] = Finding(IDENTIFIER, name, detail, LEFT_OUT)
        elif names_people(name, column):
            detail = "Its levels look like people's names or addresses."
            findings[name] = Finding("Names of people", name, detail, LEFT_OUT)
        elif original != name and original not in findings:
            findings[name] = Finding("Duplicate column", name, f"Repeats {original}.", LEFT_OUT)
    return findings


def screen_by_outcome(
    columns: dict[str, Column], sample: leaks.Sample, private: set[str], kept: set[str]
) -> tuple[list[Finding], set[str]]:
    """Find the leaks, and the `private` columns of no use. Also return the columns to leave out."""
    reasons = leaks.find_leaks(columns, sample)
    idle = {name for name in private if not leaks.has_effect(columns[name], sample)}
    dropped = (reasons.keys() | idle) - kept
    if len(dropped) == len(columns):
        dropped = set()
    findings = []
    for name, why in reasons.items():
        action = f"{LEFT_OUT} If it is known before the outcome, name it in keep."
        if name not in dropped:
            action = "Kept, as asked." if name in kept else "Kept, for lack of other predictors."
        findings.append(Finding(LEAK, name, why, action))
    for name in (name for name in columns if name in private and name not in reasons):
        detail = "Its levels could be people's names."
        action = "Kept, but its levels are not shown."
        if name in dropped:
            detail, action = f"{detail} They show no effect.", LEFT_OUT
        findings.append(Finding("Possible names", name, detail, action))
    return findings, dropped


def _is_key(name: str, column: Column, n_distinct: int, are_repeated: bool) -> bool:
    """Besides plain identifiers, catch a key that recurs because a customer has several rows."""
    many = n_distinct >= max(MIN_DISTINCT, len(column.values) / MOST_ROWS_OF_A_KEY)
    return (
        is_identifier(name, column)
        or (many and (name.casefold() == "id" or name.endswith(KEY_ENDINGS)))
        or (column.has_levels and n_distinct > MAX_LEVELS)
        or (column.kind == "numeric" and _are_serial_numbers(name, column.values, are_repeated))
    )


def _are_serial_numbers(name: str, values: Floats, are_repeated: bool) -> bool:
    known = values[np.isfinite(values)]
    if len(known) < MIN_DISTINCT or np.any(known != np.floor(known)):
        return False
    low, high = known.min(), known.max()
    is_long = low >= 10 ** (KEY_DIGITS - 1) and high < 10 * low
    has_form = are_repeated and (high - low < 1.2 * len(known) or is_long)
    return (has_form or is_named_like_a_key(name)) and len(pd.unique(known)) >= 0.98 * len(known)


def awkward_columns(rows: ModelFrame, is_training: Flags) -> Iterator[Finding]:
    """Find missing values, and levels that are too many or too rare to learn well."""
    for predictor, values in zip(rows.schema.predictors, rows.x, strict=True):
        missing = np.isnan(values)
        if missing.any():
            detail = f"Missing in {counted(int(missing.sum()), 'row')} ({missing.mean():.1%})."
            yield Finding(MISSING, predictor.name, detail, "Kept: every model scores these rows.")
        if not predictor.levels:
            continue
        if (count := len(np.unique(values[~missing]))) > MANY_LEVELS:
            action = "Kept, though trees can overfit such a column."
            yield Finding("Many levels", predictor.name, f"{count:,} levels.", action)
        if unseen := int(np.count_nonzero(~missing & ~np.isin(values, values[is_training]))):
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
