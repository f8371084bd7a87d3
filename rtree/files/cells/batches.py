"""Cells of text in batches, each typed as if the whole file had been read.

A first pass keeps, of each column, a few cells as evidence: its first distinct ones, and those
that prove its decimal mark or order of dates. A batch is then typed together with them.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.errors import FileError, RtreeWarning
from rtree.base.threads import progress
from rtree.files.cells.column import FIRST_CELLS, PROOFS, TEXT, Column
from rtree.files.cells.conversion import Converter
from rtree.files.cells.header import unique_names
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid, classify_rows, named_columns
from rtree.files.cells.table import TableReader
from rtree.files.expected import Expected
from rtree.files.table_file import EMPTY, ROW, TableFile, places

_CLASSES = {
    pa.int64(): "numeric",
    pa.float64(): "numeric",
    pa.bool_(): "logical",
    pa.timestamp("us"): "POSIXct",
}


class _Block(NamedTuple):
    cells: pa.Table  # a column for each cell of the header, and `ROW`
    filled: list[str]  # the columns that have a name or a value


class CellFile(TableFile):
    """`grids` reads the file from its start, each time that it is called."""

    def __init__(
        self,
        grids: Callable[[], Iterable[Grid]],
        options: CsvOptions,
        classes: Mapping[str, str],
        expected: Expected,
    ) -> None:
        self._grids, self._options = grids, options
        self._evidence: dict[str, dict[str, int]] = defaultdict(dict)  # cells, and their rows
        self.n_rows = self._n_blocks = 0
        filled, settled = set[str](), set[str]()
        with progress(0, "row") as advance:
            for block in self._blocks():
                self.headers = block.cells.column_names[:-1]
                self._reader = TableReader(self.headers, self.sep, options, classes, expected)
                unsettled = [name for name in self._reader.names if name not in settled]
                settled.update(self._gather_evidence(self._batch(block), unsettled))
                filled.update(block.filled)
                self._n_blocks += 1
                self.n_rows += len(block.cells)
                advance(len(block.cells))
        self._last = block  # so that a small file is read once, and a total is added up once
        self.headers = [header for header in self.headers if header in filled]
        self._reader = TableReader(self.headers, self.sep, options, classes, expected)
        self.names = self._reader.names
        # Columns that are not asked for still help to settle the conventions.
        self._bystanders = self._columns(self._batch(block)[:0], self.names)
        shown = self._reader.converter(self._bystanders).file_format
        self.dec = shown.get("dec", "," if self.sep == ";" else ".")

    def _batches(self, names: Collection[str] | None) -> Iterator[pa.Table]:
        return map(self._batch, chain(islice(self._blocks(), self._n_blocks - 1), [self._last]))

    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        converter = self._converter(batch, names)
        values = {name: self._values(converter, name) for name in names}
        return self._reader.frame(values, len(batch), converter)

    def typed(self, batch: pa.Table) -> list[pa.ChunkedArray]:
        stated = {name: _CLASSES[kind] for name, kind in self._types.items()}
        columns = {name: batch[name] for name in self.names}
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            converter = self._converter(batch, stated, stated)
            for name, kind in self._types.items():
                values = pa.array(self._values(converter, name), from_pandas=True)
                columns[name] = pa.chunked_array([values.cast(kind)])
        return list(columns.values())

    def stays_text(self, name: str) -> bool:
        return self._reader.stated[name] == "character"

    @cached_property
    def _types(self) -> dict[str, pa.DataType]:
        """The columns that are more than text in every batch. This takes a pass of its own."""
        found: dict[str, set[pa.DataType]] = {
            n: set() for n in self.names if not self.stays_text(n)
        }
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            for batch in self.batches():
                names = [name for name, types in found.items() if TEXT not in types]
                converter = self._converter(batch, names, dict.fromkeys(self.names, ""))
                for name in names:
                    try:
                        kind = pa.array(self._values(converter, name), from_pandas=True).type
                    except FileError:  # It could mean two things, and no model needs to know.
                        kind = TEXT
                    is_plain = kind in _CLASSES and f"zone of {name}" not in converter.file_format
                    found[name].add(kind if is_plain else TEXT)
        widest = {n: t - {pa.int64()} if pa.float64() in t else t for n, t in found.items()}
        return {name: t.pop() for name, t in widest.items() if len(t) == 1 and TEXT not in t}

    def _blocks(self) -> Iterator[_Block]:
        n_above = 0
        for n_earlier, grid in enumerate(self._grids()):
            earlier = (block.cells.columns for block in islice(self._blocks(), n_earlier))
            is_data, is_empty = classify_rows(grid, self._options, n_above, earlier)
            rows = np.where(is_data, n_above + np.cumsum(is_data) - 1, EMPTY)[is_data | is_empty]
            filled = named_columns(grid.header, grid.kept(is_data), n_above)
            cells = [*grid.kept(is_data | is_empty), rows]
            self.sep, n_above = grid.sep, n_above + int(is_data.sum())
            yield _Block(pa.table(cells, [*unique_names(grid.header), ROW]), list(filled))

    def _batch(self, block: _Block) -> pa.Table:
        return block.cells.select([*self.headers, ROW]).rename_columns([*self._reader.names, ROW])

    def _gather_evidence(self, batch: pa.Table, names: list[str]) -> Iterator[str]:
        """Keep the cells that tell something new. Yield the columns that have no more to tell."""
        for name in names:
            if len(evidence := self._evidence[name]) < FIRST_CELLS:
                cells = batch[name].unique()[:FIRST_CELLS]
                rows = places(batch)[pc.index_in(cells, batch[name].combine_chunks()).to_numpy()]
                for cell, row in zip(cells.to_pylist(), rows.tolist(), strict=True):
                    evidence.setdefault(cell, row)
        for name, column in self._columns(batch, names).items():
            proofs = PROOFS.get(column.kind, {})
            if column.shown is not None and proofs:
                proves = pc.match_substring_regex(column.text, proofs[column.shown])
                at = pc.index(column.as_text({}), column.text.filter(proves)[0]).as_py()
                self._evidence[name].setdefault(column.cells[at].as_py(), column.rows[at].as_py())
            if not proofs or column.shown == next(iter(proofs)):  # the first proof wins
                yield name

    def _columns(
        self, batch: pa.Table, names: Iterable[str], stated: Mapping[str, str] | None = None
    ) -> dict[str, Column]:
        """Return columns of a batch, each after its evidence."""
        cells = {name: _after(self._evidence[name], batch[name]) for name in names}
        columns = self._reader.columns(cells, stated)
        for name, column in columns.items():
            column.rows = _after(self._evidence[name].values(), batch[ROW])
        return columns

    def _converter(
        self, batch: pa.Table, names: Iterable[str], stated: Mapping[str, str] | None = None
    ) -> Converter:
        return self._reader.converter(self._bystanders | self._columns(batch, names, stated))

    def _values(self, converter: Converter, name: str) -> Any:
        return converter.values(name)[len(self._evidence[name]) :]


def _after(first: Iterable[Any], column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(list(first), column.type), *column.chunks])
