"""A column of any type as doubles, with NaN for missing, and a description of its type."""

import datetime as dt
import weakref
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError
from rtree.base.messages import listing
from rtree.rcompat.labels import label_of

# "text" has levels like "factor", but in order of appearance: they are sorted later.
ColumnKind = Literal["numeric", "logical", "date", "datetime", "factor", "text"]
# The type of the user's values: for a Categorical, of its categories. Empty where it is unknown,
# as for a computed column, or a model from R or from a file of format 1.
HeldAs = Literal[
    "",
    "double",
    "float32",
    "integer",
    "logical",
    "text",
    "date",
    "naive_time",
    "time_or_duration",  # in a model from R whose cuts are no likely dates
    "zoned_time",
    "duration",
    "interval",
    "object",
]
Scalar = str | bool | int | float
SECONDS_PER_DAY = 86_400
# Below this length, a Python loop is quicker than a call into pandas.
FEW_ROWS = 32


class Column(NamedTuple):
    # Numbers, 0/1, days or seconds since 1970, or codes from 0. A matrix is [part, row].
    # This may be a view of the user's data, so it is never written to.
    values: Floats
    kind: ColumnKind = "numeric"
    levels: tuple[str, ...] = ()
    ordered: bool = False
    # The user's own value for each level, where that is not the label itself.
    originals: tuple[Any, ...] = ()
    is_integer: bool = False
    held_as: HeldAs = ""

    @property
    def has_levels(self) -> bool:
        return self.kind in ("factor", "text")

    @property
    def has_lost_digits(self) -> bool:
        """Whether it has whole numbers so long that neighbours are the same double."""
        is_whole = self.kind == "numeric" and self.held_as == "integer"
        return is_whole and bool(np.any(np.abs(self.values) >= 2.0**53))

    def take(self, rows: Ints) -> "Column":
        return self._replace(values=self.values[..., rows])

    def per_level(self, table: Any) -> Floats:
        """Return each row's entry of `table`, which has one per level."""
        codes = np.where(np.isnan(self.values), -1, self.values).astype(np.intp)
        return np.array([*table, np.nan], dtype=np.float64)[codes]


def read_column(array: Any, name: str, as_levels: bool = False) -> Column:
    """Convert a numpy or pandas array of any dtype. `as_levels` admits objects of any type."""
    if isinstance(array, np.ndarray):
        if as_levels and array.dtype == object:
            try:
                return _from_objects(array, name)
            except DataError:
                return _from_text(pd.Series(array).map(label_of, na_action="ignore").array)
        return _from_numpy(array, name)
    if isinstance(array, pd.Categorical):
        dtype = array.dtype
        levels, originals, held_as = _describe_categories(dtype.categories, name)
        codes = _as_doubles(array.codes)
        return Column(codes, "factor", levels, bool(dtype.ordered), originals, held_as=held_as)
    dtype = array.dtype
    if isinstance(dtype, pd.StringDtype):
        return _from_text(array)
    if isinstance(dtype, pd.ArrowDtype):
        return read_column(as_array(array.__arrow_array__(), name), name)
    if isinstance(dtype, pd.PeriodDtype):
        return read_column(array.to_timestamp(), name)
    if isinstance(dtype, pd.DatetimeTZDtype):
        seconds = _seconds(np.asarray(array.tz_convert(None)))
        return Column(seconds, "datetime", held_as="zoned_time")
    if isinstance(dtype, pd.IntervalDtype):
        return read_column(pd.Categorical(array), name)
    if dtype.kind in "biuf" and not isinstance(dtype, pd.SparseDtype):
        return _numbers(array.to_numpy(dtype=np.float64, na_value=np.nan), dtype)
    return read_column(np.asarray(array), name, as_levels)


def as_array(vector: Any, name: str) -> Any:
    """Return a list, Series or other vector as a numpy or pandas array. An index is ignored."""
    if isinstance(vector, pd.Series | pd.Index):
        return vector.array
    if isinstance(vector, pd.api.extensions.ExtensionArray):
        return vector
    if isinstance(vector, list | tuple):
        return np.fromiter(vector, dtype=object, count=len(vector))
    if type(vector).__module__.split(".")[0] in ("polars", "pyarrow"):
        return _from_narwhals(vector, name)
    if isinstance(vector, np.ma.MaskedArray) and vector.ndim == 1:
        return pd.Series(vector).array
    array = np.asarray(vector)
    if array.ndim == 2 and array.shape[1] == 1:
        return vector.iloc[:, 0].array if isinstance(vector, pd.DataFrame) else array[:, 0]
    if array.ndim > 1:
        raise DataError(f"{name} must be one column, but its shape is {array.shape}.")
    return np.atleast_1d(array)


def _from_narwhals(vector: Any, name: str) -> Any:
    import narwhals as nw

    if type(vector).__module__.startswith("pyarrow"):
        from rtree.sources.arrow import to_pandas

        return as_array(to_pandas(vector), name)
    series = nw.from_native(vector, allow_series=True)
    if not isinstance(series, nw.Series):
        raise DataError(f"{name} must be one column, not a {type(vector).__name__}.")
    # polars' own conversion to pandas needs pyarrow.
    if isinstance(series.dtype, nw.Enum):
        return pd.Categorical(series.to_numpy(), categories=series.dtype.categories)
    if isinstance(series.dtype, nw.Datetime) and series.dtype.time_zone:
        in_utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.DatetimeIndex(in_utc, tz="UTC").array
    return as_array(series.to_numpy(), name)


