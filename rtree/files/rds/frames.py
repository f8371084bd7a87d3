"""R's data frames, tibbles and data.tables as pandas frames."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.errors import FileError, LimitError
from rtree.base.integrity import require
from rtree.base.limits import MAX_NESTING
from rtree.columns.column import SECONDS_PER_DAY
from rtree.files.rds.objects import NA_INTEGER, NUMBERS, RValue

SECONDS_PER_UNIT = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
# Classes whose stored numbers are their values. Any other may be a code that only its package
# reads: lubridate's Period stores just the seconds of "2 days 5 seconds".
PLAIN_CLASSES = frozenset(
    {*NUMBERS, "double", "matrix", "array", "table", "ts", "noquote", "units", "yearmon", "yearqtr"}
    | {"labelled", "haven_labelled", "avector", "impute", "Surv", "pillar_num", "formattable"}
)


def frame_from_r(frame: RValue) -> pd.DataFrame:
    index = _row_labels(frame.attributes["row.names"])
    columns = list(_columns(frame, len(index)))
    result = pd.DataFrame(dict(enumerate(values for _, values in columns)), index, copy=False)
    result.columns = pd.Index([name for name, _ in columns])
    return result


def _row_labels(names: RValue) -> pd.Index:
    if names.type == "character":
        return pd.Index(names.labels())
    numbers = names.stored()
    # R abbreviates the row names 1, 2, ..., n to NA and ±n.
    if len(numbers) == 2 and numbers[0] == NA_INTEGER:
        return pd.RangeIndex(abs(int(numbers[1])))
    if (numbers == np.arange(1, len(numbers) + 1)).all():
        return pd.RangeIndex(len(numbers))
    return pd.Index(names.integers())


def _columns(frame: RValue, n_rows: int, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield each column. One that is a matrix or a frame, as from aggregate(), gives several."""
    if depth > MAX_NESTING:
        raise LimitError(f"The data frame has frames nested more than {MAX_NESTING} levels deep.")
    for name, column in zip(frame.names, frame.elements(), strict=True):
        if "data.frame" in column.classes:
            for part, values in _columns(column, n_rows, depth + 1):
                yield f"{name}.{part}", values
            continue
        shape = column.attributes["dim"].integers() if "dim" in column.attributes else [0]
        if column.type not in (*NUMBERS, "character") or len(shape) > 2:
            raise _unreadable(name, column, "with no single number or text per row")
        width = int(shape[1]) if len(shape) == 2 else 1
        if column.length != n_rows * width:
            raise _unreadable(name, column, f"with {column.length:,} values for {n_rows:,} rows")
        values = _vector(name, column)
        if width == 1:
            yield name, values
        elif n_rows or column.dimnames(1):
            for at, label in enumerate(column.dimnames(1) or range(1, width + 1)):
                yield f"{name}.{label}", values[at * n_rows : (at + 1) * n_rows]


def _unreadable(name: str, column: RValue, problem: str) -> FileError:
    return FileError(
        f"Column {name!r} is of class {column.classes[0]!r}, {problem}. In R, drop or convert it."
    )


def _vector(name: str, column: RValue) -> Any:
    classes = set(column.classes) - {"AsIs"}
    if column.type == "character":
        # The type that this version of pandas gives text, even if all of it is missing.
        texts = pd.Series(column.texts(), dtype=pd.Series([""]).dtype)
        declared = column.attribute_texts("na_values") if "haven_labelled_spss" in classes else []
        return (texts.mask(texts.isin(declared)) if declared else texts).array
    if "integer64" in classes:  # bit64's whole numbers, kept in a double's bits
        whole = column.stored().astype(np.float64).view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    numbers = column.numbers().ravel("F")
    if "haven_labelled_spss" in classes:
        numbers[_is_declared_missing(numbers, column)] = np.nan
    is_missing = np.isnan(numbers)
    if "factor" in classes:
        require(not (numbers < 1).any(), "a factor has a code below 1")
        codes = np.where(is_missing, 0, numbers).astype(np.int64) - 1
        levels = column.attributes["levels"].levels()
        return pd.Categorical.from_codes(codes, levels, ordered="ordered" in classes)
    if classes & {"Date", "POSIXct", "difftime", "ITime", "Duration"}:
        return _times(name, column, numbers)
    if classes and classes.isdisjoint(PLAIN_CLASSES):
        raise _unreadable(name, column, "whose numbers only its own package can interpret")
    if column.type == "logical":
        truth = numbers != 0
        return pd.arrays.BooleanArray(truth, is_missing) if is_missing.any() else truth
    return numbers if column.type == "numeric" or is_missing.any() else numbers.astype(np.int64)


def _is_declared_missing(numbers: np.ndarray, column: RValue) -> np.ndarray:
    """Find the codes that an SPSS file declares missing, which R's is.na() counts too."""
    declared = column.attributes
    low, high = declared["na_range"].numbers() if "na_range" in declared else (np.inf, -np.inf)
    listed = declared["na_values"].numbers() if "na_values" in declared else np.empty(0)
    return np.isin(numbers, listed) | (low <= numbers) & (numbers <= high)


def _times(name: str, column: RValue, numbers: np.ndarray) -> Any:
    classes, seconds = column.classes, numbers
    if "Date" in classes:
        seconds = np.floor(numbers) * SECONDS_PER_DAY
    elif "difftime" in classes:
        seconds = numbers * SECONDS_PER_UNIT[column.attribute_texts("units")[0]]
    if (np.abs(seconds) >= 2**62 / 1e6).any():
        raise _unreadable(name, column, "with a value that is infinite or too far off for pandas")
    spans = np.round(seconds * 1e6).astype("timedelta64[us]")
    if "Date" not in classes and "POSIXct" not in classes:
        return spans
    instants = spans.view("datetime64[us]")
    if "Date" in classes:
        return instants
    times = pd.DatetimeIndex(instants).tz_localize("UTC")
    # Without a zone that is known, the instants are still right.
    with suppress(LookupError, ValueError):
        times = times.tz_convert(column.attribute_texts("tzone")[0] or "UTC")
    return times.array
