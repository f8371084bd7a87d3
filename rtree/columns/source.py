"""Any kind of table as named columns."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import DataError, UnknownArgumentError
from rtree.base.messages import listing, suggest
from rtree.base.pairing import check_same_rows, row_labels
from rtree.base.threads import spans
from rtree.columns.coercion import missing_as_blank
from rtree.columns.column import Column, Scalar, as_array, read_column
from rtree.columns.pandas_columns import PLAIN_NUMBERS, PandasColumns
from rtree.rcompat.labels import quote_name
from rtree.sources.opening import is_source, load_source

# The key in `DataFrame.attrs` under which `read_csv` says how it read the file.
FILE_FORMAT = "rtree_file_format"
# Before a column's name, it marks words among which that file had blanks and no NA. Workbooks,
# databases and pandas hold such blanks as missing values, so in new data a missing value is one.
BLANK_OF = "blank of "
CELLS_PER_COPY = 2**19
_FLOAT32 = np.dtypes.Float32DType


class Positions(dict[str, int]):
    """Columns' positions by name. A name is also found in another Unicode form."""

    @cached_property
    def _composed(self) -> dict[str, int | None]:
        composed: dict[str, int | None] = {}
        for name, position in self.items():
            key = unicodedata.normalize("NFC", name)
            composed[key] = None if key in composed else position
        return composed

    def find(self, name: str) -> int | None:
        position = self.get(name)
        if position is None:
            return self._composed.get(unicodedata.normalize("NFC", name))
        return position

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.find(name) is not None

    def __missing__(self, name: str) -> int:
        if (position := self.find(name)) is None:
            raise KeyError(name)
        return position