def read_values(values: Sequence[Any], name: str) -> Column:
    """Convert Python objects, such as the `originals` of levels."""
    return _from_objects(np.fromiter(values, dtype=object, count=len(values)), name)


def _from_numpy(array: np.ndarray, name: str) -> Column:
    kind = array.dtype.kind
    if kind in "biuf":
        return _numbers(array.astype(np.float64, copy=False), array.dtype)
    if kind == "m":
        whole, second = array.astype("timedelta64[s]"), np.timedelta64(1, "s")
        seconds = whole / second + (array - whole) / second
        return Column(seconds / SECONDS_PER_DAY, held_as="duration")
    if kind == "M":
        seconds = _seconds(array)
        if np.any(seconds % SECONDS_PER_DAY > 0):
            return Column(seconds, "datetime", held_as="naive_time")
        held_as: HeldAs = "date" if array.dtype == "datetime64[D]" else "naive_time"
        return Column(seconds / SECONDS_PER_DAY, "date", held_as=held_as)
    return _from_objects(array.astype(object, copy=False), name)


def _numbers(values: Floats, dtype: Any) -> Column:
    if dtype.kind == "f":
        return Column(values, held_as="float32" if dtype.itemsize == 4 else "double")
    if dtype.kind == "b":
        return Column(values, "logical", held_as="logical")
    return Column(values, is_integer=True, held_as="integer")


def _seconds(times: np.ndarray) -> Floats:
    """Return seconds since 1970, rounded alike whatever the unit of `times`."""
    whole, second = times.astype("datetime64[s]"), np.timedelta64(1, "s")
    return (whole - np.datetime64(0, "s")) / second + (times - whole) / second


def _from_objects(array: np.ndarray, name: str) -> Column:
    if pd.api.types.infer_dtype(array, skipna=False) == "string":
        return _from_text(array)
    present = ~pd.isna(array)
    known = array[present]
    inferred = pd.api.types.infer_dtype(known)
    if inferred == "string":
        return _from_text(array)
    if inferred in ("date", "datetime", "datetime64"):
        return _from_times(array, known, name)
    if inferred in ("interval", "period"):
        return read_column(pd.Series(array).where(present, None).infer_objects().array, name)
    if inferred in ("timedelta", "timedelta64"):
        return read_column(pd.to_timedelta(array).array, name)
    examples = {type(value): value for value in known[::-1]}
    if all(issubclass(held, Real | Decimal | np.bool_) for held in examples):
        values = np.full(len(array), np.nan)
        values[present] = known.astype(np.float64)
        plain = {"boolean": bool, "integer": int}.get(inferred, float)
        column = _numbers(values, np.dtype(np.float32 if set(examples) == {np.float32} else plain))
        return column if examples else Column(values)
    shown = ", ".join(f"{value!r:.40} ({held.__name__})" for held, value in examples.items())
    raise DataError(
        f"{name!r} must hold only numbers, only text, only booleans or only dates, but it has "
        f"{shown}. Convert it, with pd.to_numeric or .astype(str), or leave it out."
    )


def _from_times(array: np.ndarray, known: np.ndarray, name: str) -> Column:
    are_zoned = {getattr(value, "tzinfo", None) is not None for value in known}
    if len(are_zoned) > 1:
        raise DataError(f"{name!r} has times with and without a time zone. Give all of them one.")
    column = read_column(pd.to_datetime(array, utc=True in are_zoned).array, name)
    are_dates = all(type(value) is dt.date for value in known)
    return column._replace(held_as="date") if are_dates else column


def _from_text(array: Any) -> Column:
    if len(array) <= FEW_ROWS:
        seen: dict[str, int] = {}
        codes = [
            seen.setdefault(str(value), len(seen)) if isinstance(value, str) else np.nan
            for value in array.tolist()
        ]
        return Column(np.array(codes, dtype=np.float64), "text", tuple(seen), held_as="text")
    found, labels = pd.factorize(array)
    return Column(_as_doubles(found), "text", tuple(map(str, labels.tolist())), held_as="text")


def _as_doubles(codes: Ints) -> Floats:
    values = codes.astype(np.float64)
    values[codes < 0] = np.nan
    return values


# Slices of a frame share their categories, so scoring row by row labels them only once.
_Categories = tuple[tuple[str, ...], tuple[Any, ...], HeldAs]
_by_identity: dict[int, _Categories] = {}


def _describe_categories(categories: pd.Index, name: str) -> _Categories:
    """Return the labels, the originals and their type."""
    key = id(categories)
    if key not in _by_identity:
        values = categories.tolist()
        labels = tuple(map(label_of, values))
        if len(set(labels)) < len(labels):
            alike = pd.Index(labels).duplicated(keep=False)
            raise DataError(
                f"{name!r} has categories that are written alike: "
                f"{listing(categories[alike].tolist())}. Merge or rename them."
            )
        originals = () if all(isinstance(value, str) for value in values) else tuple(values)
        weakref.finalize(categories, _by_identity.pop, key, None)
        _by_identity[key] = labels, originals, _type_of(categories, name) if originals else "text"
    return _by_identity[key]


def _type_of(categories: pd.Index, name: str) -> HeldAs:
    if categories.inferred_type == "interval":
        return "interval"
    try:
        return read_column(categories.array, name).held_as
    except (DataError, ValueError):
        return "object"
