"""pandas objects that print as R prints a matrix and a named vector."""

import pandas as pd

from rtree.printing.tables import format_matrix, format_named_vector


class Matrix(pd.DataFrame):
    """Numbers in R's layout, never cut short. Anything computed from it is an ordinary frame."""

    def __repr__(self) -> str:
        if self.empty or not all(dtype.kind in "fiu" for dtype in self.dtypes):
            return super().__repr__()
        return format_matrix(self, list(map(str, self.index)), list(map(str, self.columns)))


class NamedVector(pd.Series):
    """Numbers under their names. Anything computed from it is an ordinary Series."""

    def __repr__(self) -> str:
        if self.empty or self.dtype.kind not in "fiu":
            return super().__repr__()
        return format_named_vector(self, list(map(str, self.index)))
