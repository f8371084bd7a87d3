"""Every kind of column as one value: doubles, with NaN for missing, and what they stand for."""

import weakref
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError
from rtree.base.messages import listing
from rtree.rcompat.labels import label_of

# Text differs from a factor in that its levels are in no order yet.
ColumnKind = Literal["numeric", "logical", "date", "datetime", "factor", "text"]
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
    originals: tuple[Scalar, ...] = ()
    is_integer: bool = False

    @property
    def has_levels(self) -> bool:
        return self.kind in ("factor", "text")

    def per_level(self, table: Any) -> Floats:
        """Return each row's entry of `table`, which has one per level."""
        codes = np.where(np.isnan(self.values), -1, self.values).astype(np.intp)
        return np.array([*table, np.nan], dtype=np.float64)[codes]


def read_column(array: Any, name: str) -> Column:
    """Convert a numpy or pandas array of any dtype."""
    if isinstance(array, np.ndarray):
        return _from_numpy(array, name)
    if isinstance(array, pd.Categorical):
        dtype = array.dtype
        levels, originals = _category_labels(dtype.categories, name)
        return Column(_as_doubles(array.codes), "factor", levels, bool(dtype.ordered), originals)
    dtype = array.dtype
    if isinstance(dtype, pd.StringDtype):
        return _from_text(array)
    if isinstance(dtype, pd.ArrowDtype):
        return read_column(array.__arrow_array__().to_pandas().array, name)
    if isinstance(dtype, pd.PeriodDtype):
        return read_column(array.to_timestamp(), name)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return read_column(array.tz_convert(None), name)
    if isinstance(dtype, pd.IntervalDtype):
        return read_column(pd.Categorical(array), name)
    if dtype.kind in "biuf" and not isinstance(dtype, pd.SparseDtype):
        values = array.to_numpy(dtype=np.float64, na_value=np.nan)
        return Column(
            values, "logical" if dtype.kind == "b" else "numeric", is_integer=dtype.kind != "f"
        )
    return _from_numpy(np.asarray(array), name)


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
        return as_array(vector.to_pandas(), name)
    series = nw.from_native(vector, allow_series=True)
    if not isinstance(series, nw.Series):
        raise DataError(f"{name} must be one column, not a {type(vector).__name__}.")
    # polars' own conversion to pandas needs pyarrow.
    if isinstance(series.dtype, nw.Enum):
        return pd.Categorical(series.to_numpy(), categories=series.dtype.categories)
    return as_array(series.to_numpy(), name)


def _from_numpy(array: np.ndarray, name: str) -> Column:
    kind = array.dtype.kind
    if kind in "fiu":
        return Column(array.astype(np.float64, copy=False), is_integer=kind != "f")
    if kind == "b":
        return Column(array.astype(np.float64), "logical")
    if kind == "m":
        return Column(array / np.timedelta64(1, "D"))
    if kind == "M":
        whole = array.astype("datetime64[s]")
        second = np.timedelta64(1, "s")
        seconds = (whole - np.datetime64(0, "s")) / second + (array - whole) / second
        if np.any(seconds % SECONDS_PER_DAY > 0):
            return Column(seconds, "datetime")
        return Column(seconds / SECONDS_PER_DAY, "date")
    return _from_objects(array.astype(object, copy=False), name)


def _from_objects(array: np.ndarray, name: str) -> Column:
    if pd.api.types.infer_dtype(array, skipna=False) == "string":
        return _from_text(array)
    present = ~pd.isna(array)
    known = array[present]
    inferred = pd.api.types.infer_dtype(known)
    if inferred == "string":
        return _from_text(array)
    if inferred in ("date", "datetime", "datetime64"):
        return read_column(pd.to_datetime(array, utc=True).array, name)
    if inferred in ("timedelta", "timedelta64"):
        return read_column(pd.to_timedelta(array).array, name)
    examples = {type(value): value for value in known[::-1]}
    if all(issubclass(held, Real | Decimal | np.bool_) for held in examples):
        values = np.full(len(array), np.nan)
        values[present] = known.astype(np.float64)
        kind: ColumnKind = "logical" if inferred == "boolean" else "numeric"
        return Column(values, kind, is_integer=inferred == "integer")
    shown = ", ".join(f"{value!r:.40} ({held.__name__})" for held, value in examples.items())
    raise DataError(
        f"{name!r} must hold only numbers, only text, only booleans or only dates, but it has "
        f"{shown}. Convert it, with pd.to_numeric or .astype(str), or leave it out."
    )


def _from_text(array: Any) -> Column:
    if len(array) <= FEW_ROWS:
        seen: dict[str, int] = {}
        codes = [
            seen.setdefault(str(value), len(seen)) if isinstance(value, str) else np.nan
            for value in array.tolist()
        ]
        return Column(np.array(codes, dtype=np.float64), "text", tuple(seen))
    found, labels = pd.factorize(array)
    return Column(_as_doubles(found), "text", tuple(map(str, labels.tolist())))


def _as_doubles(codes: Ints) -> Floats:
    values = codes.astype(np.float64)
    values[codes < 0] = np.nan
    return values


# Slices of a frame share their categories, so scoring row by row labels them only once.
_labels_by_identity: dict[int, tuple[tuple[str, ...], tuple[Scalar, ...]]] = {}


def _category_labels(categories: pd.Index, name: str) -> tuple[tuple[str, ...], tuple[Scalar, ...]]:
    key = id(categories)
    if key not in _labels_by_identity:
        values = categories.tolist()
        labels = tuple(map(label_of, values))
        if len(set(labels)) < len(labels):
            alike = pd.Index(labels).duplicated(keep=False)
            raise DataError(
                f"{name!r} has categories that are written alike: "
                f"{listing(categories[alike].tolist())}. Merge or rename them."
            )
        is_plain = all(isinstance(value, str | bool | int | float) for value in values)
        originals = tuple(values) if is_plain and tuple(values) != labels else ()
        weakref.finalize(categories, _labels_by_identity.pop, key, None)
        _labels_by_identity[key] = labels, originals
    return _labels_by_identity[key]
