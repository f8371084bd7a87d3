"""What a model reads of a table, and what is wrong with it, added up over the batches."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa

from rtree.base.arrays import Flags, Floats
from rtree.base.errors import ArgumentError, DataError, RtreeWarning, warn
from rtree.base.messages import counted
from rtree.base.repeated_warnings import warnings_once
from rtree.columns.coercion import conform
from rtree.columns.levels import UNSEEN_LEVELS, Novelty, report_unseen
from rtree.columns.source import Source
from rtree.files.expected import value_column
from rtree.files.table_file import EMPTY, TableFile, places
from rtree.formulas.syntax import names_in, parse
from rtree.frame.schema import Unseen, node_of
from rtree.models.fit import Fit

MOST_UNSEEN_LISTED = 10_000


class Inputs:
    def __init__(self, fit: Fit, table: TableFile, unseen: Unseen = "warn") -> None:
        self.fit, self.table, self._unseen = fit, table, unseen
        headers = Source(pd.DataFrame(columns=table.names), "newdata")
        needed = columns_needed(fit) | {name for name in [value_column(fit)] if name}
        if absent := sorted(name for name in needed if name not in headers.positions):
            raise DataError(headers.describe_absence(absent[0]))
        self.names = [table.names[at] for at in sorted(headers.positions[name] for name in needed)]
        self._novelties: dict[str, Novelty] = {}
        self._causes: Counter[str] = Counter()
        self.n_rows = self.n_empty = self.n_unscored = 0

    def read(self, batch: pa.Table) -> pd.DataFrame:
        """Return the columns of the rows that hold something."""
        is_filled = places(batch) != EMPTY
        return self.table.frame(batch if is_filled.all() else batch.filter(is_filled), self.names)

    def values(self, frame: pd.DataFrame) -> Floats | None:
        """Return what each row is worth, if the model's stakes name a column for that."""
        if (name := value_column(self.fit)) is None:
            return None
        return conform(Source(frame).read(name), "numeric", name, "double").values

    def note(self, frame: pd.DataFrame, is_unscored: Flags, n_empty: int) -> None:
        """Count a batch's unseen levels, and its rows without a score."""
        schema, used = self.fit.schema, self.fit.variables_used
        with_levels = [at for at in used if schema.n_levels[at] or schema.predictors[at].expression]
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            schema.encode_predictors(scope := schema.open(frame), with_levels, "warn")
            self._causes["the row is empty"] += n_empty
            if is_unscored.any():
                self._note_causes(frame[is_unscored])
        self.n_rows, self.n_empty = self.n_rows + len(frame), self.n_empty + n_empty
        self.n_unscored += n_empty + int(is_unscored.sum())
        if self._unseen == "error":
            report_unseen(scope.novelties, "error")
        for new in {own.name: own for own in scope.novelties}.values():
            old = self._novelties.get(new.name, Novelty(new.name, [], 0))
            values = list(dict.fromkeys(old.values + new.values))[:MOST_UNSEEN_LISTED]
            self._novelties[new.name] = Novelty(new.name, values, old.n_rows + new.n_rows)

    @contextmanager
    def reported(self) -> Iterator[None]:
        """Warn of what the batches had once they have all been seen, as if they were one."""
        with warnings_once():
            warnings.filterwarnings("ignore", UNSEEN_LEVELS, RtreeWarning)
            yield
        report_unseen(list(self._novelties.values()), "warn")
        if self.n_unscored:
            why = "; ".join(f"{cause} in {n:,}" for cause, n in self._causes.items() if n)
            warn(f"Could not score {counted(self.n_unscored, 'row')}: {why}.")

    def _note_causes(self, rows: pd.DataFrame) -> None:
        x, _ = self.fit.schema.encode(rows, self.fit.variables_used)
        for name, is_lost in zip(self.fit.schema.names, np.isnan(x), strict=True):
            is_blank = (rows[name].isna() | (rows[name] == "")) if name in rows else False
            self._causes[f"{name} is missing"] += int(np.sum(is_lost & is_blank))
            other = "has a level that the model never saw" if name in rows else "has no value"
            self._causes[f"{name} {other}"] += int(np.sum(is_lost > is_blank))
        self._causes["the model gives no value"] += int(np.sum(~np.isnan(x).any(axis=0)))


def columns_needed(fit: Fit) -> set[str]:
    terms = [node_of(fit.schema.predictors[at]) for at in fit.variables_used]
    terms += map(parse, fit.schema.offsets)
    return {name for term in terms for name in names_in(term)} - fit.schema.memory.constants.keys()


def check_tells_rows_apart(fit: Fit, is_sorting: bool = False) -> None:
    """Warn of a model that scores everyone alike, and refuse a call list from it."""
    if not len(fit.variables_used) and not fit.schema.offsets:
        problem = "The model uses no predictor, so every row gets the same score"
        remedy = "Fit a larger tree, or another learner."
        if is_sorting:
            raise ArgumentError(f"{problem} and there is nothing to sort by. {remedy}")
        warn(f"{problem}. {remedy}")
