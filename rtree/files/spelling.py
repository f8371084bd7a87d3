"""Arrow's values as text, and as pandas holds them."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.files.cells.column import TEXT

BYTES_PER_BATCH = 2**26
_STRINGS = (pa.string(), TEXT, pa.binary(), pa.large_binary())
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
        if kind.tz:
            return _with_offsets(column)
        return pc.replace_substring_regex(column.cast(TEXT), r"\.0+$", "")
    if pa.types.is_duration(kind):
        return _by_python(column.to_pandas().astype(object))
    try:
        return column.cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and bytes
        return _by_python(pd.Series(column.to_pylist(), dtype=object))


def decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column with values of its own, rather than codes or views."""
    if pa.types.is_dictionary(column.type):
        is_text = pa.types.is_string(column.type.value_type)  # which holds only 2 GiB
        column = column.cast(TEXT if is_text else column.type.value_type)
    if getattr(column.type, "extension_name", "").startswith("pandas."):  # intervals and periods
        return _by_python(column.to_pandas().astype(object))
    return column.cast(TEXT) if pa.types.is_string_view(column.type) else column


def decoded_size(table: pa.Table) -> int:
    """Return about how many bytes a table takes once its columns are `decoded`."""
    coded = (own for c in table.columns if pa.types.is_dictionary(c.type) for own in c.chunks)
    return table.nbytes + sum(
        pc.sum(pc.binary_length(own.dictionary).take(own.indices)).as_py() or 0
        for own in coded
        if own.dictionary.type in _STRINGS
    )


def as_series(column: pa.ChunkedArray) -> pd.Series:
    """Beside missing values, pandas would make doubles of account numbers, and objects of flags."""
    types = _NULLABLE.get if column.null_count else None
    return column.to_pandas(date_as_object=False, types_mapper=types)


def _with_offsets(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell zoned times. pandas finds the offsets, since on Windows Arrow may know no zone."""
    in_utc, minute = times.cast(pa.timestamp(times.type.unit)), pd.Timedelta(minutes=1)
    # Offsets are written in whole minutes, which some old ones are not.
    offsets = (times.to_pandas().dt.tz_localize(None) - in_utc.to_pandas()).dt.round(minute)
    codes, distinct = pd.factorize(offsets // minute)
    spelled = [
        "Z" if times.type.tz == "UTC" else f"{'-+'[n >= 0]}{abs(n) // 60:02}{abs(n) % 60:02}"
        for n in map(int, distinct)
    ]
    local = pc.add(in_utc, pa.array(offsets).cast(pa.duration(times.type.unit)))
    ends = pa.array(spelled, TEXT).take(pa.array(codes, mask=codes < 0))
    return pc.binary_join_element_wise(as_text(local), ends, pa.scalar("", TEXT))


def _by_python(values: pd.Series) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(values.map(str, na_action="ignore"), TEXT, from_pandas=True)])
