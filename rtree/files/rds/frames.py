"""R's data frames, tibbles and data.tables as pandas frames."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.errors import FileError
from rtree.columns.column import SECONDS_PER_DAY
from rtree.files.model_file.damage import require
from rtree.files.rds.objects import RValue

SECONDS_PER_UNIT = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def frame_from_r(frame: RValue) -> pd.DataFrame:
    columns = [
        part
        for name, column in zip(frame.names, frame.elements(), strict=True)
        for part in _flattened(name, column)
    ]
    result = pd.DataFrame(dict(enumerate(values for _, values in columns)))
    result.columns = pd.Index([name for name, _ in columns])
    index = row_labels(frame.attributes["row.names"])
    return result if index is None else result.set_axis(index)


def row_labels(names: RValue) -> pd.Index | None:
    """Return R's row names, or None if the rows are just numbered."""
    if names.type == "character":
        return pd.Index(names.labels())
    numbers = names.numbers()
    if np.isnan(numbers).any() or (numbers == np.arange(1, len(numbers) + 1)).all():
        return None
    return pd.Index(names.integers())


def _flattened(name: str, column: RValue) -> Iterator[tuple[str, Any]]:
    """Yield a column, or each column of a matrix, such as scale() leaves in a frame."""
    if column.type not in ("logical", "integer", "numeric", "character"):
        raise FileError(
            f"Column {name!r} is of class {column.classes[0]!r}, with no single value per row. "
            "In R, drop or convert it."
        )
    values = _vector(column)
    if getattr(values, "ndim", 1) == 1:
        yield name, values
        return
    width = values.shape[1]
    parts = column.dimnames(1) or range(1, width + 1)
    for part, values_of_part in zip(parts, values.T, strict=True):
        yield name if width == 1 else f"{name}.{part}", values_of_part


def _vector(column: RValue) -> Any:
    if column.type == "character":
        return pd.Series(column.texts()).array
    numbers, classes = column.numbers(), column.classes
    is_missing = np.isnan(numbers)
    if "factor" in classes:
        levels = column.attribute_texts("levels")
        require((numbers[~is_missing] >= 1).all(), "a factor has a code below 1")
        codes = np.where(is_missing, 0, numbers).astype(np.int64) - 1
        return pd.Categorical.from_codes(codes, levels, ordered="ordered" in classes)
    if "Date" in classes:
        return _microseconds(np.floor(numbers) * SECONDS_PER_DAY).astype("datetime64[us]")
    if "POSIXct" in classes:
        return _times(numbers, column.attribute_texts("tzone"))
    if "difftime" in classes:
        return _microseconds(numbers * SECONDS_PER_UNIT[column.attribute_texts("units")[0]])
    if "integer64" in classes:  # data.table's large whole numbers, kept in a double's bits
        whole = column.bits()
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    if column.type == "logical" and numbers.ndim == 1:
        return (
            pd.arrays.BooleanArray(numbers == 1, is_missing) if is_missing.any() else numbers == 1
        )
    return numbers if column.type == "numeric" or is_missing.any() else numbers.astype(np.int64)


def _microseconds(seconds: np.ndarray) -> np.ndarray:
    is_held = np.abs(seconds) < 2**62 / 1e6  # not NA, nor R's infinite dates
    spans = np.round(np.where(is_held, seconds, 0) * 1e6).astype(np.int64).view("timedelta64[us]")
    return np.where(is_held, spans, np.timedelta64("NaT"))


def _times(seconds: np.ndarray, zones: list[str]) -> Any:
    """Return instants in the column's own time zone, or in UTC if it names none that is known."""
    times = pd.DatetimeIndex(_microseconds(seconds).astype("datetime64[us]")).tz_localize("UTC")
    with suppress(LookupError, ValueError):
        times = times.tz_convert(zones[0] or "UTC")
    return times.array
