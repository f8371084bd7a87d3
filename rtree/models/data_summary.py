"""R's `summary` of a data frame or a column."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, checked
from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.columns.column import SECONDS_PER_DAY, Column, as_array, read_column
from rtree.columns.source import as_pandas
from rtree.formulas.number_functions import quantile
from rtree.printing.coefficients import zap_small
from rtree.printing.tables import aligned, format_named_texts, format_text_matrix
from rtree.rcompat.number_format import display_width, format_numbers, signif
from rtree.rcompat.sums import r_mean

STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
MISSING = "NA's"


class ColumnSummary(pd.Series):
    """The summary of a column. Anything computed from it is an ordinary Series."""

    _metadata = ["_name", "kind", "digits"]  # noqa: RUF012
    kind: str
    digits: int
    __deepcopy__ = None  # pandas' own would give a plain Series.

    def __repr__(self) -> str:
        texts = [text.strip() for text in self.texts()] if self.dtype == object else self.texts()
        if self.kind in ("date", "datetime"):
            texts = [text if text == "NA" else f'"{text}"' for text in texts]
        heading = "Time differences in days\n" * (self.kind == "duration")
        return heading + format_named_texts(texts, list(self.index))

    def texts(self, unit: str = "") -> list[str]:
        """Spell each value, padded as in the summary of a frame."""
        values = self.tolist()
        if self.kind in ("factor", "text", "logical"):
            return aligned(list(map(str, values)), "left" if self.kind == "factor" else "right")
        statistics, n_missing = values[: len(STATISTICS)], values[len(STATISTICS) :]
        if self.kind in ("date", "datetime"):
            layout = "%Y-%m-%d" + " %H:%M:%S" * (self.kind == "datetime")
            texts = ["NA" if pd.isna(time) else time.strftime(layout) for time in statistics]
        elif np.isnan(statistics).all():
            texts = ["NaN" if name == "Mean" else " NA" for name in STATISTICS]
        else:
            shown = zap_small(np.array(statistics), self.digits + 4)
            texts = [text + unit for text in format_numbers(shown, self.digits, missing="NaN")]
        return [*texts, *(f"{count:.0f}" for count in n_missing)]


class FrameSummary(dict[Any, ColumnSummary]):
    """The summary of each column of a frame, by its name."""

    def __repr__(self) -> str:
        if not self:
            return "< table of extent 0 x 0 >"
        n_lines, columns, headings = max(map(len, self.values())), [], []
        for name, own in self.items():
            labels = aligned(list(own.index), "right")
            texts = own.texts(" days" * (own.kind == "duration"))
            cells = [f"{label}:{text}  " for label, text in zip(labels, texts, strict=True)]
            columns.append(cells + [""] * (n_lines - len(cells)))
            centre = max(map(display_width, labels), default=0)
            headings.append(" " * int(centre - display_width(str(name)) / 2) + str(name))
        return format_text_matrix(columns, [""] * n_lines, headings, right=False)


@checked
def summary(
    object: Any, maxsum: int | None = None, digits: int | None = None
) -> ColumnSummary | FrameSummary:
    is_frame = isinstance(object, dict) or len(getattr(object, "shape", "1")) == 2
    most = (7 if is_frame else 100) if maxsum is None else check_count("maxsum", maxsum, 2)
    shown = 4 if digits is None else check_count("digits", digits, 1, 22)
    if not is_frame:
        return _summarise(object, getattr(object, "name", None), most, digits and shown, shown)
    frame = as_pandas(object, "object")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"Several columns are named {repeated!r}. Rename them.")
    # R parity: a frame's statistics are rounded to 12 digits.
    return FrameSummary({name: _summarise(x, name, most, 12, shown) for name, x in frame.items()})


def _summarise(vector: Any, name: Any, most: int, kept: int | None, shown: int) -> ColumnSummary:
    """`kept` is the digits that numbers are rounded to, and `shown` the digits printed."""
    array = as_array(vector, "object")
    column = read_column(array, str(name or "object"), as_levels=True)
    known = column.values[~np.isnan(column.values)]
    n_missing = len(column.values) - len(known)
    entries: list[tuple[str, Any]]
    if column.kind == "text":
        entries = [("Length", len(array)), ("Class", "character"), ("Mode", "character")]
        n_missing = 0
    elif column.kind == "logical":
        counts = zip(("FALSE", "TRUE"), np.bincount(known.astype(int)).tolist(), strict=False)
        entries = [("Mode", "logical"), *((label, count) for label, count in counts if count)]
    elif column.kind == "factor":
        entries = _commonest(known, column.levels, most - bool(n_missing))
    else:
        values: Any = _statistics(known)
        if column.kind != "numeric":
            values = _as_times(values, column, getattr(array.dtype, "tz", None))
        elif kept:
            values = signif(values, kept)
        entries = list(zip(STATISTICS, values, strict=True))
    entries += [(MISSING, n_missing)] * bool(n_missing)
    result = ColumnSummary([x for _, x in entries], [label for label, _ in entries], name=name)
    result.kind, result.digits = "duration" if column.held_as == "duration" else column.kind, shown
    return result


def _commonest(codes: Floats, levels: tuple[str, ...], most: int) -> list[tuple[str, int]]:
    counts = np.bincount(codes.astype(np.intp), minlength=len(levels))
    if len(levels) <= most:
        return list(zip(levels, counts.tolist(), strict=True))
    top = np.argsort(-counts, kind="stable")[: most - 1]
    return [*((levels[at], counts[at]) for at in top), ("(Other)", len(codes) - counts[top].sum())]


def _statistics(known: Floats) -> Floats:
    if not len(known):
        return np.full(len(STATISTICS), np.nan)
    with np.errstate(invalid="ignore"):
        return np.insert(quantile(Column(known)).values, 3, r_mean(known))


def _as_times(values: Floats, column: Column, zone: Any) -> pd.DatetimeIndex:
    seconds = values * (SECONDS_PER_DAY if column.kind == "date" else 1)
    times = pd.DatetimeIndex(np.rint(seconds * 1e6).astype("datetime64[us]"))
    return times if zone is None else times.tz_localize("UTC").tz_convert(zone)
