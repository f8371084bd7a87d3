"""pandas objects that print as R prints a matrix, a named vector and a tree's rules."""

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


class RuleTable(pd.DataFrame):
    """A table whose last column, `rule`, prints whole. pandas would cut it at 50 characters."""

    def __repr__(self) -> str:
        if self.empty or self.columns[-1] != "rule":
            return super().__repr__()
        heading, *lines = self.iloc[:, :-1].to_string().splitlines()
        rules = [""] * (len(lines) - len(self)) + self["rule"].tolist()
        rows = (f"{line}  {rule}".rstrip() for line, rule in zip(lines, rules, strict=True))
        return "\n".join([f"{heading}  rule", *rows])
