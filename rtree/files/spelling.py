"""Arrow's values as text, and as pandas holds them."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.files.cells.column import TEXT

_NULLABLE = {
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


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


def as_series(column: pa.ChunkedArray) -> pd.Series:
    """Beside missing values, pandas would make doubles of account numbers, and objects of flags."""
    types = _NULLABLE.get if column.null_count else None
    return column.to_pandas(date_as_object=False, types_mapper=types)


def _by_python(values: pd.Series) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(values.map(str, na_action="ignore"), TEXT, from_pandas=True)])
