"""The search for repeated rows that `calibrate` and `cross_validate` make before dealing folds."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import RtreeError
from rtree.columns.column import Column
from rtree.columns.levels import fold, relabel
from rtree.columns.source import Source
from rtree.resampling.repeats.copies import first_equal, join
from rtree.resampling.repeats.customers import find_customers
from rtree.resampling.repeats.near_copies import find_near_copies
from rtree.resampling.repeats.upsampling import find_copied_classes


def find_groups(
    predictors: Mapping[str, Column], table: Mapping[str, Column], y: Floats, has_classes: bool
) -> Ints | None:
    """Number the rows so that a customer's, and copies, share a number. None if few rows repeat.

    `table` is from `identifying_columns`: a key can show the customer though no model reads it.
    """
    x = [row for own in predictors.values() for row in np.atleast_2d(own.values)]
    is_event = _one_side(y, has_classes)
    links = []
    if is_event.any():
        found = find_customers({**predictors, **table}, is_event)
        links += [own.links for own in [found or find_near_copies(predictors, is_event)] if own]
    if x and find_copied_classes(np.array(x), y if has_classes else np.zeros(len(y))).exist:
        links.append(first_equal([*x, y]))
    return join(links) if links else None


def _one_side(y: Floats, has_classes: bool) -> Flags:
    """Reduce any outcome to an event, which at most half of the rows have."""
    is_event = y != np.bincount(y.astype(np.intp)).argmax() if has_classes else y > np.median(y)
    return ~is_event if is_event.mean() > 0.5 else is_event


def identifying_columns(
    source: Source, rows: Ints, outcome: Collection[str], already_read: Mapping[str, Column]
) -> dict[str, Column]:
    """Return some rows of the index and of every column but those of the outcome."""
    table = {}
    for name in source.names:
        if name not in outcome:
            # A column that no model reads need not be readable.
            with suppress(RtreeError):
                column = already_read.get(name) or source.read(name).take(rows)
                if column.has_lost_digits:
                    column = source.read(name, as_levels=True).take(rows)
                table[name] = _without_spelling(column)
    for place, label in enumerate(source.index.names):
        labels, name = source.index.get_level_values(place), f"{label or 'row label'}"
        if not labels.is_unique and name not in source.positions and name not in table:
            with suppress(RtreeError):
                column = Source({name: labels}).read(name, as_levels=True)
                table[name] = _without_spelling(column.take(rows))
    return table


def _without_spelling(column: Column) -> Column:
    """Merge labels that differ in letter case or spaces, as a key may from one file to the next."""
    if column.kind != "text":
        return column
    folded = list(map(fold, column.levels))
    return relabel(column, folded) if len(set(folded)) < len(folded) else column
