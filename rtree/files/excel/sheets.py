"""The one sheet of a workbook that is meant, as Python's values."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from rtree.base.errors import ArgumentError, FileError, LimitError
from rtree.base.messages import listing, suggest
from rtree.files.excel import library

MAX_UNPACKED_BYTES = 2**30
MAX_CELLS = 10**8  # as in calamine
MAX_TEXT = 2**29  # in all cells. A workbook stores a repeated text once.
_SHARED_TEXT = rb"<(?:\w+:)?si\b"
_SHARED_CELL = rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<"""
_SHORTEST_SHARED_CELL = len('<c t="s"><v>0</v></c>')
# A cell's formula, and what stands for its value if no spreadsheet has computed it.
_FORMULA = rb"<f\b[^>]*?(?:/>|>[^<]*</f>)"
_NO_VALUE = rb"(?:</c>|<v ?/>|<v></v>%s)"

Cell = tuple[int, int]  # a row and a column, from 0


class Sheet(NamedTuple):
    rows: list[list[Any]]  # from A1 on
    merged: list[tuple[Cell, Cell]]  # the first and the last cell of each range


def read_sheet(path: Path, wanted: str | int | None) -> Sheet:
    calamine = library("python_calamine")
    try:
        is_zip = _check_size(path)
        with open(path, "rb") as file, calamine.load_workbook(file) as workbook:
            sheet = _choose(calamine, workbook, wanted, path)
            _check_span(path, sheet.end or (0, 0))
            if is_zip:
                _check_formulas(path, sheet.name)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            return Sheet(rows, sheet.merged_cell_ranges)
    except calamine.PasswordError:
        raise FileError(f"{path} has a password. Save a copy without one.") from None
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        if "limit" in str(error):
            raise LimitError(
                f"A sheet of {path} spans too many cells: {error}. Clear what lies far from the "
                "table, or save it as CSV."
            ) from None
        raise FileError(f"{path} is damaged, or is not a workbook: {error}.") from None


def address(row: int, column: int) -> str:
    return str(library("xlsxwriter.utility").xl_rowcol_to_cell(row, column))


def _check_size(path: Path) -> bool:
    """Refuse a workbook that unpacks to too much, and tell whether it is packed at all."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        if (n_bytes := sum(part.file_size for part in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise LimitError(
                f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV or Parquet."
            )
        check_text(path, _shared_text(archive, n_bytes))
    return True


def check_text(path: Path, n_signs: int) -> None:
    if n_signs > MAX_TEXT:
        raise LimitError(
            f"The cells of {path} hold over {MAX_TEXT:,} signs of text, counting each repeat. "
            "Delete the columns of long text, or save it as CSV."
        )


def _shared_text(archive: zipfile.ZipFile, n_bytes: int) -> int:
    """Count the text that calamine would copy into cells: without memory, it aborts the process."""
    parts = {name.lower(): name for name in archive.namelist()}
    if not (shared := parts.pop("xl/sharedstrings.xml", None)):
        return 0
    starts = [found.start() for found in re.finditer(_SHARED_TEXT, archive.read(shared))]
    lengths = np.diff(np.array([*starts, archive.getinfo(shared).file_size])) - len(
        "<si><t></t></si>"
    )
    if (most := lengths.max(initial=0) * (n_bytes // _SHORTEST_SHARED_CELL)) <= MAX_TEXT:
        return int(most)
    sheets = (archive.read(name) for key, name in parts.items() if key.endswith(".xml"))
    cells = (found[1] for text in sheets for found in re.finditer(_SHARED_CELL, text))
    return int(lengths.take(np.fromiter(map(int, cells), np.intp), mode="clip").sum())


def _check_span(path: Path, last: Cell) -> None:
    """calamine counts from the first filled cell, and would abort the process on the rest."""
    if (last[0] + 1) * (last[1] + 1) > MAX_CELLS:
        raise LimitError(
            f"A sheet of {path} spans too many cells: A1 to {address(*last)} is over "
            f"{MAX_CELLS:,}. Move the table nearer to A1, or save it as CSV."
        )


def _choose(calamine: Any, workbook: Any, wanted: str | int | None, path: Path) -> Any:
    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]

    def load(name: str) -> Any:
        try:
            return workbook.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            raise FileError(f"{path} is not an Excel workbook. Save it as .xlsx.") from None

    if wanted is None:
        shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        filled = [sheet for sheet in map(load, shown) if sheet.height]
        if len(filled) > 1:
            raise FileError(
                f"{path} has several sheets: {listing([sheet.name for sheet in filled])}. "
                f"Name one, as in sheet={max(filled, key=lambda own: own.height).name!r}."
            )
        if not filled:
            raise FileError(f"{path} holds no table: its sheets are empty or hidden.")
        return filled[0]
    # Excel tells no names apart by their letter case.
    by_key = {str(n + 1): name for n, name in enumerate(names)}
    by_key |= {name.casefold(): name for name in names if isinstance(wanted, str)}
    if (name := by_key.get(str(wanted).casefold())) is None:
        hint = suggest(str(wanted), names) or f" It has {listing(names)}."
        raise ArgumentError(f"{path} has no sheet {wanted!r}.{hint}")
    return load(name)


def _check_formulas(path: Path, name: str) -> None:
    """Refuse formulas without a value, which calamine reads as blanks or as XlsxWriter's 0."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheet = next(s for s in workbook.iterfind(".//{*}sheet") if s.get("name") == name)
        key = next(value for own, value in sheet.attrib.items() if own.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        text = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    is_stale = any(own.get("fullCalcOnLoad") == "1" for own in workbook.iterfind("{*}calcPr"))
    for found in re.finditer(_FORMULA + _NO_VALUE % (b"|<v>0</v>" * is_stale), text):
        tag = text[text.rfind(b"<c", 0, found.start()) : found.start()]
        if b't="str"' not in tag or is_stale:  # Empty text is a value.
            cell = b"".join(re.findall(rb' r="(\w+)"', tag)).decode()
            raise FileError(
                f"Cell {cell} of {path} has a formula that was never computed. Open the workbook "
                "in a spreadsheet, let it recalculate, and save it."
            )