class Source:
    """The columns of a table by name. A column is converted only when it is asked for.

    In the columns named by `with_blanks`, a missing value is read as a blank.
    """

    def __init__(
        self, data: Any, argument: str = "data", with_blanks: Collection[str] = ()
    ) -> None:
        data = load_source(data) if is_source(data) else data
        self.argument, self._with_blanks = argument, with_blanks
        self.array: Callable[[int], Any]
        # The row labels of the table, and of the vectors that have been paired with it.
        self._indexes = {argument: data.index} if isinstance(data, pd.DataFrame) else {}
        if isinstance(data, pd.Series):
            data = {name: [value] for name, value in zip(data.index, data.array, strict=True)}
        elif isinstance(data, list) and data:
            is_records = isinstance(data[0], Mapping)
            data = pd.DataFrame(data) if is_records else np.array(data, dtype=object)
        elif isinstance(data, np.ndarray) and data.dtype.names:
            data = {name: data[name] for name in data.dtype.names}

        self._frame = data if isinstance(data, pd.DataFrame) else None
        if isinstance(data, pd.DataFrame):
            self._labels = self._open_pandas(data)
        elif isinstance(data, Mapping):
            self._labels = self._open_mapping(data)
        elif isinstance(data, np.ndarray):
            self._labels = self._open_matrix(data)
        else:
            self._labels = self._open_other(data)

    @property
    def file_format(self) -> dict[str, Scalar]:
        """How `read_csv` read the table, if it did, less what has been edited since."""
        noted = {} if self._frame is None else self._frame.attrs.get(FILE_FORMAT, {})
        return {
            key: value
            for key, value in noted.items()
            if not key.startswith(BLANK_OF) or self._has_only_blanks(key.removeprefix(BLANK_OF))
        }

    def _has_only_blanks(self, name: str) -> bool:
        """Say whether a column has blanks, and no missing values."""
        if name not in self.positions:
            return False
        values = pd.Series(self.array(self.positions[name]), copy=False)
        return not values.hasnans and bool(values.isin([""]).any())

    # These three are lazy, because reading a wide frame in blocks needs none of them.

    @cached_property
    def names(self) -> list[str]:
        return list(map(str, self._labels if self._frame is None else self._columns.labels))

    @cached_property
    def positions(self) -> Positions:
        return Positions(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def duplicates(self) -> list[str]:
        if len(self.positions) == len(self.names):
            return []
        return [name for name, count in Counter(self.names).items() if count > 1]

    def spell_as(self, spellings: Iterable[str]) -> None:
        """Rename the columns that `spellings` name in another Unicode form."""
        for name in spellings:
            position = None if name.isascii() else self.positions.find(name)
            if position is not None and self.names[position] != name:
                self.positions.pop(self.names[position])
                self.names[position], self.positions[name] = name, position

    def pair(self, vector: Any, name: str) -> None:
        """Refuse a vector with a value for each row whose labels are not those of the rows."""
        index = row_labels(vector)
        if index is not None and len(index) == len(self.index):
            check_same_rows(self._indexes | {name: index})
            self._indexes = self._indexes or {name: index}

    def column_behind(self, vector: Any) -> str | None:
        """Return the column that a vector is named after or is a view of, if there is one."""
        if isinstance(vector, pd.DataFrame):
            vector = vector.squeeze(axis="columns")
        if (label := getattr(vector, "name", None)) is not None:
            position = self.positions.find(str(label))
            return None if position is None else self.names[position]
        is_array = isinstance(vector, np.ndarray | pd.api.extensions.ExtensionArray)
        if not is_array or (self._frame is not None and getattr(vector, "base", 1) is None):
            return None
        arrays = zip(self.names, map(self.array, range(len(self.names))), strict=True)
        return next((name for name, array in arrays if _is_view(vector, array)), None)

    def _open_pandas(self, data: pd.DataFrame) -> Any:
        if isinstance(data.columns, pd.MultiIndex):
            raise DataError(
                f"The columns of {self.argument} have several levels (a MultiIndex). "
                'Flatten them first: df.columns = df.columns.map("_".join).'
            )
        self.index = data.index
        self._columns = PandasColumns(data)
        self.array = self._columns.array
        return data.columns

    def _open_mapping(self, data: Mapping[Any, Any]) -> list[Any]:
        arrays = [as_array(values, repr(name)) for name, values in data.items()]
        lengths = {len(array) for array in arrays}
        if len(lengths - {1}) > 1:
            raise DataError(f"The columns of {self.argument} differ in length: {sorted(lengths)}.")
        n_rows = max(lengths - {1}, default=len(lengths))
        indexes = (values.index for values in data.values() if isinstance(values, pd.Series))
        self.index = next((own for own in indexes if len(own) == n_rows), pd.RangeIndex(n_rows))
        for name, values in data.items():
            self.pair(values, str(name))
        filled = [array if len(array) == n_rows else array.repeat(n_rows) for array in arrays]
        self.array = filled.__getitem__
        return list(data)

    def _open_matrix(self, data: np.ndarray) -> list[Any]:
        if data.ndim != 2:
            raise DataError(
                f"{self.argument} must have rows and columns, but its shape is {data.shape}. "
                "Use .reshape(-1, 1) for one column or .reshape(1, -1) for one row."
            )
        self.index = pd.RangeIndex(len(data))
        self.array = lambda position: as_array(data[:, position], self.argument)
        return matrix_names(data.shape[1])

    def _open_other(self, data: Any) -> list[Any]:
        import narwhals as nw

        frame = nw.from_native(data, eager_only=True, pass_through=True)
        if not isinstance(frame, nw.DataFrame):
            raise UnknownArgumentError(
                f"{self.argument} must be a pandas, polars or pyarrow table, a dict of columns "
                f"or a path, not a {type(data).__name__}."
            )
        names = frame.columns
        self.index = pd.RangeIndex(len(frame))
        self.array = lambda at: as_array(frame.get_column(names[at]).to_native(), names[at])
        return names

    def read(self, name: str, as_levels: bool = False) -> Column:
        position = self.positions.find(name)
        if position is None:
            raise DataError(self.describe_absence(name))
        if self.names[position] in self.duplicates:
            raise DataError(
                f"{self.argument} has several columns named {listing(self.duplicates)}. "
                "Rename or drop the extra ones."
            )
        column = read_column(self.array(position), name, as_levels)
        if as_levels and column.has_lost_digits:
            # As doubles, neighbouring account numbers would be the same level.
            column = read_column(pd.Categorical(self.array(position)), name)
        return missing_as_blank(column) if name in self._with_blanks else column

    def only_cell(self, name: str) -> Any:
        """Return a column's value if this is a pandas frame of one row, and otherwise None."""
        if self._frame is None or len(self.index) != 1 or self.duplicates:
            return None
        position = self.positions.get(name)
        return None if position is None else self._frame.iat[0, position]

    def read_plain_numbers(
        self, names: pd.Index, target: Floats, lines: Ints, were_float32: Flags
    ) -> Ints:
        """Copy the columns that hold plain numbers: ``names[i]`` to ``target[lines[i]]``.

        Return the lines that were filled. On thousands of columns this is far quicker than `read`.
        A column that has changed to or from 4-byte floats needs converting, and is passed over.
        """
        if self._frame is None:
            return lines[:0]
        frame, are_text = self._frame, self._labels.inferred_type == "string"
        found = names.get_indexer(self._labels if are_text else pd.Index(self.names))
        if np.bincount(found[found >= 0]).max(initial=0) > 1:
            return lines[:0]  # `read` names the columns that are there twice
        positions = np.flatnonzero(found >= 0)
        # np.array would ask each class whether it is an array.
        kinds = np.fromiter(self._columns.dtypes, object)[positions]
        if not PLAIN_NUMBERS.issuperset(distinct := set(kinds.tolist())):
            is_plain = np.array([kind in PLAIN_NUMBERS for kind in kinds], bool)
            positions, kinds = positions[is_plain], kinds[is_plain]
        if _FLOAT32 in distinct or were_float32.any():
            are_float32 = np.array([kind is _FLOAT32 for kind in kinds], bool)
            positions = positions[are_float32 == were_float32[found[positions]]]
        for span in spans(len(positions), max(1, CELLS_PER_COPY // max(len(frame), 1))):
            own = positions[span.start : span.stop]
            target[lines[found[own]]] = self._columns.take(own).to_numpy(np.float64).T
        return lines[found[positions]]

    def describe_absence(self, name: str) -> str:
        """Say that there is no such column, and which one may be meant."""
        hint = suggest(name, self.names)
        for known in self.names:
            if hint.endswith(f" {known!r}?") and quote_name(known) != known:
                hint += f" In a formula, write {quote_name(known)}."
                break
        hint = hint or f" Its columns are: {listing(self.names) or 'none'}."
        return f"{self.argument} has no column {name!r}.{hint}"


def _is_view(vector: Any, array: Any) -> bool:
    if isinstance(array, pd.arrays.NumpyExtensionArray):
        array = np.asarray(array)
    if isinstance(vector, np.ndarray) and isinstance(array, np.ndarray):
        return vector.shape == array.shape and np.shares_memory(vector[:1], array[:1])
    return vector is array


def matrix_names(count: int) -> list[str]:
    """Name the columns of a bare matrix as R's ``as.data.frame`` does."""
    return [f"V{number}" for number in range(1, count + 1)]


def as_pandas(data: Any, argument: str = "data") -> pd.DataFrame:
    """Return any supported table as a pandas frame. A pandas frame is returned as it is."""
    if isinstance(data, pd.DataFrame):
        return data
    if is_source(data):
        return load_source(data)
    source = Source(data, argument)
    arrays = {position: source.array(position) for position in range(len(source.names))}
    frame = pd.DataFrame(arrays, index=source.index).infer_objects()
    return frame.set_axis(source.names, axis="columns")
