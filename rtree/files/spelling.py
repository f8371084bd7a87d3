"""Arrow's values as text."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.files.cells.column import TEXT


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell values as `read_csv` reads them back. Missing ones stay null."""
    kind = (column := decoded(column)).type
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "TRUE", "FALSE").cast(TEXT)
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_nan(column), None, column).cast(TEXT)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(column.cast(TEXT), r"\.0+([-+Z]|$)", r"\1")
    if pa.types.is_duration(kind):
        return _by_python(column.to_pandas().astype(object))
    try:
        return column.cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and bytes
        return _by_python(pd.Series(column.to_pylist(), dtype=object))


def decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column with values of its own, rather than codes or views."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return column.cast(TEXT) if pa.types.is_string_view(column.type) else column


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _by_python(values: pd.Series) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(values.map(str, na_action="ignore"), TEXT, from_pandas=True)])
