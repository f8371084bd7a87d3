"""Sources that give their rows as Arrow batches. Each is run once, and its result kept."""

import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from rtree.base.errors import DataError, RtreeError
from rtree.base.threads import progress
from rtree.sources.arrow import has_extension_levels, to_pandas
from rtree.sources.table import CELLS_PER_BATCH, LazyTable
from rtree.sources.temporary import discard, writing_temporary_data

MOST_BYTES_HELD = 2**26


class QueryTable(LazyTable):
    """A second run might cost as much again, and give the rows in another order."""

    _result: IO[bytes] | None = None

    @abstractmethod
    def _run(self, rows_per_batch: int) -> Iterable[pa.Table | pa.RecordBatch]:
        """Yield the selected columns, in at least one batch."""

    def _count_rows(self) -> int:
        self._result = tempfile.SpooledTemporaryFile(min(self.memory, MOST_BYTES_HELD))  # noqa: SIM115
        writer, n_rows = None, 0
        with writing_temporary_data(), progress(0, "row") as advance:
            for batch in self._checked_run():
                self._schema, batch = batch.schema, _viewed(batch, _storable(batch.schema))
                writer = writer or pa.ipc.new_stream(self._result, batch.schema)
                writer.write(batch)
                n_rows += len(batch)
                advance(len(batch))
            self._result.flush()
        return n_rows

    def _checked_run(self) -> Iterator[pa.Table | pa.RecordBatch]:
        size = max(CELLS_PER_BATCH // max(len(self.selected), 1), 1)
        try:
            for batch in self._run(size):
                yield from (batch.slice(at, size) for at in range(0, len(batch) or 1, size))
        except RtreeError:
            raise
        except Exception as error:
            raise DataError(f"The data cannot be read: {error}") from error

    def batches(self) -> Iterator[pd.DataFrame]:
        held, n_cells = [], 0
        for batch in self._reader():  # A reader's own batches may be tiny.
            held.append(batch)
            if 2 * (n_cells := n_cells + len(batch) * batch.num_columns) >= CELLS_PER_BATCH:
                yield self._frame(pa.Table.from_batches(held))
                held, n_cells = [], 0
        if held:
            yield self._frame(pa.Table.from_batches(held))

    def whole(self) -> pd.DataFrame:
        return self._frame(self._reader().read_all())

    def close(self) -> None:
        if self._result is not None:
            discard(self._result)

    def _reader(self) -> pa.RecordBatchReader:
        assert self._result is not None
        self._result.seek(0)
        return pa.ipc.open_stream(self._result)

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        columns = enumerate(map(to_pandas, _viewed(table, self._schema).columns))
        return pd.DataFrame(dict(columns), copy=False).set_axis(table.column_names, axis="columns")


def _storable(schema: pa.Schema) -> pa.Schema:
    """Arrow's streams cannot read back a dictionary of intervals, only one of their ends."""
    for at, field in enumerate(schema):
        if has_extension_levels(kind := field.type):
            plain = pa.dictionary(kind.index_type, kind.value_type.storage_type, kind.ordered)
            schema = schema.set(at, field.with_type(plain))
    return schema


def _viewed(table: pa.Table | pa.RecordBatch, schema: pa.Schema) -> pa.Table | pa.RecordBatch:
    if table.schema == schema:
        return table
    batches = [
        pa.record_batch(list(map(pa.Array.view, batch.columns, schema.types)), schema)
        for batch in pa.table(table).to_batches()
    ]
    return pa.Table.from_batches(batches, schema)


class ArrowStream(QueryTable):
    is_read_once = True

    def __init__(self, reader: pa.RecordBatchReader) -> None:
        self._stream, self.names = reader, reader.schema.names

    def _run(self, rows_per_batch: int) -> Iterator[pa.RecordBatch]:
        is_empty = True
        for batch in self._stream:
            is_empty = False
            yield batch.select([at for at, name in enumerate(self.names) if name in self.selected])
        if is_empty:
            raise DataError(
                "The Arrow reader gave no rows. It can be read only once: open another one."
            )


class DuckDBRelation(QueryTable):
    def __init__(self, relation: Any) -> None:
        self._relation, self.names = relation, relation.columns

    def _run(self, rows_per_batch: int) -> Iterator[pa.Table | pa.RecordBatch]:
        quoted = ", ".join('"' + name.replace('"', '""') + '"' for name in self.selected)
        reader = pa.RecordBatchReader.from_stream(self._relation.project(quoted))
        yield reader.schema.empty_table()
        yield from reader


class PolarsQuery(QueryTable):
    def __init__(self, query: Any) -> None:
        self._query, self.names = query, query.collect_schema().names()

    def _run(self, rows_per_batch: int) -> Iterator[pa.Table]:
        import polars as pl

        # By position, since polars reads a name such as "*" as a pattern.
        query = self._query.select(pl.nth([self.names.index(name) for name in self.selected]))
        query = query.cast({pl.Categorical: pl.String})
        yield query.clear().collect().to_arrow()
        yield from (batch.to_arrow() for batch in query.collect_batches(chunk_size=rows_per_batch))

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        frame = super()._frame(table)
        # As in a polars DataFrame, an Enum is an unordered factor.
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.as_unordered()
        return frame
