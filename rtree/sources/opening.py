"""Recognise a source, without importing the library that it may come from."""

import os
import sys
import unicodedata
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any

import pandas as pd

from rtree.sources.table import LazyTable

_LOAD_IT = "To use it all the same, read it into a frame, as rt.read_data(path) does."
_SCORE_IT = "The command `rtree score` scores a file of any size. Or predict a part at a time."


def is_source(data: object) -> bool:
    if data is None or type(data) is pd.DataFrame:
        return False
    return isinstance(data, str | os.PathLike | LazyTable) or _library_of(data) is not None


def _library_of(data: object) -> str | None:
    classes = {
        "pyarrow": "RecordBatchReader",
        "duckdb": "DuckDBPyRelation",
        "polars": "LazyFrame",
        "dask.dataframe": "DataFrame",
    }
    for library, name in classes.items():
        if isinstance(data, getattr(sys.modules.get(library), name, ())):
            return library
    return None


def open_source(data: Any, like: Any = None) -> LazyTable:
    """`like` is the schema of a fit, which says how a file of new data is read."""
    if isinstance(data, LazyTable):
        return data
    if (library := _library_of(data)) is None:
        from rtree.sources.files import FileSource

        return FileSource.open(data, like)
    if library == "dask.dataframe":
        from rtree.sources.dask_frames import DaskTable

        return DaskTable(data)
    from rtree.sources.queries import ArrowStream, DuckDBRelation, PolarsQuery

    kinds: dict[str, Callable[[Any], LazyTable]]
    kinds = {"pyarrow": ArrowStream, "duckdb": DuckDBRelation, "polars": PolarsQuery}
    return kinds[library](data)


def columns_named(table: LazyTable, names: Collection[str]) -> list[str]:
    """Return the columns among `names`, and the nearest to any other, for a message to suggest."""
    composed = {unicodedata.normalize("NFC", name).casefold(): name for name in table.names}
    wanted = set(names)
    for name in wanted - set(table.names):
        nearest = get_close_matches(unicodedata.normalize("NFC", name).casefold(), composed, 1)
        wanted.update(composed[key] for key in nearest)
    return [name for name in table.names if name in wanted]


def load_source(data: Any, names: Collection[str] | None = None, like: Any = None) -> pd.DataFrame:
    """Read some columns, or all, of a source that fits the default memory."""
    with open_source(data, like) as table:
        table.select(table.names if names is None else columns_named(table, names))
        return table.load(_LOAD_IT if like is None else _SCORE_IT)
