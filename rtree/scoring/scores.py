"""A table's rows with a model's scores, in the table's order or ranked."""

from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from rtree.base.arguments import check_count
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.base.messages import listing
from rtree.base.threads import progress
from rtree.files.cells.header import unique_names
from rtree.files.table_file import EMPTY, TableFile, places
from rtree.frame.schema import Unseen
from rtree.models.fit import Fit
from rtree.scoring.columns import FLAG, AddedColumns, number_formats
from rtree.scoring.inputs import (
    Inputs,
    check_tells_rows_apart,
)
from rtree.scoring.ordering import highest_first

N_REASONS, MOST_REASONS = 3, 100


class Scores:
    """One pass over a table. A model with a policy, or a `top`, makes it a call list.

    `positive` is the class by which to rank. `force` scores a table that is plainly broken.
    """

    def __init__(
        self,
        fit: Fit,
        table: TableFile,
        *,
        top: int | Literal["all"] | None = None,
        positive: object = None,
        reasons: int | None = None,
        unseen: Unseen = "warn",
        force: bool = False,
    ) -> None:
        stakes = fit.policy.stakes if fit.policy else None
        is_call_list = top is not None or fit.policy is not None
        if top is None:
            self.top = stakes.capacity if stakes else None
        else:
            self.top = None if top == "all" else check_count("top", top, 1)
        n_reasons = (
            N_REASONS * is_call_list
            if reasons is None
            else check_count("reasons", reasons, 0, MOST_REASONS)
        )
        event = event_of(fit, positive) if is_call_list or positive is not None else None
        check_tells_rows_apart(fit, is_sorting=event is not None)
        self.inputs = Inputs(fit, table, unseen)
        self.added = AddedColumns(self.inputs, event, is_call_list, n_reasons)
        self.most_rows, self._force = min(self.top or table.n_rows, table.n_rows), force
        self.n_rows = self.n_flagged = 0  # so far
        self.number_formats: dict[str, str] = {}

    def batches(self, folder: Path | None = None) -> Iterator[tuple[pa.Table, pd.DataFrame]]:
        """Yield rows, and the columns to add to those that are not empty.

        A long ranking is sorted in `folder`.
        """
        if self.added.event is None:
            for batch, frame, outputs in self._read():
                self.n_rows += len(batch)
                yield batch, self.added.columns(frame, outputs)
            return
        ranked = highest_first(self._with_priorities(), self.top, folder)
        first = next(ranked)  # Every row has now been read, under a progress bar of its own.
        with progress(self.most_rows, "row") as advance:
            for batch in chain([first], ranked):
                frame = self.inputs.read(batch)
                added = self.added.columns(frame, self.inputs.outputs(frame))
                yield batch, added
                self.n_rows += len(batch)
                self.n_flagged += int(added[FLAG].sum()) if FLAG in added else 0
                advance(len(batch))

    def tables(self, are_typed: bool, folder: Path | None = None) -> Iterator[pa.Table]:
        """Yield the file's columns with the added ones. Those may be typed, or as in the file."""
        table = self.inputs.table
        for batch, added in self.batches(folder):
            is_empty = places(batch) == EMPTY
            rows = pa.array(np.cumsum(~is_empty) - 1, mask=is_empty)
            new = [_as_arrow(added[name], self.inputs.fit) for name in added]
            columns = table.typed(batch) if are_typed else batch.columns[:-1]
            columns += [own.take(rows) for own in new] if is_empty.any() else new
            names, order = self.layout(list(added))
            yield pa.table(columns, names).select(order)

    def layout(self, added: list[str]) -> tuple[list[str], list[int]]:
        """Name the table's columns and then the added ones, and say in which order they go.

        What a caller needs comes before the first predictor, and so after the customer's name.
        """
        table, fit = self.inputs.table, self.inputs.fit
        names, n_own = unique_names([*table.headers, *added]), len(table.headers)
        self.number_formats |= number_formats(names[n_own:])
        leading = list(takewhile(lambda name: name not in fit.schema.inputs, table.names))
        at = len(leading) if fit.policy else n_own
        return names, [*range(at), *range(n_own, len(names)), *range(at, n_own)]

    def describe(self) -> str:
        """Say what else there is to know of the rows that were given."""
        flagged = f" ({self.n_flagged:,} flagged)" if self.added.is_call_list else ""
        if self.top is not None and self.n_rows < self.inputs.n_rows:
            return f", the best of {self.inputs.n_rows:,}{flagged}"
        n_unscored = self.inputs.n_unscored - self.inputs.n_empty * self.added.is_call_list
        return (f", {n_unscored:,} of them without a score" if n_unscored else "") + flagged

    def _read(self) -> Iterator[tuple[pa.Table, pd.DataFrame, Floats]]:
        yield from self.inputs.batches(every_column=True)
        self.inputs.refuse_if_broken(self._force)

    def _with_priorities(self) -> Iterator[tuple[pa.Table, Floats]]:
        for batch, frame, outputs in self._read():
            is_filled, priorities = places(batch) != EMPTY, np.full(len(batch), np.nan)
            priorities[is_filled] = self.added.priorities(frame, outputs)
            if self.added.is_call_list and not is_filled.all():  # An empty row is nobody to call.
                batch, priorities = batch.filter(is_filled), priorities[is_filled]
            yield batch, priorities


def event_of(fit: Fit, positive: object) -> int:
    if not fit.classes:
        raise ArgumentError(f"Only a classifier ranks rows, and {fit.response.name} holds numbers.")
    if fit.policy is None:
        event = fit.default_event if positive is None else fit.response.code(positive)
        if event is None:
            raise ArgumentError(
                f"The model does not say which of {listing(fit.classes)} is the event. "
                "Name it with positive=."
            )
        return event
    if positive is not None and fit.response.code(positive) != fit.policy.event:
        raise ArgumentError(
            f"The model's cutoff and stakes are for {fit.classes[fit.policy.event]!r}, so it "
            f"cannot rank rows by {positive!r}."
        )
    return fit.policy.event


def _as_arrow(values: pd.Series, fit: Fit) -> Any:
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return pa.array(
            values, pa.large_string() if values.dtype == object else None, from_pandas=True
        )
    classes = (
        fit.response.scalars if len(set(map(type, fit.response.scalars))) == 1 else fit.classes
    )
    codes = values.cat.codes.to_numpy()
    return pa.array(classes).take(pa.array(codes, mask=codes < 0))
