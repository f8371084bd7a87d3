"""A table in a file of any format, read a batch of rows at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from rtree.base.arrays import Ints
from rtree.base.errors import FileError
from rtree.base.threads import spans
from rtree.sources.table import changed

# A batch's last column, which no file can name: each row's place among the rows of data.
ROW = "\0row"
EMPTY = np.iinfo(np.int64).max  # the place of a row that holds nothing
ROWS_IN_MEMORY = 2**18


class Version(NamedTuple):
    """What tells whether a file, or a folder's files, have been written to."""

    path: Path
    state: list[tuple[int, int, int]]

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            files = sorted(path.rglob("[!._]*")) if path.is_dir() else [path]
            found = [file.stat() for file in files if file.is_file()]
        except OSError:
            found = []
        return cls(path, [(own.st_ino, own.st_size, own.st_mtime_ns) for own in found])


class TableFile(ABC):
    """A batch holds the cells as the file does, under `names`, and then `ROW`.

    `frame` and `typed` take any rows of any batches, and give each what the whole file would.
    """

    headers: list[str]  # as the file spells them
    names: list[str]  # as the model does
    n_rows: int
    version: Version | None = None  # when it was opened, if it is read again
    # For a CSV file that copies this one.
    sep = ","
    dec = "."

    def batches(self, names: Collection[str] | None = None) -> Iterator[pa.Table]:
        """Yield at least one batch. With `names`, other columns may be left out."""
        try:
            yield from self._batches(names)
        except FileError:
            self._check_unchanged()
            raise
        self._check_unchanged()

    def batches_to_hold(self, names: Collection[str] | None = None) -> Iterator[pa.Table]:
        """Yield `batches` for a caller that keeps them all."""
        return self.batches(names)

    def _check_unchanged(self) -> None:
        if self.version and Version.of(self.version.path) != self.version:
            raise changed(str(self.version.path))

    @abstractmethod
    def _batches(self, names: Collection[str] | None) -> Iterator[pa.Table]: ...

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

    def _batches(self, names: Collection[str] | None) -> Iterator[pa.Table]:
        for span in spans(self.n_rows, ROWS_IN_MEMORY) or [range(0)]:
            yield pa.table({ROW: np.arange(span.start, span.stop)})

    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        columns = [at for at, name in enumerate(self.names) if name in names]
        return self.data.iloc[places(batch), columns].rename(columns=str).reset_index(drop=True)


def places(batch: pa.Table) -> Ints:
    return batch[ROW].to_numpy()


def filled(batch: pa.Table) -> pa.Table:
    is_filled = places(batch) != EMPTY
    return batch if is_filled.all() else batch.filter(is_filled)
