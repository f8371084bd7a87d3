"""Parquet files, and folders of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet

from rtree.base.errors import ArgumentError, FileError, LimitError
from rtree.base.messages import suggest
from rtree.files.expected import Expected
from rtree.files.spelling import BYTES_PER_BATCH, as_series, as_text, decoded_size
from rtree.files.table_file import ROW, TableFile

CELLS_PER_BATCH = 2**21
DIGITS_OF_A_DOUBLE = 15
# A file stores a repeated text once. Read whole, it may grow by this, and by this for each cell.
MAX_REPEATED_BYTES, MAX_REPEATED_BYTES_PER_CELL = 2**29, 256
# Until pandas first converts a period, Arrow reads its periods and intervals as bare numbers.
pa.array(pd.PeriodIndex([], freq="D"))


class ParquetFile(TableFile):
    def __init__(self, path: Path, classes: Mapping[str, str] | None, expected: Expected) -> None:
        self._path, self._expected = path, expected
        with self._reading():
            self._dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
            _check_same_columns(self._dataset)
            self.n_rows = self._dataset.count_rows()
        self.headers = [n for n in self._dataset.schema.names if not n.startswith("__index_level_")]
        self.names = expected.names(self.headers)
        self._as_text = set()
        for header, kind in (classes or {}).items():
            if header not in self.headers:
                hint = suggest(str(header), self.headers)
                raise ArgumentError(f"The file has no column {header!r}.{hint}")
            if kind != "character":
                raise ArgumentError('A Parquet file has its types. Only "character" changes one.')
            self._as_text.add(self.names[self.headers.index(header)])

    def _batches(self, names: Collection[str] | None) -> Iterator[pa.Table]:
        wanted = set(names or self.names)
        read = {h: n for h, n in zip(self.headers, self.names, strict=True) if n in wanted}
        schema, start = pa.schema(map(self._dataset.schema.field, read)), 0
        with self._reading():
            for batch in self._read(schema) if self.n_rows else [schema.empty_table()]:
                rows = np.arange(start, start := start + len(batch))
                yield pa.table([*batch.columns, rows], [*read.values(), ROW])

    def _read(self, schema: pa.Schema) -> Iterator[pa.Table]:
        """The dataset's own scanner would read whole row groups, and far ahead."""
        size = max(CELLS_PER_BATCH // max(len(schema), 1), 1)
        held: list[pa.Table] = []  # since a folder's files may be tiny
        names, n_held, n_bytes = schema.names, 0, 0
        for part in self._dataset.get_fragments():
            keys = pyarrow.dataset.get_partition_keys(part.partition_expression)
            with _open(part.path) as file:
                stored = set(part.physical_schema.names)
                own = [name for name in names if name in stored]
                n_rows = min(size, _rows_per_batch(part.path, file.metadata, own))
                for batch in file.iter_batches(n_rows, columns=own):
                    columns = [
                        batch[name] if name in stored else pa.repeat(keys.get(name), len(batch))
                        for name in names
                    ]
                    held.append(pa.table(columns, names).cast(schema))
                    n_held, n_bytes = n_held + len(batch), n_bytes + decoded_size(held[-1])
                    if 2 * n_held >= size or 2 * n_bytes >= BYTES_PER_BATCH:
                        yield pa.concat_tables(held)
                        held, n_held, n_bytes = [], 0, 0
        yield from [pa.concat_tables(held)] if held else []

    def batches_to_hold(self, names: Collection[str] | None = None) -> Iterator[pa.Table]:
        with self._reading():
            groups = [own for part in self._dataset.get_fragments() for own in part.row_groups]
        allowed = MAX_REPEATED_BYTES + sum(group.total_byte_size for group in groups)
        for batch in self.batches(names):
            sizes = {
                name: decoded_size(batch.select([name])) if name in self._as_text else own.nbytes
                for name, own in zip(batch.column_names[:-1], batch.columns, strict=False)
            }
            allowed += MAX_REPEATED_BYTES_PER_CELL * len(batch) * len(sizes) - sum(sizes.values())
            if allowed < 0:
                raise LimitError(
                    f"The column {max(sizes, key=sizes.__getitem__)!r} of {self._path} repeats "
                    f"long text, which would take over {MAX_REPEATED_BYTES:,} bytes more than the "
                    "file stores. Leave it out, or store it as a Categorical."
                )
            yield batch

    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        columns = {}
        for name in names:
            column = as_text(batch[name]) if name in self._as_text else batch[name]
            if pa.types.is_decimal(column.type):
                column = _from_decimals(column)
            columns[name] = as_series(column)
        return self._expected.adapted(pd.DataFrame(columns, pd.RangeIndex(len(batch)), copy=False))

    def whole(self) -> pd.DataFrame:
        return self.frame(pa.concat_tables(self.batches_to_hold()), self.names)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise FileError(f"Cannot read {self._path}: No such file or directory.") from error
        except (OSError, pa.ArrowException) as error:
            raise FileError(f"Cannot read {self._path}: {error}") from error


def _open(path: str, **options: Any) -> pyarrow.parquet.ParquetFile:
    return pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**18, **options)


