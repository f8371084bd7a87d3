"""How a forest did on its training or test rows, as labelled tables."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Response
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.predictions import labelled_responses
from rtree.printing.forest import format_class_errors, format_squared_errors
from rtree.rcompat.sums import r_var
from rtree.trees.combination import vote_shares


class ErrorSummary(NamedTuple):
    """How a forest did on some labelled rows, with nothing about any one of them."""

    curves: Floats  # see `HeldOutResults.errors`
    confusion: Ints  # [actual, predicted]; empty for a regression
    variance: float  # of a numeric response


@dataclass(frozen=True, eq=False)
class Results:
    """Each table is made afresh, and is None if the forest lacks what it is made from."""

    response: Response | None
    by_row: HeldOutResults | None
    observed: Floats | None
    rows: ModelFrame | None
    centre: float
    norm_votes: bool
    is_test: bool
    saved_summary: ErrorSummary | None

    @cached_property
    def summary(self) -> ErrorSummary | None:
        if self.by_row is None or self.observed is None:
            return self.saved_summary
        n_classes, predicted = len(self._classes), self.by_row.predicted
        if not n_classes:
            variance = population_variance(self.observed, self.centre)
            return ErrorSummary(self.by_row.errors, np.zeros((0, 0), np.int64), variance)
        cells = (self.observed * n_classes + predicted)[~np.isnan(predicted)].astype(np.intp)
        counts = np.bincount(cells, minlength=n_classes**2).reshape(n_classes, -1)
        return ErrorSummary(self.by_row.errors, counts, math.nan)

    @property
    def index(self) -> pd.Index:
        """The rows' labels. A loaded forest has only their positions."""
        if self.rows is not None:
            return self.rows.index
        n_rows = 0 if self.by_row is None else len(self.by_row.times)
        return pd.RangeIndex(n_rows // 2 if self.response is None else n_rows)

    @property
    def y(self) -> pd.Series | None:
        return None if self.observed is None else self._labelled(self.observed)

    @property
    def predicted(self) -> pd.Series | None:
        return None if self.by_row is None else self._labelled(self.by_row.predicted)

    @property
    def times(self) -> pd.Series | None:
        if self.by_row is None:
            return None
        return pd.Series(self.by_row.times[: len(self.index)], self.index, np.int64, copy=True)

    @property
    def votes(self) -> pd.DataFrame | None:
        if self.by_row is None or self.by_row.votes.shape[1] == 0:
            return None
        counts = self.by_row.votes[: len(self.index)]
        columns = ["1", "2"] if self.response is None else self.response.dtype.categories
        values = vote_shares(counts) if self.norm_votes else counts.astype(np.int64)
        return pd.DataFrame(values, self.index, columns, copy=False)

    @property
    def curves(self) -> Floats | None:
        """The errors after each tree: see `HeldOutResults.errors`."""
        return None if self.summary is None else self.summary.curves

    @property
    def err_rate(self) -> pd.DataFrame | None:
        if self.curves is None or not self._classes:
            return None
        columns = ["Test" if self.is_test else "OOB", *self._classes]
        return pd.DataFrame(self.curves, tree_numbers(len(self.curves)), columns, copy=True)

    @property
    def confusion(self) -> pd.DataFrame | None:
        if self.summary is None or not self._classes:
            return None
        classes, counts = list(self._classes), self.summary.confusion
        table = pd.DataFrame(counts, classes, classes, copy=True)
        errors = 1 - vote_shares(counts).diagonal()
        table.insert(len(classes), "class.error", errors, allow_duplicates=True)
        return table

    @property
    def mse(self) -> pd.Series | None:
        if self.curves is None or self._classes:
            return None
        return pd.Series(self.curves[:, 0], tree_numbers(len(self.curves)), name="mse", copy=True)

    @property
    def rsq(self) -> pd.Series | None:
        if self.summary is None or (mse := self.mse) is None:
            return None
        return (1 - mse / (self.summary.variance or math.nan)).rename("rsq")

    def printed_lines(self) -> list[str]:
        if (rates := self.err_rate) is not None:
            return format_class_errors(rates.iat[-1, 0], self.confusion, self.is_test)
        if (mse := self.mse) is not None and (rsq := self.rsq) is not None:
            return format_squared_errors(mse.iat[-1], rsq.iat[-1], self.is_test)
        return []

    @property
    def _classes(self) -> tuple[str, ...]:
        return () if self.response is None else self.response.levels

    def _labelled(self, values: Floats) -> pd.Series | None:
        if self.response is None:
            return None
        return labelled_responses(values, self.response, self.index)


def population_variance(y: Floats, centre: float) -> float:
    """R parity: taking the training mean off first changes only the last bit."""
    return r_var(y - centre) * (len(y) - 1) / len(y)


def tree_numbers(ntree: int) -> pd.Index:
    return pd.RangeIndex(1, ntree + 1, name="tree")


def square_table(matrix: Floats | None, index: pd.Index, columns: pd.Index) -> pd.DataFrame | None:
    """Label a proximity matrix, which is too large to copy, without letting it be changed."""
    if matrix is None:
        return None
    view = matrix.view()
    view.flags.writeable = False
    return pd.DataFrame(view, index, columns, copy=False)
