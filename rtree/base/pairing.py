"""Inputs that describe the same rows are paired by label, or not at all."""

from collections.abc import Mapping

import pandas as pd

from rtree.base.errors import DataError


def row_labels(value: object) -> pd.Index | None:
    """Return the index of a Series or data frame. Other vectors and tables have no labels."""
    return value.index if isinstance(value, pd.Series | pd.DataFrame) else None


def name_of(vector: object, default: str) -> str:
    name = getattr(vector, "name", None)
    return name if isinstance(name, str) and name else default


def check_same_rows(indexes: Mapping[str, pd.Index | None]) -> None:
    """Refuse inputs, given by name, whose row labels differ. None pairs by position.

    Aligning them would be no safer than ignoring the labels: a reset index looks like any other.
    """
    labelled = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in labelled[1:]:
        first, first_index = labelled[0]
        if not index.equals(first_index):
            raise DataError(
                f"{first} and {name} have different indexes, so their rows may not correspond. "
                f"To match by label, pass {name}.loc[{first}.index]; "
                f"to match by position, {name}.to_numpy()."
            )
