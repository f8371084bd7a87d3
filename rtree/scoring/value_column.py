"""The column that says what each row is worth. It sets every gain, predictor or not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import warn
from rtree.base.messages import counted
from rtree.columns.coercion import conform
from rtree.columns.source import Source

FEWEST_ROWS = 30
# The unit has changed if most rows exceed the usual mean by the first factor, or their mean falls
# short of it by the second. One huge customer, or many small ones, can do neither.
TOO_LARGE, TOO_SMALL = 10, 30


@dataclass
class ValueColumn:
    name: str
    usual: float | None  # the mean in training, which stands in where a row has no value
    n_known: int = 0
    n_missing: int = 0
    n_large: int = 0
    total: float = 0.0

    def read(self, frame: pd.DataFrame) -> Floats:
        return conform(Source(frame).read(self.name), "numeric", self.name, "double").values

    def add(self, frame: pd.DataFrame) -> None:
        values = self.read(frame)
        known = values[np.isfinite(values)]
        self.n_known += len(known)
        self.n_missing += len(values) - len(known)
        self.n_large += int(np.count_nonzero(known > TOO_LARGE * (self.usual or np.inf)))
        self.total += float(known.sum())

    def faults(self) -> dict[str, str]:
        if self.n_known < FEWEST_ROWS or not self.usual or self.usual < 0:
            return {}
        mean = self.total / self.n_known
        if self.n_large <= self.n_known / 2 and mean >= self.usual / TOO_SMALL:
            return {}
        return {self.name: f"averages {mean:,.2f}, against {self.usual:,.2f} in training"}

    def report(self) -> None:
        if self.n_missing:
            warn(
                f"{self.name} is missing in {counted(self.n_missing, 'row')}. Their gain is that "
                "of a row of average worth."
            )
