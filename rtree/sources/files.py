"""A path to Parquet, CSV or a workbook."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from rtree.files.atomic import PathLike
from rtree.files.expected import expected_by
from rtree.files.reading import open_table
from rtree.files.table_file import ROW, TableFile, filled
from rtree.sources.table import LazyTable


class FileSource(LazyTable):
    """An open file as a source of rows. Closing it closes the `stack`, if it has one."""

    def __init__(self, file: TableFile, stack: ExitStack | None = None) -> None:
        self._file, self._stack, self.names = file, stack or ExitStack(), file.names

    @classmethod
    def open(cls, path: PathLike, like: Any) -> Self:
        stack = ExitStack()
        return cls(stack.enter_context(open_table(path, expected_by(like))), stack)

    def _count_rows(self) -> int:
        return self._file.n_rows

    def batches(self) -> Iterator[pd.DataFrame]:
        batches = self._file.batches(self.selected)
        return (self._file.frame(self._cells(batch), self.selected) for batch in batches)

    def whole(self) -> pd.DataFrame:
        batches = self._file.batches_to_hold(self.selected)
        return self._file.frame(pa.concat_tables(map(self._cells, batches)), self.selected)

    def close(self) -> None:
        self._stack.close()

    def _cells(self, batch: pa.Table) -> pa.Table:
        wanted = {*self.selected, ROW}
        return filled(batch.select([name for name in batch.column_names if name in wanted]))
