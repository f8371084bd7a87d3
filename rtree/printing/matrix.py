"""A data frame that prints as R prints a matrix."""

import pandas as pd

from rtree.printing.tables import format_matrix


class Matrix(pd.DataFrame):
    """Numbers in R's layout, never cut short. Anything computed from it is an ordinary frame."""

    def __repr__(self) -> str:
        if self.empty or not all(dtype.kind in "fiu" for dtype in self.dtypes):
            return super().__repr__()
        return format_matrix(self, list(map(str, self.index)), list(map(str, self.columns)))
