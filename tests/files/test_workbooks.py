"""Workbooks as people keep them. openpyxl writes and reads them independently of rtree."""

import datetime as dt
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

import rtree as rt

HEADER = ["id", "plan", "fee", "joined", "vip"]
ROWS = [
    ["007", "None", 1.25, dt.datetime(2024, 1, 2), True],
    ["012", "None", 1204.5, dt.datetime(2024, 2, 1), False],
    ["345", "basic", 0.1 + 0.2, dt.datetime(2024, 3, 31), True],
]
TOTAL = ["Total", None, 1206.05]


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, merged=(), name="book.xlsx", **others):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for title, (state, own) in others.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = state
            for row in own:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return workbook


def assert_is_the_table(frame):
    expected = pd.DataFrame(ROWS, columns=HEADER).astype({"joined": "datetime64[us]"})
    pd.testing.assert_frame_equal(frame, expected, check_dtype=False, rtol=1e-15)
    assert [dtype.kind for dtype in frame.dtypes] == list("OOfMb")


def with_fees(*fees):
    return [HEADER, *([*row[:2], fee, *row[3:]] for row, fee in zip(ROWS, fees, strict=True))]


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        ([HEADER, *ROWS], []),
        ([["Customers in March"], [], HEADER, *ROWS], ["A1:E1"]),
        ([[], [], *([None, None, *row] for row in [HEADER, *ROWS])], []),
        ([HEADER, ROWS[0], [], [" "], *ROWS[1:], [], [" "]], []),
        ([[*row[:2], None, *row[2:]] for row in [HEADER, *ROWS]], []),
        ([HEADER, ROWS[0], HEADER, *ROWS[1:]], []),
        (with_fees("1.25", " 1,204.5 ", 0.3), []),
        (with_fees(1.25, "1.204,5", 0.3), []),
        ([HEADER, ROWS[0], ["012", None, *ROWS[1][2:]], ROWS[2]], ["B2:B3"]),
        (
            [["id", "plan", "Account", None, "vip"], [None, None, "fee", "joined"], *ROWS],
            ["A1:A2", "B1:B2", "C1:D1", "E1:E2"],
        ),
    ],
)
def test_an_untidy_sheet_gives_the_table(workbook, rows, merged):
    assert_is_the_table(rt.read_data(workbook(rows, merged, "Book.XLSX")))


@pytest.mark.parametrize(
    ("below", "merged", "message"),
    [
        ([TOTAL], [], "Left out line 5: the total"),
        ([[], TOTAL], ["A6:B6"], "Left out line 6: the total"),
        ([["Source: billing"]], ["A5:E5"], "ends in notes"),
    ],
)
def test_totals_and_notes_are_left_out(workbook, below, merged, message):
    with pytest.warns(rt.RtreeWarning, match=message):
        assert_is_the_table(rt.read_data(workbook([HEADER, *ROWS, *below], merged)))


def test_a_total_of_other_things_than_sums_is_not_silently_a_row(workbook):
    path = workbook([HEADER, *ROWS, ["Total", 3, 402.02]])
    with pytest.raises(rt.FileError, match=r"Line 5 .* could be a total or a row. Pass nrows=3"):
        rt.read_data(path)
    assert_is_the_table(rt.read_data(path, nrows=3))


@pytest.mark.parametrize(
    ("rows", "merged", "message"),
    [
        (with_fees(1.25, "1,204", 0.3), [], "'1,204' in row 2, where the mark may"),
        (with_fees(1.25, "=C2*2", 0.3), [], "Cell C3 .* formula that was never computed"),
        ([HEADER, ROWS[0], ["North"], *ROWS[1:]], ["A3:E3"], "A3:E3 are merged"),
        ([], [], "holds no table"),
    ],
)
def test_what_is_open_is_refused(workbook, rows, merged, message):
    with pytest.raises(rt.FileError, match=message):
        rt.read_data(workbook(rows, merged))


def test_formulas_give_their_values_and_errors_are_missing(tmp_path):
    def write(*values):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["n", "x", "plan"])
            for at, (value, plan) in enumerate(zip(values, ["a", "#N/A", "b"], strict=True), 1):
                sheet.write(at, 0, at)
                sheet.write_formula(at, 1, "=1/A2", None, value)
                sheet.write_formula(at, 2, "=Z1", None, plan)
        return tmp_path / "book.xlsx"

    with pytest.warns(rt.RtreeWarning, match="Cell C3 holds the error #N/A. .* 2 cells"):
        frame = rt.read_data(write(1, 0.5, "#DIV/0!"))
    np.testing.assert_array_equal(frame["x"], [1, 0.5, np.nan])
    assert frame["plan"].isna().tolist() == [False, True, False]
    with pytest.raises(rt.FileError, match=r"Cell B3 .* never computed"):
        rt.read_data(write(1, 0, 2))  # XlsxWriter's stand-in for a value


def test_the_sheet_is_the_only_one_that_shows_something_or_is_named(workbook):
    path = workbook([HEADER, *ROWS], Empty=("visible", []), Lists=("hidden", [["a"], [1]]))
    assert_is_the_table(rt.read_data(path))
    assert list(rt.read_data(path, "lists")) == ["a"]
    path = workbook([["Read me"], ["=1+1"]], March=("visible", [HEADER, *ROWS]))
    with pytest.raises(rt.FileError, match="several sheets: 'Sheet', 'March'"):
        rt.read_data(path)
    assert_is_the_table(rt.read_data(path, "March"))
    assert_is_the_table(rt.read_data(path, 2))
    with pytest.raises(rt.ArgumentError, match="Did you mean 'March'"):
        rt.read_data(path, "Marhc")


