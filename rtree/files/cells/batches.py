"""Cells of text in batches, each typed as if the whole file had been read.

A first pass keeps, of each column, a few cells as evidence: its first distinct ones, and those
that prove its decimal mark or order of dates. A batch is then typed together with them.
"""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.errors import FileError, RtreeWarning
from rtree.base.threads import progress
from rtree.files.cells.column import FIRST_CELLS, PROOFS, TEXT, Column
from rtree.files.cells.opening import Typing, named_columns, unique_names, with_file_format
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid, classify_rows
from rtree.files.cells.table import Table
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
        self._grids, self._options, self.n_rows = grids, options, 0
        self._evidence: dict[str, dict[str, int]] = {}  # cells, and their rows
        self._n_blocks, filled, settled = 0, set(), set[str]()
        with progress(0, "row") as advance:
            for block in self._blocks():
                headers, cells = block.cells.column_names[:-1], block.cells
                self._typing = Typing(headers, self.sep, options, classes, expected)
                self._gather_evidence(self._named(cells, headers), settled)
                filled.update(block.filled)
                self._n_blocks, self.n_rows = self._n_blocks + 1, self.n_rows + len(cells)
                advance(len(cells))
        self._last = block  # so that a small file is read once, and a total is added up once
        self.headers = [header for header in headers if header in filled]
        self._typing = Typing(self.headers, self.sep, options, classes, expected)
        self.names = self._typing.names
        self._samples = self._columns(self._named(cells[:0], self.headers), self.names)
        shown = self._typing.table(self._samples).file_format
        self.dec = shown.get("dec", "," if self.sep == ";" else ".")

    def _batches(self, names: Collection[str] | None) -> Iterator[pa.Table]:
        for block in chain(islice(self._blocks(), self._n_blocks - 1), [self._last]):
            yield self._named(block.cells, self.headers)

    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        table = self._table(batch, names)
        columns = {name: table.typed(name)[len(self._evidence[name]) :] for name in names}
        frame = pd.DataFrame(columns, pd.RangeIndex(len(batch)), copy=False)
        return with_file_format(frame, table, self._options)

    def typed(self, batch: pa.Table) -> list[pa.ChunkedArray]:
        stated = {name: _CLASSES[kind] for name, kind in self._types.items()}
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            table = self._table(batch, stated, stated)
            typed = {name: _as_arrow(table, name, len(batch)) for name in stated}
        return [
            pa.chunked_array([typed[name].cast(self._types[name])])
            if name in typed
            else batch[name]
            for name in self.names
        ]

    def stays_text(self, name: str) -> bool:
        return self._typing.stated[name] == "character"

    @cached_property
    def _types(self) -> dict[str, pa.DataType]:
        """The columns that are more than text in every batch. This takes a pass of its own."""
        found: dict[str, set[pa.DataType]] = {
            n: set() for n in self.names if not self.stays_text(n)
        }
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            for batch in self.batches():
                names = [name for name, types in found.items() if TEXT not in types]
                table = self._table(batch, names, dict.fromkeys(self.names, ""))
                for name in names:
                    try:
                        kind = _as_arrow(table, name, len(batch)).type
                    except FileError:  # It could mean two things, and no model needs to know.
                        kind = TEXT
                    is_plain = kind in _CLASSES and f"zone of {name}" not in table.file_format
                    found[name].add(kind if is_plain else TEXT)
        widest = {n: t - {pa.int64()} if pa.float64() in t else t for n, t in found.items()}
        return {name: t.pop() for name, t in widest.items() if len(t) == 1 and TEXT not in t}

    def _blocks(self) -> Iterator[_Block]:
        n_above = 0
        for n_earlier, grid in enumerate(self._grids()):

            def earlier(n_blocks: int = n_earlier) -> Iterator[list[pa.ChunkedArray]]:
                return (block.cells.columns for block in islice(self._blocks(), n_blocks))

            is_data, is_empty = classify_rows(grid, self._options, n_above, earlier)
            rows = np.where(is_data, n_above + np.cumsum(is_data) - 1, EMPTY)[is_data | is_empty]
            filled = named_columns(grid.header, grid.kept(is_data), n_above)
            cells = [*grid.kept(is_data | is_empty), rows]
            self.sep, n_above = grid.sep, n_above + int(is_data.sum())
            yield _Block(pa.table(cells, [*unique_names(grid.header), ROW]), list(filled))

    def _named(self, cells: pa.Table, headers: list[str]) -> pa.Table:
        return cells.select([*headers, ROW]).rename_columns([*self._typing.names, ROW])

    def _gather_evidence(self, batch: pa.Table, settled: set[str]) -> None:
        """Keep the cells that tell something new. `settled` columns have no more to tell."""
        if not self._evidence:
            self._evidence = {name: {} for name in self._typing.names}
        names = [name for name in self._typing.names if name not in settled]
        for name in names:
            evidence = self._evidence[name]
            if len(evidence) < FIRST_CELLS:
                cells = batch[name].unique()[:FIRST_CELLS]
                rows = places(batch)[pc.index_in(cells, batch[name].combine_chunks()).to_numpy()]
                for cell, row in zip(cells.to_pylist(), rows.tolist(), strict=True):
                    evidence.setdefault(cell, row)
        for name, column in self._columns(batch, names).items():
            proofs = PROOFS.get(column.kind, {})
            if column.shown is not None and proofs:
                proves = pc.match_substring_regex(column.text, proofs[column.shown])
                at = pc.index(column.as_text({}), column.text.filter(proves)[0]).as_py()
                self._evidence[name].setdefault(column.cells[at].as_py(), column.rows[at])
            if not proofs or column.shown == next(iter(proofs)):  # the first proof wins
                settled.add(name)

    def _columns(
        self, batch: pa.Table, names: Iterable[str], stated: Mapping[str, str] | None = None
    ) -> dict[str, Column]:
        cells = {
            name: pa.chunked_array(
                [pa.array(list(self._evidence[name]), TEXT), *batch[name].chunks]
            )
            for name in names
        }
        columns = self._typing.columns(cells, stated)
        for name, column in columns.items():
            column.rows = _Rows(list(self._evidence[name].values()), batch)
        return columns

    def _table(
        self, batch: pa.Table, names: Iterable[str], stated: Mapping[str, str] | None = None
    ) -> Table:
        return self._typing.table(self._samples | self._columns(batch, names, stated))


class _Rows:
    """The places of the evidence and then of a batch, without a copy for each column."""

    def __init__(self, first: list[int], batch: pa.Table) -> None:
        self._first, self._batch = first, batch

    def __getitem__(self, at: int) -> int:
        n_first = len(self._first)
        return self._first[at] if at < n_first else int(self._batch[ROW][at - n_first].as_py())


def _as_arrow(table: Table, name: str, n_rows: int) -> pa.Array:
    values = table.typed(name)
    return pa.array(values[len(values) - n_rows :], from_pandas=True)
