"""Tables that compare linear models, as R prints them."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.printing.coefficients import with_stars, zap_small
from rtree.printing.p_values import format_p_values
from rtree.rcompat.number_format import format_numbers, r_round

DIGITS = 5


class Anova(pd.DataFrame):
    """A data frame that prints as R's analysis of variance or deviance.

    Anything computed from it is an ordinary data frame.
    """

    _metadata: ClassVar[list[str]] = ["heading"]
    heading = ""

    @classmethod
    def of(cls, table: pd.DataFrame, *heading: str) -> Self:
        headed = cls(table)
        headed.heading = "".join(f"{line}\n" for line in heading)
        return headed

    def __repr__(self) -> str:
        if self.empty or not all(dtype.kind in "fiu" for dtype in self.dtypes):
            return super().__repr__()
        titles, columns = list(map(str, self.columns)), self.to_numpy(np.float64).T
        p_values = columns[-1] if titles[-1].startswith("Pr(") else np.empty(0)
        return self.heading + with_stars(list(map(_cells, titles, columns)), self, p_values)

    def _repr_html_(self) -> None:
        """A notebook shows the text, which has the heading."""


def _cells(title: str, values: Floats) -> list[str]:
    is_there = ~np.isnan(values)
    cells, values = np.full(len(values), "", dtype=object), values[is_there]
    if title.startswith("Pr("):
        cells[is_there] = format_p_values(values, DIGITS - 1)
        return list(cells)
    is_test = title in ("F", "F value")
    values = r_round(values, DIGITS - 1) if is_test else zap_small(values, DIGITS)
    cells[is_there] = format_numbers(values, DIGITS)
    return list(cells)
