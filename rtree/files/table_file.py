"""A table in a file of any format, read a batch of rows at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from rtree.base.arrays import Ints
from rtree.base.threads import spans

# A batch's last column, which no file can name: each row's place among the rows of data.
ROW = "\0row"
EMPTY = np.iinfo(np.int64).max  # the place of a row that holds nothing
ROWS_IN_MEMORY = 2**18


class TableFile(ABC):
    """A batch holds the cells as the file does, under `names`, and then `ROW`.

    `frame` and `typed` take any rows of any batches, and give each what the whole file would.
    """

    headers: list[str]  # as the file spells them
    names: list[str]  # as the model does
    n_rows: int
    # For a CSV file that copies this one.
    sep = ","
    dec = "."

    @abstractmethod
    def batches(self, names: Collection[str] | None = None) -> Iterator[pa.Table]:
        """Yield at least one batch. With `names`, other columns may be left out."""

    @abstractmethod
    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        """Return some columns, in the types that the model expects."""

    def typed(self, batch: pa.Table) -> list[pa.ChunkedArray]:
        """Return the columns for a format that has types, which are the same in every batch."""
        return batch.columns[:-1]


class TableInMemory(TableFile):
    """A frame that stands for a file. Its batches hold only the places of their rows."""

    def __init__(self, data: pd.DataFrame) -> None:
        self.data, self.n_rows = data, len(data)
        self.headers = self.names = list(map(str, data.columns))

    def batches(self, names: Collection[str] | None = None) -> Iterator[pa.Table]:
        for span in spans(self.n_rows, ROWS_IN_MEMORY) or [range(0)]:
            yield pa.table({ROW: np.arange(span.start, span.stop)})

    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        columns = [at for at, name in enumerate(self.names) if name in names]
        return self.data.iloc[places(batch), columns].rename(columns=str).reset_index(drop=True)


def places(batch: pa.Table) -> Ints:
    return batch[ROW].to_numpy()
