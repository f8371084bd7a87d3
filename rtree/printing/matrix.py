"""pandas objects that print as R prints a matrix, a named vector and a tree's rules."""

from typing import cast

import pandas as pd

from rtree.printing.tables import format_matrix, format_named_vector, format_text_matrix
from rtree.rcompat.number_format import format_numbers


class Matrix(pd.DataFrame):
    """Numbers in R's layout, never cut short. Anything computed from it is an ordinary frame."""

    def __repr__(self) -> str:
        if self.empty or not all(dtype.kind in "fiu" for dtype in self.dtypes):
            return super().__repr__()
        return format_matrix(self, list(map(str, self.index)), list(map(str, self.columns)))


class Frame(pd.DataFrame):
    """Text and numbers in R's layout. Anything computed from it is an ordinary frame."""

    def __repr__(self) -> str:
        columns = [
            format_numbers(own) if own.dtype.kind in "fiu" else list(map(str, own))
            for _, own in self.items()
        ]
        return format_text_matrix(columns, list(map(str, self.index)), list(map(str, self.columns)))


class NamedVector(pd.Series):
    """Numbers under their names. Anything computed from it is an ordinary Series."""

    def __repr__(self) -> str:
        if self.empty or self.dtype.kind not in "fiu":
            return super().__repr__()
        return format_named_vector(self, list(map(str, self.index)))


class RuleTable(pd.DataFrame):
    """A table of rules that shows whole, sorted or filtered too. pandas would cut them short."""

    @property
    def _constructor(self) -> type["RuleTable"]:
        return RuleTable

    def _lists_leaves(self) -> bool:
        """Say whether it still has one row per leaf. Joined to data, it is too long to show all."""
        is_by_node = self.index.name == "node" and self.index.is_unique
        return is_by_node and len(self) > 0 and self.shape[1] > 1 and self.columns[-1] == "rule"

    def __repr__(self) -> str:
        if not self._lists_leaves():
            with pd.option_context("display.max_colwidth", None):
                return super().__repr__()
        heading, *lines = self.iloc[:, :-1].to_string().splitlines()
        rules = [""] * (len(lines) - len(self)) + self.iloc[:, -1].tolist()
        rows = (f"{line}  {rule}".rstrip() for line, rule in zip(lines, rules, strict=True))
        return "\n".join([f"{heading}  rule", *rows])

    def _repr_html_(self) -> str | None:
        # Without MathJax, a name with dollar signs stays text.
        with pd.option_context("display.html.use_mathjax", False, "display.max_colwidth", None):
            if not self._lists_leaves():
                return cast(str | None, super()._repr_html_())
            table = self.to_html(classes="rtree-rules", border=0)
        return f"<style>.rtree-rules tr > :last-child {{ text-align: left }}</style>\n{table}"
