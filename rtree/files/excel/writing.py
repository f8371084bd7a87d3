"""Batches as a workbook in which text stays text, and numbers and dates stay so."""

import datetime as dt
import io
import math
import os
import tempfile
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from wcwidth import wcswidth

from rtree.base.errors import LimitError
from rtree.files.excel import library
from rtree.files.spelling import as_text, decoded

MAX_ROWS, MAX_COLUMNS, MAX_SIGNS = 2**20 - 1, 2**14, 2**15 - 1
EXACT_DIGITS = 15
ROWS_FOR_WIDTHS, NARROWEST, WIDEST = 1000, 6, 60
FIRST_DAY = dt.date(1900, 3, 1)  # Excel has no days before 1900, and a 29 February in that year.
_HEADER = {"bold": True, "bg_color": "#1F3A5F", "font_color": "white", "valign": "vcenter"}


def check_size(n_rows: int, n_columns: int = 0) -> None:
    library("xlsxwriter")
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS:
        raise LimitError(
            f"A sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. "
            "Write a .csv or .parquet file, or keep fewer rows."
        )


def write_workbook(
    file: IO[bytes], batches: Iterable[pa.Table], number_formats: Mapping[str, str]
) -> None:
    xlsxwriter = library("xlsxwriter")
    # XlsxWriter would leave its own files behind on a failure.
    beside = os.path.dirname(file.name)
    with tempfile.TemporaryDirectory(prefix=".", dir=beside, ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        workbook = xlsxwriter.Workbook(packed := _Unclosed(), options)
        sheet = _Sheet(workbook, number_formats)
        try:
            for batch in batches:
                sheet.add(batch)
            sheet.finish()
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.sheet.row_data_fh.close()
    file.write(packed.getbuffer())


class _Unclosed(io.BytesIO):
    """After a failure XlsxWriter leaves its archive open, which would complain of a closed file."""

    def close(self) -> None:
        pass


class _Sheet:
    def __init__(self, workbook: Any, number_formats: Mapping[str, str]) -> None:
        self.sheet, self._formats, self._n_rows = workbook.add_worksheet(), number_formats, 0
        self._style = cache(lambda **looks: workbook.add_format(looks))
        self._widths: list[int] = []

    def add(self, batch: pa.Table) -> None:
        check_size(self._n_rows + len(batch), batch.num_columns)
        columns = [_storable(decoded(column)) for column in batch.columns]
        formats = [
            self._formats.get(name) or _number_format(column)
            for name, column in zip(batch.column_names, columns, strict=True)
        ]
        if not self._widths:
            for at, name in enumerate(batch.column_names):
                side = "left" if formats[at] == "@" else "right"
                # The indent keeps a name clear of its filter's button.
                self._write(
                    0, at, name, self._style(**_HEADER, align=side, indent=1 + (side == "right"))
                )
                self._widths.append(max(wcswidth(name) + 6, NARROWEST))
        if self._n_rows < ROWS_FOR_WIDTHS:
            self._widths = list(map(max, self._widths, map(_width, columns, formats)))
        styles = [
            self._style(num_format=own, align="left" if own == "@" else "right", indent=1)
            for own in formats
        ]
        for row in zip(*(column.to_pylist() for column in columns), strict=True):
            self._n_rows += 1
            for at, value in enumerate(row):
                if value is not None and value != "":
                    self._write(self._n_rows, at, value, styles[at])

    def finish(self) -> None:
        for at, width in enumerate(self._widths):
            self.sheet.set_column(at, at, min(width, WIDEST))
        self.sheet.freeze_panes(1, 1)
        self.sheet.autofilter(0, 0, self._n_rows, len(self._widths) - 1)
        self.sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self.sheet.set_landscape()
        self.sheet.repeat_rows(0)
        self.sheet.repeat_columns(0)

    def _write(self, row: int, column: int, value: Any, style: Any) -> None:
        if isinstance(value, str):
            self._write_text(row, column, value, style)
        elif isinstance(value, bool):
            self.sheet.write_boolean(row, column, value, style)
        elif _would_change(value):
            self._write_text(row, column, str(value), style)
        elif isinstance(value, dt.date):
            self.sheet.write_datetime(row, column, value, style)
        elif not math.isnan(value):
            self.sheet.write_number(row, column, value, style)

    def _write_text(self, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > MAX_SIGNS:
            raise LimitError(
                f"Row {row} has a text of {len(text):,} signs, and a workbook's cell holds "
                f"{MAX_SIGNS:,}. Write a .csv or .parquet file."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # which XlsxWriter takes for markup
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            self.sheet.write_string(row, column, text, style)


def _storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell what a cell has no type for, such as a time with a zone."""
    kind, types = column.type, pa.types
    if types.is_float32(kind):
        return as_text(column).cast(pa.float64())  # 4.9, not 4.900000095
    is_time = types.is_date(kind) or (types.is_timestamp(kind) and not kind.tz)
    is_number = types.is_integer(kind) or types.is_float64(kind) or types.is_decimal(kind)
    return column if is_time or is_number or types.is_boolean(kind) else as_text(column)


def _would_change(value: float | Decimal | dt.date) -> bool:
    if isinstance(value, float):
        return math.isinf(value)
    if isinstance(value, dt.date):
        return value.toordinal() < FIRST_DAY.toordinal()
    if isinstance(value, int):
        return abs(value) >= 10**EXACT_DIGITS
    return len(value.normalize().as_tuple().digits) > EXACT_DIGITS


def _number_format(column: pa.ChunkedArray) -> str:
    kind, types = column.type, pa.types
    if (
        types.is_timestamp(kind)
        and pc.any(pc.not_equal(pc.floor_temporal(column, unit="day"), column)).as_py()
    ):
        return "yyyy-mm-dd hh:mm:ss"
    if types.is_timestamp(kind) or types.is_date(kind):
        return "yyyy-mm-dd"
    if types.is_boolean(kind):
        return '"TRUE";"TRUE";"FALSE"'  # LibreOffice would show 1 and 0.
    if types.is_integer(kind):
        return "0"  # General would show a long account number as 1.2E+11.
    if types.is_floating(kind) or types.is_decimal(kind):
        numbers = column.cast(pa.float64(), safe=False)
        for places, shown in enumerate(("0", "0.0", "0.00")):
            rounded = pc.round(numbers, places)
            if not pc.any(pc.greater(pc.abs(pc.subtract(rounded, numbers)), 1e-12)).as_py():
                return shown
    return "@" if types.is_large_string(kind) else "General"


def _width(column: pa.ChunkedArray, number_format: str) -> int:
    column = column[:ROWS_FOR_WIDTHS]
    if "yyyy" in number_format:
        return len(number_format) + 3
    if pa.types.is_floating(column.type):
        largest = pc.max(pc.abs(column.filter(pc.is_finite(column)))).as_py() or 0
        return 14 if number_format == "General" else len(f"{largest:,.2f}") + 4
    return max(map(wcswidth, as_text(column).drop_null().unique().to_pylist()), default=0) + 3
