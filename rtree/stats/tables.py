"""R's `table`: counts as pandas objects that print as R does."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError, LimitError
from rtree.base.limits import MAX_CELLS
from rtree.base.pairing import check_same_rows, row_labels
from rtree.columns.coercion import as_factor
from rtree.columns.column import Scalar, as_array, read_column
from rtree.printing.tables import format_named_texts, format_text_matrix
from rtree.rcompat.labels import label_of


class Counts(pd.Series):
    """A one-way table. Anything computed from it is an ordinary Series."""

    def __repr__(self) -> str:
        if self.empty:
            return "< table of extent 0 >"
        return f"{self.index.name or ''}\n{format_named_texts(_cells(self), _labels(self.index))}"


class CrossTable(pd.DataFrame):
    """A table of two or more ways. Anything computed from it is an ordinary DataFrame."""

    def __repr__(self) -> str:
        if self.empty:
            return f"< table of extent {self.shape[0]} x {self.shape[1]} >"
        if self.columns.nlevels == 1:
            return _two_way(self, self.columns)
        width = len(self.columns.unique(level=-1))
        pages = []
        for first in range(0, self.shape[1], width):
            page = self.iloc[:, first : first + width]
            outer = zip(self.columns.names[-2::-1], page.columns[0][-2::-1], strict=True)
            heading = ", ".join(f"{name or ''} = {_labels([value])[0]}" for name, value in outer)
            pages.append(f", , {heading}\n\n{_two_way(page, page.columns.get_level_values(-1))}\n")
        return "\n".join(pages)


@checked
def table(
    *vectors: Any,
    useNA: Literal["no", "ifany", "always"] = "no",
    dnn: Sequence[str] | None = None,
) -> Counts | CrossTable:
    """Count each level of a vector, or each combination of the levels of several.

    Args:
        vectors: Vectors of one length, or one data frame or dict of them. Series must have the same
            index. The first gives the rows and the second the columns; further ones are outer
            levels of the columns.
        useNA: Whether missing values get a row or column of their own.
        dnn: A title for each vector. By default, the names of Series are used if they differ.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.table(iris["Species"], iris["Petal.Width"] > 1.6, dnn=["species", "wide"])
                wide
    species      FALSE TRUE
      setosa        50    0
      versicolor    48    2
      virginica      4   46
    """
    check_choice("useNA", useNA, ("no", "ifany", "always"))
    titles = [getattr(vector, "name", None) for vector in vectors]
    if len(vectors) == 1 and isinstance(vectors[0], pd.DataFrame | dict):
        titles = list(vectors[0])
        vectors = tuple(vector for _, vector in vectors[0].items())
    if dnn is not None:
        titles = [dnn] if isinstance(dnn, str) else list(dnn)
    elif len(set(titles)) < len(titles):
        titles = [None] * len(titles)
    if not vectors or len(titles) != len(vectors):
        raise ArgumentError("table() needs at least one vector, and one title in dnn for each.")

    codes, axes = zip(*map(_coded, vectors, titles, [useNA] * len(vectors)), strict=True)
    if len(set(map(len, codes))) > 1:
        raise ArgumentError(
            f"table() needs vectors of one length, but got {list(map(len, codes))}. "
            "Check that the predictions and the labels are for the same rows."
        )
    check_same_rows({f"vector{at}": row_labels(vector) for at, vector in enumerate(vectors, 1)})
    shape = tuple(map(len, axes))
    if math.prod(shape) > MAX_CELLS:
        raise LimitError(
            f"The table would have {math.prod(shape):,} cells; the limit is {MAX_CELLS:,}. "
            "Group numbers into classes first."
        )
    complete = np.all([own >= 0 for own in codes], axis=0)
    cells = np.zeros(np.count_nonzero(complete), dtype=np.intp)
    # Rows vary slowest; among the columns, the second vector varies fastest.
    for way in (0, *range(len(shape) - 1, 0, -1)):
        cells = cells * shape[way] + codes[way][complete]
    counts = np.bincount(cells, minlength=math.prod(shape))
    if len(axes) == 1:
        return Counts(counts, index=axes[0])
    columns = axes[1] if len(axes) == 2 else pd.MultiIndex.from_product(axes[:0:-1])
    return CrossTable(counts.reshape(shape[0], len(columns)), index=axes[0], columns=columns)


def _coded(vector: Any, title: Any, use_na: str) -> tuple[Ints, pd.Index]:
    name = str(title or "a vector of table()")
    column = read_column(as_array(vector, name), name)
    if column.kind != "factor":
        column = as_factor(column, name)
    labels: list[Any] = list(column.originals or column.levels)
    if not all(isinstance(label, Scalar) for label in labels):
        labels = list(column.levels)
    missing, missing_code = np.isnan(column.values), -1
    if use_na == "always" or (use_na == "ifany" and missing.any()):
        missing_code = len(labels)
        labels.append(None)
    return np.where(missing, missing_code, column.values).astype(np.intp), pd.Index(
        labels, name=title
    )


def _labels(values: Any) -> list[str]:
    return ["<NA>" if pd.isna(value) else label_of(value) for value in values]


def _two_way(counts: pd.DataFrame, columns: pd.Index) -> str:
    titles = (str(counts.index.name or ""), str(columns.name or ""))
    cells = [_cells(column) for column in counts.to_numpy().T]
    return format_text_matrix(cells, _labels(counts.index), _labels(columns), titles=titles)


def _cells(counts: Any) -> list[str]:
    return list(map(str, counts.tolist()))
