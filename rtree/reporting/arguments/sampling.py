"""The rows that a report takes of a source: all of them, or a sample of whole customers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.columns.column import Column
from rtree.columns.levels import fold
from rtree.columns.source import Source
from rtree.frame.examples import stacked
from rtree.frame.identifiers import is_key_name
from rtree.resampling.forward import check_names_column
from rtree.sources.opening import is_source, open_source
from rtree.sources.sizes import Memory, read_memory
from rtree.sources.table import LazyTable

# The report needs several copies of its table, and gains little from more rows than this.
COPIES, MOST_ROWS = 4, 1_000_000
MOST_ROWS_OF_A_KEY = 120


class Sampled(NamedTuple):
    n_rows: int
    n_in_source: int
    key: str | None  # the column by whose values rows were drawn

    def sentence(self) -> str:
        whole = f", with all the rows of each {self.key} that was drawn" if self.key else ""
        return (
            f"This is a random sample of {self.n_rows:,} of the {self.n_in_source:,} rows{whole}."
        )


def rows_to_study(data: Any, group: Any, time: Any, memory: Memory) -> tuple[Any, Sampled | None]:
    limit = read_memory(memory)
    if not is_source(data):
        return data, None
    with open_source(data) as table:
        # Any column may show the customer, so all are read.
        if table.select(table.names, limit).fits:
            return table.whole(), None
        for argument, own in ("group", group), ("time", time):
            check_names_column(own, argument, Source(pd.DataFrame(columns=table.names)))
            if own is not None and not (isinstance(own, str) and own in table.names):
                raise ArgumentError(f"For a table that is sampled, {argument} must name a column.")
        share = min(limit / COPIES / table.n_bytes, MOST_ROWS / table.n_rows)
        rows = _drawn(table, share, key := group)
        if group is None and (key := _likeliest_key(rows)):
            rows = _drawn(table, share, key)
    if rows.empty:
        raise DataError(f"No row was drawn: {key or 'the table'} has too few values to sample by.")
    return rows, Sampled(len(rows), table.n_rows, key)


def _drawn(table: LazyTable, share: float, key: str | None) -> pd.DataFrame:
    """Keep the rows whose key, or else whose number, has a low hash."""
    parts = []
    for batch in table.numbered_batches():
        hashes = pd.util.hash_array(batch.index.to_numpy())
        if key is not None:
            column = Source(batch).read(key, as_levels=True)
            is_known = ~np.isnan(column.values)
            hashes[is_known] = _hashes(column._replace(values=column.values[is_known]))
        parts.append(batch[hashes < share * 2**64])
    return stacked(parts)


def _hashes(column: Column) -> Ints:
    if not column.has_levels:
        return pd.util.hash_array(column.values + 0.0)
    labels = np.array(list(map(fold, column.levels)), object)
    return pd.util.hash_array(labels)[column.values.astype(np.intp)]


def _likeliest_key(rows: pd.DataFrame) -> str | None:
    """Of the columns of text or whole numbers whose values recur a few times each, take one that is
    named like a key, or else has the most values. A wrong choice still gives a fair sample.
    """
    merits = {}
    for name, values in rows.select_dtypes(["string", "object", "category", "integer"]).items():
        counts = values.value_counts()
        if 1 < counts.max() <= MOST_ROWS_OF_A_KEY and counts.size > len(rows) / MOST_ROWS_OF_A_KEY:
            merits[str(name)] = is_key_name(str(name)), np.count_nonzero(counts)
    return max(merits, key=merits.__getitem__, default=None)
