"""The folds of `cross_validate` when rows belong to groups or periods."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Ints
from rtree.base.errors import DataError, warn
from rtree.base.messages import counted
from rtree.columns.source import Source
from rtree.folds.dealing import grouped_folds
from rtree.folds.engine import Resample
from rtree.formulas.syntax import Name, names_in
from rtree.formulas.terms import read_formula, split_formula
from rtree.frame.rows import columns_used_by
from rtree.rcompat.labels import quote_name
from rtree.resampling.folds import fold_masks
from rtree.resampling.forward import (
    ONE_IN,
    check_names_column,
    kept_apart,
    later_blocks,
    read_groups,
)
from rtree.resampling.periods import read_periods

# At most this share of the rows is ever tested, so that the first model has enough to learn from.
TESTED_SHARE = 0.5


class FoldDesign(NamedTuple):
    # By row, with -1 for missing. None if it was not given.
    groups: Ints | None
    periods: Ints | None
    # The columns that they come from.
    columns: set[str]

    @classmethod
    def read(cls, group: Any, time: Any, source: Source) -> Self:
        check_names_column(group, "group", source)
        check_names_column(time, "time", source)
        return cls(
            None if group is None else read_groups(group, source),
            None if time is None else read_periods(time, source).codes,
            columns_used_by((own for own in (group, time) if own is not None), source),
        )

    def without_columns(self, formula: str, frame: pd.DataFrame) -> tuple[str, pd.DataFrame]:
        """Stop "." from including the group and time columns. The formula may still name them."""
        if not self.columns:
            return formula, frame
        left, right = split_formula(formula)
        named = {*names_in(right), *(names_in(left) if left else ())}
        if "." in named:
            others = [name for name in map(str, frame.columns) if name not in self.columns]
            terms = read_formula(formula, others).terms
            only_read = (name for name in self.columns & named if (Name(name),) not in terms)
            formula = " - ".join([formula, *map(quote_name, sorted(only_read))])
        unread = [own for own in frame if str(own) in self.columns - named]
        return formula, frame.drop(columns=unread)

    def is_placed(self, rows: Ints) -> Flags:
        """Flag the `rows` whose group and period are known. No fold can safely take the others."""
        is_placed = np.ones(len(rows), bool)
        for argument, codes in ("group", self.groups), ("time", self.periods):
            if codes is not None and (n_missing := int(np.count_nonzero(codes[rows] < 0))):
                if n_missing == len(rows):
                    raise DataError(f"{argument} is missing in every row that has a response.")
                warn(f"{argument} is missing in {counted(n_missing, 'row')}, which no fold uses.")
                is_placed &= codes[rows] >= 0
        return is_placed

    def take(self, rows: Ints) -> Self:
        groups, periods = (None if own is None else own[rows] for own in self[:2])
        return self._replace(groups=groups, periods=periods)

    def resamples(self, classes: Ints, n_folds: int, rng: np.random.Generator) -> list[Resample]:
        """`classes` are numbered from the commonest."""
        is_rarer = (classes == 1) & (classes.max() == 1)
        groups = np.arange(len(is_rarer)) if self.groups is None else self.groups
        if self.periods is not None:
            return _forward(self.periods, groups, is_rarer, n_folds, rng)
        most = len(np.unique(groups[is_rarer] if is_rarer.any() else groups))
        if n_folds > most:
            which = " with the rarer class" * bool(is_rarer.any())
            raise DataError(
                f"{n_folds} folds need as many groups{which}, not {most}. The rows of one "
                "customer, and copies of a row, are one group. Use fewer folds."
            )
        return resamples_of_folds(grouped_folds(groups, classes, n_folds, rng))


def resamples_of_folds(folds: Ints) -> list[Resample]:
    masks = fold_masks(folds, of_training=True)
    return [Resample.of(name, training, len(folds)) for name, training in masks.items()]


def _forward(
    periods: Ints, groups: Ints, is_rarer: Flags, n_folds: int, rng: np.random.Generator
) -> list[Resample]:
    if len(np.unique(periods)) < 2:
        raise DataError("Testing on later periods needs a known response in two or more of them.")
    resamples = []
    blocks = later_blocks(periods, np.ones(len(periods), bool), n_folds, TESTED_SHARE)
    for number, (earlier, later) in enumerate(blocks, 1):
        may_test = grouped_folds(groups, (is_rarer & later) * 1, ONE_IN, rng) == 0
        training, held_out = kept_apart(earlier, later, groups, may_test)
        if not (training.any() and held_out.any()):
            raise DataError(
                f"Fold {number} has too few groups to test on others than it trains on. "
                "Use fewer folds, or leave out group."
            )
        resamples.append(Resample(f"Fold{number}", training, held_out))
    return resamples