def _rows_per_batch(path: str, metadata: pyarrow.parquet.FileMetaData, names: list[str]) -> int:
    """Return how many rows surely fit a batch, though each may repeat its column's longest text."""
    texts = [
        at
        for at, own in enumerate(metadata.schema)
        if own.physical_type == "BYTE_ARRAY" and own.path in names
    ]
    widest = 1
    with _open(path, metadata=metadata, read_dictionary=texts) as file:
        for at in range(metadata.num_row_groups):
            group = metadata.row_group(at)
            chunks = list(map(group.column, texts))
            n_stored = sum(own.total_uncompressed_size for own in chunks)
            width = n_stored // max(group.num_rows, 1)
            coded = [own.path_in_schema for own in chunks if own.has_dictionary_page]
            if coded and n_stored * group.num_rows > BYTES_PER_BATCH:
                # The first row brings the whole dictionary.
                first = next(file.iter_batches(1, [at], coded, use_threads=False))
                width += sum(map(_longest, first.columns))
            widest = max(widest, width)
    return max(BYTES_PER_BATCH // widest, 1)


def _longest(column: pa.Array) -> int:
    is_coded = pa.types.is_dictionary(column.type)  # Decimals never are.
    return (is_coded and pc.max(pc.binary_length(column.dictionary)).as_py()) or 0


def _from_decimals(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Warehouses export account numbers as DECIMAL(38, 0), which doubles would round."""
    if column.type.scale != 0 or column.type.precision <= DIGITS_OF_A_DOUBLE:
        return as_text(column).cast(pa.float64())  # Arrow's own cast rounds twice.
    try:
        return column.cast(pa.int64())
    except pa.ArrowInvalid:
        return as_text(column)


def _check_same_columns(dataset: pyarrow.dataset.Dataset) -> None:
    """Arrow would take the first file's columns, and fill, drop or convert those of the others."""
    first = None
    for file in dataset.get_fragments():
        own = {column.name: _family(column.type) for column in file.physical_schema}
        first = first or (file.path, own)
        for name in first[1] | own:
            if first[1].get(name) != own.get(name) and not name.startswith("__index_level_"):
                raise FileError(
                    f"The files differ: the column {name!r} is {first[1].get(name, 'absent')} in "
                    f"{first[0]}, but {own.get(name, 'absent')} in {file.path}. "
                    "Write them all with the same columns and types."
                )


def _family(kind: pa.DataType) -> str:
    """Name a type, without the differences that change no value."""
    if pa.types.is_dictionary(kind):
        return f"a dictionary of {_family(kind.value_type)}"
    return str(kind).removeprefix("large_").removesuffix("_view")


def write_parquet(file: IO[bytes], batches: Iterable[pa.Table]) -> None:
    with ExitStack() as stack:
        writer = None
        for batch in batches:
            if writer is None:
                # A dictionary of doubles takes long to make, and is seldom kept.
                repeating = [own.name for own in batch.schema if not pa.types.is_floating(own.type)]
                writer = pyarrow.parquet.ParquetWriter(file, batch.schema, use_dictionary=repeating)
                stack.enter_context(writer)
            writer.write_table(batch)
