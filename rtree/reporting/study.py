"""The rows and columns that a report works on, checked and split into parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.folds.engine import Resample
from rtree.frame.decoding import decoded
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Predictor, Response
from rtree.models.attribution import outcome_name
from rtree.rcompat.labels import quote_name
from rtree.reporting.screening.findings import Finding
from rtree.reporting.validation import (
    PARTS,
    TEST,
    Validation,
)


@dataclass(frozen=True, eq=False)
class Study:
    rows: ModelFrame
    event: int
    # The rows of one customer, and copies of one row, share a group.
    groups: Ints
    # Each row's position in PARTS.
    parts: Ints
    # What tunes, calibrates and chooses. See `Split`.
    resamples: list[Resample]
    validation: Validation
    # False for the rows of a second table.
    is_own: Flags
    # By row, if they were given: the period from 0, or -1 if it is missing, and the value.
    periods: Ints | None
    values: Floats | None
    findings: list[Finding]
    # Whether customers were found to have several rows.
    has_repeats: bool
    # The predictors whose levels the page must not show, and every level that it must not.
    private: frozenset[str]
    private_levels: frozenset[str]
    # The likely leaks that the models use, and those that they do not.
    kept_leaks: list[str]
    dropped_leaks: list[str]
    # The same rows with the dropped leaks among the predictors.
    rows_with_leaks: ModelFrame | None

    @property
    def response(self) -> Response:
        assert self.rows.schema.response is not None
        return self.rows.schema.response

    @property
    def event_name(self) -> str:
        return outcome_name(self.response, self.event)

    @property
    def formula(self) -> str:
        """The formula for a table from `labelled`."""
        return f"{quote_name(self.response.name)} ~ ."

    @cached_property
    def events(self) -> Flags:
        return np.asarray(self.rows.y == self.event)

    @cached_property
    def held_out(self) -> Ints:
        """The positions of the rows that the resamples hold out, one resample after another."""
        return np.concatenate([np.flatnonzero(own.held_out) for own in self.resamples])

    def varies(self, rows: Flags) -> bool:
        """Say whether any predictor differs among some rows, if only by being missing."""
        return any(len(pd.unique(own[rows])) > 1 for own in self.rows.x)

    def describe_validation(self) -> list[str]:
        n_rows = {part: int(self.within(part).sum()) for part in PARTS}
        return list(self.validation.sentences(n_rows, self.has_repeats))

    def within(self, part: str) -> Flags:
        return np.asarray(self.parts == PARTS.index(part))

    def is_event(self, part: str) -> Flags:
        return self.events[self.within(part)]

    def groups_in(self, part: str) -> Ints:
        return self.groups[self.within(part)]

    def clusters(self, rows: Ints | slice = slice(None)) -> Ints | None:
        """Number the groups of some test rows, or return None if each row is one of its own."""
        codes, distinct = pd.factorize(self.groups_in(TEST)[rows])
        return codes if len(distinct) < len(codes) else None

    def n_groups(self) -> int:
        return len(pd.unique(self.groups))

    def fewest_tested(self) -> int:
        """Return how many different customers the smaller class has among the test rows."""
        groups, is_event = self.groups_in(TEST), self.is_event(TEST)
        return min(len(pd.unique(groups[each])) for each in (is_event, ~is_event))

    def x(self, part: str) -> Floats:
        return self.rows.x[:, self.within(part)]

    def labelled(self, rows: str | Flags) -> pd.DataFrame:
        """Return the predictors and outcome of a part, or of any rows, as a table."""
        rows = self.within(rows) if isinstance(rows, str) else rows
        return self.table(self.rows.schema.predictors, self.rows.x[:, rows], self.rows.y[rows])

    def table(self, predictors: Sequence[Predictor], x: Any, y: Floats) -> pd.DataFrame:
        """Turn coded rows back into columns."""
        columns = {p.name: decoded(p, row) for p, row in zip(predictors, x, strict=True)}
        classes = pd.Categorical.from_codes(y.astype(np.int8), dtype=self.response.dtype)
        return pd.DataFrame(columns | {self.response.name: classes})