def test_files_that_are_no_workbook_or_too_large(workbook, tmp_path, monkeypatch):
    path = workbook([HEADER, *ROWS])
    (tmp_path / "cut.xlsx").write_bytes(path.read_bytes()[:-200])
    (tmp_path / "text.xlsx").write_text("a,b\n1,2\n")
    with zipfile.ZipFile(tmp_path / "other.xlsx", "w") as archive:
        archive.writestr("a.csv", "a\n1\n")
    for name in ("cut", "text", "other"):
        with pytest.raises(rt.FileError, match="damaged, or is not a workbook"):
            rt.read_data(tmp_path / f"{name}.xlsx")
    with pytest.raises(rt.FileError, match=r"No such file|not f(ou|i)nd"):
        rt.read_data(tmp_path / "absent.xlsx")
    with pytest.raises(rt.ArgumentError, match="sep= does not apply"):
        rt.read_data(path, sep=";")
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")
    with pytest.raises(rt.LimitError, match="spans too many cells"):
        rt.read_data(tmp_path / "far.xlsx")
    with xlsxwriter.Workbook(tmp_path / "corner.xlsx") as book:
        book.add_worksheet().write_column("XFD1048574", ["a", 1, 2])
    with pytest.raises(rt.LimitError, match="A1 to XFD1048576"):
        rt.read_data(tmp_path / "corner.xlsx")
    monkeypatch.setattr("rtree.files.excel.sheets.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(rt.LimitError, match="unpacks to over 100 bytes"):
        rt.read_data(path)


def test_repeated_text_counts_in_every_cell(workbook, monkeypatch):
    monkeypatch.setattr("rtree.files.excel.sheets.MAX_TEXT", 10_000)
    text = "x" * 1000
    assert len(rt.read_data(workbook([["a", "b"], [text, 0], *[["y", 1]] * 99]))) == 100
    with pytest.raises(rt.LimitError, match="over 10,000 signs"):
        rt.read_data(workbook([["a", "b"], [text, 0], *[[None, 1]] * 11], merged=["A2:A13"]))
    path = workbook([])
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column("A1", [text] * 11)
    monkeypatch.setattr("python_calamine.load_workbook", None)  # which would copy them all
    with pytest.raises(rt.LimitError, match="over 10,000 signs"):
        rt.read_data(path)


def test_the_extra_is_named(workbook, monkeypatch):
    path = workbook([HEADER, *ROWS])
    for name in ("python_calamine", "xlsxwriter"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(rt.FileError, match="pip install python-calamine xlsxwriter"):
        rt.read_data(path)
    with pytest.raises(rt.FileError, match="pip install python-calamine xlsxwriter"):
        rt.write_data({"a": [1]}, path)


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "+1", "@a", "https://example.com", "007", "1e5", "9" * 20, "TRUE"]
    texts += ["<r><t>x</t></r>", "a<b&c", " a ", "a\nb", "家庭", "#N/A"]
    rt.write_data({"=name": texts}, tmp_path / "out.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active]
    assert [cell.value for cell in cells] == ["=name", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    controls = ["a\x01b\x1bc", "_x0041_", "a\x00b"]
    rt.write_data({"text": controls}, tmp_path / "out.xlsx")
    assert rt.read_data(tmp_path / "out.xlsx")["text"].tolist() == controls


def test_values_keep_their_type_unless_a_cell_would_change_them(tmp_path):
    columns = {
        "count": ([12, 2**53 + 1], [12, "9007199254740993"]),
        "number": ([-np.inf, np.nan], ["-inf", None]),
        "single": (np.float32([4.9, 1]), [4.9, 1]),
        "decimal": ([Decimal("1.10"), Decimal("1" * 17)], [1.1, "1" * 17 + ".00"]),
        "truth": ([True, None], [True, None]),
        "day": (
            [dt.date(2024, 3, 1), dt.date(1899, 1, 1)],
            [dt.datetime(2024, 3, 1), "1899-01-01"],
        ),
        "zoned": (pd.to_datetime(["2024-03-01T10:00Z", None]), ["2024-03-01 10:00:00Z", None]),
        "level": (pd.Categorical([415, 408]), [415, 408]),
        "list": ([[1, 2], None], ["[1, 2]", None]),
    }
    rt.write_data(pd.DataFrame({n: own[0] for n, own in columns.items()}), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    written = {name: values for name, *values in sheet.iter_cols(values_only=True)}
    assert written == {name: own[1] for name, own in columns.items()}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:I3")


def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(rt.LimitError, match="at most 1,048,575 rows"):
        rt.write_data({"a": np.zeros(2**20)}, tmp_path / "out.xlsx")
    with pytest.raises(rt.LimitError, match="Row 2 has a text of 40,000 signs"):
        rt.write_data({"a": ["a", "b" * 40_000]}, tmp_path / "out.xlsx")
    with pytest.raises(rt.FileError, match=r"name a \.csv, \.xlsx or \.parquet"):
        rt.write_data({"a": [1]}, tmp_path / "out.xls")
    assert not list(tmp_path.iterdir())
