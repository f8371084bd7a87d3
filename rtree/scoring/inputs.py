"""What a model reads of a table, and what is wrong with it, added up over the batches."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rtree.base.arguments import check_choice
from rtree.base.arrays import Flags, Floats
from rtree.base.errors import ArgumentError, DataError, FileError, RtreeWarning, warn
from rtree.base.messages import counted, listing, suggest
from rtree.base.repeated_warnings import warnings_once
from rtree.base.threads import progress
from rtree.columns.levels import UNSEEN_LEVELS, Novelty, report_unseen
from rtree.columns.source import Source
from rtree.files.expected import value_column
from rtree.files.table_file import TableFile, filled
from rtree.formulas.syntax import names_in, parse
from rtree.frame.schema import Unseen, node_of
from rtree.inspection.drift import DriftCounts
from rtree.models.fit import Fit
from rtree.scoring.value_column import ValueColumn

MOST_UNSEEN_LISTED = 10_000


class Inputs:
    """`also` names more columns to read, if the table has them."""

    def __init__(
        self, fit: Fit, table: TableFile, unseen: Unseen = "warn", also: Iterable[str] = ()
    ) -> None:
        self.fit, self.table = fit, table
        self._unseen = check_choice("unseen", unseen, ("warn", "error"))
        headers = Source(pd.DataFrame(columns=table.names), "newdata")
        needed = columns_needed(fit) | {name for name in [value_column(fit)] if name}
        if absent := sorted(name for name in needed if name not in headers.positions):
            hint = suggest(absent[0], [name for name in table.names if name not in needed])
            raise DataError(
                f"The data have no column {listing(absent)}.{hint} "
                "If a column has another name, rename it."
            )

        def present(names: Iterable[str]) -> list[str]:
            found = {headers.positions[name] for name in names if name in headers.positions}
            return [table.names[at] for at in sorted(found)]

        self._drift = None if fit.training_summary is None else DriftCounts(fit)
        self._needed = present([*needed, *also])
        # Predictors that no score depends on still tell what kind of rows these are.
        self._unused = present(set(fit.schema.inputs if self._drift else ()) - set(self._needed))
        self._novelties: dict[str, Novelty] = {}
        self._causes: Counter[str] = Counter()
        self.n_rows = self.n_empty = self.n_unscored = 0
        stakes = fit.policy.stakes if fit.policy else None
        self._value_column = (
            ValueColumn(stakes.value, stakes.benefit) if stakes and stakes.value else None
        )

    def batches(self, every_column: bool) -> Iterator[tuple[pa.Table, pd.DataFrame, Floats]]:
        """Yield each batch, with the predictors and `outputs` of its rows that hold something."""
        with progress(self.table.n_rows, "row") as advance:
            for batch in self.table.batches(None if every_column else self._needed + self._unused):
                frame = self.read(batch)
                outputs = self.outputs(frame)
                self._note(frame, np.isnan(outputs[:, 0]), len(batch) - len(frame))
                if self._drift and len(frame):
                    every = pd.concat([frame, *self._read_unused(filled(batch))], axis=1)
                    self._drift.add(every, outputs if self.fit.classes else None)
                yield batch, frame, outputs
                advance(len(batch))

    def refuse_if_broken(self, force: bool) -> None:
        """Once every batch has been read, refuse what is plainly broken, and warn of drift."""
        if faults := "; ".join(self.faults()):
            if not force:
                raise DataError(
                    f"The data look broken, so nothing was scored: {faults}. Mend them or, if "
                    "they are right, pass force=True."
                )
            warn(f"Scored although {faults}.")
        if (drift := self.drift) is None:
            return
        is_used = drift.index.isin([*self.fit.variables, *columns_needed(self.fit)])
        if names := drift.index[drift["drifted"] & (drift["broken"] == "") & is_used].tolist():
            warn(f"The data have drifted from the training rows in {listing(names)}. See check().")

    def read(self, batch: pa.Table) -> pd.DataFrame:
        return self.table.frame(filled(batch), self._needed)

    def outputs(self, frame: pd.DataFrame) -> Floats:
        """Return ``probabilities[row, class]``, or the predicted numbers in one column."""
        if self.fit.classes:
            return self.fit.predict_probabilities(frame).to_numpy()
        return self.fit.predict_numbers(frame).to_numpy()[:, None]

    def values(self, frame: pd.DataFrame) -> Floats | None:
        """Return what each row is worth, if the model's stakes name a column for that."""
        return self._value_column.read(frame) if self._value_column else None

    @cached_property
    def drift(self) -> pd.DataFrame | None:
        """The table of `drift`, once every batch has been read."""
        return self._drift.table() if self._drift and self.n_rows else None

    def faults(self) -> list[str]:
        """Say what is plainly wrong with the columns that matter."""
        faults = self._value_column.faults() if self._value_column else {}
        if self.drift is not None:
            faults |= {name: fault for name, fault in self.drift["broken"].items() if fault}
        return [f"{name} {fault}" for name, fault in faults.items()]

    def _read_unused(self, batch: pa.Table) -> list[pd.DataFrame]:
        """What is wrong with a column that the model does not use stops nothing."""
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            while self._unused:
                try:
                    return [self.table.frame(batch, self._unused)]
                except FileError:
                    self._unused = [name for name in self._unused if self._can_read(batch, name)]
        return []

    def _can_read(self, batch: pa.Table, name: str) -> bool:
        with suppress(FileError):
            return self.table.frame(batch, [name]) is not None
        return False

    def _note(self, frame: pd.DataFrame, is_unscored: Flags, n_empty: int) -> None:
        """Count a batch's unseen levels, and its rows without a score or a value."""
        schema, used = self.fit.schema, self.fit.variables_used
        with_levels = [at for at in used if schema.n_levels[at] or schema.predictors[at].expression]
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            schema.encode_predictors(scope := schema.open(frame), with_levels, "warn")
            self._causes["the row is empty"] += n_empty
            if is_unscored.any():
                self._note_causes(frame[is_unscored])
        self.n_rows, self.n_empty = self.n_rows + len(frame), self.n_empty + n_empty
        self.n_unscored += n_empty + int(is_unscored.sum())
        if self._value_column:
            self._value_column.add(frame)
        if self._unseen == "error":
            report_unseen(scope.novelties, "error")
        add_novelties(self._novelties, scope.novelties)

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
        if self._value_column:
            self._value_column.report()

    def _note_causes(self, rows: pd.DataFrame) -> None:
        x, _ = self.fit.schema.encode(rows, self.fit.variables_used)
        for name, is_lost in zip(self.fit.schema.names, np.isnan(x), strict=True):
            is_blank = (rows[name].isna() | (rows[name] == "")) if name in rows else False
            self._causes[f"{name} is missing"] += int(np.sum(is_lost & is_blank))
            other = "has a level that the model never saw" if name in rows else "has no value"
            self._causes[f"{name} {other}"] += int(np.sum(is_lost > is_blank))
        self._causes["the model gives no value"] += int(np.sum(~np.isnan(x).any(axis=0)))


def add_novelties(known: dict[str, Novelty], found: list[Novelty]) -> None:
    for new in {own.name: own for own in found}.values():
        old = known.get(new.name, Novelty(new.name, [], 0))
        values = list(dict.fromkeys(old.values + new.values))[:MOST_UNSEEN_LISTED]
        known[new.name] = Novelty(new.name, values, old.n_rows + new.n_rows)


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
