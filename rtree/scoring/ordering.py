"""Batches in the order of a key, in little memory."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from rtree.base.errors import FileError
from rtree.files.spelling import decoded
from rtree.files.table_file import ROW, places

KEY = "\0key"
RUN_BYTES = 2**26  # what is sorted at once
CHUNKS_PER_RUN = 256
ROWS_PER_BATCH = 2**16


class _Chunk(NamedTuple):
    """Consecutive rows of a sorted run, in the temporary file."""

    first: tuple[float, int]
    start: int
    size: int


def highest_first(
    scored: Iterable[tuple[pa.Table, np.ndarray]], top: int | None, folder: Path | None = None
) -> Iterator[pa.Table]:
    """Yield the `top` rows, or all, by falling score. Ties keep their order, and NaN comes last.

    What does not fit in memory is sorted in runs, in a file in `folder` that has no name.
    """
    try:
        with tempfile.SpooledTemporaryFile(RUN_BYTES, dir=str(folder) if folder else None) as spill:
            chunks = [own for run in _runs(scored, top) for own in _write_run(run, spill)]
            n_left = np.inf if top is None else top
            for rows in _merged(sorted(chunks), spill):
                rows = rows[: int(min(n_left, len(rows)))].drop_columns(KEY)
                for start in range(0, max(len(rows), 1), ROWS_PER_BATCH):
                    yield rows[start : start + ROWS_PER_BATCH]
                if not (n_left := n_left - len(rows)):
                    return
    except OSError as error:
        where = folder or tempfile.gettempdir()
        raise FileError(f"Cannot sort the rows in {where}: {error.strerror or error}.") from error


def _runs(scored: Iterable[tuple[pa.Table, np.ndarray]], top: int | None) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    n_bytes, worst = 0, np.nan  # the key that a later row must beat to be among the top
    for batch, scores in scored:
        keys = np.where(np.isnan(scores), np.inf, -scores)
        if not np.isnan(worst):
            batch, keys = batch.filter(keys < worst), keys[keys < worst]
        # Each chunk would carry a copy of a whole dictionary.
        held.append(pa.table([*map(decoded, batch.columns), keys], [*batch.column_names, KEY]))
        n_bytes += held[-1].nbytes
        if n_bytes >= RUN_BYTES or (top is not None and sum(map(len, held)) >= 2 * top):
            held = [_sorted(held, top)]
            worst = held[0][KEY][-1].as_py() if len(held[0]) == top else worst
            worst = worst if np.isfinite(worst) else np.nan  # An empty row yields to any other.
            if (n_bytes := held[0].nbytes) >= RUN_BYTES / 2:
                yield held[0]
                held, n_bytes = [held[0].schema.empty_table()], 0
    yield _sorted(held, top)


def _sorted(tables: list[pa.Table], top: int | None = None) -> pa.Table:
    rows = pa.concat_tables(tables).combine_chunks()
    return rows.take(np.lexsort((places(rows), rows[KEY].to_numpy()))[:top])


def _write_run(run: pa.Table, spill: IO[bytes]) -> Iterator[_Chunk]:
    size = -(-len(run) * max(RUN_BYTES // CHUNKS_PER_RUN, 1) // max(run.nbytes, 1)) or 1
    for at in range(0, max(len(run), 1), size):
        rows, stream = run[at : at + size], pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, rows.schema) as writer:
            writer.write_table(rows)
        first = (rows[KEY][0].as_py(), rows[ROW][0].as_py()) if len(rows) else (-np.inf, -1)
        yield _Chunk(first, spill.tell(), spill.write(stream.getvalue()))


def _merged(chunks: list[_Chunk], spill: IO[bytes]) -> Iterator[pa.Table]:
    """Read the chunks in the order of their first rows. What precedes the next one is final."""
    held, n_bytes = list[pa.Table](), 0
    for chunk in chunks:
        if n_bytes >= RUN_BYTES / 2:
            rows, (key, place) = _sorted(held), chunk.first
            keys = rows[KEY].to_numpy()
            n_final = np.count_nonzero((keys < key) | ((keys == key) & (places(rows) <= place)))
            held, n_bytes = [rows[n_final:]], 0
            if n_final:
                yield rows[:n_final]
        spill.seek(chunk.start)
        held.append(pa.ipc.open_stream(spill.read(chunk.size)).read_all())
        n_bytes += chunk.size
    yield _sorted(held)
